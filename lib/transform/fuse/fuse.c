/* The fusions that are made of others. */
#include "analysis/effects.h"
#include "analysis/groups.h"
#include "dialect/linalg/winograd.h"
#include "transform/canonicalize/patterns.h"
#include "transform/canonicalize/simplify.h"
#include "transform/fuse/conditions.h"

/* A round goes over a whole function; another follows only for what clean-up has uncovered. */
enum { MAX_ROUNDS = 12 };

bool fuse_operands(OperandFusion *fuse, Op **op, const Fusion *fusion, Diagnostic *why)
{
    bool changed = false;
    for (int i = 0; has_trait(*op, STRUCTURED) && i < (*op)->num_operands; i++)
        if (fuse(op, i, fusion, why)) {
            changed = true;
            i = -1;
        }
    return changed;
}

bool fuse_bodies(Op **op, const Fusion *fusion, Diagnostic *why)
{
    static OperandFusion *const kinds[] = {
        fold_transpose, drop_init,       inline_splat,           inline_fill,
        merge_producer, absorb_collapse, absorb_result_expansion};
    bool changed = false;
    for (int round = 0, again = true; again && round < MAX_ROUNDS; round++) {
        again = false;
        for (int i = 0; i < COUNT_OF(kinds); i++)
            again |= fuse_operands(kinds[i], op, fusion, why);
        changed |= again;
    }
    return changed;
}

typedef bool Visit(Op *op, const Fusion *fusion);

/* Offers each structured op and Winograd transform that is still needed. */
static bool visit_ops(Op *function, bool last_first, Visit *visit, const Fusion *fusion)
{
    Ops ops = ops_within(function);
    bool changed = false;
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[last_first ? ops.count - 1 - i : i];
        if ((has_trait(op, STRUCTURED) || is_winograd(op)) && !is_erased(op) &&
            (op_has_uses(op) || !op->num_results))
            changed |= visit(op, fusion);
    }
    return changed;
}

/* One visitor goes down the function and one up, so that each takes a whole chain in one pass. */
static bool visit_to_fixpoint(Op *function, Visit *down, Visit *up, const Fusion *fusion)
{
    int round = 0;
    for (; round < MAX_ROUNDS; round++) {
        bool changed = visit_ops(function, false, down, fusion);
        if (!visit_ops(function, true, up, fusion) && !changed)
            break;
        simplify(function);
    }
    return round > 0;
}

static bool visit_body(Op *op, const Fusion *fusion)
{
    return fuse_bodies(&op, fusion, &(Diagnostic){0});
}

static bool visit_results(Op *op, const Fusion *fusion)
{
    return fuse_operands(absorb_result_expansion, &op, fusion, &(Diagnostic){0});
}

bool fuse_all_bodies(Op *function, const Fusion *fusion)
{
    return visit_to_fixpoint(function, visit_body, visit_results, fusion);
}

/* An expand_shape that could not move up past its producer moves down past its consumer. */
static bool absorb_blocking_expansion(Op **op, int index, const Fusion *fusion, Diagnostic *why)
{
    Op *expand = defined_by(operand(*op, index), TENSOR_EXPAND_SHAPE);
    Op *source = expand ? operand(expand, 0)->op : NULL;
    if (!source || (!ends_tiles(source) && !has_trait(source, STRUCTURED)))
        return false;
    return absorb_expansion(op, index, fusion, why);
}

static bool noted(bool is_fused, const Op *op, const char *neighbour)
{
    if (is_fused)
        note(op->location, "fused %s into the loops of its %s", op->name, neighbour);
    return is_fused;
}

static bool visit_consumer(Op *op, const Fusion *fusion)
{
    bool is_reshaped = fuse_operands(absorb_blocking_expansion, &op, fusion, &(Diagnostic){0});
    if (is_reshaped)
        fuse_operands(merge_producer, &op, fusion, &(Diagnostic){0});
    return noted(fuse_consumer(op, fusion, &(Ops){0}, &(Diagnostic){0}), op, "producer") ||
           is_reshaped;
}

static bool visit_producer(Op *op, const Fusion *fusion)
{
    return noted(fuse_producer(op, fusion, &(Ops){0}, &(Diagnostic){0}), op, "consumer");
}

bool fuse_function(Op *function, const Fusion *fusion)
{
    bool changed = fuse_all_bodies(function, fusion);
    return visit_to_fixpoint(function, visit_consumer, visit_producer, fusion) || changed;
}

