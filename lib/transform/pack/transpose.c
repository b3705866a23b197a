/* Storing one packed operand in another order: its pack, its unpacks and its map change alike. */
#include <inttypes.h>

#include "dialect/arith/build.h"
#include "dialect/linalg/pack.h"
#include "transform/common/build_index.h"
#include "transform/common/tags.h"
#include "transform/pack/pack.h"
#include "transform/pad/pad.h"

static Exprs permuted(Exprs exprs, Ints order)
{
    return map_apply(projection_map(exprs.count, order), exprs);
}

Blocks permuted_blocks(const Op *op, Ints order)
{
    Packing packing = packing_of(op);
    int rank = packing.outer_dims.count;
    Ints inner = {0};
    for (int i = rank; i < order.count; i++)
        PUSH(inner, order.at[i] - rank);
    Exprs tiles = extents_of(packing.packed);
    return (Blocks){ints_permuted(packing.outer_dims, (Ints){order.at, rank, 0}),
                    ints_permuted(packing.tiled_dims, inner),
                    permuted((Exprs){tiles.at + rank, inner.count, 0}, inner), .is_literal = true};
}

static Value *build_reordered(Builder *at, Value *packed, Ints order)
{
    Exprs sizes = permuted(extents_of(packed), order);
    Op *pack = defined_by(packed, LINALG_PACK);
    if (pack) {
        Value *again = build_packed(builder_before(pack), operand(pack, 0),
                                    permuted_blocks(pack, order), sizes, packing_of(pack).padding);
        set_tag(again->op, tag_of(pack));
        return again;
    }
    if (fill_value_of(packed))
        return build_fill(at, fill_value_of(packed), build_empty(at, sizes, packed->type->element));
    return name_after(build_transposed(at, packed, order), packed, "", NULL);
}

static bool unpacks(const Use *use, int outer_dims)
{
    return use->user->kind == LINALG_UNPACK && use_index(use) == 0 &&
           result(use->user, 0)->type->rank == outer_dims;
}

/* The number of outer dims of a packed operand, or -1. A constant is as the lists say. */
static int count_outer_dims(Op *op, int index, Ints outer, Ints inner)
{
    Value *packed = operand(op, index);
    if (defined_by(packed, LINALG_PACK))
        return operand(packed->op, 0)->type->rank;
    if (constant_of(packed))
        return outer.count ? outer.count : packed->type->rank - inner.count;
    int first_init = input_count(op);
    for (Use *use = index < first_init ? NULL : result(op, index - first_init)->uses; use;
         use = use->next)
        if (use->user->kind == LINALG_UNPACK && use_index(use) == 0)
            return result(use->user, 0)->type->rank;
    return -1;
}

/* An unpack reads the new order; any other user gets the old one back. */
static void redirect_users(Value *old, Value *reordered, Ints order, int outer_dims, Packed *made)
{
    FOR_USES (use, old) {
        Op *user = use->user;
        if (!unpacks(use, outer_dims))
            continue;
        Builder *at = builder_before(user);
        Blocks blocks = permuted_blocks(user, order);
        Value *typed = build_shaped_cast(
            at, reordered, with_shape(old->type, static_values(permuted(extents_of(old), order))));
        PUSH(made->unpacks, build_unpack(at, typed, operand(user, 1), blocks));
        set_tag(LAST(made->unpacks), tag_of(user));
        replace_uses(result(user, 0), result(LAST(made->unpacks), 0));
    }
    Builder *at = builder_before(old->op);
    Value *restored = build_transposed(at, reordered, ints_inverse(order));
    replace_uses(old, build_shaped_cast(at, restored, old->type));
}

static void reorder_operand(Op *op, int index, Ints order, int outer_dims, Packed *made)
{
    op = with_map(op, index, transposed_map(structured_of(op).maps.at[index], order));
    Builder *at = builder_before(op);
    int first_init = input_count(op);
    Values operands = op_operands(op);
    Value *old = operands.at[index];
    operands.at[index] = build_reordered(at, old, order);
    for (int i = 0; i < made->packs.count; i++)
        if (made->packs.at[i] == old->op)
            made->packs.at[i] = made->packs.at[--made->packs.count];
    if (defined_by(operands.at[index], LINALG_PACK))
        PUSH(made->packs, operands.at[index]->op);
    made->op = build_clone_with(
        at, op, operands,
        structured_result_types((Values){operands.at + first_init, op->num_results, 0}));
    if (index >= first_init)
        redirect_users(result(op, index - first_init), result(made->op, index - first_init), order,
                       outer_dims, made);
    replace_op(op, op_results(made->op));
}

bool transpose_packing(Op *op, int64_t index, Ints outer, Ints inner, Packed *made, Diagnostic *why)
{
    Structured s = structured_of(op);
    bool exists = index < op->num_operands && op->num_results == s.num_inits &&
                  is_tensor(operand(op, (int)index)->type);
    int outer_dims = exists ? count_outer_dims(op, (int)index, outer, inner) : -1;
    if (outer_dims < 0)
        return refuse(why, op, "operand %" PRId64 " is not packed; pack the op first", index);
    int inner_dims = operand(op, (int)index)->type->rank - outer_dims;
    if (inner_dims < 0 || (outer.count && outer.count != outer_dims) ||
        (inner.count && inner.count != inner_dims))
        return refuse(why, op,
                      "operand %" PRId64 " has %d outer and %d tile dims; a permutation lists all "
                      "of one kind",
                      index, outer_dims, inner_dims);
    Ints order = outer.count ? ints_copy(outer) : ints_iota(outer_dims);
    for (int i = 0; i < inner_dims; i++)
        PUSH(order, outer_dims + (inner.count ? inner.at[i] : i));
    reorder_operand(op, (int)index, order, outer_dims, made);
    return true;
}
