/* The checks of the tensor dialect that no memref op shares. */
#include <inttypes.h>

#include "dialect/tensor/verify.h"

static bool verify_empty(Op *op, Diagnostic *error)
{
    return verify_dynamic_sizes(op, error, op->num_operands);
}

static bool verify_splat(Op *op, Diagnostic *error)
{
    return verify_dynamic_sizes(op, error, op->num_operands - 1);
}

static bool verify_cast(Op *op, Diagnostic *error)
{
    return verify_same_contents(op, error, operand(op, 0)->type, result(op, 0)->type);
}

static bool verify_bitcast(Op *op, Diagnostic *error)
{
    Type *from = operand(op, 0)->type, *to = result(op, 0)->type;
    REQUIRE(is_scalar(from->element) && is_scalar(to->element) && !is_index(from->element) &&
                !is_index(to->element) && from->element->width == to->element->width &&
                shapes_compatible(from, to),
            "needs one shape, and integers or floats of one width, but has %s and %s",
            type_text(from), type_text(to));
    return true;
}

static bool verify_from_elements(Op *op, Diagnostic *error)
{
    Type *type = result(op, 0)->type;
    REQUIRE(has_static_shape(type), "needs a static shape, not %s", type_text(type));
    REQUIRE(element_count(type) == op->num_operands,
            "needs %" PRId64 " elements for %s, but is given %d", element_count(type),
            type_text(type), op->num_operands);
    return true;
}

static bool verify_concat(Op *op, Diagnostic *error)
{
    Type *type = result(op, 0)->type;
    int64_t dim = attr_int(op_attr(op, "dim")), total = 0;
    REQUIRE(op->num_operands, "needs at least one input");
    REQUIRE(dim >= 0 && dim < type->rank, "joins along dim %" PRId64 ", which %s does not have",
            dim, type_text(type));
    Ints known = ints_copy(shape_of(type));
    for (int i = 0; i < op->num_operands; i++) {
        Type *input = operand(op, i)->type;
        bool fits = input->rank == type->rank && input->element == type->element;
        for (int d = 0; fits && d < type->rank; d++) {
            fits = d == dim || sizes_compatible(input->shape[d], known.at[d]);
            known.at[d] = known.at[d] == DYNAMIC ? input->shape[d] : known.at[d];
        }
        REQUIRE(fits, "cannot join %s with the rest into %s: only dim %" PRId64 " may differ",
                type_text(input), type_text(type), dim);
        total = size_add(total, input->shape[dim]);
    }
    REQUIRE(sizes_compatible(total, type->shape[dim]),
            "has inputs that add up to %" PRId64 " in dim %" PRId64 ", but gives %s", total, dim,
            type_text(type));
    return true;
}

static bool verify_slice(const Op *op, Diagnostic *error, Type *whole, Type *part)
{
    if (!verify_slice_bounds(op, error, whole) || !verify_same_element(op, error, whole, part))
        return false;
    Ints sizes = attr_ints(op_attr(op, "static_sizes")), kept;
    REQUIRE(ints_equal(sizes, shape_of(part)) || find_kept_dims(sizes, shape_of(part), &kept),
            "has the sizes of %s, which may lose dims of size 1 but cannot be %s",
            type_text(with_shape(whole, sizes)), type_text(part));
    return true;
}

static bool verify_extract_slice(Op *op, Diagnostic *error)
{
    return verify_slice(op, error, operand(op, 0)->type, result(op, 0)->type);
}

static bool verify_insert_slice(Op *op, Diagnostic *error)
{
    return verify_slice(op, error, operand(op, 1)->type, operand(op, 0)->type);
}

static bool verify_parallel_insert_slice(Op *op, Diagnostic *error)
{
    return verify_parent(op, error, SCF_FORALL_IN_PARALLEL) && verify_insert_slice(op, error);
}

