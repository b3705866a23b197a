/* A transfer pads and trims by itself, so the users of a tensor.pad can often do without it. */
#include "analysis/bounds.h"
#include "analysis/groups.h"
#include "dialect/tensor/shape.h"
#include "transform/common/build_index.h"
#include "transform/expand/expand.h"
#include "transform/tile/tileable.h"
#include "transform/vectorize/vectorizer.h"

/* What one vector may hold, in register files. */
enum { MAX_REGISTER_FILES = 4 };

bool expect_uniform_pad(const Op *op, Diagnostic *why)
{
    if (op->kind != TENSOR_PAD)
        return refuse(why, op, "expected a tensor.pad, found %s", op->name);
    return (uniform_padding(op) && is_scalar(operand(op, 0)->type->element)) ||
           refuse(why, op, "it does not pad with one scalar value");
}

bool pads_only_high(const Op *pad)
{
    Ints low = static_values(mixed_list(pad, "static_low", 1));
    return ints_equal(low, ints_filled(low.count, 0));
}

bool fits_one_vector(const Context *context, Type *type)
{
    const Target *target = context->target;
    return has_static_shape(type) && is_scalar(type->element) && element_count(type) > 0 &&
           element_count(type) <=
               MAX_REGISTER_FILES * target->registers * target_lanes(target, type->element);
}

bool rebase_transfer(Transfer *transfer, Value *base)
{
    Ints dims = map_dims(transfer->map);
    for (int dim = 0; dim < transfer->indices.count; dim++)
        if (ints_find(dims, dim) < 0 &&
            !is_at_most(expr_plus(index_of(transfer->indices.at[dim]), 1), extent_of(base, dim)))
            return false;
    transfer->base = base;
    transfer->in_bounds = ints_filled(dims.count, false);
    for (int i = 0; i < dims.count; i++)
        transfer->in_bounds.at[i] = dims.at[i] < 0;
    return true;
}

bool can_pad_with(const Transfer *read, const Value *value)
{
    return (is_in_bounds(read) && !read->mask) || read->padding == value ||
           (constant_of(value) && constant_of(value) == constant_of(read->padding));
}

static void fold_into_read(Op *pad, Op *user)
{
    Transfer read = transfer_of(user);
    if (!can_pad_with(&read, uniform_padding(pad)) || !rebase_transfer(&read, operand(pad, 0)))
        return;
    Builder *at = builder_before(user);
    read.padding = build_padding_value(at, pad);
    replace_op(user, VALUES(build_transfer_read(at, read)));
}

static void fold_into_write(Op *pad, Op *user)
{
    Value *source = operand(pad, 0);
    Op *trim = sole_user(result(user, 0));
    Transfer write = transfer_of(user);
    if (!trim || trim->kind != TENSOR_EXTRACT_SLICE ||
        result(trim, 0)->type->rank != source->type->rank ||
        !slices_equal(slice_of(trim), whole_slice(source)) || !rebase_transfer(&write, source))
        return;
    Builder *at = builder_before(user);
    Value *written = build_transfer_write(at, write);
    replace_op(trim, VALUES(build_shaped_cast(at, written, result(trim, 0)->type)));
    erase_op(user);
}

static void fold_into_insert(const Context *context, Op *pad, Op *user)
{
    Type *type = result(pad, 0)->type;
    Slice slice = slice_of(user);
    if (!fits_one_vector(context, type) || !has_unit_strides(slice))
        return;
    Builder *at = builder_before(user);
    Transfer read = {.base = operand(pad, 0),
                     .type = vector_type(shape_of(type), type->element),
                     .in_bounds = ints_filled(type->rank, false)};
    read.indices = build_indices(at, whole_slice(read.base).offsets);
    read.padding = build_padding_value(at, pad);
    Transfer write = {.base = operand(user, 1),
                      .vector = build_transfer_read(at, read),
                      .map = projection_map(slice.offsets.count, kept_dims(user))};
    write.indices = build_indices(at, slice.offsets);
    replace_op(user, VALUES(build_transfer_write(at, write)));
}

static void fold_into_users(const Context *context, Op *pad)
{
    Ops users = {0};
    FOR_USES (use, result(pad, 0))
        PUSH(users, use->user);
    for (int i = 0; i < users.count; i++) {
        Op *user = users.at[i];
        if (is_erased(user))
            continue;
        if (user->kind == VECTOR_TRANSFER_READ && op_parent(user)->kind != VECTOR_MASK)
            fold_into_read(pad, user);
        else if (user->kind == VECTOR_TRANSFER_WRITE)
            fold_into_write(pad, user);
        else if (user->kind == TENSOR_INSERT_SLICE && operand(user, 0) == result(pad, 0))
            fold_into_insert(context, pad, user);
    }
}

bool vectorize_pad(const Context *context, Op *pad, Diagnostic *why)
{
    if (!expect_uniform_pad(pad, why))
        return false;
    if (pads_only_high(pad) && !pad_crops(pad))
        fold_into_users(context, pad);
    if (op_has_uses(pad))
        return vectorize_any(context, pad, (VectorStyle){0}, why);
    erase_op(pad);
    return true;
}
