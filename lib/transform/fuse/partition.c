#include "transform/fuse/partition.h"

#include "analysis/bounds.h"
#include "dialect/scf/build.h"
#include "transform/common/parallel.h"

enum { MAX_LINKS = 64 };

Use *link_source(const Link *link)
{
    Op *op = link->op;
    return &op->operands[has_trait(op, LOOP) ? op->num_operands - op->num_results + link->index
                                             : 1];
}

Value *link_carried(const Link *loop)
{
    return loop->op->kind == SCF_FOR ? for_carried(loop->op, loop->index)
                                     : forall_shared(loop->op, loop->index);
}

static bool reads_tile(const Op *op, const Link *link)
{
    return op->kind == TENSOR_EXTRACT_SLICE && !has_trait(link->op, LOOP) &&
           slices_equal(slice_of(op), slice_of(link->op));
}

Ops reads_of_tile(const Link *insertion)
{
    Ops reads = {0};
    FOR_USES (use, link_source(insertion)->value)
        if (reads_tile(use->user, insertion))
            PUSH(reads, use->user);
    return reads;
}

bool has_private_source(const Link *link)
{
    FOR_USES (use, link_source(link)->value)
        if (use != link_source(link) && use->user->kind != TENSOR_DIM &&
            !reads_tile(use->user, link))
            return false;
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

static bool is_whole(Slice box, Exprs extents)
{
    for (int dim = 0; dim < extents.count; dim++)
        if (!expr_is(box.offsets.at[dim], 0) ||
            index_simplify(box.sizes.at[dim]) != index_simplify(extents.at[dim]))
            return false;
    return true;
}

static bool has_forall(Chain chain)
{
    for (int i = 0; i < chain.count; i++)
        if (chain.at[i].op->kind == SCF_FORALL || has_forall(chain.at[i].body))
            return true;
    return false;
}

static bool is_revisited(const Link *loop, Exprs extents)
{
    for (int dim = 0; dim < extents.count; dim++)
        if (!is_invariant_in(loop->box.offsets.at[dim], loop->op) ||
            !is_invariant_in(loop->box.sizes.at[dim], loop->op))
            return false;
    return !is_whole(loop->box, extents) && !has_forall(loop->body);
}

static bool trace_chain(Value *end, const Value *stop, Exprs extents, Chain *chain, Slice *box);

static bool trace_for(Link *link, Exprs extents)
{
    Value *yielded = for_yielded(link->op, link->index);
    if (!has_one_use(yielded) ||
        !trace_chain(yielded, link_carried(link), extents, &link->body, &link->box))
        return false;
    if (sweep_box(&link->box, link->op, extents))
        return true;
    link->revisits = true;
    return is_revisited(link, extents);
}

static bool trace_forall(Link *link, Exprs extents)
{
    FOR_USES (use, link_carried(link))
        if (use->user->kind == TENSOR_PARALLEL_INSERT_SLICE && use_index(use) == 1)
            PUSH(link->body, (Link){.op = use->user, .box = slice_of(use->user)});
    if (link->body.count != 1 || !has_private_source(&link->body.at[0]))
        return false;
    link->box = link->body.at[0].box;
    return has_unit_strides(link->box) && sweep_box(&link->box, link->op, extents);
}

static bool trace_link(Value *value, Exprs extents, Link *link)
{
    *link = (Link){.op = value->op, .index = value->index};
    if (defined_by(value, SCF_FOR))
        return trace_for(link, extents);
    if (defined_by(value, SCF_FORALL))
        return trace_forall(link, extents);
    if (!defined_by(value, TENSOR_INSERT_SLICE))
        return false;
    link->box = slice_of(value->op);
    return has_unit_strides(link->box);
}

/* Follows updates back from `end` to `stop`, or without one until they cover the tensor. */
static bool trace_chain(Value *end, const Value *stop, Exprs extents, Chain *chain, Slice *box)
{
    Chain backwards = {0};
    for (Value *value = end; backwards.count < MAX_LINKS;) {
        Link link;
        if (value_block(value) != value_block(stop ? stop : end) ||
            !trace_link(value, extents, &link))
            return false;
        if (!backwards.count)
            *box = link.box;
        else if (!prepend_box(box, link.box))
            return false;
        PUSH(backwards, link);
        value = link_source(&link)->value;
        bool is_done = stop ? value == stop : is_whole(*box, extents);
        if ((stop || !is_done) && !has_private_source(&link))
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
    if (!is_tensor(end->type) || end->type->rank == UNRANKED || end->type->layout ||
        !trace_chain(end, NULL, extents_of(end), &partition->chain, &(Slice){0}))
        return false;
    partition->start = link_source(&partition->chain.at[0])->value;
    /* One insertion of everything is no tiling. */
    return partition->chain.count > 1 || partition->chain.at[0].body.count;
}

/* What the user makes of the tensor by updating it, or NULL. */
static Value *updated_by(const Use *use)
{
    const Op *user = use->user;
    if (user->kind == TENSOR_INSERT_SLICE)
        return use_index(use) == 1 ? result(user, 0) : NULL;
    int index = use_index(use) - (user->num_operands - user->num_results);
    return (user->kind == SCF_FOR || user->kind == SCF_FORALL) && index >= 0 ? result(user, index)
                                                                             : NULL;
}

bool partition_starting_at(const Use *use, Partition *partition)
{
    Value *value = updated_by(use);
    for (int links = 0; value && links < MAX_LINKS; links++) {
        if (partition_ending_at(value, partition))
            return link_source(&partition->chain.at[0]) == use;
        Value *next = NULL;
        FOR_USES (onward, value)
            next = next ? next : updated_by(onward);
        value = next;
    }
    return false;
}

bool partition_per_trip(const Op *loop, int index, Partition *partition)
{
    return loop->kind == SCF_FOR && partition_ending_at(for_yielded(loop, index), partition) &&
           partition->start == for_carried(loop, index);
}

static void collect_tiles(Chain chain, Links *tiles)
{
    for (int i = 0; i < chain.count; i++)
        if (chain.at[i].body.count && !chain.at[i].revisits)
            collect_tiles(chain.at[i].body, tiles);
        else
            PUSH(*tiles, &chain.at[i]);
}

Links partition_tiles(const Partition *partition)
{
    Links tiles = {0};
    collect_tiles(partition->chain, &tiles);
    return tiles;
}