/* `parts` holds a slice of `whole` for each coordinate, with or without the indexed dims. */
static bool verify_indexed_slices(const Op *op, Diagnostic *error, const char *name, Type *whole,
                                  Type *parts)
{
    Type *indices = operand(op, op->num_operands - 1)->type;
    Ints dims = attr_ints(op_attr(op, name)), full = {0}, reduced = {0};
    if (!verify_dim_list(op, error, name, whole->rank))
        return false;
    for (int i = 1; i < dims.count; i++)
        REQUIRE(dims.at[i - 1] < dims.at[i], "needs %s in increasing order", name);
    REQUIRE(dims.count && indices->rank && indices->shape[indices->rank - 1] == dims.count,
            "needs the last dim of %s to hold a coordinate for each of %s", type_text(indices),
            name);
    for (int i = 0; i < indices->rank - 1; i++) {
        PUSH(full, indices->shape[i]);
        PUSH(reduced, indices->shape[i]);
    }
    for (int i = 0; i < whole->rank; i++) {
        PUSH(full, ints_find(dims, i) < 0 ? whole->shape[i] : 1);
        if (ints_find(dims, i) < 0)
            PUSH(reduced, whole->shape[i]);
    }
    REQUIRE(parts == with_shape(whole, full) || parts == with_shape(whole, reduced),
            "needs slices of type %s or %s, not %s", type_text(with_shape(whole, full)),
            type_text(with_shape(whole, reduced)), type_text(parts));
    return true;
}

static bool verify_gather(Op *op, Diagnostic *error)
{
    return verify_indexed_slices(op, error, "gather_dims", operand(op, 0)->type,
                                 result(op, 0)->type);
}

static bool verify_scatter(Op *op, Diagnostic *error)
{
    REQUIRE(op_attr(op, "unique"), "needs 'unique': a coordinate given twice has no meaning");
    return verify_indexed_slices(op, error, "scatter_dims", operand(op, 1)->type,
                                 operand(op, 0)->type);
}

/* The region maps a position in the result to an element. */
static bool verify_element_region(const Op *op, Diagnostic *error)
{
    Type *type = result(op, 0)->type;
    return verify_yielding_body(op, error, 0, repeated_type(index_type(), type->rank), TENSOR_YIELD,
                                TYPES(type->element));
}

static bool verify_generate(Op *op, Diagnostic *error)
{
    return verify_empty(op, error) && verify_element_region(op, error);
}

static bool verify_pad(Op *op, Diagnostic *error)
{
    Type *source = operand(op, 0)->type, *padded = result(op, 0)->type;
    Ints low = pad_low(op).constants, high = pad_high(op).constants;
    REQUIRE(low.count == source->rank && high.count == source->rank,
            "needs a low and a high amount for each dim of %s", type_text(source));
    REQUIRE(padded->rank == source->rank, "cannot change the rank, as from %s to %s",
            type_text(source), type_text(padded));
    for (int i = 0; i < source->rank; i++) {
        int64_t size = size_add(size_add(source->shape[i], low.at[i]), high.at[i]);
        REQUIRE(size == DYNAMIC || size == padded->shape[i],
                "pads dim %d of %s to %" PRId64 ", but gives %s", i, type_text(source), size,
                type_text(padded));
    }
    return verify_same_element(op, error, source, padded) && verify_element_region(op, error);
}

static bool verify_yield(Op *op, Diagnostic *error)
{
    int parent = op_parent(op)->kind;
    REQUIRE(parent == TENSOR_PAD || parent == TENSOR_GENERATE,
            "belongs in a tensor.pad or tensor.generate");
    return true;
}

#define INSERT_SLICE_ROW                                                                           \
    .operands = "source:tensor, dest:tensor, " SLICE_OPERANDS, .attributes = SLICE_ATTRIBUTES,     \
    .format = "$source `into` $dest" SLICE_FORMAT "`:` type($source) `into` type($dest)"

#define OP DEFINE_OP
#include "dialect/tensor/ops.def"
