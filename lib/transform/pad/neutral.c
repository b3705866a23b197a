/* Finds padding values under which a padded iteration does nothing, by running the body. */
#include "transform/pad/neutral.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "support/integer.h"

enum { MAX_SEARCHED_INPUTS = 4, MAX_EVALUATED_OPERANDS = 3 };

/* What is known of the body's values in an iteration that is padding along one loop. */
typedef struct {
    const Context *context;
    Map constants;
    Map copies; /* a value that equals an earlier one, whatever that holds */
} Iteration;

static Attr *known(const Iteration *iteration, Value *value)
{
    Attr *constant = map_get(&iteration->constants, value);
    return constant || !is_scalar(value->type) ? constant : constant_of(value);
}

static Attr *number_attr(Type *type, int number)
{
    return is_float(type) ? float_attr(type, number) : int_attr(type, number);
}

bool is_division(const Op *op)
{
    return has_trait(op, MAY_TRAP) && has_trait(op, ELEMENTWISE) && op->num_operands == 2 &&
           is_scalar(operand(op, 1)->type);
}

/* `x op constant` is x for every x. Only a combiner takes the constant on its left too. */
static bool is_identity(const Iteration *iteration, const Op *op, int side, Attr *constant)
{
    OpKind kind = (OpKind)op->kind;
    /* Adding +0.0 only turns a sum of -0.0 into +0.0, as any reordering may. */
    if (kind == ARITH_ADDF && !constant->bits && iteration->context->fp != FP_STRICT)
        return true;
    if (combiner_word(kind))
        return constant->bits == combiner_identity(kind, constant->type);
    return side == 1 && (kind == ARITH_SUBF || kind == ARITH_SUBI) && !constant->bits;
}

/* A comparison is monotonic in its open operand, so the constant and the extremes decide it. */
static Attr *decide_comparison(const Op *op, int side, Attr *constant)
{
    static const OpKind on_floats[] = {ARITH_MINIMUMF, ARITH_MAXIMUMF, ARITH_MAXNUMF},
                        on_integers[] = {ARITH_MINSI, ARITH_MAXSI, ARITH_MINUI, ARITH_MAXUI};
    bool floats = op->kind == ARITH_CMPF;
    Bits operands[2] = {constant->bits, constant->bits}, first, other;
    op->info->evaluate(op, operands, &first);
    for (int i = 0; i < (floats ? COUNT_OF(on_floats) : COUNT_OF(on_integers)); i++) {
        operands[!side] = combiner_identity((floats ? on_floats : on_integers)[i], constant->type);
        op->info->evaluate(op, operands, &other);
        if (other != first)
            return NULL;
    }
    return scalar_attr(result(op, 0)->type, first);
}

static void learn_copy(Iteration *iteration, const Op *op, Value *source)
{
    map_put(&iteration->copies, result(op, 0), mapped(&iteration->copies, source));
    if (known(iteration, source))
        map_put(&iteration->constants, result(op, 0), known(iteration, source));
}

static void learn_from_operand(Iteration *iteration, const Op *op, int side, Attr *constant)
{
    Attr *decided = NULL;
    if (op->kind == ARITH_SELECT && side == 0)
        learn_copy(iteration, op, operand(op, constant->bits ? 1 : 2));
    else if (op->kind == ARITH_CMPF || op->kind == ARITH_CMPI)
        decided = decide_comparison(op, side, constant);
    else if ((op->kind == ARITH_MULI || op->kind == ARITH_ANDI) && !constant->bits)
        decided = constant; /* Only for integers: 0 times an infinity is not 0. */
    else if (is_identity(iteration, op, side, constant))
        learn_copy(iteration, op, operand(op, !side));
    if (decided)
        map_put(&iteration->constants, result(op, 0), decided);
}

