#include "transform/common/sizes.h"
#include "transform/pad/pad.h"

typedef struct {
    Ints dims;
    Strings values, multiple_of;
    Ints nofold, hoist;
} PadOptions;

static const Option options[] = {
    OPTION(PadOptions, dims, INTS,
           "loops to pad to a static bound (default: pack what the cost model chooses)"),
    OPTION(PadOptions, values, STRINGS,
           "padding value per operand (default: derived from the body)"),
    OPTION(PadOptions, multiple_of, SIZES, "per entry of dims, what to round the bound up to"),
    OPTION(PadOptions, nofold, FLAGS, "per operand, copy it even if it needs no padding"),
    OPTION(PadOptions, hoist, INTS, "per operand, how many loops to build its padded tiles above"),
    {0},
};

static bool is_automatic(const PadOptions *chosen)
{
    return !chosen->dims.count && !chosen->nofold.count;
}

static bool check(const void *given, Diagnostic *error)
{
    const PadOptions *chosen = given;
    bool describes_padding =
        chosen->values.count || chosen->multiple_of.count || chosen->hoist.count;
    return !is_automatic(chosen) || !describes_padding ||
           fail(error, NULL,
                "values, multiple-of and hoist need dims or nofold to say what to pad");
}

static bool wants(const Context *context, Op *op, const void *given)
{
    (void)context;
    return has_trait(op, STRUCTURED) && (!is_automatic(given) || structured_of(op).reductions);
}

static bool apply(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const PadOptions *chosen = given;
    if (!expect_structured(op, why))
        return false;
    if (is_automatic(chosen))
        return pack_operands(context, op, why);
    int count = structured_of(op).num_loops;
    Exprs multiples;
    if (!resolve_sizes(op, chosen->multiple_of, chosen->dims.count, 1, &multiples, why))
        return false;
    Padding padding = {listed_loops(chosen->dims, count), ZEROED(Exprs, count), chosen->values,
                       chosen->nofold, chosen->hoist};
    for (int i = 0; i < chosen->dims.count; i++)
        if (chosen->dims.at[i] < count)
            padding.multiples.at[chosen->dims.at[i]] = multiples.at[i];
    return pad_op(context, op, padding, why);
}

static const Row rows[] = {
    {"op", "dims values multiple-of nofold hoist", .wants = wants, .apply = apply},
    {0},
};

const Step pad_step = {
    .name = "pad",
    .summary = "pad operands to static sizes, and pack tiles ahead of their loops",
    .options = options,
    .options_size = sizeof(PadOptions),
    .check = check,
    .rows = rows,
};
