#include "transform/fuse/sibling.h"

#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "dialect/scf/build.h"
#include "ir/rewriter.h"
#include "transform/common/parallel.h"
#include "transform/common/transfers.h"
#include "transform/unroll/unroll.h"

static Ops op_and_nested(Op *op)
{
    Ops ops = ops_within(op);
    PUSH(ops, op);
    return ops;
}

/* The part of `memref`, an operand of `op`, that it may touch. */
static Slice footprint(Op *op, Value *memref)
{
    if (is_transfer(op)) {
        Transfer transfer = transfer_of(op);
        return transfer_footprint(&transfer);
    }
    if (op->kind != MEMREF_LOAD && op->kind != MEMREF_STORE)
        return whole_slice(memref);
    int rank = memref->type->rank;
    return slice_at(indices_of(operand_range(op, op->num_operands - rank, rank)),
                    constant_exprs(ints_filled(rank, 1)));
}

static bool touches_memory_itself(const Op *op)
{
    bool only_holds_ops = has_trait(op, REGION_EFFECTS) && !has_trait(op, READS | WRITES);
    return !only_holds_ops && op->kind != TENSOR_PARALLEL_INSERT_SLICE &&
           (may_read_memory(op) || may_write_memory(op));
}

static bool accesses_clash(Op *a, Op *b)
{
    if (!has_trait(a, READS | WRITES) || !has_trait(b, READS | WRITES))
        return may_write_memory(a) || may_write_memory(b);
    for (int i = 0; i < a->num_operands; i++) {
        Value *memref = operand(a, i);
        if (!is_memref(memref->type) ||
            !(may_write_to(a, memref) ? may_access(b, memref) : may_write_to(b, memref)))
            continue;
        bool is_same = memref->type->rank != UNRANKED && !a->num_regions && !b->num_regions;
        for (int j = 0; j < b->num_operands; j++)
            is_same &= !is_memref(operand(b, j)->type) || operand(b, j) == memref;
        if (!is_same || !slices_disjoint(footprint(a, memref), footprint(b, memref)))
            return true;
    }
    return false;
}

static bool has_no_effect_on(Op *a, Op *b)
{
    Ops own = op_and_nested(a), other = op_and_nested(b);
    for (int i = 0; i < own.count; i++)
        for (int j = 0; touches_memory_itself(own.at[i]) && j < other.count; j++)
            if (touches_memory_itself(other.at[j]) && accesses_clash(own.at[i], other.at[j]))
                return false;
    return true;
}

static bool uses_results_of(const Op *user, const Op *op)
{
    for (int i = 0; i < op->num_results; i++)
        FOR_USES (use, result(op, i))
            if (is_within(use->user, user))
                return true;
    return false;
}

/* `loop` may change places with each op on its way to `into`, that one included. */
static bool can_move_to(Op *loop, const Op *into, Diagnostic *why)
{
    for (Op *passed = loop; passed != into;) {
        passed = loop->order < into->order ? passed->next : passed->previous;
        if (uses_results_of(passed, loop) || uses_results_of(loop, passed))
            return refuse(why, passed, "the loop cannot pass this %s: one uses the other's result",
                          passed->name);
        if (passed->kind == CF_ASSERT && passed->order < loop->order)
            return refuse(why, passed,
                          "the loop cannot go before this check, which it may rely on");
        if (!has_no_effect_on(loop, passed))
            return refuse(why, passed,
                          "the loop cannot pass this %s: one may write memory that the other uses",
                          passed->name);
    }
    return true;
}

static bool have_same_trips(const Op *a, const Op *b)
{
    bool same = index_count(a) == index_count(b) &&
                op_attr(a, "mapping") == op_attr(b, "mapping") &&
                op_attr(a, "unsignedCmp") == op_attr(b, "unsignedCmp");
    for (int i = 0; same && a->kind == SCF_FOR && i < FOR_BOUNDS; i++)
        same = operand(a, i) == operand(b, i) ||
               (operand(a, i)->type == operand(b, i)->type && is_index(operand(a, i)->type) &&
                index_of(operand(a, i)) == index_of(operand(b, i)));
    for (int dim = 0; same && a->kind == SCF_FORALL && dim < index_count(a); dim++) {
        IndexRange x, y;
        same = range_of_index(op_body(a)->arguments.at[dim], &x) &&
               range_of_index(op_body(b)->arguments.at[dim], &y) && x.lower == y.lower &&
               x.upper == y.upper && x.step == y.step;
    }
    return same;
}