static void learn(Iteration *iteration, const Op *op)
{
    if (!op->info->evaluate || !op->num_operands || op->num_operands > MAX_EVALUATED_OPERANDS ||
        !is_scalar(result(op, 0)->type))
        return;
    Bits operands[MAX_EVALUATED_OPERANDS] = {0}, results[2];
    bool is_known = true;
    for (int i = 0; i < op->num_operands; i++) {
        Attr *constant = known(iteration, operand(op, i));
        is_known &= constant != NULL;
        operands[i] = constant ? constant->bits : 0;
    }
    for (int i = 0; i < op->num_operands; i++)
        if (known(iteration, operand(op, i)))
            learn_from_operand(iteration, op, i, known(iteration, operand(op, i)));
    if (is_known && op->info->evaluate(op, operands, results))
        for (int i = 0; i < op->num_results; i++)
            map_put(&iteration->constants, result(op, i),
                    scalar_attr(result(op, i)->type, results[i]));
}

/* `accumulators` has an element per init, or none to leave them open. */
static Iteration run_body(const Context *context, const Structured *s, int loop, Attrs values,
                          Attrs accumulators)
{
    Iteration iteration = {.context = context};
    for (int i = 0; i < s->num_inputs; i++)
        if (map_find_dim(s->maps.at[i], loop) >= 0)
            map_put(&iteration.constants, s->body->arguments.at[i], values.at[i]);
    for (int i = 0; i < accumulators.count; i++)
        map_put(&iteration.constants, s->body->arguments.at[s->num_inputs + i], accumulators.at[i]);
    FOR_OPS (op, s->body)
        learn(&iteration, op);
    return iteration;
}

/* Otherwise a padded iteration writes only the padding of this init. */
static bool accumulates(const Structured *s, int init, int loop)
{
    return !has_loop(loops_of_operand(s, s->num_inputs + init), loop);
}

static bool is_harmless(const Context *context, const Structured *s, int loop, Attrs values)
{
    Iteration iteration = run_body(context, s, loop, values, (Attrs){0});
    for (Op *op = s->body->first; op != s->body->last; op = op->next) {
        Attr *divisor = is_division(op) ? known(&iteration, operand(op, 1)) : NULL;
        if (!is_speculatable(op) && !(divisor && bits_to_int(divisor->type, divisor->bits) > 0))
            return false;
    }
    for (int i = 0; i < s->num_inits; i++)
        if (accumulates(s, i, loop) && mapped(&iteration.copies, operand(s->body->last, i)) !=
                                           s->body->arguments.at[s->num_inputs + i])
            return false;
    return true;
}

static LoopSet harmful_loops(const Context *context, const Structured *s, LoopSet padded,
                             Attrs values)
{
    LoopSet harmful = 0;
    for (int loop = 0; loop < s->num_loops; loop++)
        if (has_loop(padded, loop) && !is_harmless(context, s, loop, values))
            harmful |= loop_bit(loop);
    return harmful;
}

/* Zero first, since it is what a reader expects; then one, and the extremes. */
static Attrs candidates_for(Type *type)
{
    static const OpKind on_floats[] = {ARITH_ADDF, ARITH_MAXIMUMF, ARITH_MINIMUMF, ARITH_MAXNUMF},
                        on_integers[] = {ARITH_MAXSI, ARITH_MINSI, ARITH_ANDI};
    Attrs candidates = {0};
    PUSH(candidates, number_attr(type, 0));
    PUSH(candidates, number_attr(type, 1));
    for (int i = 0; is_float(type) && i < COUNT_OF(on_floats); i++)
        PUSH(candidates, scalar_attr(type, combiner_identity(on_floats[i], type)));
    for (int i = 0; !is_float(type) && i < COUNT_OF(on_integers); i++)
        PUSH(candidates, scalar_attr(type, combiner_identity(on_integers[i], type)));
    return candidates;
}

/* Tries values for the inputs `open`, and leaves them as they were if none will do. */
static bool search(const Context *context, const Structured *s, LoopSet padded, Attrs values,
                   Ints open)
{
    if (!open.count)
        return !harmful_loops(context, s, padded, values);
    Attr **value = &values.at[open.at[0]];
    Attrs candidates = candidates_for((*value)->type);
    for (int i = 0; i < candidates.count; i++) {
        *value = candidates.at[i];
        if (search(context, s, padded, values, (Ints){open.at + 1, open.count - 1, 0}))
            return true;
    }
    *value = candidates.at[0];
    return false;
}

