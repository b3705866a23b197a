/* Changing where a structured op reads its inputs from. */
#include "analysis/convolution.h"
#include "dialect/arith/build.h"
#include "ir/rewriter.h"
#include "transform/common/size_checks.h"
#include "transform/fuse/body.h"
#include "transform/rewrite/conv/parts.h"
#include "transform/rewrite/remake.h"
#include "transform/rewrite/rewrite.h"

/* Whether each loop still takes its extent from some operand if one has `map` instead. */
static bool stays_bounded(const Structured *s, int index, AffineMap *map)
{
    AffineMaps maps = maps_without(s, index);
    PUSH(maps, map);
    return bounds_every_loop(maps, s->num_loops);
}

/* Another operand that gives the body the same element, or -1. An init is preferred. */
static int find_twin(const Structured *s, int input)
{
    Value *value = operand(s->op, input);
    /* An init that is updated again no longer holds what the tensor did. */
    int end = is_tensor(value->type) && sequential_loops(s) ? s->num_inputs : s->maps.count;
    for (int i = end - 1; i >= 0; i--)
        if ((i < input || i >= s->num_inputs) && operand(s->op, i) == value &&
            s->maps.at[i] == s->maps.at[input])
            return i;
    return -1;
}

static bool is_unneeded(const Structured *s, int input)
{
    return find_twin(s, input) >= 0 || (!reads_operand(s, input) && s->maps.count > 1 &&
                                        bounds_every_loop(maps_without(s, input), s->num_loops));
}

static void erase_input(const Structured *s, int input)
{
    int twin = find_twin(s, input);
    if (twin >= 0)
        replace_uses(s->body->arguments.at[input], s->body->arguments.at[twin]);
    drop_input(s->op, input);
}

bool erase_unneeded_inputs(Op *op, Op **made, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Structured s = structured_of(op);
    int count = s.num_inputs;
    for (int input = count - 1; input >= 0; input--) {
        if (!is_unneeded(&s, input))
            continue;
        if (s.num_inputs == count) {
            build_size_checks(op);
            s = structured_of(generalize(op));
        }
        erase_input(&s, input);
        s = structured_of(s.op);
    }
    *made = s.op;
    return true;
}

static bool is_contraction_like(const Structured *s)
{
    for (int i = 0; i < s->maps.count; i++)
        if (!map_is_projected_permutation(s->maps.at[i]))
            return false;
    return s->num_inputs >= 2 && s->num_inits == 1 && reads_operand(s, 0) && reads_operand(s, 1) &&
           (loops_of_operand(s, 0) & loops_of_operand(s, 1) & s->reductions);
}

bool is_matmul(Op *op)
{
    Structured s = structured_of(op);
    return is_contraction_like(&s) && __builtin_popcountll(s.reductions) == 1 &&
           s.maps.at[0]->count >= 2 && s.maps.at[1]->count >= 2;
}

bool transpose_matmul(Op *op, int input, Op **made, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Structured s = structured_of(op);
    if (!is_contraction_like(&s) || s.maps.at[input]->count < 2)
        return refuse(why, op, "it is no product whose %s is a matrix", input ? "rhs" : "lhs");
    Value *source = operand(op, input);
    if (!is_tensor(source->type) || source->type->layout)
        return refuse(why, op, "only a plain tensor can be transposed: do this before bufferizing");

    int rank = source->type->rank;
    Ints order = ints_iota(rank);
    order.at[rank - 2] = rank - 1;
    order.at[rank - 1] = rank - 2;
    Value *copy = build_rearranged(builder_before(op), source, order, source->type->element);
    *made = with_input(op, input, name_after(copy, source, "_t", "transposed"),
                       map_compose(projection_map(rank, order), s.maps.at[input]));
    return true;
}

AffineMap *rearrangement_of(Op *op)
{
    if (!op || !has_trait(op, STRUCTURED) || op->num_operands != 2 || op->num_results != 1)
        return NULL;
    Structured s = structured_of(op);
    if (!is_tensor(operand(op, 0)->type) || !is_elementwise(&s) || s.body->first != s.body->last ||
        operand(s.body->last, 0) != s.body->arguments.at[0])
        return NULL;
    for (int dim = 0; dim < s.maps.at[0]->count; dim++)
        if (s.maps.at[0]->results[dim]->lhs)
            return NULL;
    AffineMap *loops = projection_map(s.num_loops, ints_inverse(map_dims(s.maps.at[1])));
    AffineMap *origin = map_compose(s.maps.at[0], loops);
    return map_is_identity(origin) ? NULL : origin;
}

/* The map with which an input could be read from before its rearrangement, or NULL. */
static AffineMap *folded_map(const Structured *s, int input)
{
    Op *producer = operand(s->op, input)->op;
    AffineMap *origin = rearrangement_of(producer);
    if (!origin || constant_of(operand(producer, 0)))
        return NULL;
    AffineMap *map = map_compose(origin, s->maps.at[input]);
    return stays_bounded(s, input, map) ? map : NULL;
}

bool reads_rearranged(Op *op)
{
    Structured s = structured_of(op);
    for (int input = 0; input < s.num_inputs; input++)
        if (folded_map(&s, input))
            return true;
    return false;
}

static Op *fold_into_input(Op *op, int input, AffineMap *map)
{
    Op *producer = operand(op, input)->op;
    build_size_checks(producer);
    if (!map_is_permutation(rearrangement_of(producer)))
        build_size_checks(op);
    return with_input(op, input, operand(producer, 0), map);
}

bool fold_transposes(Op *op, Op **made, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    if (match_convolution(op, &(Convolution){0}, &(Diagnostic){0}))
        return refuse(why, op, "a convolution is fast only in the layout that it was given");
    Structured s = structured_of(op);
    for (int input = 0; input < s.num_inputs; input++)
        for (AffineMap *map = folded_map(&s, input); map; map = folded_map(&s, input))
            s = structured_of(fold_into_input(s.op, input, map));
    *made = transposes_product(s.op) ? write_transposed(s.op) : s.op;
    return true;
}
