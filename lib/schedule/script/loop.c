/* The ops that cut, repeat, merge and make loops. */
#include "schedule/script/patterns.h"
#include "transform/canonicalize/simplify.h"
#include "transform/common/parallel.h"
#include "transform/expand/expand.h"
#include "transform/fuse/sibling.h"
#include "transform/hoist/hoist.h"
#include "transform/lower_loops/lower_loops.h"
#include "transform/lower_loops/reshape_loops.h"
#include "transform/peel/peel.h"
#include "transform/unroll/unroll.h"

static bool peel(Call *call, Op *loop)
{
    Op *peeled;
    if (!peel_if_useful(loop, script_flag(call->op, "peel_front") ? PEEL_FIRST : PEEL_REMAINDER,
                        &peeled, call->why))
        return false;
    if (!peeled && script_flag(call->op, "fail_if_already_divisible"))
        return refuse(call->why, loop, "its step already divides its range");
    give(call, 0, loop);
    give(call, 1, peeled);
    return true;
}

static bool read_factor(Call *call, int64_t *factor)
{
    *factor = script_int(call->op, "factor", 0);
    return (*factor > 0 && *factor <= INT32_MAX) ||
           definite(call, "the factor must be from 1 to 2^31 - 1");
}

static Op *as_scf_loop(Op *loop)
{
    if (loop->kind != AFFINE_FOR)
        return loop;
    loop = expand_affine_nest(loop);
    hoist_all_invariants(loop); /* the bounds of the inner loops, so that a nest stays perfect */
    return loop;
}

static bool unroll(Call *call, Op *loop)
{
    int64_t factor;
    return read_factor(call, &factor) &&
           unroll_loop(as_scf_loop(loop), factor, &(Unrolled){0}, call->why);
}

static bool jam(Call *call, Op *loop)
{
    int64_t factor;
    return read_factor(call, &factor) && unroll_and_jam(as_scf_loop(loop), factor, call->why);
}

static bool inline_if_single(Call *call, Op *loop)
{
    if (!has_trait(loop, LOOP))
        return refuse(call->why, loop, "expected a loop");
    inline_single_trip(loop, &(Diagnostic){0});
    return true;
}

static bool coalesce(Call *call, Op *loop)
{
    if (!coalesce_loops(as_scf_loop(loop), &loop, call->why))
        return false;
    give(call, 0, loop);
    return true;
}

static bool outline(Call *call, Op *op)
{
    Op *function, *caller;
    if (!outline_op(op, script_string(call->op, "func_name"), &function, &caller, call->why))
        return false;
    give(call, 0, function);
    give(call, 1, caller);
    return true;
}

static bool forall_to_for(Call *call, Op *forall)
{
    Ops loops;
    int rank = forall->kind == SCF_FORALL ? index_count(forall) : -1;
    if (rank != call->op->results.count)
        return refuse(call->why, forall, "expected an scf.forall with %d dims, one for each result",
                      call->op->results.count);
    if (!lower_to_sequential(forall, &loops, call->why))
        return false;
    for (int i = 0; i < loops.count; i++)
        give(call, i, loops.at[i]);
    return true;
}

static bool parallel_to_for(Call *call, Op *parallel)
{
    Ops loops;
    if (parallel->kind != SCF_PARALLEL)
        return refuse(call->why, parallel, "expected scf.parallel");
    if (!lower_to_sequential(parallel, &loops, call->why))
        return false;
    give(call, 0, loops.at[0]);
    return true;
}

static bool forall_to_parallel(Call *call, Op *loop)
{
    if (!lower_to_parallel(loop, &loop, call->why))
        return false;
    give(call, 0, loop);
    return true;
}

static bool fuse_siblings(Call *call)
{
    Op *into, *fused;
    if (!single_op(call, "target", &call->target) || !single_op(call, "source", &into) ||
        !fuse_sibling(call->target, into, &fused, call->why))
        return false;
    give(call, 0, fused);
    return true;
}

static bool take_branch(Call *call, Op *op)
{
    return assume_branch(op, script_flag(call->op, "take_else_branch"), call->why);
}

static bool convert_to_loops(Call *call, Op *op)
{
    Ops loops;
    if (!lower_in_order(op, LOOPS_FOR, &loops, call->why))
        return false;
    give_ops(call, 0, loops);
    return true;
}

/* Finding nothing to hoist is no failure. */
static void hoist(Op *root, Hoisting what)
{
    Diagnostic why = {0};
    if (!hoist_from_loops(root, what, &why))
        note(why.location, "nothing is hoisted: %s", why.message);
}

void hoist_subsets(const Context *context, Op *root)
{
    (void)context;
    hoist(root, HOIST_TENSORS);
}

static bool hoist_loop_subsets(Call *call, Op *loop)
{
    if (!has_trait(loop, LOOP))
        return refuse(call->why, loop, "expected a loop");
    hoist_subsets(call->context, loop);
    return true;
}

static bool hoist_vectors(Call *call, Op *root)
{
    hoist_all_invariants(root);
    hoist(root, *(const Hoisting *)call->op->binding->data);
    give(call, 0, current_op(call, root));
    return true;
}

const Binding loop_bindings[] = {
    {"loop.peel", .results = "op op",
     .attributes = "peel_front:flag fail_if_already_divisible:flag", CONSUMING(peel)},
    {"loop.unroll", .attributes = "factor:int!", CONSUMING(unroll)},
    {"loop.unroll_and_jam", .attributes = "factor:int!", CONSUMING(jam)},
    {"loop.promote_if_one_iteration", CONSUMING(inline_if_single)},
    {"loop.coalesce", .results = "op", CONSUMING(coalesce)},
    {"loop.outline", .results = "op op", .attributes = "func_name:string!", CONSUMING(outline)},
    {"loop.forall_to_for", .results = "op*", CONSUMING(forall_to_for)},
    {"loop.forall_to_parallel", .results = "op", CONSUMING(forall_to_parallel)},
    {"loop.parallel_for_to_nested_fors", .results = "op", CONSUMING(parallel_to_for)},
    {"loop.fuse_sibling", .operands = "target:op source:op", .results = "op",
     .format = "$target `into` $source", .consumes = 2, .apply = fuse_siblings},
    {"loop.hoist_loop_invariant_subsets", .each = hoist_loop_subsets},
    {"scf.take_assumed_branch", .attributes = "take_else_branch:flag",
     .format = "$target ($take_else_branch)?", .each = take_branch},
    {"structured.convert_to_loops", .results = "op", CONSUMING(convert_to_loops)},
    {"structured.hoist_redundant_vector_transfers", .results = "op", CONSUMING(hoist_vectors),
     .data = &(const Hoisting){HOIST_MEMREFS}},
    {"structured.hoist_redundant_vector_broadcasts", .results = "op", CONSUMING(hoist_vectors),
     .data = &(const Hoisting){HOIST_BROADCASTS}},
    {0},
};
