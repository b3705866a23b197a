/* Reads and writes go straight to the tensor that was sliced, and a write feeds a later read. */
#include "transform/common/transfers.h"
#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/arith/fold.h"
#include "dialect/vector/build.h"
#include "transform/canonicalize/patterns.h"
#include "transform/common/build_index.h"

/* Indices into the smaller side of a slice op, as indices into the whole. */
static Values build_outer_indices(Builder *at, const Op *slice_op, Values indices)
{
    Slice slice = slice_of(slice_op);
    Ints kept = kept_dims(slice_op);
    for (int i = 0; i < kept.count; i++) {
        int64_t dim = kept.at[i];
        slice.offsets.at[dim] = expr_add(slice.offsets.at[dim],
                                         expr_mul(index_of(indices.at[i]), slice.strides.at[dim]));
    }
    return build_indices(at, slice.offsets);
}

static bool can_bypass(const Transfer *transfer, const Op *slice_op)
{
    if (!is_in_bounds(transfer) || !is_scalar(transfer->base->type->element))
        return false;
    Slice slice = slice_of(slice_op);
    Ints kept = kept_dims(slice_op), dims = map_dims(transfer->map);
    for (int i = 0; i < dims.count; i++)
        if (dims.at[i] >= 0 && (transfer->type->shape[i] != 1 || transfer->type->scalable) &&
            !expr_is(slice.strides.at[kept.at[dims.at[i]]], 1))
            return false;
    return true;
}

static Transfer bypassing(Builder *at, Transfer transfer, const Op *slice_op, Value *whole)
{
    transfer.indices = build_outer_indices(at, slice_op, transfer.indices);
    transfer.map =
        map_compose(transfer.map, projection_map(whole->type->rank, kept_dims(slice_op)));
    transfer.base = whole;
    return transfer;
}

static Op *slice_defining(const Value *value)
{
    return defined_by(value, is_tensor(value->type) ? TENSOR_EXTRACT_SLICE : MEMREF_SUBVIEW);
}

bool drop_cast(Op *op, int index)
{
    Value *source = without_cast(operand(op, index));
    if (source == operand(op, index))
        return false;
    set_operand(op, index, source);
    return true;
}

static bool has_uniform_mask(const Transfer *transfer, bool is_on)
{
    Attr *mask = transfer->mask ? constant_of(transfer->mask) : NULL;
    Bits bits;
    return mask && attr_is_splat(mask, &bits) && bits == is_on;
}

static bool replace_by_read(Op *op, Transfer read)
{
    replace_op(op, VALUES(build_transfer_read(builder_before(op), read)));
    return true;
}

static bool replace_by_write(Op *op, Transfer write)
{
    Value *written = build_transfer_write(builder_before(op), write);
    return replace_by_refined(op, written ? VALUES(written) : NO_VALUES);
}

bool simplify_element_access(Op *op)
{
    int base = op->kind == MEMREF_STORE;
    Op *slice_op = slice_defining(operand(op, base));
    if (!slice_op)
        return drop_cast(op, base);
    Builder *at = builder_before(op);
    Values indices =
        build_outer_indices(at, slice_op, operand_range(op, base + 1, op->num_operands - base - 1));
    if (base)
        build_store(at, operand(op, 0), operand(slice_op, 0), indices);
    replace_op(op, base ? NO_VALUES : VALUES(build_load(at, operand(slice_op, 0), indices)));
    return true;
}

/* Once nothing reads it, the constant needs no memory and no filling. */
static bool fold_read_of_splat(Op *op, const Transfer *read)
{
    Bits bits;
    if (!is_tensor(read->base->type) || !is_scalar(read->base->type->element) ||
        !is_splat_constant(read->base, &bits) || !is_in_bounds(read) ||
        (read->mask && !map_is_minor_identity(read->map)))
        return false;
    Builder *at = builder_before(op);
    Value *vector = build_splat_constant(at, read->type, bits);
    if (read->mask)
        vector =
            build_select(at, read->mask, vector, build_broadcast(at, read->padding, read->type));
    replace_op(op, VALUES(vector));
    return true;
}

