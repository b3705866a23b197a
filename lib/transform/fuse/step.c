#include "analysis/groups.h"
#include "transform/common/sizes.h"
#include "transform/fuse/fuse.h"
#include "transform/fuse/sibling.h"
#include "transform/tile/tileable.h"

typedef struct {
    Matcher into;
    bool multi_use;
    Strings sizes, loop_tags, distribute, procs, proc_ids;
    Ints interchange;
    int64_t depth;
} FuseOptions;

static const Option options[] = {
    OPTION(FuseOptions, into, MATCHER, "the loops to fuse into, as in {tag: rows}"),
    OPTION(FuseOptions, multi_use, FLAG,
           "also fuse producers that have other users, computing them again"),
    OPTION(FuseOptions, sizes, SIZES, "tile size per loop of the root; 0 leaves a loop alone"),
    OPTION(FuseOptions, interchange, ORDER, "order of the tile loops"),
    OPTION(FuseOptions, depth, INT, "fuse only the producers up to this many ops before the root"),
    OPTION(FuseOptions, loop_tags, STRINGS, "tags for the loops made, outermost first"),
    OPTION(FuseOptions, distribute, STRINGS,
           "per parallel tile loop, how workers share it: cyclic, ge, eq or none"),
    OPTION(FuseOptions, procs, SIZES, "per parallel tile loop, the number of workers"),
    OPTION(FuseOptions, proc_ids, SIZES,
           "per parallel tile loop, the one worker whose share to compute (default: all)"),
    {0},
};

static bool wants_tensor_op(const Context *context, Op *op, const void *given)
{
    (void)context;
    (void)given;
    return is_tileable(op) && op->num_results;
}

/* The loops of `into` are looked at once, before the step's first edit replaces any. */
static bool read_fusion(const Context *context, const FuseOptions *chosen, Fusion *fusion,
                        Diagnostic *why)
{
    *fusion = (Fusion){.multi_use = chosen->multi_use, .into = map_get(context->shared, chosen)};
    if (!chosen->into.keys || fusion->into)
        return true;
    Ops loops = chosen->into.ops;
    for (int i = 0; i < loops.count; i++)
        if (!has_trait(loops.at[i], LOOP))
            return refuse(why, loops.at[i], "'into' must choose loops, and this is %s",
                          loops.at[i]->name);
    fusion->into = targets_of(loops);
    map_put(context->shared, chosen, fusion->into);
    return true;
}

static bool apply_consumer(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    Fusion fusion;
    return read_fusion(context, given, &fusion, why) && fuse_consumer(op, &fusion, &(Ops){0}, why);
}

static bool apply_into_loop(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    Fusion fusion;
    if (!read_fusion(context, given, &fusion, why))
        return false;
    bool is_fused = is_tileable(op) && fuse_producer(op, &fusion, &(Ops){0}, why);
    if (!context->is_explicit || is_erased(op))
        return is_fused;
    Diagnostic *whole_why = is_tileable(op) && op->num_results ? &(Diagnostic){0} : why;
    return clone_into_loops(op, fusion.into, &(Ops){0}, whole_why) || is_fused;
}

static bool apply_all(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    Fusion fusion;
    if (!read_fusion(context, given, &fusion, why))
        return false;
    refuse(why, op, "nothing can be fused with it");
    if (op->kind == FUNC_FUNC)
        return fuse_all_bodies(op, &fusion);
    return expect_structured(op, why) && fuse_bodies(&op, &fusion, why);
}

static bool apply_reshapes(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    (void)given;
    if (op->kind != FUNC_FUNC)
        return refuse(why, op, "expected a function, found %s; choose one with --func", op->name);
    return cancel_reshapes(op) || refuse(why, op, "its ops agree on their shapes already");
}

static bool apply_auto(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    Fusion fusion;
    if (!read_fusion(context, given, &fusion, why))
        return false;
    fusion.must_pay = true;
    if (op->kind == FUNC_FUNC)
        return fuse_function(op, &fusion) || refuse(why, op, "nothing in it can be fused");
    if (fusion.into)
        return apply_consumer(context, op, given, why) || apply_into_loop(context, op, given, why);
    if (!expect_structured(op, why))
        return false;
    bool is_merged = fuse_bodies(&op, &fusion, why);
    return fuse_consumer(op, &fusion, &(Ops){0}, why) ||
           fuse_producer(op, &fusion, &(Ops){0}, why) || is_merged;
}

static Distribution distribution_of(const FuseOptions *chosen, ShareMethod method)
{
    return (Distribution){chosen->distribute, chosen->procs, chosen->proc_ids, method};
}

static bool tile_root(const Context *context, Op *op, const FuseOptions *chosen, ShareMethod method,
                      Diagnostic *why)
{
    if (!expect_tileable(op, why))
        return false;
    int count = tileable_of(op).extents.count;
    Tiling tiling = {.order = complete_order(chosen->interchange, count),
                     .loop_tags = chosen->loop_tags};
    return resolve_sizes(op, chosen->sizes, count, 0, &tiling.sizes, why) &&
           distribute_tiling(op, distribution_of(chosen, method), &tiling, why) &&
           tile_and_fuse(context, op, tiling, THROUGH_VIEWS,
                         chosen->depth == UNSET ? INT64_MAX : chosen->depth, &(Tiled){0}, &(Ops){0},
                         why);
}

