/*
 * PyTorch's softmax asks of each row whether all of it is masked out, beside taking its maximum.
 * The maximum has the answer, also where the row holds a NaN:
 *
 *   all(x[i, :] == -inf)   =>   maximum(x[i, :]) == -inf
 *   any(x[i, :] != -inf)   =>   maximum(x[i, :]) != -inf
 */
#include <math.h>

#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "dialect/arith/build.h"
#include "ir/rewriter.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
#include "transform/rewrite/rewrite.h"

/* Of the tensor that is tested; each is looked at for every test. */
enum { MAX_USES = 64 };

static bool is_minus_infinity(const Value *value)
{
    Bits bits;
    return value && is_float(value->type) && is_uniform_constant(value, &bits) &&
           bits_to_double(value->type, bits) == -INFINITY;
}

/* The combiner of a pure reduction of one tensor into another, or NULL. */
static Op *sole_combiner(Op *op)
{
    if (!has_trait(op, STRUCTURED) || op->num_operands != 2 || op->num_results != 1 || !is_pure(op))
        return NULL;
    Structured s = structured_of(op);
    return map_is_permutation(s.maps.at[0]) && map_is_projected_permutation(s.maps.at[1])
               ? combiner_of(&s, 0)
               : NULL;
}

/* What the op tests each element for, if it is one of the two above; else CMPF_FALSE. */
static FloatPredicate row_test_of(Op *op)
{
    Op *combiner = sole_combiner(op);
    if (!combiner)
        return CMPF_FALSE;
    Structured s = structured_of(op);
    Value *term = contribution_of(&s, 0);
    Op *negation = defined_by(term, ARITH_XORI);
    Bits bits = 0;
    bool is_negated = negation && is_uniform_constant(operand(negation, 1), &bits) && bits;
    Op *test = defined_by(is_negated ? operand(negation, 0) : term, ARITH_CMPF);
    if (!test || !is_minus_infinity(operand(test, 1)))
        return CMPF_FALSE;
    Value *element = operand(test, 0);
    element = defined_by(element, ARITH_EXTF) ? operand(element->op, 0) : element;
    int64_t predicate = attr_int(op_attr(test, "predicate"));
    if (element != s.body->arguments.at[0] || (predicate != CMPF_OEQ && predicate != CMPF_UNE))
        return CMPF_FALSE;
    bool is_equality = (predicate == CMPF_OEQ) != is_negated;
    if (combiner->kind != (is_equality ? ARITH_ANDI : ARITH_ORI))
        return CMPF_FALSE;
    return is_equality ? CMPF_OEQ : CMPF_UNE;
}

bool tests_for_masked_rows(Op *op)
{
    return row_test_of(op) != CMPF_FALSE;
}

static bool takes_maximum_for(Op *op, const Structured *test)
{
    Op *combiner = sole_combiner(op);
    if (!combiner || combiner->kind != ARITH_MAXIMUMF || !is_available_at(result(op, 0), test->op))
        return false;
    Structured s = structured_of(op);
    return s.maps.at[0] == test->maps.at[0] && s.maps.at[1] == test->maps.at[1] &&
           contribution_of(&s, 0) == s.body->arguments.at[0] &&
           is_minus_infinity(fill_value_of(operand(op, 1)));
}

/* The earliest, so that the choice does not depend on the order of the uses. */
static Op *find_maximum(const Structured *test)
{
    Op *found = NULL;
    int count = 0;
    FOR_USES (use, operand(test->op, 0)) {
        Op *user = use->user;
        if (++count > MAX_USES)
            return NULL;
        if (!use_index(use) && user->block == test->op->block && takes_maximum_for(user, test) &&
            (!found || user->order < found->order))
            found = user;
    }
    return found;
}

bool reuse_maximum(Op *op, Op **made, Diagnostic *why)
{
    FloatPredicate predicate = row_test_of(op);
    if (predicate == CMPF_FALSE)
        return refuse(why, op, "it does not ask whether all of a row is minus infinity");
    Structured s = structured_of(op);
    Op *maximum = find_maximum(&s);
    if (!maximum)
        return refuse(why, op, "no earlier op takes the arith.maximumf of the same rows");
    build_size_checks(op);
    AffineMap *rows = identity_map(s.maps.at[1]->count);
    *made = build_generic(builder_before(op), op_results(maximum), VALUES(operand(op, 1)),
                          AFFINE_MAPS(rows, rows), 0);
    set_tag(*made, tag_of(op));
    Block *body = op_body(*made);
    Builder *at = builder_at_end(body, op->location);
    Value *lowest = fill_value_of(operand(maximum, 1));
    Value *answer = build_cmpf(at, predicate, body->arguments.at[0], lowest);
    OpKind combiner = (OpKind)combiner_of(&s, 0)->kind;
    Value *start = fill_value_of(operand(op, 1));
    Bits bits;
    if (!start || !is_uniform_constant(start, &bits) || (bits != 0) != (combiner == ARITH_ANDI))
        answer = build_binary(at, combiner, answer, body->arguments.at[1]);
    build(at, LINALG_YIELD, VALUES(answer), NO_TYPES, NULL);
    replace_op(op, op_results(*made));
    return true;
}