/* A maximum or minimum only moves away from the constant that it starts at. */
static Attr *starting_extreme(const Structured *s, int init)
{
    Op *combiner = combiner_of(s, init);
    if (!combiner || combiner_word((OpKind)combiner->kind)[0] != 'm' ||
        !strcmp(combiner_word((OpKind)combiner->kind), "mul"))
        return NULL;
    Value *start = structured_init(s, init);
    while (defined_by(start, TENSOR_EXTRACT_SLICE))
        start = operand(start->op, 0);
    return fill_value_of(start) ? constant_of(fill_value_of(start)) : NULL;
}

/* What goes wrong when an iteration of nothing but padding meets accumulators at `sample`. */
static const char *harm_done(const Context *context, const Structured *s, int loop, Attrs values,
                             int sample)
{
    Attrs before = ZEROED(Attrs, s->num_inits);
    for (int i = 0; i < before.count; i++) {
        Attr *start = starting_extreme(s, i);
        before.at[i] = start ? start : number_attr(values.at[s->num_inputs + i]->type, sample);
    }
    Iteration iteration = run_body(context, s, loop, values, before);
    FOR_OPS (op, s->body) {
        Attr *divisor = is_division(op) ? known(&iteration, operand(op, 1)) : NULL;
        if (divisor && !divisor->bits)
            return "divide by zero";
    }
    for (int i = 0; i < before.count; i++) {
        Attr *after = known(&iteration, operand(s->body->last, i));
        if (accumulates(s, i, loop) && after && after != before.at[i])
            return "change the reduction's result";
    }
    return NULL;
}

static bool check_given(const Context *context, const Structured *s, Filler filler, Diagnostic *why)
{
    static const int samples[] = {-100, 2, 100};
    for (int loop = 0; loop < s->num_loops; loop++)
        for (int i = 0; has_loop(filler.guarded, loop) && i < COUNT_OF(samples); i++) {
            const char *harm = harm_done(context, s, loop, filler.values, samples[i]);
            if (harm)
                return refuse(why, s->op,
                              "these padding values would %s; leave --values out to derive them",
                              harm);
        }
    return true;
}

/* As in the IR, a hexadecimal float gives the bits. NULL if the type cannot hold it. */
static Attr *read_number(const char *text, Type *type)
{
    char *end;
    bool is_hexadecimal = !strncmp(text, "0x", 2);
    if (is_float(type) && !is_hexadecimal) {
        double number = strtod(text, &end);
        return end != text && !*end ? float_attr(type, number) : NULL;
    }
    Bits bits = strtoull(text, &end, is_hexadecimal ? 16 : 10);
    Bits kept = type->width < 64 ? bits & (((Bits)1 << type->width) - 1) : bits;
    bool fits = kept == bits || (!is_float(type) && bits_to_int(type, kept) == (int64_t)bits);
    bool is_whole = !*end || (*end == '.' && !end[1 + strspn(end + 1, "0")]);
    return end != text && is_whole && fits ? scalar_attr(type, kept) : NULL;
}

bool choose_filler(const Context *context, const Structured *s, LoopSet padded, Strings given,
                   Filler *filler, Diagnostic *why)
{
    Attrs values = ZEROED(Attrs, s->maps.count);
    Ints open = {0};
    for (int i = 0; i < values.count; i++) {
        Type *type = s->body->arguments.at[i]->type;
        if (!is_scalar(type))
            return refuse(why, s->op, "operand %d does not hold scalars", i);
        bool is_given = i < given.count && strcmp(given.at[i], "auto") != 0;
        values.at[i] = is_given ? read_number(given.at[i], type) : scalar_attr(type, 0);
        if (!values.at[i])
            return refuse(why, s->op, "the padding value `%s` is not a number of operand %d's type",
                          given.at[i], i);
        if (!is_given && i < s->num_inputs && reads_operand(s, i) &&
            (loops_of_operand(s, i) & padded) && open.count < MAX_SEARCHED_INPUTS)
            PUSH(open, i);
    }
    search(context, s, padded, values, open);
    *filler = (Filler){values, harmful_loops(context, s, padded, values)};
    return !given.count || open.count || check_given(context, s, *filler, why);
}
