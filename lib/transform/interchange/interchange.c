/*
 *   (i, j, k): c[i, j] += a[i, k] * b[k, j]   =>   (i, k, j): c[i, j] += a[i, k] * b[k, j]
 */
#include "transform/interchange/interchange.h"

#include "transform/common/legality.h"
#include "transform/common/reindex.h"
#include "transform/common/sizes.h"

bool interchange_op(const Context *context, Op *op, Ints order, Op **interchanged, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Structured s = structured_of(op);
    if (order.count > s.num_loops)
        return refuse(why, op, "the order has %d entries, but the op has %d loops", order.count,
                      s.num_loops);
    order = complete_order(order, s.num_loops);
    *interchanged = op;
    if (ints_equal(order, ints_iota(s.num_loops)))
        return true;
    if (!can_reorder_loops(context, &s, order, why))
        return false;

    op = generalize(op);
    AffineMap *old_loops = projection_map(s.num_loops, ints_inverse(order));
    for (int i = 0; i < s.maps.count; i++)
        with_map(op, i, map_compose(s.maps.at[i], old_loops));
    LoopSet reductions = 0;
    for (int loop = 0; loop < s.num_loops; loop++)
        if (is_reduction(&s, (int)order.at[loop]))
            reductions |= loop_bit(loop);
    set_attr(op, "iterator_types", iterator_types_attr(s.num_loops, reductions));
    reindex_body(op_body(op), map_results(old_loops), s.num_loops);
    *interchanged = op;
    return true;
}
