#include "run/bench.h"

#include <math.h>
#include <string.h>

#include "ir/syntax.h"
#include "run/functions.h"
#include "support/integer.h"
#include "target/target.h"

enum { PEAK_TRIPS = 4096, MOST_CHAINS = 24 };

static double bytes_of(Arrays arrays)
{
    double bytes = 0;
    for (int i = 0; i < arrays.count; i++)
        bytes += (double)array_count(arrays.at[i]) * (double)arrays.at[i]->element_bytes;
    return bytes;
}

static double constant_bytes(const Op *module)
{
    double bytes = 0;
    Ops ops = ops_within(module);
    for (int i = 0; i < ops.count; i++) {
        Attr *value =
            op_attr(ops.at[i], ops.at[i]->kind == MEMREF_GLOBAL ? "initial_value" : "value");
        if (value && value->kind == ATTR_ELEMENTS && value->count > 1 && !is_vector(value->type))
            bytes += (double)value->count * (double)storage_bytes(value->type->element);
    }
    return bytes;
}

bool enter_contestant(Contestant *contestant, Op *function, Arrays inputs, const char *runner,
                      Diagnostic *error)
{
    const Op *module = outermost(function);
    Numbers numbers = numbers_of_inputs(function, inputs);
    Ops functions = {0};
    PUSH(functions, function);
    *contestant = (Contestant){.function = function, .inputs = inputs};
    contestant->work = work_of(function, &numbers);
    contestant->executable = build_executable(
        module, functions, (NativeOptions){.is_timed = true, .runner = runner}, error);
    return contestant->executable != NULL;
}

static void add_chain_list(Text *out, const char *format, int chains)
{
    for (int i = 0; i < chains; i++) {
        text_add(out, i ? ", " : "");
        for (const char *c = format; *c; c++)
            text_add(out, *c == '#' ? formatted("%d", i) : formatted("%c", *c));
    }
}

static void write_chain_step(Text *out, const Target *target, Type *type, int chain)
{
    const char *text = type_text(type);
    char kind = is_float(element_of(type)) ? 'f' : 'i';
    if (kind == 'f' && target->has_fma)
        text_printf(out, "%%next%d = math.fma %%x%d, %%factor, %%factor : %s\n", chain, chain,
                    text);
    else
        text_printf(out,
                    "%%product%d = arith.mul%c %%x%d, %%factor : %s\n"
                    "%%next%d = arith.add%c %%product%d, %%factor : %s\n",
                    chain, kind, chain, text, chain, kind, chain, text);
}

/* x = x * factor + factor settles, for the factors below 1 that random arguments are. */
static const char *peak_source(const Target *target, Type *element)
{
    int chains = (int)max_int(min_int(target->registers * 3 / 4, MOST_CHAINS), 1);
    int64_t lanes = target_lanes(target, element);
    Type *type = lanes > 1 ? vector_type(INTS(lanes), element) : element;
    const char *text = type_text(type);
    Text out = {0}, types = {0};
    add_chain_list(&types, text, chains);
    text_printf(&out, "func.func @peak(%%factor: %s, ", text);
    add_chain_list(&out, formatted("%%first#: %s", text), chains);
    text_printf(&out,
                ") -> (%s) {\n%%c0 = arith.constant 0 : index\n%%c1 = arith.constant 1 : index\n"
                "%%trips = arith.constant %d : index\n"
                "%%last:%d = scf.for %%i = %%c0 to %%trips step %%c1 iter_args(",
                types.bytes, PEAK_TRIPS, chains);
    add_chain_list(&out, "%x# = %first#", chains);
    text_printf(&out, ") -> (%s) {\n", types.bytes);
    for (int i = 0; i < chains; i++)
        write_chain_step(&out, target, type, i);
    text_add(&out, "scf.yield ");
    add_chain_list(&out, "%next#", chains);
    text_printf(&out, " : %s\n}\nreturn ", types.bytes);
    for (int i = 0; i < chains; i++)
        text_printf(&out, "%s%%last#%d", i ? ", " : "", i);
    text_printf(&out, " : %s\n}\n", text_finish(&types));
    return text_finish(&out);
}

bool enter_peak(Contestant *peak, const Op *module, Type *element, const char *runner,
                Diagnostic *error)
{
    const Target *target = module_target(module, error);
    if (!target)
        return false;
    /* The narrow floats are computed with as f32. */
    if (is_float(element) && element->width < 32)
        element = float_type(TYPE_F32);
    const char *text = peak_source(target, element);
    Op *chains = read_module(source_from_text("<peak>", text, strlen(text)), error);
    if (!chains)
        return false;
    set_module_target(chains, target);
    Op *function = op_body(chains)->first;
    Arrays inputs = {0};
    return make_inputs(function, &(InputOptions){0}, &(Map){0}, &inputs, error) &&
           enter_contestant(peak, function, inputs, runner, error);
}

bool time_contestant(Contestant *contestant, double seconds, Diagnostic *error)
{
    Outcome outcome;
    Timing timing;
    if (!time_executable(contestant->executable, contestant->inputs, (TimeLimits){.timed = seconds},
                         &outcome, &timing, error))
        return false;
    if (contestant->best.seconds == 0)
        contestant->bytes = bytes_of(contestant->inputs) + bytes_of(outcome.results) +
                            constant_bytes(outermost(contestant->function));
    if (contestant->best.seconds == 0 || timing.seconds < contestant->best.seconds)
        contestant->best = timing;
    contestant->slowest = fmax(contestant->slowest, timing.seconds);
    outcome_free(&outcome);
    return true;
}
