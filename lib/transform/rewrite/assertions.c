/*
 * An embedding asserts, for every element, that its index is in range, and so can be neither fused
 * nor vectorized. Each assertion becomes a reduction over just the loops that it depends on:
 *
 *   generic (i, j) { assert ids[i] < 9          %ok = generic (i) { ok & ids[i] < 9 }
 *                    table[ids[i], j] }    =>   assert %ok
 *                                               generic (i, j) { table[min(ids[i], 8), j] }
 *
 * Later steps may move the pure op above the assertion, which is why its indices are clamped.
 */
#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "dialect/arith/build.h"
#include "ir/rewriter.h"
#include "transform/common/build_index.h"
#include "transform/common/reindex.h"
#include "transform/rewrite/rewrite.h"

/* Each one copies a part of the body. */
enum { MAX_ASSERTIONS = 32 };

/* The part of a body that a condition is computed from. */
typedef struct {
    Map values;
    Ints inputs;
    LoopSet loops;
} Sources;

static bool find_sources(const Structured *s, Op *assertion, Sources *found, Diagnostic *why)
{
    *found = (Sources){0};
    for (Op *op = assertion; op; op = op->previous) {
        bool is_needed = op == assertion;
        for (int i = 0; i < op->num_results; i++)
            is_needed |= map_get(&found->values, result(op, i)) != NULL;
        if (!is_needed)
            continue;
        if (op != assertion && !is_speculatable(op))
            return refuse(why, s->op, "a condition needs %s, which may fail itself", op->name);
        map_put(&found->values, op, op);
        found->loops |= op->kind == LINALG_INDEX ? loop_bit(attr_int(op_attr(op, "dim"))) : 0;
        for (int i = 0; i < op->num_operands; i++)
            map_put(&found->values, operand(op, i), op);
    }
    for (int i = 0; i < s->maps.count; i++) {
        if (!map_get(&found->values, s->body->arguments.at[i]))
            continue;
        if (i >= s->num_inputs || !map_is_projected_permutation(s->maps.at[i]))
            return refuse(why, s->op, "a condition reads operand %d, which is no plain input", i);
        PUSH(found->inputs, i);
        found->loops |= loops_of_operand(s, i);
    }
    return true;
}

/* Its operands are the inputs that the condition reads, and a tensor that gives the extents. */
static Op *build_empty_check(const Structured *s, const Sources *sources, Exprs point, Exprs sizes)
{
    Builder *at = builder_before(s->op);
    Values inputs = {0};
    AffineMaps maps = {0};
    LoopSet bounded = 0;
    for (int i = 0; i < sources->inputs.count; i++) {
        int input = (int)sources->inputs.at[i];
        PUSH(inputs, operand(s->op, input));
        PUSH(maps, affine_map(sizes.count, 0, map_apply(s->maps.at[input], point)));
        bounded |= loops_of_operand(s, input);
    }
    if (bounded != sources->loops) {
        PUSH(inputs, build_empty(at, sizes, integer_type(1)));
        PUSH(maps, identity_map(sizes.count));
    }
    PUSH(maps, affine_map(sizes.count, 0, (Exprs){0}));
    Value *init = build_splat_constant(at, tensor_type((Ints){0}, integer_type(32)), 1);
    return build_generic(at, inputs, VALUES(init), maps, loop_bit(sizes.count) - 1);
}

static void assert_beforehand(const Structured *s, Op *assertion, const Sources *sources)
{
    Exprs extents = loop_extents(s), point = {0}, sizes = {0};
    for (int loop = 0; loop < s->num_loops; loop++) {
        PUSH(point, has_loop(sources->loops, loop) ? expr_dim(sizes.count) : expr_constant(0));
        if (has_loop(sources->loops, loop))
            PUSH(sizes, extents.at[loop]);
    }
    Op *check = build_empty_check(s, sources, point, sizes);
    Block *body = op_body(check);
    Builder *at = builder_at_end(body, assertion->location);
    Map copies = {0};
    for (int i = 0; i < sources->inputs.count; i++)
        map_put(&copies, s->body->arguments.at[sources->inputs.at[i]], body->arguments.at[i]);
    for (Op *op = s->body->first; op != assertion; op = op->next)
        if (map_get(&sources->values, op))
            build_clone(at, op, &copies);
    /* Vector units have no reduction of i1. */
    Value *holds =
        build_cast(at, ARITH_EXTUI, mapped(&copies, operand(assertion, 0)), integer_type(32));
    Value *all = build_binary(at, ARITH_ANDI, LAST(body->arguments), holds);
    build(at, LINALG_YIELD, VALUES(all), NO_TYPES, NULL);
    reindex_body(body, point, sizes.count);
    at = builder_before(s->op);
    all = build_load(at, named(result(check, 0), "holds"), NO_VALUES);
    set_operand(assertion, 0, build_cast(at, ARITH_TRUNCI, all, integer_type(1)));
    move_op(assertion, at);
}

static bool can_clamp(const Op *op)
{
    Type *type = op->kind == TENSOR_EXTRACT ? operand(op, 0)->type : NULL;
    return type && has_static_shape(type) && element_count(type) > 0;
}

static void clamp_indices(const Structured *s, Op *read)
{
    Ints extents = static_values(loop_extents(s));
    for (int dim = 0; dim + 1 < read->num_operands; dim++) {
        Value *index = operand(read, dim + 1);
        int64_t size = operand(read, 0)->type->shape[dim];
        if (defined_by(index, LINALG_INDEX) &&
            extents.at[attr_int(op_attr(index->op, "dim"))] <= size)
            continue;
        Builder *at = builder_before(read);
        Value *last = build_index_constant(at, size - 1);
        set_operand(read, dim + 1, build_binary(at, ARITH_MINUI, index, last));
    }
}

static bool can_do_without_assertions(const Structured *s, Diagnostic *why)
{
    Ints extents = static_values(loop_extents(s));
    if (!s->op->num_results || ints_find(extents, DYNAMIC) >= 0 || ints_find(extents, 0) >= 0)
        return refuse(why, s->op, "only an op on tensors of known, nonzero size can lose them");
    for (Op *op = s->body->first; op != s->body->last; op = op->next)
        if (op->num_regions || (op->kind != CF_ASSERT && !is_speculatable(op) && !can_clamp(op)))
            return refuse(why, s->op, "%s in its body may count on an assertion", op->name);
    return true;
}

bool hoist_assertions(Op *op, Op **made, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Structured s = structured_of(op);
    Ops assertions = ops_of_kind(op, CF_ASSERT);
    if (!assertions.count || assertions.count > MAX_ASSERTIONS)
        return refuse(why, op, "its body must have from 1 to %d assertions", MAX_ASSERTIONS);
    if (!can_do_without_assertions(&s, why))
        return false;
    Sources *sources = NEW_ARRAY(Sources, assertions.count);
    for (int i = 0; i < assertions.count; i++)
        if (!find_sources(&s, assertions.at[i], &sources[i], why))
            return false;
    for (int i = 0; i < assertions.count; i++)
        assert_beforehand(&s, assertions.at[i], &sources[i]);
    FOR_OPS (inner, s.body)
        if (inner->kind == TENSOR_EXTRACT)
            clamp_indices(&s, inner);
    *made = op;
    return true;
}
