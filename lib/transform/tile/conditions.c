/* Whether a nest computes what its op did. */
#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "transform/common/legality.h"
#include "transform/tile/nest.h"

bool divides_evenly(const TileNest *nest, int64_t loop)
{
    Expr *size = nest->tiling.sizes.at[loop];
    return expr_is_constant(size) && is_multiple_of(nest->t.extents.at[loop], size->number);
}

static LoopSet single_loops(const TileNest *nest)
{
    LoopSet single = 0;
    for (int loop = 0; loop < nest->t.extents.count; loop++)
        if (expr_is(nest->tiling.sizes.at[loop], 1) ||
            (expr_is(nest->t.extents.at[loop], 1) && expr_is_constant(nest->tiling.sizes.at[loop])))
            single |= loop_bit(loop);
    return single;
}

/* Those whose tiles have exactly one point: a spare worker's has none. */
static LoopSet exactly_single_loops(const TileNest *nest)
{
    LoopSet single = single_loops(nest);
    for (int loop = 0; loop < nest->t.extents.count; loop++)
        if (nest->tiling.shares.at[loop].method == SHARE_PADDED)
            single &= ~loop_bit(loop);
    return single;
}

/* The loops that may have more than one tile. */
static LoopSet divided_loops(const TileNest *nest)
{
    LoopSet divided = 0;
    for (int i = 0; i < nest->loops.count; i++) {
        int64_t loop = nest->loops.at[i];
        if (nest->chunks.count > 1 ||
            !is_at_most(nest->t.extents.at[loop], nest->tiling.sizes.at[loop]))
            divided |= loop_bit(loop);
    }
    return divided;
}

/* The tiled nest meets the points along `loops` in the same order as the op. */
static bool keeps_order(const TileNest *nest, LoopSet loops)
{
    Ints digits = {0};
    LoopSet divided = loops & divided_loops(nest), repeating = loops & ~single_loops(nest);
    for (int i = 0; i < nest->loops.count; i++)
        if (has_loop(divided, nest->loops.at[i]))
            PUSH(digits, 2 * nest->loops.at[i]);
    for (int loop = 0; loop < nest->t.extents.count; loop++)
        if (has_loop(repeating, loop))
            PUSH(digits, 2 * loop + 1);
    for (int i = 1; i < digits.count; i++)
        if (digits.at[i] < digits.at[i - 1])
            return false;
    return true;
}

/* The loops that share a dim of this operand with one that runs backwards. */
static LoopSet reversed_loops(const TileNest *nest, int index)
{
    LoopSet loops = 0;
    for (int loop = 0; loop < nest->t.extents.count; loop++)
        if (cutting_of(&nest->t.s, index, loop_bit(loop), exactly_single_loops(nest)) ==
            CUTS_STATICALLY)
            loops |= loop_bit(loop);
    return loops;
}

static bool can_have_static_tiles(const TileNest *nest, int loop)
{
    return expr_is_constant(nest->t.extents.at[loop]) &&
           expr_is_constant(nest->tiling.sizes.at[loop]) &&
           (!has_loop(nest->shared, loop) || divides_evenly(nest, loop));
}

/* By peeling, or by a guard for spare workers. */
static bool make_tiles_static(TileNest *nest, LoopSet loops)
{
    for (int loop = 0; loop < nest->t.extents.count; loop++)
        if (has_loop(loops, loop) && !can_have_static_tiles(nest, loop))
            return false;
    nest->tiling.peeled |= loops & ~nest->shared;
    for (int loop = 0; loop < nest->t.extents.count; loop++)
        if (has_loop(loops, loop) && nest->tiling.shares.at[loop].method == SHARE_PADDED)
            nest->tiling.shares.at[loop].method = SHARE_GE;
    return true;
}

bool can_slice(TileNest *nest, int index)
{
    Cutting cutting = cutting_of(&nest->t.s, index, nest->cut, exactly_single_loops(nest));
    if (cutting != CUTS_STATICALLY)
        return cutting == CUTS_ANYWHERE;
    return make_tiles_static(nest, reversed_loops(nest, index));
}

static bool check_structured(const Context *context, TileNest *nest, Diagnostic *why)
{
    const Structured *s = &nest->t.s;
    if (s->op->num_results && s->op->num_results != s->num_inits)
        return refuse(why, s->op, "it writes both tensors and memrefs");
    bool keeps_all = !nest->shared && !nest->tiling.is_parallel && !nest->tiling.overlapped &&
                     !nest->partial && keeps_order(nest, ~(LoopSet)0);
    if (!keeps_all && !has_independent_points(s, why))
        return false;
    if ((nest->partial || !keeps_order(nest, nest->t.sequential)) &&
        !can_reorder_reduction(context, s, why))
        return false;
    for (int i = 0; i < s->maps.count; i++)
        if (!can_slice(nest, i) && i >= s->num_inputs)
            return refuse(why, s->op,
                          "a tile of operand %d is not a slice of it: tile only loops that its map "
                          "follows linearly, with static sizes where it runs backwards",
                          i);
    return true;
}

static bool check_unstructured(TileNest *nest, Diagnostic *why)
{
    return has_separate_tiles(&nest->t, nest->cut, why) &&
           (make_tiles_static(nest, nest->cut & nest->t.must_be_static) ||
            refuse(why, nest->t.op,
                   "its tiles need a static size along the side that it leaves as it is"));
}

/* Computing an element again would see what the first time wrote. */
static bool reads_own_output(const Tileable *t)
{
    if (!t->is_structured)
        return t->op->kind == LINALG_WINOGRAD_OUTPUT ||
               (!t->op->num_results && operand(t->op, 0) == operand(t->op, 1));
    for (int init = t->s.num_inputs; init < t->s.maps.count; init++)
        for (int i = 0; i < t->s.maps.count; i++)
            if (operand(t->op, i) == operand(t->op, init) && reads_operand(&t->s, i))
                return true;
    return false;
}

