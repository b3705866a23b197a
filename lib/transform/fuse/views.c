#include "transform/fuse/views.h"

#include "analysis/groups.h"
#include "ir/rewriter.h"
#include "transform/common/build_index.h"
#include "transform/common/reshapes.h"
#include "transform/common/tags.h"
#include "transform/fuse/reshaped_slice.h"
#include "transform/rewrite/conv/parts.h"
#include "transform/rewrite/rewrite.h"

enum { MAX_RESHAPES = 16 };

bool is_plain_tensor(const Value *value)
{
    return is_tensor(value->type) && has_static_shape(value->type) && !value->type->layout &&
           element_count(value->type) > 0;
}

Value *unreshaped(Value *value)
{
    for (int i = 0; i < MAX_RESHAPES && value->op && is_reshape(value->op) &&
                    is_plain_tensor(operand(value->op, 0));
         i++)
        value = operand(value->op, 0);
    return value;
}

/* The groups of `fine` dims that collapse into `coarse`, which has as many elements. */
static bool find_groups(Ints fine, Ints coarse, DimGroups *groups)
{
    *groups = ZEROED(DimGroups, coarse.count);
    int dim = 0;
    for (int i = 0; i < coarse.count; i++) {
        int64_t size = 1;
        while (dim < fine.count &&
               (!groups->at[i].count || size < coarse.at[i] || i + 1 == coarse.count)) {
            size *= fine.at[dim];
            PUSH(groups->at[i], dim++);
        }
        if (size != coarse.at[i] || !groups->at[i].count)
            return false;
    }
    return true;
}

/* The elements of `source` in this shape, through one reshape at most; else NULL. */
static Value *build_in_shape(Builder *at, Value *source, Ints shape)
{
    Value *scalar = fill_value_of(source);
    if (ints_equal(shape, shape_of(source->type)))
        return source;
    if (scalar || defined_by(source, TENSOR_EMPTY)) {
        Value *empty = build_empty(at, constant_exprs(shape), source->type->element);
        return scalar ? build_fill(at, scalar, empty) : empty;
    }
    DimGroups groups;
    if (find_groups(shape_of(source->type), shape, &groups))
        return build_collapse_shape(at, source, groups);
    return find_groups(shape, shape_of(source->type), &groups)
               ? build_expand_shape(at, source, groups, constant_exprs(shape))
               : NULL;
}

static bool shorten_reshapes(Op *op, int index)
{
    Value *value = operand(op, index), *source = is_plain_tensor(value) ? unreshaped(value) : value;
    if (source == value || (source == operand(value->op, 0) && !fill_value_of(source)))
        return false;
    Value *direct = build_in_shape(builder_before(op), source, shape_of(value->type));
    if (!direct)
        return false;
    set_operand(op, index, direct);
    return true;
}

bool shorten_operands(Op *op)
{
    bool changed = false;
    for (int i = 0; i < op->num_operands; i++)
        changed |= shorten_reshapes(op, i);
    return changed;
}

static int uses_within(const Value *value, int depth)
{
    int count = 0;
    FOR_USES (use, value)
        count += depth && is_reshape(use->user) ? uses_within(result(use->user, 0), depth - 1) : 1;
    return count;
}

int live_uses(const Value *value)
{
    return uses_within(value, MAX_RESHAPES);
}

static Value *build_reshaped(Builder *at, Value *source, Ints shape)
{
    Value *direct = build_in_shape(at, unreshaped(source), shape);
    if (direct)
        return direct;
    Value *flat = build_in_shape(at, unreshaped(source), INTS(ints_product(shape)));
    return build_in_shape(at, flat, shape);
}

/* Whether the op that makes `whole` only moves its elements, and `part` to a box of its source. */
static bool find_origin(Value *whole, Slice part, Slice *origin)
{
    Op *op = whole->op;
    bool is_exact;
    if (!op)
        return false;
    if (is_reshape(op))
        return is_plain_tensor(operand(op, 0)) && find_source_slice(op, part, origin, &is_exact) &&
               is_exact && ints_find(static_values(origin->sizes), DYNAMIC) < 0;
    AffineMap *map = rearrangement_of(op);
    if (!map || !map_is_permutation(map) || !is_plain_tensor(operand(op, 0)))
        return false;
    *origin = slice_at(map_apply(map, part.offsets), map_apply(map, part.sizes));
    return true;
}

static Value *build_early_slice(Builder *at, Value *whole, Slice part, int depth, Ops *transposes)
{
    Slice origin;
    if (!depth || !find_origin(whole, part, &origin))
        return build_slice(at, whole, part);
    Value *source = build_early_slice(at, operand(whole->op, 0), origin, depth - 1, transposes);
    if (is_reshape(whole->op))
        return build_reshaped(at, source, static_values(part.sizes));
    Value *moved =
        build_transposed_tensor(at, source, ints_inverse(map_dims(rearrangement_of(whole->op))));
    if (moved != source)
        PUSH(*transposes, moved->op);
    return moved;
}

bool slice_earlier(Op *slice, Ops *transposes)
{
    Value *whole = operand(slice, 0), *old = result(slice, 0);
    Slice part = slice_of(slice);
    if (slice->num_operands > 1 || !is_plain_tensor(whole) || !is_plain_tensor(old) ||
        tag_of(slice) || !has_unit_strides(part) || !find_origin(whole, part, &(Slice){0}))
        return false;
    Builder *at = builder_before(slice);
    Value *early = build_early_slice(at, whole, part, MAX_RESHAPES, transposes);
    replace_op(slice, VALUES(build_reshaped(at, early, shape_of(old->type))));
    return true;
}

bool concat_without_unit_dims(Op *concat)
{
    Type *type = result(concat, 0)->type;
    int64_t joined = attr_int(op_attr(concat, "dim"));
    Ints kept = {0};
    for (int dim = 0; dim < type->rank; dim++)
        if (dim == joined || type->shape[dim] != 1)
            PUSH(kept, dim);
    Values parts = op_operands(concat);
    for (int i = 0; i < parts.count; i++)
        if (!is_plain_tensor(parts.at[i]))
            return false;
    if (kept.count == type->rank || !is_plain_tensor(result(concat, 0)))
        return false;
    Builder *at = builder_before(concat);
    for (int i = 0; i < parts.count; i++)
        parts.at[i] =
            build_reshaped(at, parts.at[i], ints_permuted(shape_of(parts.at[i]->type), kept));
    Op *lower = build_clone_with(at, concat, parts,
                                 TYPES(with_shape(type, ints_permuted(shape_of(type), kept))));
    set_attr(lower, "dim", int_attr(integer_type(64), ints_find(kept, joined)));
    replace_op(concat, VALUES(build_reshaped(at, result(lower, 0), shape_of(type))));
    return true;
}
