#include "transform/fuse/partition.h"

#include "analysis/bounds.h"
#include "dialect/scf/build.h"

enum { MAX_LINKS = 64 };

static Value *link_source(const Link *link)
{
    return link->op->kind == SCF_FOR ? for_init(link->op, link->index) : operand(link->op, 1);
}

/* Nothing sees the unfinished tensor but the link that goes on with it, and that only its tile. */
static bool is_private_to(const Value *value, const Link *link)
{
    FOR_USES (use, value) {
        Op *user = use->user;
        bool goes_on = user == link->op &&
                       use_index(use) == (user->kind == SCF_FOR ? FOR_BOUNDS + link->index : 1);
        bool reads_tile = user->kind == TENSOR_EXTRACT_SLICE && link->op->kind != SCF_FOR &&
                          slices_equal(slice_of(user), slice_of(link->op));
        if (!goes_on && !reads_tile && user->kind != TENSOR_DIM)
            return false;
    }
    return true;
}

/* Grows `box` by the one just before it along some dim. */
static bool prepend_box(Slice *box, Slice earlier)
{
    for (int dim = 0; dim < earlier.sizes.count; dim++) {
        Slice next = slice_copy(earlier);
        next.offsets.at[dim] = expr_add(earlier.offsets.at[dim], earlier.sizes.at[dim]);
        next.sizes.at[dim] = box->sizes.at[dim];
        if (!slices_equal(next, *box))
            continue;
        *box = slice_copy(earlier);
        box->sizes.at[dim] = expr_add(earlier.sizes.at[dim], next.sizes.at[dim]);
        return true;
    }
    return false;
}

/* From the box of one trip to that of the whole loop, if the trips' boxes lie end to end. */
static bool sweep_box(Slice *box, const Op *loop, Exprs extents)
{
    Expr *index = expr_value(for_index(loop)), *lower = index_of(for_lower(loop)),
         *upper = index_of(for_upper(loop));
    Expr *size = index_simplify(expr_min(index_of(for_step(loop)), expr_sub(upper, index)));
    int swept = -1;
    for (int dim = 0; dim < box->sizes.count; dim++) {
        Expr *shift = expr_sub(box->offsets.at[dim], index);
        if (swept < 0 && is_invariant_in(shift, loop) &&
            index_simplify(box->sizes.at[dim]) == size) {
            swept = dim;
            box->offsets.at[dim] = expr_add(shift, lower);
            box->sizes.at[dim] = expr_sub(upper, lower);
        }
        if (!is_invariant_in(box->offsets.at[dim], loop) ||
            !is_invariant_in(box->sizes.at[dim], loop))
            return false;
    }
    /* A loop that ran backwards would let its neighbours overlap, which at an edge they cannot. */
    return swept >= 0 && !op_attr(loop, "unsignedCmp") &&
           (expr_is(box->offsets.at[swept], 0) ||
            expr_add(box->offsets.at[swept], box->sizes.at[swept]) == extents.at[swept] ||
            is_at_most(lower, upper));
}

static bool trace_chain(Value *end, const Value *stop, Exprs extents, Chain *chain, Slice *box);

static bool trace_link(Value *value, Exprs extents, Link *link, Slice *box)
{
    Op *op = value->op;
    *link = (Link){.op = op, .index = value->index};
    if (defined_by(value, SCF_FOR)) {
        Value *yielded = for_yielded(op, value->index);
        return has_one_use(yielded) &&
               trace_chain(yielded, for_carried(op, value->index), extents, &link->body, box) &&
               sweep_box(box, op, extents);
    }
    if (!defined_by(value, TENSOR_INSERT_SLICE) || operand(op, 0)->type->rank != value->type->rank)
        return false;
    *box = slice_of(op);
    return has_unit_strides(*box);
}

static bool is_whole(Slice box, Exprs extents)
{
    for (int dim = 0; dim < extents.count; dim++)
        if (!expr_is(box.offsets.at[dim], 0) ||
            index_simplify(box.sizes.at[dim]) != index_simplify(extents.at[dim]))
            return false;
    return true;
}

/* Follows updates back from `end` to `stop`, or without one until they cover the tensor. */
static bool trace_chain(Value *end, const Value *stop, Exprs extents, Chain *chain, Slice *box)
{
    Chain backwards = {0};
    for (Value *value = end; backwards.count < MAX_LINKS;) {
        Link link;
        Slice part;
        if (value_block(value) != value_block(stop ? stop : end) ||
            !trace_link(value, extents, &link, &part))
            return false;
        if (!backwards.count)
            *box = part;
        else if (!prepend_box(box, part))
            return false;
        PUSH(backwards, link);
        value = link_source(&link);
        bool is_done = stop ? value == stop : is_whole(*box, extents);
        if ((stop || !is_done) && !is_private_to(value, &link))
            return false;
        while (is_done && backwards.count)
            PUSH(*chain, backwards.at[--backwards.count]);
        if (is_done)
            return true;
    }
    return false;
}

bool partition_ending_at(Value *end, Partition *partition)
{
    *partition = (Partition){.end = end};
    if (!is_tensor(end->type) ||
        !trace_chain(end, NULL, extents_of(end), &partition->chain, &(Slice){0}))
        return false;
    partition->start = link_source(&partition->chain.at[0]);
    return true;
}

/* What `user` makes of the tensor by updating it, or NULL. */
static Value *updated_by(const Op *user, const Value *tensor)
{
    if (user->kind == TENSOR_INSERT_SLICE)
        return operand(user, 1) == tensor ? result(user, 0) : NULL;
    for (int i = 0; user->kind == SCF_FOR && i < user->num_results; i++)
        if (for_init(user, i) == tensor)
            return result(user, i);
    return NULL;
}

bool partition_starting_at(Value *start, Op *first, Partition *partition)
{
    Value *value = updated_by(first, start);
    for (int links = 0; value && links < MAX_LINKS; links++) {
        if (partition_ending_at(value, partition))
            return partition->start == start && partition->chain.at[0].op == first;
        Value *next = NULL;
        FOR_USES (use, value)
            next = next ? next : updated_by(use->user, value);
        value = next;
    }
    return false;
}

static void collect_tiles(Chain chain, Ops *tiles)
{
    for (int i = 0; i < chain.count; i++)
        if (chain.at[i].op->kind == SCF_FOR)
            collect_tiles(chain.at[i].body, tiles);
        else
            PUSH(*tiles, chain.at[i].op);
}

Ops partition_tiles(const Partition *partition)
{
    Ops tiles = {0};
    collect_tiles(partition->chain, &tiles);
    return tiles;
}