static bool apply_tile(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    return tile_root(context, op, given, SHARE_NONE, why);
}

static bool apply_distributed(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    return tile_root(context, op, given, SHARE_CYCLIC, why);
}

static bool apply_to_operands(OperandFusion *fuse, const char *if_none_fits, Op *op,
                              const FuseOptions *chosen, Diagnostic *why)
{
    refuse(why, op, "%s", if_none_fits);
    return expect_structured(op, why) &&
           fuse_operands(fuse, &op, &(Fusion){.multi_use = chosen->multi_use}, why);
}

/* An op that is named but has no producer to merge is taken for the producer. */
static bool apply_elementwise(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    if (apply_to_operands(merge_producer, "none of its inputs is made by a structured op", op,
                          given, why))
        return true;
    Op *user = context->is_explicit && has_trait(op, STRUCTURED) && op->num_results
                   ? sole_user(result(op, 0))
                   : NULL;
    if (!user || !has_trait(user, STRUCTURED))
        return false;
    const FuseOptions *chosen = given;
    Fusion fusion = {.multi_use = chosen->multi_use};
    for (int i = 0; i < user->num_operands; i++)
        if (operand(user, i)->op == op && merge_producer(&user, i, &fusion, why)) {
            fuse_operands(merge_producer, &user, &fusion, &(Diagnostic){0});
            return true;
        }
    return false;
}

#define OPERAND_ROW(apply, fuse, if_none_fits)                                                     \
    static bool apply(const Context *context, Op *op, const void *given, Diagnostic *why)          \
    {                                                                                              \
        (void)context;                                                                             \
        return apply_to_operands(fuse, if_none_fits, op, given, why);                              \
    }

OPERAND_ROW(apply_expand_input, absorb_collapse, "none of its inputs is a tensor.collapse_shape")
OPERAND_ROW(apply_expand_result, absorb_result_expansion,
            "none of its results goes to a tensor.expand_shape")
OPERAND_ROW(apply_collapse_input, absorb_expansion, "none of its inputs is a tensor.expand_shape")
OPERAND_ROW(apply_splat, inline_splat, "none of its inputs is a scalar or splat constant")
OPERAND_ROW(apply_fill, inline_fill, "it reads no input that a fill makes")
OPERAND_ROW(apply_outs, drop_init, "it has no tensor init but a tensor.empty")
OPERAND_ROW(apply_const_transpose, fold_transpose, "it is not just a transpose of a dense constant")

static bool wants_loop(const Context *context, Op *op, const void *given)
{
    (void)context, (void)given;
    return op->kind == SCF_FOR || op->kind == SCF_FORALL;
}

static bool apply_sibling(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context, (void)given;
    Op *next = op->next;
    while (next && next->kind != op->kind)
        next = next->next;
    if (!next)
        return refuse(why, op, "no other %s follows it in its block", op->name);
    return fuse_sibling(op, next, &op, why) || fuse_sibling(next, op, &op, why);
}

static bool check(const void *given, Diagnostic *error)
{
    return check_distribution(distribution_of(given, SHARE_NONE), error);
}

static const Row rows[] = {
    {"auto", "into multi-use", .wants = wants_function, .apply = apply_auto},
    {"consumer", "into", .wants = wants_structured, .apply = apply_consumer},
    {"tile", "sizes! interchange depth loop-tags", .wants = wants_tensor_op, .apply = apply_tile,
     .last_first = true},
    {"tile-distribute", "sizes! interchange depth loop-tags distribute procs proc-ids",
     .wants = wants_tensor_op, .apply = apply_distributed, .last_first = true},
    {"into-loop", "into!", .wants = wants_tensor_op, .apply = apply_into_loop, .last_first = true},
    {"elementwise", "multi-use", .wants = wants_structured, .apply = apply_elementwise},
    {"expand-input", "multi-use", .wants = wants_structured, .apply = apply_expand_input},
    {"expand-result", "multi-use", .wants = wants_structured, .apply = apply_expand_result,
     .last_first = true},
    {"collapse-input", "multi-use", .wants = wants_structured, .apply = apply_collapse_input},
    {"splat", .wants = wants_structured, .apply = apply_splat},
    {"fill", .wants = wants_structured, .apply = apply_fill},
    {"outs", .wants = wants_structured, .apply = apply_outs},
    {"const-transpose", .wants = wants_structured, .apply = apply_const_transpose},
    {"reshapes", .wants = wants_function, .apply = apply_reshapes},
    {"all", "multi-use", .wants = wants_function, .apply = apply_all},
    {"sibling", .wants = wants_loop, .apply = apply_sibling, .last_first = true},
    {0},
};

const Step fuse_step = {
    .name = "fuse",
    .summary = "compute producers and consumers together, in one body or one loop nest",
    .options = options,
    .options_size = sizeof(FuseOptions),
    .rows = rows,
    .check = check,
};
