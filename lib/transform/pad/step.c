#include "transform/common/sizes.h"
#include "transform/pad/pad.h"

typedef struct {
    Ints pack, dims;
    Strings values, multiple_of, to_size;
    Ints nofold, hoist;
    const Yaml *transpose;
    int copy_back;
    int64_t loops;
    Matcher above;
} PadOptions;

static const Option options[] = {
    OPTION(PadOptions, pack, INTS,
           "inputs to pack ahead of the loops that reuse them (default: from the cost model)"),
    OPTION(PadOptions, dims, INTS, "loops to pad to a static bound"),
    OPTION(PadOptions, values, STRINGS,
           "padding value per operand (default: derived from the body)",
           .value_name = "NUMBER,..."),
    OPTION(PadOptions, multiple_of, SIZES, "per entry of dims, what to round the bound up to"),
    OPTION(PadOptions, to_size, SIZES,
           "per entry of dims, the size to pad to instead of the bound"),
    OPTION(PadOptions, nofold, FLAGS, "per operand, copy it even if it needs no padding"),
    OPTION(PadOptions, hoist, INTS, "per operand, how many loops to build its padded tiles above"),
    OPTION(PadOptions, transpose, YAML,
           "order of a padded tile's dims; per operand, as in [[], [1, 0]]"),
    OPTION(PadOptions, copy_back, CHOICE, "how a padded result returns to its init",
           CHOICES("materialize", "linalg-copy", "none"), .fallback = "materialize"),
    OPTION(PadOptions, loops, INT, "hoist each tensor.pad above up to this many loops"),
    OPTION(PadOptions, above, MATCHER, "only build each tensor.pad's tiles, above this loop"),
    {0},
};

static bool read_order(const Yaml *node, Permutations *orders, Diagnostic *error)
{
    static const Option table[] = {{.field = "transpose", .kind = OPTION_ORDER}, {0}};
    const Yaml *list = node->kind == YAML_TEXT ? option_read_value(table, node->text, error) : node;
    if (!list)
        return false;
    Yaml entry = *list, *entries[] = {&entry};
    entry.key = table->field;
    OptionGroup group = option_group("", table, sizeof(Ints));
    if (!options_from_yaml((OptionGroups){&group, 1, 0},
                           &(Yaml){.kind = YAML_MAP, .items = {entries, 1, 0}}, error))
        return false;
    PUSH(*orders, *(Ints *)group.values);
    return true;
}

/* A lone permutation stands for a list of one. */
static bool read_orders(const Yaml *node, Permutations *orders, Diagnostic *error)
{
    *orders = (Permutations){0};
    if (!node)
        return true;
    if (!node->items.count || node->items.at[0]->kind != YAML_LIST)
        return read_order(node, orders, error);
    for (int i = 0; i < node->items.count; i++)
        if (!read_order(node->items.at[i], orders, error))
            return false;
    return true;
}

static Permutations orders_of(const PadOptions *chosen)
{
    Permutations orders;
    read_orders(chosen->transpose, &orders, &(Diagnostic){0});
    return orders;
}

static Ints lone_order(const PadOptions *chosen)
{
    Permutations orders = orders_of(chosen);
    return orders.count ? orders.at[0] : (Ints){0};
}

static bool only_packs(const PadOptions *chosen)
{
    return !chosen->dims.count && !chosen->nofold.count && !chosen->transpose;
}

static bool check(const void *given, Diagnostic *error)
{
    const PadOptions *chosen = given;
    Permutations orders;
    if (!read_orders(chosen->transpose, &orders, error))
        return false;
    if (orders.count > 1 && (chosen->loops != UNSET || chosen->above.keys))
        return fail(error, NULL, "a tensor.pad takes one transpose, not one per operand");
    if (chosen->to_size.count && chosen->to_size.count != chosen->dims.count)
        return fail(error, NULL, "to-size needs a size for each entry of dims");
    if (!only_packs(chosen))
        return !chosen->pack.count ||
               fail(error, NULL,
                    "pack chooses the layout itself; leave out dims, nofold and transpose");
    return !(chosen->values.count || chosen->multiple_of.count || chosen->hoist.count) ||
           fail(error, NULL,
                "values, multiple-of and hoist need dims or nofold to say what to pad");
}

static bool wants(const Context *context, Op *op, const void *given)
{
    (void)context;
    return has_trait(op, STRUCTURED) && (!only_packs(given) || structured_of(op).reductions);
}

static bool apply(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const PadOptions *chosen = given;
    if (!expect_structured(op, why))
        return false;
    if (chosen->pack.count)
        return pack_listed_operands(context, op, chosen->pack, why);
    if (only_packs(chosen))
        return pack_operands(context, op, why);
    int count = structured_of(op).num_loops;
    Exprs multiples, sizes;
    if (!resolve_sizes(op, chosen->to_size, chosen->to_size.count, 0, &sizes, why) ||
        !resolve_sizes(op, chosen->multiple_of, chosen->dims.count, 1, &multiples, why))
        return false;
    Padding padding = {.loops = listed_loops(chosen->dims, count),
                       .multiples = ZEROED(Exprs, count),
                       .sizes = ZEROED(Exprs, sizes.count ? count : 0),
                       .values = chosen->values,
                       .nofold = chosen->nofold,
                       .hoist = chosen->hoist,
                       .transposes = orders_of(chosen),
                       .copy_back = (CopyBack)chosen->copy_back};
    for (int i = 0; i < chosen->dims.count; i++)
        if (chosen->dims.at[i] < count)
            padding.multiples.at[chosen->dims.at[i]] = multiples.at[i];
    for (int i = 0; i < sizes.count; i++)
        if (chosen->dims.at[i] < count)
            padding.sizes.at[chosen->dims.at[i]] = sizes.at[i];
    return pad_op(context, op, padding, &(Padded){0}, why);
}

static bool wants_pad(const Context *context, Op *op, const void *given)
{
    (void)context;
    (void)given;
    return op->kind == TENSOR_PAD;
}

static bool apply_hoist(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    const PadOptions *chosen = given;
    return hoist_pad(op, chosen->loops, lone_order(chosen), &(Hoisted){0}, why);
}

static bool apply_nest(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    const PadOptions *chosen = given;
    Op *outermost = NULL;
    for (int i = 0; !outermost && i < chosen->above.ops.count; i++)
        if (is_within(op, chosen->above.ops.at[i]))
            outermost = chosen->above.ops.at[i];
    return build_packing_nest(op, outermost, lone_order(chosen), &(Hoisted){0}, why);
}

static const Row rows[] = {
    {"op", "pack dims values multiple-of to-size nofold hoist transpose copy-back", .wants = wants,
     .apply = apply},
    {"hoist", "loops! transpose", .wants = wants_pad, .apply = apply_hoist},
    {"packing-nest", "above! transpose", .wants = wants_pad, .apply = apply_nest,
     .skips_cleanup = true},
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
