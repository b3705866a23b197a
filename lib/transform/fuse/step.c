#include "analysis/groups.h"
#include "transform/canonicalize/simplify.h"
#include "transform/fuse/fuse.h"

/* Each round goes one loop level deeper. */
enum { MAX_ROUNDS = 24 };

typedef enum { AUTO, CONSUMER, INTO_LOOP, ELEMENTWISE_ONLY } Fusing;

typedef struct {
    Fusing fusing;
    bool multi_use;
} Request;

typedef struct {
    bool multi_use;
} FuseOptions;

static const Option options[] = {
    OPTION(FuseOptions, multi_use, FLAG,
           "also fuse producers whose work is then done more than once"),
    {0},
};

/* Returns the op that stands for `op` afterwards. */
static Op *merge_producers(Op *op, const Request *chosen, Diagnostic *why)
{
    refuse(why, op, "it has no input");
    for (int i = 0; i < structured_of(op).num_inputs; i++)
        if (fuse_elementwise(op, i, chosen->multi_use, &op, why))
            i = -1;
    return op;
}

static bool move_into_loops(Op *op, const Request *chosen, bool as_consumer, Ops *tiles,
                            Diagnostic *why)
{
    if (as_consumer)
        return chosen->fusing != INTO_LOOP && fuse_consumer(op, tiles, why);
    return chosen->fusing != CONSUMER &&
           (fuse_init_producer(op, tiles, why) ||
            fuse_sliced_producer(op, chosen->multi_use || chosen->fusing == INTO_LOOP, tiles, why));
}

/* Consumers go in from the first on, and producers from the last back, so chains go in whole. */
static bool fuse_round(Ops ops, const Request *chosen)
{
    bool changed = false;
    for (int n = 0; n < 2 * ops.count; n++) {
        bool as_consumer = n < ops.count;
        Op *op = ops.at[as_consumer ? n : 2 * ops.count - 1 - n];
        Ops tiles;
        if (!has_trait(op, STRUCTURED) || is_erased(op) || !op_has_uses(op))
            continue;
        Structured s = structured_of(op);
        /* A reduction is an anchor: it follows another's tiles only if it is small in them. */
        if (as_consumer && !is_elementwise(&s) && chosen->fusing == AUTO)
            continue;
        if (move_into_loops(op, chosen, as_consumer, &tiles, &(Diagnostic){0})) {
            note(op->location, "fused %s into the loops of its %s", op->name,
                 as_consumer ? "producer" : "consumer");
            changed = true;
        }
    }
    return changed;
}

static bool fuse_function(Op *function, const Request *chosen, Diagnostic *why)
{
    bool changed = false;
    Ops ops = ops_within(function);
    for (int i = 0; i < ops.count && (chosen->fusing == AUTO || chosen->fusing == ELEMENTWISE_ONLY);
         i++)
        if (has_trait(ops.at[i], STRUCTURED) && !is_erased(ops.at[i]))
            changed |= merge_producers(ops.at[i], chosen, why) != ops.at[i];
    for (int round = 0; round < MAX_ROUNDS && chosen->fusing != ELEMENTWISE_ONLY &&
                        fuse_round(ops_within(function), chosen);
         round++) {
        simplify(function);
        changed = true;
    }
    return changed || refuse(why, function, "nothing in it can be fused");
}

/* A named op goes as deep as it can; its copies are found again by a mark that cloning keeps. */
static bool fuse_named_op(Op *op, const Request *chosen, Diagnostic *why)
{
    if (!is_fusable(op, why))
        return false;
    if (!op_has_uses(op))
        return refuse(why, op, "its result is never used");
    Op *function = enclosing(op, FUNC_FUNC), *merged = op;
    if (chosen->fusing == AUTO || chosen->fusing == ELEMENTWISE_ONLY)
        merged = merge_producers(op, chosen, why);
    if (chosen->fusing == ELEMENTWISE_ONLY)
        return merged != op;
    set_attr(merged, "ir.fusing", unit_attr());
    bool fused = merged != op, changed = true;
    for (int round = 0; changed; round++) {
        Ops ops = ops_within(function);
        changed = false;
        for (int i = 0; i < ops.count && round < MAX_ROUNDS; i++) {
            Ops tiles;
            if (!is_erased(ops.at[i]) && op_attr(ops.at[i], "ir.fusing") && op_has_uses(ops.at[i]))
                changed |= move_into_loops(ops.at[i], chosen, true, &tiles, why) ||
                           move_into_loops(ops.at[i], chosen, false, &tiles, why);
        }
        for (int i = 0; i < ops.count && !changed; i++)
            set_attr(ops.at[i], "ir.fusing", NULL);
        fused |= changed;
    }
    return fused;
}

static bool wants(const Context *context, Op *op, const void *given)
{
    (void)context;
    (void)given;
    return op->kind == FUNC_FUNC && op_body(op);
}

static bool apply(Op *op, Fusing fusing, const FuseOptions *options, Diagnostic *why)
{
    Request request = {fusing, options->multi_use};
    return op->kind == FUNC_FUNC ? fuse_function(op, &request, why)
                                 : fuse_named_op(op, &request, why);
}

#define FUSING_ROW(function, fusing)                                                               \
    static bool function(const Context *context, Op *op, const void *given, Diagnostic *why)       \
    {                                                                                              \
        (void)context;                                                                             \
        return apply(op, fusing, given, why);                                                      \
    }

FUSING_ROW(fuse_all_ways, AUTO)
FUSING_ROW(fuse_consumers, CONSUMER)
FUSING_ROW(fuse_producers, INTO_LOOP)
FUSING_ROW(merge_bodies, ELEMENTWISE_ONLY)

static const Row rows[] = {
    {"auto", "multi-use", .wants = wants, .apply = fuse_all_ways},
    {"consumer", "multi-use", .wants = wants, .apply = fuse_consumers},
    {"into-loop", "multi-use", .wants = wants, .apply = fuse_producers},
    {"elementwise", "multi-use", .wants = wants, .apply = merge_bodies},
    {0},
};

const Step fuse_step = {
    .name = "fuse",
    .summary = "compute producers and consumers tile by tile, inside the loops",
    .options = options,
    .options_size = sizeof(FuseOptions),
    .rows = rows,
};
