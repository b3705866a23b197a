/*
 *   %sum = reduce %x[0:100] into %init   =>   %partial = fill 0 : tensor<8>
 *                                             for k = 0 to 100 step 8: %partial += %x[k:k+8]
 *                                             %sum = reduce %partial into %init
 */
#include "ir/capacity.h"
#include "transform/common/partials.h"
#include "transform/common/sizes.h"
#include "transform/tile/nest.h"

static bool check_partials(const TileNest *nest, Diagnostic *why)
{
    const Structured *s = &nest->t.s;
    if (!s->op->num_results)
        return refuse(why, s->op, "partial results need tensors, and it writes memrefs");
    if (!nest->partial)
        return refuse(why, s->op, "none of the loops that would be tiled is a reduction");
    for (int i = 0; i < s->num_inits; i++)
        if (structured_init(s, i)->type->rank + partial_sizes(nest).count > MAX_RANK)
            return refuse(why, s->op, "its partial results would have more than %d dims", MAX_RANK);
    return true;
}

bool tile_reduction(const Context *context, Op *op, Tiling tiling, Tiled *tiled, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    TileNest nest = describe_nest(op, tiling, tiled);
    nest.partial = nest.t.sequential & (nest.shared ? nest.shared : nest.cut);
    if (tiling.partial_loops.count)
        nest.partial &= listed_loops(tiling.partial_loops, nest.t.extents.count);
    if (!check_partials(&nest, why) || !check_nest(context, &nest, why))
        return false;

    Values inits = prepare_nest(&nest), partials = ZEROED(Values, inits.count);
    Builder *at = builder_before(nest.t.op);
    Ints combiners = {0};
    for (int i = 0; i < inits.count; i++) {
        PUSH(combiners, combiner_of(&nest.t.s, i)->kind);
        /* Flags such as nsw and ninf held only for the old order and the old start. */
        if (nest.t.op->num_regions)
            combiner_of(&nest.t.s, i)->attrs = NULL;
        partials.at[i] = build_identities(at, inits.at[i], inits.at[i]->type->rank,
                                          partial_sizes(&nest), (OpKind)combiners.at[i]);
        PUSH(tiled->fills, partials.at[i]->op);
    }
    Values results = build_nest(&nest, partials);
    for (int i = 0; i < inits.count; i++) {
        PUSH(tiled->merges, build_merge(at, results.at[i], inits.at[i]->type->rank, inits.at[i],
                                        (OpKind)combiners.at[i]));
        results.at[i] = result(LAST(tiled->merges), 0);
    }
    replace_op(nest.t.op, results);
    return true;
}
