/* From a tiling to the stages of a nest, and the op's replacement by it. */
#include "analysis/bounds.h"
#include "transform/common/build_index.h"
#include "transform/common/size_checks.h"
#include "transform/tile/nest.h"

/* A number that is only known at run time may be 0 or less, and a loop must advance. */
static Expr *at_least_one(Expr *number)
{
    return index_simplify(expr_max(number, expr_constant(1)));
}

static void describe_share(TileNest *nest, int loop, Share share)
{
    Expr *tiles = index_simplify(
        expr_binary(EXPR_CEILDIV, nest->t.extents.at[loop], nest->tiling.sizes.at[loop]));
    share.count = !share.count ? tiles : share.id ? share.count : at_least_one(share.count);
    if (share.count == tiles)
        share.method = SHARE_EQ;
    if (share.id) {
        const char *message = formatted("the worker's id for loop %d is out of range", loop);
        PUSH(nest->promises, (Promise){expr_constant(0), share.id, false, message});
        PUSH(nest->promises, (Promise){share.id, expr_plus(share.count, -1), false, message});
    }
    if (share.method == SHARE_GE)
        PUSH(nest->promises,
             (Promise){tiles, share.count, false,
                       formatted("ge needs a worker for each tile of loop %d; use cyclic", loop)});
    if (share.method == SHARE_EQ)
        PUSH(nest->promises,
             (Promise){
                 tiles, share.count, true,
                 formatted("eq needs as many workers as loop %d has tiles; use cyclic", loop)});
    /* A worker of an scf.forall gives one slice of a tensor, so it cannot loop over several. */
    bool needs_rounds = nest->t.op->num_results && !share.id && !has_loop(nest->t.sequential, loop);
    if (share.method == SHARE_CYCLIC && !needs_rounds)
        nest->strided |= loop_bit(loop);
    nest->shared |= loop_bit(loop);
    nest->tiling.shares.at[loop] = share;
}

static void describe_loop(TileNest *nest, int loop, Shares shares)
{
    Expr **size = &nest->tiling.sizes.at[loop];
    /* One tile that holds all of a softmax's own dim needs no loop. */
    if (!nest->t.is_structured && has_loop(nest->t.sequential, loop) &&
        is_at_most(nest->t.extents.at[loop], *size))
        *size = expr_constant(0);
    if (expr_is(*size, 0))
        return;
    PUSH(nest->loops, loop);
    nest->cut |= loop_bit(loop);
    *size = at_least_one(*size);
    if (has_loop(nest->tiling.scalable, loop)) {
        if (!nest->vscale)
            nest->vscale = op_create(VECTOR_VSCALE, nest->t.op->location, NO_VALUES,
                                     TYPES(index_type()), NULL);
        *size = expr_mul(*size, expr_value(named(result(nest->vscale, 0), "vscale")));
    }
    if (shares.count && shares.at[loop].method != SHARE_NONE)
        describe_share(nest, loop, shares.at[loop]);
}

TileNest describe_nest(Op *op, Tiling tiling, Tiled *tiled)
{
    *tiled = (Tiled){0};
    TileNest nest = {.t = tileable_of(op), .tiling = tiling, .tiled = tiled};
    nest.tiling.sizes = exprs_copy(tiling.sizes);
    nest.tiling.shares = ZEROED(Shares, nest.t.extents.count);
    for (int i = 0; i < nest.t.extents.count; i++)
        describe_loop(&nest, tiling.order.count ? (int)tiling.order.at[i] : i, tiling.shares);
    nest.tiling.peeled &= ~nest.shared;
    nest.tiling.overlapped &= nest.cut;
    int threaded = __builtin_popcountll(nest.shared);
    if (tiling.mapping && tiling.mapping->count > threaded)
        nest.tiling.mapping = array_attr((Attrs){(Attr **)tiling.mapping->items, threaded, 0});
    return nest;
}

