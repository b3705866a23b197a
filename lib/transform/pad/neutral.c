/* Finds padding values under which a padded iteration contributes nothing, by running the body. */
#include <math.h>
#include <stdlib.h>

#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "transform/pad/pad.h"

enum { MAX_SEARCHED_INPUTS = 4 };

/* Per operand: its element in a padded iteration, or NULL if that is still real data. */
typedef struct {
    const Structured *s;
    Attrs elements;
} Iteration;

static Attr *evaluate(const Iteration *iteration, Value *value, int *fuel)
{
    if (value->block == iteration->s->body)
        return iteration->elements.at[value->index];
    Op *op = value->op;
    if (!op || constant_of(value) || !op->info->evaluate || op->num_operands > 3 ||
        !is_scalar(value->type) || --*fuel < 0)
        return op ? constant_of(value) : NULL;
    Bits operands[3] = {0}, results[2];
    bool is_known = true;
    for (int i = 0; i < op->num_operands; i++) {
        Attr *known = evaluate(iteration, operand(op, i), fuel);
        /* Only for integers: 0 times an infinity is not 0. */
        if (known && !known->bits && (op->kind == ARITH_MULI || op->kind == ARITH_ANDI))
            return known;
        is_known &= known != NULL;
        operands[i] = known ? known->bits : 0;
    }
    return is_known && op->info->evaluate(op, operands, results)
               ? scalar_attr(value->type, results[value->index])
               : NULL;
}

static bool is_neutral(const Context *context, const Iteration *iteration, int init)
{
    Op *combiner = combiner_of(iteration->s, init);
    Attr *added =
        combiner ? evaluate(iteration, contribution_of(iteration->s, init), &(int){1000}) : NULL;
    if (!added)
        return false;
    /* Adding +0.0 only turns a sum of -0.0 into +0.0, as any reordering may. */
    bool is_close = combiner->kind == ARITH_ADDF && !added->bits && context->fp != FP_STRICT;
    return is_close || added->bits == combiner_identity((OpKind)combiner->kind, added->type);
}

static bool are_neutral(const Context *context, const Structured *s, LoopSet padded, Attrs values)
{
    for (int loop = 0; loop < s->num_loops; loop++) {
        if (!has_loop(padded & sequential_loops(s), loop))
            continue;
        Iteration iteration = {s, ZEROED(Attrs, values.count)};
        for (int i = 0; i < s->num_inputs; i++)
            if (map_find_dim(s->maps.at[i], loop) >= 0)
                iteration.elements.at[i] = values.at[i];
        for (int i = 0; i < s->num_inits; i++)
            if (!is_neutral(context, &iteration, i))
                return false;
    }
    return true;
}

/* Zero first, since it is what a reader expects; then the identities, and one. */
static Attrs candidates_for(const Structured *s, Type *type)
{
    Attrs candidates = {0};
    PUSH(candidates, scalar_attr(type, 0));
    for (int i = 0; i < s->num_inits; i++) {
        Op *combiner = combiner_of(s, i);
        if (combiner && is_float(result(combiner, 0)->type) == is_float(type))
            PUSH(candidates, scalar_attr(type, combiner_identity((OpKind)combiner->kind, type)));
    }
    PUSH(candidates, is_float(type) ? float_attr(type, 1) : int_attr(type, 1));
    if (is_float(type))
        PUSH(candidates, float_attr(type, -INFINITY));
    return candidates;
}

static bool search(const Context *context, const Structured *s, LoopSet padded, Attrs values,
                   int input)
{
    if (input >= s->num_inputs || input >= MAX_SEARCHED_INPUTS)
        return are_neutral(context, s, padded, values);
    Attrs candidates = candidates_for(s, values.at[input]->type);
    for (int i = 0; i < candidates.count; i++) {
        values.at[input] = candidates.at[i];
        if (search(context, s, padded, values, input + 1))
            return true;
    }
    return false;
}

static Attr *read_number(const char *text, Type *type)
{
    char *end;
    Attr *number = is_float(type) ? float_attr(type, strtod(text, &end))
                                  : int_attr(type, strtoll(text, &end, 0));
    return end != text && !*end ? number : NULL;
}

bool choose_padding_values(const Context *context, const Structured *s, LoopSet padded,
                           Strings given, Attrs *values, Diagnostic *why)
{
    FOR_OPS (op, s->body)
        if (padded && op != s->body->last && !is_speculatable(op))
            return refuse(why, s->op,
                          "%s in its body could trap or have an effect on a padded element",
                          op->name);
    *values = ZEROED(Attrs, s->maps.count);
    for (int i = 0; i < values->count; i++) {
        Type *type = s->body->arguments.at[i]->type;
        if (!is_scalar(type))
            return refuse(why, s->op, "operand %d does not hold scalars", i);
        values->at[i] = i < given.count ? read_number(given.at[i], type) : scalar_attr(type, 0);
        if (!values->at[i])
            return refuse(why, s->op, "the padding value `%s` is not a number of operand %d's type",
                          given.at[i], i);
    }
    if (search(context, s, padded, *values, given.count))
        return true;
    if (given.count)
        return refuse(why, s->op,
                      "these padding values would change the reduction's result; leave --values "
                      "out to derive them");
    return refuse(why, s->op,
                  "no padding value leaves its reduction unchanged; pad only its parallel loops");
}
