#include "run/npy.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ir/syntax.h"

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = 6, HEADER_ALIGNMENT = 64, MAX_HEADER_BYTES = 1 << 20 };

typedef struct {
    const char *descr; /* such as "<f4" */
    bool is_fortran;
    Ints shape;
} Header;

/* NumPy has no bfloat16: packages that add one store it as two raw bytes. */
static const char *descr_of(Type *scalar)
{
    int bytes = (int)storage_bytes(scalar);
    int kind = scalar->kind == TYPE_BF16        ? 'V'
               : is_float(scalar)               ? 'f'
               : scalar->width == 1             ? 'b'
               : scalar->signedness == UNSIGNED ? 'u'
                                                : 'i';
    return formatted("%c%c%d", bytes == 1 ? '|' : '<', kind, bytes);
}

static bool descr_suits(const char *descr, Type *scalar)
{
    const char *own = descr_of(scalar);
    if (strlen(descr) != 3 || !strchr("<>|=", descr[0]) || descr[2] != own[2])
        return false;
    bool takes_unsigned = own[1] == 'V' || (own[1] != 'f' && scalar->signedness == SIGNLESS);
    return descr[1] == own[1] || (descr[1] == 'u' && takes_unsigned);
}

/* "float32 ('<f4')": users know NumPy's types by name. */
static const char *descr_text(const char *descr)
{
    static const char kinds[] = "fiuc";
    static const char *const names[] = {"float", "int", "uint", "complex"};
    const char *kind = strlen(descr) == 3 ? strchr(kinds, descr[1]) : NULL;
    if (kind && strchr("1248", descr[2]))
        return formatted("%s%d ('%s')", names[kind - kinds], 8 * (descr[2] - '0'), descr);
    return formatted(strcmp(descr, "|b1") ? "'%s'" : "bool ('%s')", descr);
}

static uint64_t decode(const unsigned char *bytes, int64_t count, bool is_big_endian)
{
    uint64_t value = 0;
    for (int64_t i = 0; i < count; i++)
        value = value << 8 | bytes[is_big_endian ? i : count - 1 - i];
    return value;
}

static void encode(Text *out, uint64_t value, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        text_char(out, (char)(value >> 8 * i));
}

/* What follows `'key':` in the header, which is a Python dictionary. Empty if there is no key. */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": \t") : "";
}

static bool parse_shape(const char *text, Ints *shape)
{
    if (*text++ != '(')
        return false;
    for (;;) {
        text += strspn(text, " ,L");
        if (*text < '0' || *text > '9')
            return *text == ')';
        char *end;
        PUSH(*shape, strtoll(text, &end, 10));
        text = end;
    }
}

static bool read_header(FILE *file, Header *header)
{
    unsigned char start[MAGIC_BYTES + 2], length_bytes[4];
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, magic, MAGIC_BYTES) != 0 ||
        start[MAGIC_BYTES] < 1 || start[MAGIC_BYTES] > 3)
        return false;
    int width = start[MAGIC_BYTES] == 1 ? 2 : 4;
    if (fread(length_bytes, (size_t)width, 1, file) != 1)
        return false;
    size_t length = decode(length_bytes, width, false);
    char *text = length <= MAX_HEADER_BYTES ? arena_alloc(length + 1) : NULL;
    if (!text || fread(text, 1, length, file) != length)
        return false;
    const char *descr = value_of(text, "descr"), *order = value_of(text, "fortran_order");
    /* No type suits records, and their fields may be named like the other keys. */
    if (*descr == '[') {
        header->descr = "records";
        return true;
    }
    header->descr = formatted("%.*s", (int)strcspn(descr, "'\""), descr);
    header->is_fortran = *order == 'T';
    return *descr && (header->is_fortran || *order == 'F') &&
           parse_shape(value_of(text, "shape"), &header->shape);
}

/* The dims of a vector element type come last in the file. */
static bool split_shape(Ints shape, Type *type, Ints *sizes)
{
    Ints lanes = shape_of(element_of(type));
    *sizes = (Ints){shape.at, shape.count - lanes.count, 0};
    return sizes->count >= 0 && shape_is_instance(*sizes, type) &&
           (!lanes.count || ints_equal((Ints){shape.at + sizes->count, lanes.count, 0}, lanes));
}

