#include "run/printing.h"

#include <inttypes.h>
#include <math.h>

static void print_float(Printout *out, Type *type, Bits bits)
{
    while (out->float_kinds.length < out->text.length)
        text_char(&out->float_kinds, 0);
    text_char(&out->float_kinds, (char)type->kind);
    text_printf(&out->text, "%g", bits_to_double(type, bits));
}

static void write_integer(Text *out, Type *type, Bits bits, bool is_unsigned)
{
    if (is_unsigned || type->signedness == UNSIGNED || type->width == 1)
        text_printf(out, "%" PRIu64, bits);
    else
        text_int(out, bits_to_int(type, bits));
}

void print_scalar(Printout *out, Type *type, Bits bits)
{
    if (is_float(type))
        print_float(out, type, bits);
    else
        write_integer(&out->text, type, bits, is_index(type));
}

static void print_lanes(Printout *out, const Array *vector, int dim, int64_t distance)
{
    if (dim == vector->rank) {
        print_scalar(out, vector->element, array_get(vector, distance));
        return;
    }
    text_add(&out->text, "( ");
    for (int64_t i = 0; i < vector->sizes[dim]; i++) {
        text_add(&out->text, i ? ", " : "");
        print_lanes(out, vector, dim + 1, distance + i * vector->strides[dim]);
    }
    text_add(&out->text, " )");
}

void print_vector(Printout *out, const Array *vector)
{
    Array view = *vector;
    if (!view.rank)
        set_dense_shape(&view, INTS(1));
    print_lanes(out, &view, 0, 0);
}

static void write_list(Text *out, const int64_t *numbers, int count)
{
    for (int i = 0; i < count; i++)
        text_printf(out, "%s%" PRId64, i ? ", " : "", numbers[i]);
}

void print_memref_layout(Printout *out, const Array *memref)
{
    text_printf(&out->text, "base@ = 0x0 rank = %d offset = %" PRId64 " sizes = [", memref->rank,
                memref->offset);
    write_list(&out->text, memref->sizes, memref->rank);
    text_add(&out->text, "] strides = [");
    write_list(&out->text, memref->strides, memref->rank);
    text_char(&out->text, ']');
}

static void print_elements(Printout *out, const Array *memref, int dim, int64_t distance)
{
    if (dim == memref->rank) {
        /* The runner hands bytes to a C++ stream, which takes them for characters. */
        if (memref->element->width == 8)
            text_char(&out->text, (char)array_get(memref, distance));
        else
            print_scalar(out, memref->element, array_get(memref, distance));
        return;
    }
    text_char(&out->text, '[');
    for (int64_t i = 0; i < memref->sizes[dim]; i++) {
        if (i)
            text_printf(&out->text, ", %s%*s", dim + 1 < memref->rank ? "\n" : "", dim + 1, "");
        print_elements(out, memref, dim + 1, distance + i * memref->strides[dim]);
    }
    text_char(&out->text, ']');
}

void print_memref_data(Printout *out, const Array *memref)
{
    Array view = *memref;
    if (!view.rank || !array_count(memref))
        set_dense_shape(&view, INTS(array_count(memref)));
    print_elements(out, &view, 0, 0);
}

void write_exact_scalar(Text *out, Type *type, Bits bits)
{
    if (!is_float(type))
        write_integer(out, type, bits, false);
    else if (isnan(bits_to_double(type, bits)))
        text_add(out, "nan");
    else
        text_printf(out, "%.*g",
                    type->width == 64   ? 17
                    : type->width == 32 ? 9
                                        : 5,
                    bits_to_double(type, bits));
}

static void write_rows(Text *out, const Array *array, int dim, int64_t distance)
{
    if (dim == array->rank) {
        write_exact_scalar(out, array->element, array_get(array, distance));
        return;
    }
    text_char(out, '[');
    for (int64_t i = 0; i < array->sizes[dim]; i++) {
        if (i && dim + 1 < array->rank)
            text_printf(out, ",\n%*s", dim + 1, "");
        else if (i)
            text_add(out, ", ");
        write_rows(out, array, dim + 1, distance + i * array->strides[dim]);
    }
    text_char(out, ']');
}

void write_exact_array(Text *out, const Array *array)
{
    Array view = array_of_scalars(array);
    if (array_count(&view))
        write_rows(out, &view, 0, 0);
    else
        text_add(out, "[]");
}
