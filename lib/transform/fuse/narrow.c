/*
 * Reshapes a reduction's loop so that there is a place before its first step and after its last:
 *
 *   for k carrying %c                       %t = %c[i]
 *     insert step(%c[i]) at i        =>     %r = for k carrying %t: step(%t)
 *                                           insert %r at i
 */
#include "analysis/bounds.h"
#include "dialect/scf/build.h"
#include "transform/common/build_index.h"
#include "transform/fuse/conditions.h"
#include "transform/fuse/partition.h"
#include "transform/peel/peel.h"

static void redirect_chain_queries(Chain chain, Value *whole)
{
    for (int i = 0; i < chain.count; i++) {
        const Link *link = &chain.at[i];
        redirect_size_queries(result(link->op, link->index), whole);
        if (link->body.count)
            redirect_size_queries(link_carried(link), whole);
        redirect_chain_queries(link->body, whole);
    }
}

static void shift_insertion(const Link *link, Exprs corner)
{
    Slice slice = slice_copy(link->box);
    for (int dim = 0; dim < corner.count; dim++)
        slice.offsets.at[dim] = expr_sub(slice.offsets.at[dim], corner.at[dim]);
    Value *into = link_source(link)->value;
    Ops reads = reads_of_tile(link);
    for (int i = 0; i < reads.count; i++) {
        Builder *at = builder_before(reads.at[i]);
        Value *part = build_reduced_slice(at, into, slice, kept_dims(reads.at[i]));
        replace_op(reads.at[i], VALUES(build_shaped_cast(at, part, result(reads.at[i], 0)->type)));
    }
    Builder *at = builder_before(link->op);
    replace_op(link->op, VALUES(build_insert_slice(at, operand(link->op, 0), into, slice)));
}

/* The link's source has become the box at `corner`, and what follows from it must too. */
static void shift_link(const Link *link, Exprs corner)
{
    if (!link->body.count) {
        shift_insertion(link, corner);
        return;
    }
    link_carried(link)->type = result(link->op, link->index)->type = link_source(link)->value->type;
    for (int i = 0; i < link->body.count; i++)
        shift_link(&link->body.at[i], corner);
}

static void narrow_loop(Link *link)
{
    Value *whole = link_source(link)->value, *outcome = result(link->op, link->index);
    redirect_chain_queries((Chain){link, 1, 0}, whole);
    Value *part = build_slice(builder_before(link->op), whole, link->box);
    Value *updated = build_insert_slice(builder_after(link->op), part, whole, link->box);
    replace_uses(outcome, updated);
    outcome->name = NULL;
    set_operand(updated->op, 0, outcome);
    set_operand(link->op, use_index(link_source(link)), part);
    shift_link(link, link->box.offsets);
    *link = (Link){.op = updated->op, .box = link->box};
}

void narrow_partition(const Partition *partition)
{
    Links tiles = partition_tiles(partition);
    for (int i = 0; i < tiles.count; i++)
        if (tiles.at[i]->revisits)
            narrow_loop(tiles.at[i]);
}

bool can_expose_trip(const Op *loop)
{
    return is_index(for_lower(loop)->type) && runs_at_least_once(loop);
}

void expose_trip(Op *loop, bool is_first)
{
    if (!runs_exactly_once(loop))
        peel_loop(loop, is_first ? PEEL_FIRST : PEEL_LAST, &loop, &(Diagnostic){0});
    Values arguments = VALUES(for_lower(loop)), inits = for_inits(loop);
    PUSH_ALL(arguments, inits);
    replace_op(loop, inline_block(op_body(loop), arguments, builder_before(loop)));
}
