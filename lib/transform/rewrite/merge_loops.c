/* Finds the loops that leave lanes idle, and the neighbours that can lengthen them. */
#include "transform/rewrite/merge_loops.h"

#include "analysis/groups.h"
#include "support/integer.h"
#include "target/cost.h"

#include "transform/pad/pad.h"
#include "transform/rewrite/rewrite.h"

/* An input is transposed to allow a merge only if the op reads each element this often. */
enum { MIN_REUSE = 64 };

static bool leaves_lanes_idle(int64_t extent, int64_t lanes)
{
    return extent != DYNAMIC && extent > 0 && extent < 8 * lanes &&
           8 * round_up(extent, lanes) > 9 * extent;
}

static bool can_merge(const Structured *s, Ints extents, int outer, int inner)
{
    LoopSet sequential = sequential_loops(s);
    if (outer < 0 || extents.at[outer] == 1 || sequential != s->reductions ||
        is_reduction(s, outer) != is_reduction(s, inner) ||
        (is_reduction(s, inner) && outer + 1 != inner) || index_ops_of(s).count)
        return false;
    for (int i = 0; i < s->maps.count; i++) {
        Adjacency adjacency = adjacency_of(s, i, outer, inner);
        if (adjacency == UNMERGEABLE ||
            (adjacency == APART && (i >= s->num_inputs || ints_find(extents, DYNAMIC) >= 0 ||
                                    points_along(extents, ~loops_of_operand(s, i)) < MIN_REUSE)))
            return false;
    }
    return true;
}

/* The two loops' dims go last, where the lanes want them. */
static Op *bring_together(Op *op, int index, int outer, int inner)
{
    AffineMap *map = structured_of(op).maps.at[index];
    Ints order = {0}, pair = INTS(map_find_dim(map, outer), map_find_dim(map, inner));

    for (int dim = 0; dim < map->count; dim++)
        if (ints_find(pair, dim) < 0)
            PUSH(order, dim);
    PUSH_ALL(order, pair);
    return read_transposed(op, index,
                           build_transposed(builder_before(op), operand(op, index), order), order);
}

/* Tries the last two dims of one operand. NULL if that gains nothing. */
static Op *merge_rows_of(const Context *context, Op *op, int index)
{
    Structured s = structured_of(op);
    VectorPlan plan = plan_vectors(context->target, context->fp, op);
    Ints dims = map_dims(s.maps.at[index]), extents = static_values(loop_extents(&s));
    if (dims.count < 2 || LAST(dims) < 0)
        return NULL;
    int inner = (int)LAST(dims), outer = (int)dims.at[dims.count - 2];
    bool is_along_lanes =
        inner == plan.lane_loop || is_elementwise(&s) || (index >= s.num_inputs && plan.has_reuse);
    if (!is_along_lanes || outer == inner || !leaves_lanes_idle(extents.at[inner], plan.lanes) ||
        !can_merge(&s, extents, outer, inner))
        return NULL;
    for (int i = 0; i < s.num_inputs; i++)
        if (adjacency_of(&s, i, outer, inner) == APART)
            s = structured_of(bring_together(s.op, i, outer, inner));
    return merge_loops(s.op, outer, inner);
}

/* An op that will join another's loops has to keep its shape. */
static bool leads_its_loops(const Context *context, Op *op)
{
    Structured s = structured_of(op);
    if (context->is_explicit)
        return true;
    if (is_tile(op) || enclosing(op, SCF_FORALL))
        return is_elementwise(&s) && s.num_inputs == 1 && map_is_permutation(s.maps.at[0]) &&
               s.maps.at[0] != s.maps.at[1] && s.body->first == s.body->last;
    /* Rows that are written straight into a padded tensor do not lie end to end. */
    FOR_USES (use, result(op, 0))
        if (use->user->kind == TENSOR_PAD && is_elementwise(&s))
            return false;
    Map unshared = {0};
    return is_anchor(op) &&
           !plan_row_blocks(context->target, context->fp, op, &(Level){0}, &(Ops){0}) &&
           is_tiled_by_plan(context->target, context->fp, op,
                            context->shared ? context->shared : &unshared);
}

bool merge_short_loops(const Context *context, Op *op, Op **made, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    if (!op->num_results)
        return refuse(why, op, "it works on memrefs; use --do to-tensors first");
    if (!leads_its_loops(context, op))
        return refuse(why, op, "it shares its loops with other ops");
    *made = NULL;
    for (int i = op->num_operands - 1; i >= 0; i--)
        for (Op *merged; (merged = merge_rows_of(context, op, i));)
            *made = op = merged;
    return *made || refuse(why, op, "no short loop along the lanes has a neighbour to merge with");
}
