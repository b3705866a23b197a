/*
 *   %sum = reduce %x[0:100] into %init   =>   %partial = fill 0 : tensor<8>
 *                                             for k = 0 to 100 step 8: %partial += %x[k:k+8]
 *                                             %sum = reduce %partial into %init
 */
#include "dialect/arith/combiner.h"
#include "ir/capacity.h"
#include "transform/expand/composite.h"
#include "transform/tile/nest.h"

static Value *build_identities(Builder *at, Value *init, Exprs further, OpKind combiner)
{
    Type *element = init->type->element;
    Exprs sizes = extents_of(init);
    PUSH_ALL(sizes, further);
    Value *identity = build_any_constant(at, element, combiner_identity(combiner, element));
    return named(build_fill(at, identity, build_empty(at, sizes, element)), "identities");
}

static Op *build_merge(Builder *at, Value *partial, Value *init, OpKind combiner)
{
    Ints dims = {0}, shape = ints_copy(shape_of(partial->type));
    for (int dim = 0; dim < shape.count; dim++)
        if (dim < init->type->rank)
            shape.at[dim] = init->type->shape[dim];
        else
            PUSH(dims, dim);
    partial = build_shaped_cast(at, partial, with_shape(partial->type, shape));
    Op *merge = build(at, LINALG_REDUCE, VALUES(partial, init), TYPES(init->type),
                      ATTRS({"dimensions", dense_array_attr(64, dims)}));
    Block *body = region_add_block(&merge->regions[0], NO_TYPES);
    add_element_arguments(body, op_operands(merge), 1);
    Builder *inside = builder_at_end(body, at->location);
    Value *total = build_any_binary(inside, combiner, body->arguments.at[0], body->arguments.at[1]);
    build(inside, LINALG_YIELD, VALUES(total), NO_TYPES, NULL);
    return merge;
}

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
    if (!check_partials(&nest, why) || !check_nest(context, &nest, why))
        return false;

    Values inits = prepare_nest(&nest), partials = ZEROED(Values, inits.count);
    Builder *at = builder_before(nest.t.op);
    Ints combiners = {0};
    for (int i = 0; i < inits.count; i++) {
        PUSH(combiners, combiner_of(&nest.t.s, i)->kind);
        partials.at[i] =
            build_identities(at, inits.at[i], partial_sizes(&nest), (OpKind)combiners.at[i]);
        PUSH(tiled->fills, partials.at[i]->op);
    }
    Values results = build_nest(&nest, partials);
    for (int i = 0; i < inits.count; i++) {
        PUSH(tiled->merges, build_merge(at, results.at[i], inits.at[i], (OpKind)combiners.at[i]));
        results.at[i] = result(LAST(tiled->merges), 0);
    }
    replace_op(nest.t.op, results);
    return true;
}
