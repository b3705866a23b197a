#include "transform/common/legality.h"

#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "analysis/groups.h"
#include "transform/common/symbols.h"

bool is_order_sensitive(const Context *context, OpKind combiner)
{
    return context->fp == FP_STRICT && (combiner == ARITH_ADDF || combiner == ARITH_MULF ||
                                        combiner == ARITH_MAXNUMF || combiner == ARITH_MINNUMF);
}

bool can_reorder_reduction(const Context *context, const Structured *s, Diagnostic *why)
{
    for (int i = 0; i < s->num_inits; i++) {
        Op *combiner = combiner_of(s, i);
        if (!combiner)
            return refuse(why, s->op,
                          "this would reorder a reduction whose combiner is not known to be "
                          "associative and commutative");
        if (is_order_sensitive(context, (OpKind)combiner->kind))
            return refuse(why, s->op,
                          "this would reorder a reduction with %s, which --fp strict forbids",
                          combiner->name);
    }
    return true;
}

/* A call on scalars to a function that touches no memory, or is declared `llvm.readnone`. */
static bool is_scalar_function_call(const Op *op)
{
    if (op->kind != FUNC_CALL || !op->num_operands || !op->num_results)
        return false;
    for (int i = 0; i < op->num_operands; i++)
        if (!is_scalar(operand(op, i)->type))
            return false;
    Symbols symbols = symbols_of(enclosing(op, BUILTIN_MODULE));
    const Op *callee = find_symbol(&symbols, op, "callee");
    Ops inside = callee ? ops_within(callee) : (Ops){0};
    for (int i = 0; i < inside.count; i++)
        if (inside.at[i]->kind != FUNC_RETURN && !is_pure(inside.at[i]))
            return false;
    return callee && (op_body(callee) || op_attr(callee, "llvm.readnone"));
}

static bool body_accesses(const Structured *s, Value *memref)
{
    FOR_OPS (op, s->body)
        if (may_access(op, memref) && !is_scalar_function_call(op))
            return true;
    return false;
}

bool has_independent_points(const Structured *s, Diagnostic *why)
{
    FOR_OPS (op, s->body)
        if (may_write_memory(op) && op->kind != CF_ASSERT && !is_scalar_function_call(op))
            return refuse(why, s->op, "this would reorder the side effects of %s in its body",
                          op->name);
    for (int i = s->num_inputs; i < s->maps.count; i++) {
        Value *output = operand(s->op, i);
        if (!is_memref(output->type))
            continue;
        if (body_accesses(s, output))
            return refuse(why, s->op, "its body reads memory that operand %d may share", i);
        for (int j = 0; j < i; j++) {
            Value *other = operand(s->op, j);
            bool is_same_element =
                other == output && s->maps.at[j] == s->maps.at[i] && !sequential_loops(s);
            if (is_memref(other->type) && !is_same_element && may_alias(other, output))
                return refuse(
                    why, s->op,
                    "operands %d and %d may share memory, so the order of its iterations matters",
                    j, i);
        }
    }
    return true;
}

static bool swaps_any(Ints order, LoopSet loops)
{
    int64_t previous = -1;
    for (int i = 0; i < order.count; i++) {
        if (!has_loop(loops, order.at[i]))
            continue;
        if (order.at[i] < previous)
            return true;
        previous = order.at[i];
    }
    return false;
}

bool can_reorder_loops(const Context *context, const Structured *s, Ints order, Diagnostic *why)
{
    Exprs extents = loop_extents(s);
    LoopSet repeating = 0;
    for (int loop = 0; loop < s->num_loops; loop++)
        if (!expr_is(extents.at[loop], 1))
            repeating |= loop_bit(loop);
    if (swaps_any(order, repeating) && !has_independent_points(s, why))
        return false;
    return !swaps_any(order, repeating & sequential_loops(s)) ||
           can_reorder_reduction(context, s, why);
}

bool writes_every_element(const Structured *s, int index)
{
    Exprs extents = loop_extents(s);
    for (int loop = 0; loop < s->num_loops; loop++)
        if (!has_loop(loops_of_operand(s, index), loop) &&
            !is_at_most(expr_constant(1), extents.at[loop]))
            return false;
    return is_indexed_plainly(s, index);
}