static bool check_overlap(const TileNest *nest, Diagnostic *why)
{
    const Tileable *t = &nest->t;
    for (int loop = 0; loop < t->extents.count; loop++) {
        if (!has_loop(nest->tiling.overlapped, loop))
            continue;
        if (has_loop(t->sequential, loop))
            return refuse(why, t->op, "cannot overlap loop %d: it is a reduction", loop);
        if (has_loop(nest->shared, loop) || nest->tiling.is_parallel)
            return refuse(why, t->op,
                          "cannot overlap loop %d: two workers would write the same elements",
                          loop);
        if (is_at_most(expr_plus(t->extents.at[loop], 1), nest->tiling.sizes.at[loop]))
            return refuse(why, t->op, "cannot overlap loop %d: it is shorter than a tile", loop);
        if (reads_own_output(t))
            return refuse(why, t->op,
                          "cannot overlap tiles that read their output: some elements would be "
                          "updated twice; peel the loop instead");
    }
    return true;
}

static bool conflicts(const Op *other, const Op *op)
{
    int first_output = has_trait(op, STRUCTURED) ? input_count(op) : 1;
    for (int i = 0; i < op->num_operands; i++)
        if (is_memref(operand(op, i)->type) &&
            (i < first_output ? may_write_to : may_access)(other, operand(op, i)))
            return true;
    return false;
}

/* Calls are left out: they are how a program makes its workers wait for each other. */
static Op *find_conflict(const Op *op)
{
    Ops others = ops_within(enclosing(op, FUNC_FUNC));
    for (int i = 0; i < others.count; i++) {
        Op *other = others.at[i];
        bool is_leaf = !other->num_regions || has_trait(other, STRUCTURED);
        if (is_leaf && other->kind != FUNC_CALL && !is_within(other, op) && conflicts(other, op))
            return other;
    }
    return NULL;
}

/* With ids, one call computes one share, so nothing else in the function may need the whole. */
static bool check_own_share(const TileNest *nest, Diagnostic *why)
{
    Op *op = nest->t.op;
    bool has_id = false;
    for (int loop = 0; loop < nest->t.extents.count; loop++)
        has_id |= nest->tiling.shares.at[loop].id != NULL;
    Op *other = has_id && enclosing(op, FUNC_FUNC) ? find_conflict(op) : NULL;
    for (int i = 0; has_id && i < op->num_results; i++)
        FOR_USES (use, result(op, i))
            if (!has_trait(use->user, TERMINATOR) && use->user->kind != TENSOR_DIM)
                other = use->user;
    return !other ||
           refuse(why, op,
                  "each worker would compute only its share, but run all of the %s that uses the "
                  "same data: fuse the two, or give this op a function of its own",
                  other->name);
}

static bool check_promises(const TileNest *nest, Diagnostic *why)
{
    for (int i = 0; i < nest->promises.count; i++) {
        Promise promise = nest->promises.at[i];
        if (is_at_most(expr_plus(promise.limit, 1), promise.value) ||
            (promise.is_exact && is_at_most(expr_plus(promise.value, 1), promise.limit)))
            return refuse(why, nest->t.op, "%s", promise.message);
    }
    return true;
}

static bool check_copies(const TileNest *nest, Diagnostic *why)
{
    int doublings = 0;
    for (int i = 0; i < nest->loops.count; i++) {
        int64_t loop = nest->loops.at[i];
        doublings += has_loop(nest->tiling.overlapped, loop)
                         ? !is_at_most(nest->tiling.sizes.at[loop], nest->t.extents.at[loop])
                         : has_loop(nest->tiling.peeled, loop) && !divides_evenly(nest, loop);
    }
    return doublings <= MAX_PEELED ||
           refuse(why, nest->t.op, "cannot peel more than %d loops at once", MAX_PEELED);
}

static bool check_loop_kinds(const TileNest *nest, Diagnostic *why)
{
    for (int loop = 0; loop < nest->t.extents.count; loop++)
        if (has_loop(nest->shared & nest->t.sequential & ~nest->partial, loop) &&
            !is_at_most(nest->tiling.shares.at[loop].count, expr_constant(1)))
            return refuse(why, nest->t.op,
                          "loop %d is a reduction, so its threads would update the same elements: "
                          "give it the size 0, or use --do reduction-forall",
                          loop);
    Attr *mapping = nest->tiling.mapping;
    int threaded = __builtin_popcountll(nest->shared);
    if (mapping && mapping->count < threaded)
        return refuse(why, nest->t.op,
                      "the mapping needs an item for each of the %d thread indices", threaded);
    return !nest->tiling.is_parallel || !nest->t.op->num_results ||
           refuse(why, nest->t.op,
                  "scf.parallel cannot update tensors: use --do forall, or ir-bufferize first");
}

bool check_nest(const Context *context, TileNest *nest, Diagnostic *why)
{
    const Tileable *t = &nest->t;
    if (!nest->loops.count)
        return refuse(why, t->op, "no loop has a tile size; the op has %d loops", t->extents.count);
    if (ints_find(static_values(t->extents), 0) >= 0)
        return refuse(why, t->op, "it has no iterations");
    return (t->is_structured || check_unstructured(nest, why)) && check_loop_kinds(nest, why) &&
           (!t->is_structured || check_structured(context, nest, why)) &&
           check_overlap(nest, why) && check_promises(nest, why) && check_own_share(nest, why) &&
           check_copies(nest, why);
}
