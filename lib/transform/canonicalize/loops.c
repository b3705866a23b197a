/* Loops and branches whose course is known, and values that a loop carries for nothing. */
#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "transform/canonicalize/patterns.h"
#include "transform/canonicalize/simplify.h"
#include "transform/common/build_index.h"

static bool replace_by_block(Op *op, Block *block, Values arguments)
{
    replace_op(op, block ? inline_block(block, arguments, builder_before(op)) : NO_VALUES);
    return true;
}

static bool never_runs(const Op *loop)
{
    IndexRange range;
    return range_of_index(for_index(loop), &range) && is_at_most(range.upper, range.lower);
}

/* A tagged loop stays, so that a later step can still name it. */
bool inline_untagged_trip(Op *op)
{
    return op->kind == SCF_FOR && !op_attr(op, "ir.tag") && runs_exactly_once(op) &&
           inline_single_trip(op, &(Diagnostic){0});
}

static bool forward_unchanged(Op *loop)
{
    bool changed = false;
    for (int i = 0; i < loop->num_results; i++) {
        Value *init = for_init(loop, i), *carried = for_carried(loop, i);
        bool is_unchanged = for_yielded(loop, i) == carried || for_yielded(loop, i) == init;
        if (!is_unchanged || !(carried->uses || result(loop, i)->uses))
            continue;
        replace_uses_within(carried, init, loop);
        replace_uses_within(result(loop, i), init, enclosing(loop, FUNC_FUNC));
        changed = true;
    }
    return changed;
}

/* A tensor whose init has turned out more static is carried with that type. */
static bool refine_carried(Op *loop, int index)
{
    Value *init = without_cast(for_init(loop, index)), *carried = for_carried(loop, index);
    Type *general = carried->type;
    if (init->type == general || !is_tensor(general) ||
        !ints_equal(static_values(extents_of(carried)), static_values(extents_of(init))))
        return false;
    Value *outcome = result(loop, index);
    Value *inside =
        build_shaped_cast(builder_at_start(op_body(loop), loop->location), init, general);
    Value *outside = build_shaped_cast(builder_after(loop), init, general);
    replace_uses(carried, inside);
    replace_uses(outcome, outside);
    carried->type = outcome->type = init->type;
    set_operand(inside->op, 0, carried);
    set_operand(outside->op, 0, outcome);
    set_operand(loop, FOR_BOUNDS + index, init);
    Op *yield = op_body(loop)->last;
    set_operand(yield, index,
                build_shaped_cast(builder_before(yield), operand(yield, index), init->type));
    return true;
}

bool simplify_for(Op *loop)
{
    if (never_runs(loop)) {
        replace_op(loop, for_inits(loop));
        return true;
    }
    if (forward_unchanged(loop))
        return true;
    bool changed = false;
    for (int i = 0; i < loop->num_results; i++)
        changed |= refine_carried(loop, i);
    return changed;
}

bool simplify_if(Op *op)
{
    int64_t condition;
    return is_constant_int(operand(op, 0), &condition) &&
           replace_by_block(op, op->regions[condition ? 0 : 1].first, NO_VALUES);
}

bool assume_branch(Op *op, bool takes_else, Diagnostic *why)
{
    if (op->kind != SCF_IF)
        return fail(why, op->location, "expected scf.if, found %s", op->name);
    Builder *at = builder_before(op);
    Value *assumed = build_constant(at, bool_attr(!takes_else));
    Value *holds = build_cmpi(at, CMPI_EQ, operand(op, 0), assumed);
    build(at, CF_ASSERT, VALUES(holds), NO_TYPES,
          ATTRS({"msg", string_attr("scf.if does not take the branch that was assumed")}));
    return replace_by_block(op, op->regions[takes_else].first, NO_VALUES);
}

/* What an scf.if gives that need not come out of it, or NULL. */
static Value *build_outside_result(Op *op, int index)
{
    Value *a = operand(op->regions[0].first->last, index);
    Value *b = operand(op->regions[1].first->last, index);
    if (is_defined_inside(a, op) || is_defined_inside(b, op) || (a != b && !is_scalar(a->type)))
        return NULL;
    return a == b ? a : build_select(builder_before(op), operand(op, 0), a, b);
}

bool fold_if_results(Op *op)
{
    Values kept = {0};
    for (int i = 0; i < op->num_results; i++) {
        Value *outside = result(op, i)->uses ? build_outside_result(op, i) : NULL;
        if (outside)
            replace_uses(result(op, i), outside);
        else if (result(op, i)->uses)
            PUSH(kept, result(op, i));
    }
    if (kept.count == op->num_results)
        return false;
    Op *narrower = build(builder_before(op), SCF_IF, op_operands(op), types_of(kept), op->attrs);
    for (int side = 0; side < 2; side++) {
        Op *yield = op->regions[side].first->last;
        Values yielded = {0};
        for (int i = 0; i < kept.count; i++)
            PUSH(yielded, operand(yield, kept.at[i]->index));
        set_operands(yield, yielded);
        move_region(&op->regions[side], &narrower->regions[side]);
    }
    for (int i = 0; i < kept.count; i++)
        replace_uses(kept.at[i], result(narrower, i));
    erase_op(op);
    return true;
}

bool fold_switch(Op *op)
{
    int64_t selector;
    if (!is_constant_int(operand(op, 0), &selector))
        return false;
    int region = 1 + ints_find(attr_ints(op_attr(op, "cases")), selector);
    return replace_by_block(op, op->regions[region].first, NO_VALUES);
}

bool fold_execute_region(Op *op)
{
    return !op_body(op)->next && op_body(op)->last->kind == SCF_YIELD &&
           !op_attr(op, "no_inline") && replace_by_block(op, op_body(op), NO_VALUES);
}

bool fold_while(Op *loop)
{
    int64_t goes_on;
    if (!is_constant_int(operand(op_body(loop)->last, 0), &goes_on) || goes_on)
        return false;
    Values passed = inline_block(op_body(loop), op_operands(loop), builder_before(loop));
    replace_op(loop, (Values){passed.at + 1, passed.count - 1, 0});
    return true;
}

static bool always_precedes(const Op *earlier, Op *op)
{
    Op *place = ancestor_in(earlier->block, op);
    return place && earlier->order < place->order;
}

/* It holds, or an assertion of the same condition has run before it. */
bool simplify_assertion(Op *op)
{
    int64_t holds = false;
    is_constant_int(operand(op, 0), &holds);
    for (Use *use = operand(op, 0)->uses; use && !holds; use = use->next)
        holds = use->user->kind == CF_ASSERT && always_precedes(use->user, op);
    if (holds)
        erase_op(op);
    return holds;
}
