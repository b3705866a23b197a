#include <string.h>

#include "transform/common/sizes.h"
#include "transform/expand/expand.h"
#include "transform/pack/pack.h"

enum { MATMUL_LOOPS = 3 };

typedef struct {
    Strings sizes;
    Ints next_multiple_of, inner_order;
    int64_t operand;
    Ints outer_perm, inner_perm;
} PackOptions;

static const Option options[] = {
    OPTION(
        PackOptions, sizes, SIZES,
        "tile size per loop, or for greedy per m, n and k; 0 skips (default: from the cost model)"),
    OPTION(PackOptions, next_multiple_of, INTS,
           "per m, n and k, make the loop one tile, rounded up to this"),
    OPTION(PackOptions, inner_order, ORDER, "order of m, n and k as the innermost loops"),
    OPTION(PackOptions, operand, INT, "the packed operand whose dims to permute"),
    OPTION(PackOptions, outer_perm, ORDER, "new order of its outer dims"),
    OPTION(PackOptions, inner_perm, ORDER, "new order of its tile dims"),
    {0},
};

static bool check(const void *given, Diagnostic *error)
{
    const PackOptions *chosen = given;
    Ints multiples = chosen->next_multiple_of;
    if (chosen->operand != UNSET && !chosen->outer_perm.count && !chosen->inner_perm.count)
        return fail(error, NULL, "operand needs outer-perm, inner-perm or both");
    if ((multiples.count && multiples.count != MATMUL_LOOPS) ||
        (chosen->inner_order.count && chosen->inner_order.count != MATMUL_LOOPS))
        return fail(error, NULL, "next-multiple-of and inner-order take three entries: m, n and k");
    for (int i = 0; i < multiples.count && i < chosen->sizes.count; i++)
        if (multiples.at[i] > INT32_MAX ||
            (multiples.at[i] && strcmp(chosen->sizes.at[i], "0") != 0))
            return fail(
                error, NULL,
                "give %c either a size or a next-multiple-of below 2^31, and 0 for the other",
                "mnk"[i]);
    return true;
}

/* A fill that makes an init is packed with the op that reads it. */
static bool wants(const Context *context, Op *op, const void *given)
{
    return wants_structured(context, op, given) && op->num_results && !fill_value_of(result(op, 0));
}

static bool apply(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const PackOptions *chosen = given;
    if (!expect_structured(op, why))
        return false;
    if (!chosen->sizes.count)
        return pack_as_planned(context, op, &(Packed){0}, why);
    int count = structured_of(op).num_loops;
    Exprs sizes;
    return resolve_sizes(op, chosen->sizes, count, 0, &sizes, why) &&
           pack_op(context, op, sizes, ints_iota(count), &(Packed){0}, why);
}

static bool apply_greedy(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const PackOptions *chosen = given;
    if (chosen->sizes.count != MATMUL_LOOPS)
        return refuse(why, op, "greedy packing takes three sizes: m, n and k");
    GreedyPacking how = {.multiples = chosen->next_multiple_of.count ? chosen->next_multiple_of
                                                                     : ints_filled(MATMUL_LOOPS, 0),
                         .order = complete_order(chosen->inner_order, MATMUL_LOOPS)};
    return expect_structured(op, why) &&
           resolve_sizes(op, chosen->sizes, MATMUL_LOOPS, 0, &how.sizes, why) &&
           pack_greedily(context, op, how, &(Packed){0}, why);
}

static bool apply_transpose(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    const PackOptions *chosen = given;
    return expect_structured(op, why) && transpose_packing(op, chosen->operand, chosen->outer_perm,
                                                           chosen->inner_perm, &(Packed){0}, why);
}

static bool wants_pack(const Context *context, Op *op, const void *given)
{
    (void)context;
    (void)given;
    return op->kind == LINALG_PACK;
}

static bool wants_unpack(const Context *context, Op *op, const void *given)
{
    (void)context;
    (void)given;
    return op->kind == LINALG_UNPACK;
}

static bool apply_lower_pack(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    if (!wants_pack(context, op, given))
        return refuse(why, op, "expected linalg.pack, found %s", op->name);
    if (!fold_constant_pack(op))
        lower_pack(op);
    return true;
}

static bool apply_lower_unpack(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    if (!wants_unpack(context, op, given))
        return refuse(why, op, "expected linalg.unpack, found %s", op->name);
    lower_unpack(op);
    return true;
}

static bool wants_pairs(const Context *context, Op *op, const void *given)
{
    return wants_structured(context, op, given) && pairs_pay(context, op);
}

static bool apply_pairs(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    (void)given;
    return pack_pairs(op, &op, why);
}

static bool wants_packing(const Context *context, Op *op, const void *given)
{
    return wants_pack(context, op, given) || wants_unpack(context, op, given);
}

static bool apply_absorb(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context, (void)given;
    return absorb_into_packing(op, why);
}

static const Row rows[] = {
    {"op", "sizes", .wants = wants, .apply = apply},
    {"greedy", "sizes! next-multiple-of inner-order", .wants = wants, .apply = apply_greedy},
    {"transpose", "operand! outer-perm inner-perm", .wants = wants, .apply = apply_transpose},
    {"pairs", .wants = wants_pairs, .apply = apply_pairs},
    {"lower-pack", .wants = wants_pack, .apply = apply_lower_pack},
    {"lower-unpack", .wants = wants_unpack, .apply = apply_lower_unpack},
    {"absorb", .wants = wants_packing, .apply = apply_absorb},
    {0},
};

const Step pack_step = {
    .name = "pack",
    .summary = "run structured ops on operands that are stored in tiles",
    .options = options,
    .options_size = sizeof(PackOptions),
    .check = check,
    .rows = rows,
};
