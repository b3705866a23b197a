/* Loops of any kind that run once or never. */
#include "analysis/bounds.h"
#include "analysis/numbers.h"
#include "dialect/gpu/lanes.h"
#include "dialect/scf/build.h"
#include "dialect/scf/syntax.h"
#include "transform/canonicalize/patterns.h"
#include "transform/canonicalize/simplify.h"
#include "transform/common/build_index.h"
#include "transform/step.h"

typedef VEC(IndexRange) Ranges;

/* Empty for a loop that does not count. */
static Ranges ranges_of(const Op *loop)
{
    Ranges ranges = {0};
    IndexRange range;
    if (loop->kind == AFFINE_FOR) {
        range = counters_of(loop).at[0].range;
        PUSH(ranges,
             (IndexRange){index_simplify(range.lower), index_simplify(range.upper), range.step});
    } else if (loop->kind == SCF_FOR && !op_attr(loop, "unsignedCmp")) {
        PUSH(ranges, (IndexRange){index_of(for_lower(loop)), index_of(for_upper(loop)),
                                  index_of(for_step(loop))});
    } else if (has_trait(loop, LOOP)) {
        Values indices = op_body(loop)->arguments;
        for (int i = 0; i < indices.count && range_of_index(indices.at[i], &range); i++)
            PUSH(ranges, range);
    }
    return ranges;
}

static Values inits_of(const Op *loop)
{
    return operand_range(loop, loop->num_operands - loop->num_results, loop->num_results);
}

/* What the loop gives, from what its one trip hands to the terminator. */
static Values build_outcomes(Builder *at, Op *loop, Values yielded)
{
    Op *end = op_body(loop)->last;
    Values outcomes = loop->kind == SCF_FOR || loop->kind == AFFINE_FOR ? yielded : inits_of(loop);
    for (int i = 0; loop->kind == SCF_PARALLEL && i < outcomes.count; i++)
        outcomes.at[i] =
            inline_block(end->regions[i].first, VALUES(outcomes.at[i], yielded.at[i]), at).at[0];
    return outcomes;
}

static void inline_forall(Op *loop, Values arguments)
{
    Builder *at = builder_before(loop);
    Ops insertions = ops_within(op_body(loop)->last);
    Ints outputs = {0};
    for (int i = 0; i < insertions.count; i++)
        PUSH(outputs, operand(insertions.at[i], 1)->index - (arguments.count - loop->num_results));
    inline_block(op_body(loop), arguments, at);
    Values outcomes = inits_of(loop);
    for (int i = 0; i < insertions.count; i++) {
        Values operands = op_operands(insertions.at[i]);
        Value **whole = &outcomes.at[outputs.at[i]];
        operands.at[1] = *whole;
        *whole = result(build(at, TENSOR_INSERT_SLICE, operands, TYPES((*whole)->type),
                              insertions.at[i]->attrs),
                        0);
    }
    replace_op(loop, outcomes);
}

static void inline_loop(Op *loop, Ranges ranges)
{
    Builder *at = builder_before(loop);
    Values arguments = {0}, inits = loop->kind == SCF_PARALLEL ? NO_VALUES : inits_of(loop);
    for (int i = 0; i < ranges.count; i++)
        PUSH(arguments,
             loop->kind == SCF_FOR ? for_lower(loop) : build_index(at, ranges.at[i].lower));
    PUSH_ALL(arguments, inits);
    if (loop->kind == SCF_FORALL)
        inline_forall(loop, arguments);
    else
        replace_op(loop, build_outcomes(at, loop, inline_block(op_body(loop), arguments, at)));
}

/* Gives an scf.forall or scf.parallel these bounds, with constants in place where it holds them. */
static void set_ranges(Op *loop, Ranges ranges)
{
    Builder *at = builder_before(loop);
    Values operands = {0}, inits = inits_of(loop);
    Ints segments = {0};
    for (int which = 0; which < FORALL_BOUNDS; which++) {
        Exprs bounds = {0};
        for (int i = 0; i < ranges.count; i++)
            PUSH(bounds,
                 EXPRS(ranges.at[i].lower, ranges.at[i].upper, ranges.at[i].step).at[which]);
        Values values = loop->kind == SCF_PARALLEL ? build_indices(at, bounds) : NO_VALUES;
        if (loop->kind == SCF_FORALL)
            set_attr(loop, forall_bounds[which].attribute,
                     dense_array_attr(64, build_mixed(at, bounds, &values)));
        PUSH_ALL(operands, values);
        PUSH(segments, values.count);
    }
    PUSH_ALL(operands, inits);
    PUSH(segments, inits.count);
    set_operands(loop, operands);
    set_attr(loop, "operandSegmentSizes", dense_array_attr(32, segments));
}

bool inline_single_trip(Op *loop, Diagnostic *why)
{
    Ranges ranges = ranges_of(loop), others = {0};
    if (!ranges.count)
        return refuse(why, loop,
                      "expected a signed scf.for, an scf.forall, an scf.parallel or an "
                      "affine.for, found %s",
                      loop->name);
    for (int i = 0; i < ranges.count; i++)
        if (!has_one_trip(ranges.at[i]))
            PUSH(others, ranges.at[i]);
    if (others.count == ranges.count || (others.count && op_attr(loop, "mapping")))
        return refuse(why, loop, "the loop is not proved to run exactly once");
    if (loop->kind == SCF_FORALL && lanes_meet_in(op_body(loop)))
        return refuse(why, loop, "its points are the lanes of the gpu ops in it");
    if (!others.count) {
        inline_loop(loop, ranges);
        return true;
    }
    for (int i = ranges.count - 1; i >= 0; i--)
        if (has_one_trip(ranges.at[i])) {
            Value *only = build_index(builder_before(loop), ranges.at[i].lower);
            replace_uses_within(op_body(loop)->arguments.at[i], only, loop);
            block_erase_argument(op_body(loop), i);
        }
    set_ranges(loop, others);
    return true;
}

bool fold_bounds(Op *loop)
{
    Ranges ranges = ranges_of(loop);
    int dynamic = 0;
    bool has_valid_steps = true;
    for (int i = 0; i < ranges.count; i++) {
        IndexRange range = ranges.at[i];
        if (is_at_most(range.upper, range.lower)) {
            replace_op(loop, inits_of(loop));
            return true;
        }
        dynamic += !expr_is_constant(range.lower) + !expr_is_constant(range.upper) +
                   !expr_is_constant(range.step);
        has_valid_steps &= !expr_is_constant(range.step) || range.step->number > 0;
    }
    if (loop->kind != SCF_FORALL || !has_valid_steps ||
        dynamic == loop->num_operands - loop->num_results)
        return false;
    set_ranges(loop, ranges);
    return true;
}

void inline_single_trips(Op *function)
{
    Ops ops = ops_within(function);
    for (int i = ops.count - 1; i >= 0; i--)
        if (has_trait(ops.at[i], LOOP))
            inline_single_trip(ops.at[i], &(Diagnostic){0});
}