static void add_stage(TileNest *nest, StageKind kind, int64_t loop)
{
    bool joins = nest->stages.count && LAST(nest->stages).kind == kind;
    if (kind == STAGE_PARALLEL && joins) {
        LoopSet pair = loop_bit(loop) | loop_bit(LAST(nest->stages).loops.at[0]);
        joins = !(pair & nest->tiling.peeled);
    }
    if (!joins || kind == STAGE_FOR || kind == STAGE_ROUNDS)
        PUSH(nest->stages, (Stage){.kind = kind});
    PUSH(LAST(nest->stages).loops, loop);
}

static bool makes_loop(const TileNest *nest, const Stage *stage)
{
    for (int i = 0; stage->kind == STAGE_WORKERS && i < stage->loops.count; i++)
        if (!nest->tiling.shares.at[stage->loops.at[i]].id)
            return true;
    return stage->kind != STAGE_WORKERS;
}

/* Workers are chosen outside all the loops that each runs by itself. */
static void plan_stages(TileNest *nest)
{
    Ints loops = nest->loops;
    for (int i = 0; i < loops.count; i++)
        if (nest->tiling.shares.at[loops.at[i]].method == SHARE_CYCLIC &&
            !has_loop(nest->strided, loops.at[i]))
            add_stage(nest, STAGE_ROUNDS, loops.at[i]);
    for (int i = 0; i < loops.count; i++)
        if (has_loop(nest->shared, loops.at[i]))
            add_stage(nest, STAGE_WORKERS, loops.at[i]);
    for (int i = 0; i < loops.count; i++) {
        bool is_parallel = nest->tiling.is_parallel && !has_loop(nest->t.sequential, loops.at[i]);
        if (has_loop(~nest->shared | nest->strided, loops.at[i]))
            add_stage(nest, is_parallel ? STAGE_PARALLEL : STAGE_FOR, loops.at[i]);
    }
    Strings tags = nest->tiling.loop_tags;
    for (int i = 0, next = 0; i < nest->stages.count && next < tags.count; i++)
        if (makes_loop(nest, &nest->stages.at[i]))
            nest->stages.at[i].tag = tags.at[next++];
}

Values prepare_nest(TileNest *nest)
{
    Tileable *t = &nest->t;
    if (nest->vscale)
        op_insert(nest->vscale, t->op->block, t->op);
    Values outputs = build_tiled_outputs(t);
    for (int i = 0; i < nest->promises.count; i++) {
        Promise promise = nest->promises.at[i];
        (promise.is_exact ? build_equal_check : build_at_most_check)(
            builder_before(t->op), promise.value, promise.limit, promise.message);
    }
    for (int i = 0; t->is_structured && i < t->s.num_inputs; i++)
        if (!can_slice(nest, i))
            t->s = structured_of(t->op = fetch_in_body(t->op, i));
    if (nest->partial & ~nest->shared)
        t->s = structured_of(t->op = generalize(t->op));
    plan_stages(nest);
    return outputs;
}

bool replace_by_nest(const Context *context, TileNest *nest, Diagnostic *why)
{
    if (!check_nest(context, nest, why))
        return false;
    Values results = build_nest(nest, prepare_nest(nest));
    Op *op = nest->t.op;
    for (int i = 0; i < results.count; i++)
        results.at[i] = build_shaped_cast(builder_before(op), results.at[i], result(op, i)->type);
    replace_op(op, results);
    return true;
}

bool tile_op(const Context *context, Op *op, Tiling tiling, Tiled *tiled, Diagnostic *why)
{
    if (!expect_tileable(op, why))
        return false;
    TileNest nest = describe_nest(op, tiling, tiled);
    return replace_by_nest(context, &nest, why);
}

Tiling planned_tiling(Level level)
{
    return (Tiling){
        .sizes = constant_exprs(level.sizes), .order = level.order, .peeled = ~(LoopSet)0};
}