static Op *merge_loops(Op *loop, Op *into)
{
    int count = loop->num_results, first = into->num_results;
    Values inits = operand_range(loop, loop->num_operands - count, count);
    Op *fused = loop->kind == SCF_FOR ? for_with_more(into, inits) : forall_with_more(into, inits);
    Block *body = op_body(fused);
    Values arguments = {body->arguments.at, index_count(loop), 0}, results = {0};
    for (int i = 0; i < count; i++) {
        PUSH(arguments, body->arguments.at[body->arguments.count - count + i]);
        PUSH(results, result(fused, first + i));
    }
    Values yielded = inline_block(op_body(loop), arguments, builder_at_start(body, loop->location));
    for (int i = 0; i < yielded.count; i++)
        set_operand(body->last, first + i, yielded.at[i]);
    if (loop->kind == SCF_FORALL)
        FOR_OPS (insert, op_body(op_body(loop)->last))
            move_op(insert, builder_at_end(op_body(body->last), loop->location));
    replace_op(loop, results);
    return fused;
}

bool fuse_sibling(Op *loop, Op *into, Op **fused, Diagnostic *why)
{
    if ((loop->kind != SCF_FOR && loop->kind != SCF_FORALL) || into->kind != loop->kind)
        return refuse(why, loop, "expected two scf.for or two scf.forall loops, found %s and %s",
                      loop->name, into->name);
    if (loop == into || loop->block != into->block)
        return refuse(why, loop, "expected two different loops in one block");
    if (!have_same_trips(loop, into))
        return refuse(why, loop, "the two loops differ in their bounds, steps or mapping");
    if (!can_move_to(loop, into, why))
        return false;
    *fused = merge_loops(loop, into);
    return true;
}

/* The block holds `copies` copies of one body. */
static bool jam(Block *block, int64_t copies, Diagnostic *why)
{
    Ops loops = {0};
    FOR_OPS (op, block)
        if (op->kind == SCF_FOR)
            PUSH(loops, op);
    int count = (int)(loops.count / copies);
    for (int i = count; i < loops.count; i++)
        if (!fuse_sibling(loops.at[i - count], loops.at[i], &loops.at[i], why))
            return false;
    for (int i = loops.count - count; i < loops.count; i++)
        if (!jam(op_body(loops.at[i]), copies, why))
            return false;
    return true;
}

/* Only fusing shows whether the copies are independent, so the work is done on a clone. */
bool unroll_and_jam(Op *loop, int64_t factor, Diagnostic *why)
{
    if (loop->kind != SCF_FOR)
        return refuse(why, loop, "expected scf.for, found %s", loop->name);
    Expr *trips = index_simplify(trip_count(loop));
    if (expr_is_constant(trips) && trips->number > 0 && trips->number < factor)
        factor = trips->number;
    Op *trial = build(builder_before(loop), SCF_EXECUTE_REGION, NO_VALUES, NO_TYPES, NULL);
    Block *block = region_add_block(trial->regions, NO_TYPES);
    Op *copy = build_clone(builder_at_end(block, loop->location), loop, NULL);
    build_yield(builder_at_end(block, loop->location), op_results(copy));
    Unrolled unrolled = {0};
    bool is_done = unroll_loop(copy, factor, &unrolled, why) &&
                   (unrolled.loop ? jam(op_body(unrolled.loop), factor, why)
                                  : unrolled.remainder || jam(block, factor, why));
    if (is_done)
        replace_op(loop, inline_block(block, NO_VALUES, builder_before(loop)));
    erase_op(trial);
    return is_done;
}