bool simplify_transfer_read(Op *op)
{
    Transfer read = transfer_of(op);
    /* Any value will do for a tensor.empty, and C must not read memory that nothing wrote. */
    if (has_uniform_mask(&read, false) ||
        (defined_by(read.base, TENSOR_EMPTY) && is_scalar(read.padding->type))) {
        replace_op(op, VALUES(build_broadcast(builder_before(op), read.padding, read.type)));
        return true;
    }
    if (has_uniform_mask(&read, true)) {
        read.mask = NULL;
        return replace_by_read(op, read);
    }
    if (fold_read_of_splat(op, &read))
        return true;
    Op *earlier = defined_by(read.base, VECTOR_TRANSFER_WRITE);
    if (earlier) {
        Transfer write = transfer_of(earlier);
        if (!touch_same_elements(&read, &write))
            return false;
        replace_op(op, VALUES(build_as_read(builder_before(op), &read, write.vector)));
        return true;
    }
    Op *slice_op = slice_defining(read.base);
    if (slice_op && can_bypass(&read, slice_op))
        return replace_by_read(op,
                               bypassing(builder_before(op), read, slice_op, operand(slice_op, 0)));
    return drop_cast(op, 0);
}

bool simplify_transfer_write(Op *op)
{
    Transfer write = transfer_of(op);
    if (has_uniform_mask(&write, false))
        return replace_by_refined(op, op->num_results ? VALUES(write.base) : NO_VALUES);
    if (has_uniform_mask(&write, true) || without_cast(write.base) != write.base) {
        write.mask = has_uniform_mask(&write, true) ? NULL : write.mask;
        write.base = without_cast(write.base);
        return replace_by_write(op, write);
    }
    Op *earlier = defined_by(write.base, VECTOR_TRANSFER_WRITE);
    if (earlier && has_one_use(write.base)) {
        Transfer overwritten = transfer_of(earlier);
        if (!touch_same_elements(&write, &overwritten))
            return false;
        set_operand(op, 1, overwritten.base);
        return true;
    }
    Op *view = defined_by(write.base, MEMREF_SUBVIEW);
    return view && can_bypass(&write, view) &&
           replace_by_write(op, bypassing(builder_before(op), write, view, operand(view, 0)));
}

static bool covers_base(const Transfer *write)
{
    return !write->mask && has_static_shape(write->base->type) &&
           element_count(write->type) == element_count(write->base->type);
}

/* Writing into a slice and then inserting it is inserting it first and writing into the whole. */
bool simplify_inserted_write(Op *op)
{
    Op *writer = defined_by(operand(op, 0), VECTOR_TRANSFER_WRITE);
    if (!writer || !has_one_use(operand(op, 0)))
        return false;
    Transfer write = transfer_of(writer);
    if (!can_bypass(&write, op))
        return false;
    Builder *at = builder_before(op);
    Value *whole = covers_base(&write)
                       ? operand(op, 1)
                       : build_insert_slice(at, write.base, operand(op, 1), slice_of(op));
    return replace_by_write(op, bypassing(at, write, op, whole));
}

bool fold_in_bounds(Op *op)
{
    Transfer transfer = transfer_of(op);
    Ints dims = map_dims(transfer.map), in_bounds = ints_copy(transfer.in_bounds);
    if (transfer.type->scalable || !is_scalar(transfer.base->type->element))
        return false;
    for (int i = 0; i < dims.count; i++) {
        if (in_bounds.at[i] || dims.at[i] < 0)
            continue;
        Expr *start = index_of(transfer.indices.at[dims.at[i]]);
        in_bounds.at[i] = is_at_most(expr_constant(0), start) &&
                          is_at_most(expr_plus(start, transfer.type->shape[i]),
                                     extent_of(transfer.base, (int)dims.at[i]));
    }
    if (ints_equal(in_bounds, transfer.in_bounds))
        return false;
    set_attr(op, "in_bounds", bool_array_attr(in_bounds));
    return true;
}

/* Putting back what was read changes nothing, and writing all of another tensor gives that one. */
bool fold_write(Op *op)
{
    Transfer write = transfer_of(op);
    Op *reader = op->num_results ? defined_by(write.vector, VECTOR_TRANSFER_READ) : NULL;
    if (reader) {
        Transfer read = transfer_of(reader);
        bool is_copy = read.base->type == write.base->type && !write.type->scalable &&
                       is_scalar(write.base->type->element) && covers_base(&write);
        if ((read.base == write.base || is_copy) && touch_same_elements(&read, &write))
            return replace_by_refined(op, VALUES(read.base));
    }
    return fold_in_bounds(op);
}