bool clone_into_loops(Op *producer, const Targets *into, Ops *copies, Diagnostic *why)
{
    if (!is_pure(producer) && producer->kind != BUFFERIZATION_ALLOC_TENSOR)
        return refuse(why, producer, "it has side effects, which a copy in the loop would repeat");
    const Block *home = target_round(into, producer);
    Map copy_in = {0};
    for (int i = 0; i < producer->num_results; i++)
        FOR_USES (use, result(producer, i)) {
            Block *body = target_round(into, use->user);
            if (body == home || !body || use->user->kind == TENSOR_DIM)
                continue;
            if (!map_get(&copy_in, body)) {
                PUSH(*copies,
                     build_clone(builder_at_start(body, producer->location), producer, NULL));
                map_put(&copy_in, body, LAST(*copies));
            }
            set_operand(use->user, use_index(use), result(map_get(&copy_in, body), i));
        }
    if (!copy_in.count)
        return refuse(why, producer, "no loop of 'into' uses its result");
    erase_if_unused(producer);
    return true;
}

static bool is_slice_or_cast(const Op *op)
{
    return op->kind == TENSOR_EXTRACT_SLICE || op->kind == TENSOR_CAST;
}

/* Adds the ops beside `op` that make its operands, perhaps through a reshape, unless they are
 * there. */
static void add_producers(const Op *op, Reach reach, Ops *pending)
{
    for (int i = 0; i < op->num_operands; i++) {
        Op *producer = is_tensor(operand(op, i)->type) ? operand(op, i)->op : NULL;
        while (producer && reach == THROUGH_VIEWS &&
               (is_reshape(producer) || is_slice_or_cast(producer)))
            producer = operand(producer, 0)->op;
        for (int j = 0; producer && j < pending->count; j++)
            producer = pending->at[j] == producer ? NULL : producer;
        if (producer && producer->block == op->block)
            PUSH(*pending, producer);
    }
}

/* The last goes first, since it may be one more reader of the others. */
static Op *take_latest(Ops *pending)
{
    int latest = 0;
    for (int i = 1; i < pending->count; i++)
        latest = pending->at[i]->order > pending->at[latest]->order ? i : latest;
    Op *op = pending->at[latest];
    pending->at[latest] = pending->at[--pending->count];
    return op;
}

/* A slice of a slice or cast of `value` becomes one of `value`, which its producer can compute. */
static void compose_slices_of(Value *value)
{
    Ops slices = {0};
    FOR_USES (use, value)
        if (is_slice_or_cast(use->user) && use->user->block == value_block(value))
            PUSH(slices, use->user);
    for (int i = 0; i < slices.count; i++) {
        Value *outer = result(slices.at[i], 0);
        compose_slices_of(outer);
        FOR_USES (use, outer)
            if (use->user->kind == TENSOR_EXTRACT_SLICE)
                simplify_extract_slice(use->user);
        erase_if_unused(slices.at[i]);
    }
}

bool tile_and_fuse(const Context *context, Op *root, Tiling tiling, Reach reach, int64_t depth,
                   Tiled *tiled, Ops *fused, Diagnostic *why)
{
    if (!root->num_results)
        return refuse(why, root, "only ops on tensors have producers to fuse; use ir-tile");
    Ops pending = {0}, outermost = {0};
    const Block *home = root->block;
    add_producers(root, reach, &pending);
    if (!tile_op(context, root, tiling, tiled, why))
        return false;
    for (int i = 0; i < tiled->loops.count; i++)
        if (tiled->loops.at[i]->block == home)
            PUSH(outermost, tiled->loops.at[i]);
    Fusion fusion = {.multi_use = true, .keeps_loops = true};
    fusion.into = outermost.count ? targets_of(outermost) : NULL;
    Map between = {0}; /* per producer, the ops on its way to the root */
    while (pending.count) {
        Op *producer = take_latest(&pending);
        if (map_get_int(&between, producer) >= depth)
            continue;
        Ops next = pending;
        next.capacity = 0;
        add_producers(producer, reach, &next);
        for (int i = pending.count; i < next.count; i++)
            map_put_int(&between, next.at[i], map_get_int(&between, producer) + 1);
        if (reach == THROUGH_VIEWS && has_trait(producer, STRUCTURED) && producer->num_results == 1)
            unite_shifted_slices(result(producer, 0));
        for (int i = 0; reach == THROUGH_VIEWS && i < producer->num_results; i++)
            compose_slices_of(result(producer, i));
        Diagnostic reason;
        if (fuse_producer(producer, &fusion, fused, &reason))
            pending = next;
        else if (has_trait(producer, STRUCTURED))
            note(reason.location, "%s stays outside the loops: %s", producer->name, reason.message);
    }
    return true;
}