static Array reversed_dims(const Array *array)
{
    Array view = *array;
    for (int i = 0; i < array->rank; i++) {
        view.sizes[i] = array->sizes[array->rank - 1 - i];
        view.strides[i] = array->strides[array->rank - 1 - i];
    }
    return view;
}

/* The reason for a failure, or NULL. */
static const char *read_elements(FILE *file, const Header *header, const Array *array)
{
    Array view = array_of_scalars(array);
    if (header->is_fortran)
        view = reversed_dims(&view);
    Type *stored = integer_type(8 * (int)view.element_bytes);
    FOR_POSITIONS (position, array_sizes(&view)) {
        unsigned char bytes[sizeof(Bits)];
        if (fread(bytes, (size_t)view.element_bytes, 1, file) != 1)
            return "the file ends before its data does";
        Bits raw = decode(bytes, view.element_bytes, header->descr[0] == '>');
        Bits bits = bits_from_int(view.element, (int64_t)raw);
        if (bits != raw && bits_to_int(view.element, bits) != bits_to_int(stored, raw))
            return formatted("%" PRId64 " does not fit in %s", bits_to_int(stored, raw),
                             type_text(view.element));
        array_set(&view, array_distance(&view, position), bits);
    }
    return NULL;
}

static const char *read_array(FILE *file, Type *type, const char *role, Array **array)
{
    Header header = {0};
    Type *scalar = element_of(element_of(type));
    if (!read_header(file, &header))
        return ferror(file) ? strerror(errno)
                            : "not a .npy file of version 1 to 3; write it with numpy.save";
    if (!descr_suits(header.descr, scalar))
        return formatted("the elements are %s, but %s is %s; convert them to %s",
                         descr_text(header.descr), role, type_text(type),
                         descr_text(descr_of(scalar)));
    Ints sizes;
    if (!split_shape(header.shape, type, &sizes))
        return formatted("the shape is %s, but %s is %s",
                         header.shape.count ? shape_text(header.shape) : "that of a scalar", role,
                         type_text(type));
    *array = array_create_as(type, sizes);
    return *array ? read_elements(file, &header, *array)
                  : formatted("the shape %s is too large to hold", shape_text(header.shape));
}

static Array *cannot_read(const char *name, const char *problem, Diagnostic *error)
{
    fail(error, NULL, "cannot read '%s': %s", name, problem);
    return NULL;
}

Array *read_npy_stream(FILE *file, const char *name, Type *type, const char *role,
                       Diagnostic *error)
{
    Array *array = NULL;
    const char *problem = read_array(file, type, role, &array);
    if (!problem)
        return array;
    array_release(array);
    return cannot_read(name, problem, error);
}

Array *read_npy(const char *path, Type *type, const char *role, Diagnostic *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return cannot_read(path, strerror(errno), error);
    Array *array = read_npy_stream(file, path, type, role, error);
    fclose(file);
    return array;
}

static void write_header(Text *out, const Array *view)
{
    const char *header = formatted("{'descr': '%s', 'fortran_order': False, 'shape': (%s%s), }",
                                   descr_of(view->element), ints_text(array_sizes(view)),
                                   view->rank == 1 ? "," : "");
    size_t before = MAGIC_BYTES + 4, length = strlen(header) + 1;
    int padding = (int)(-(before + length) % HEADER_ALIGNMENT);
    text_add(out, magic);
    encode(out, 1, 2); /* version 1.0 */
    encode(out, length + (size_t)padding, 2);
    text_printf(out, "%s%*s\n", header, padding, "");
}

void write_npy(Text *out, const Array *array)
{
    Array view = array_of_scalars(array);
    write_header(out, &view);
    bool is_signed = descr_of(view.element)[1] == 'i';
    FOR_POSITIONS (position, array_sizes(&view)) {
        Bits bits = array_get(&view, array_distance(&view, position));
        encode(out, is_signed ? (Bits)bits_to_int(view.element, bits) : bits, view.element_bytes);
    }
}
