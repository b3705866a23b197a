/* What one tile adds to the inits: a contraction, a reduction, or just what the body yields. */
#include "dialect/arith/combiner.h"
#include "transform/vectorize/vectorizer.h"

static Attr *contraction_map(const Vectorizer *v, LoopSet all, LoopSet loops)
{
    Ints dims = dims_of(v, all), own = dims_of(v, loops);
    for (int i = 0; i < own.count; i++)
        own.at[i] = ints_find(dims, own.at[i]);
    return map_attr(projection_map(dims.count, own));
}

/* A sum of products whose factors both run along every reduced loop; else NULL. */
static Value *build_contraction(const Vectorizer *v, int init, Varying acc, LoopSet reduced)
{
    Op *sum = combiner_of(&v->s, init), *product = contribution_of(&v->s, init)->op;
    bool is_product = product && product->block == v->s.body &&
                      product->kind == (sum->kind == ARITH_ADDF ? ARITH_MULF : ARITH_MULI);
    if (!is_product || (sum->kind != ARITH_ADDF && sum->kind != ARITH_ADDI) || !reduced ||
        has_loop(reduced, LAST(v->order)) || v->tile.style.keeps_products)
        return NULL;
    Varying a = varying_of(v, operand(product, 0)), b = varying_of(v, operand(product, 1));
    LoopSet all = a.loops | b.loops;
    if ((a.loops & b.loops & reduced) != reduced || all != (acc.loops | reduced))
        return NULL;
    if (reduced & v->masked) { /* -0.0 * 0.0 is the identity of a float sum */
        Bits identity = combiner_identity((OpKind)sum->kind, element_of(acc.value->type));
        a.value = build_masked(v, a, a.loops, identity);
        b.value = build_masked(v, b, b.loops, 0);
    }
    Ints dims = dims_of(v, all);
    Attrs kinds = ZEROED(Attrs, dims.count), maps = {0};
    for (int i = 0; i < dims.count; i++)
        kinds.at[i] = enum_attr("vector.iterator_type",
                                has_loop(reduced, dims.at[i]) ? "reduction" : "parallel");
    for (int i = 0; i < 3; i++)
        PUSH(maps, contraction_map(v, all, i == 0 ? a.loops : i == 1 ? b.loops : acc.loops));
    Attr *attrs = ATTRS({"indexing_maps", array_attr(maps)}, {"iterator_types", array_attr(kinds)});
    return build_value(v->at, VECTOR_CONTRACT, VALUES(a.value, b.value, acc.value), acc.value->type,
                       attrs);
}

static Value *build_reduction(const Vectorizer *v, int init, Varying acc, LoopSet reduced)
{
    OpKind kind = (OpKind)combiner_of(&v->s, init)->kind;
    Ints dims = dims_of(v, acc.loops | reduced), positions = {0};
    Varying each = varying_of(v, contribution_of(&v->s, init));
    Bits identity = combiner_identity(kind, element_of(acc.value->type));
    Value *terms = reduced & v->masked ? build_masked(v, each, acc.loops | reduced, identity)
                                       : spread_over(v, each, acc.loops | reduced);
    for (int i = 0; i < dims.count; i++)
        if (has_loop(reduced, dims.at[i]))
            PUSH(positions, i);
    Attr *attrs = ATTRS({"kind", vector_kind_attr(kind)},
                        {"reduction_dims", dense_array_attr(64, positions)});
    return build_value(v->at, VECTOR_MULTI_REDUCTION, VALUES(terms, acc.value), acc.value->type,
                       attrs);
}

/* A reduction over one point is just the body, whatever that is. */
static Varying outcome_of(const Vectorizer *v, int init)
{
    LoopSet reduced = v->kept & sequential_loops(&v->s);
    Varying acc = varying_of(v, v->s.body->arguments.at[v->s.num_inputs + init]);
    Value *total = combiner_of(&v->s, init) ? build_contraction(v, init, acc, reduced) : NULL;
    bool is_kept = reduced && v->tile.style.keeps_reductions && combiner_of(&v->s, init);
    if (!total && (is_kept || (reduced & moving_loops(v->tile))))
        total = build_reduction(v, init, acc, reduced);
    return total ? (Varying){total, acc.loops} : varying_of(v, operand(v->s.body->last, init));
}

void accumulate_tile(Vectorizer *v)
{
    vectorize_body(v);
    Varyings outcomes = {0};
    for (int i = 0; i < v->s.num_inits; i++)
        PUSH(outcomes, outcome_of(v, i));
    for (int i = 0; i < outcomes.count; i++)
        set_varying(v, v->s.body->arguments.at[v->s.num_inputs + i], outcomes.at[i]);
}
