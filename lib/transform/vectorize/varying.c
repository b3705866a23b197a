/* Values that vary with some loops of a tile: their types, masks, broadcasts and arithmetic. */
#include "dialect/arith/build.h"
#include "transform/common/build_index.h"
#include "transform/vectorize/vectorizer.h"

LoopSet moving_loops(VectorTile tile)
{
    LoopSet loops = tile.scalable;
    for (int loop = 0; loop < tile.sizes.count; loop++)
        if (tile.sizes.at[loop] != 1)
            loops |= loop_bit(loop);
    return loops;
}

bool is_vscale_multiple(Expr *size, int64_t *multiple)
{
    Sum sum = sum_of(size);
    if (sum.constant || sum.terms.count != 1 || sum.terms.at[0].atom->kind != EXPR_VALUE)
        return false;
    *multiple = sum.terms.at[0].factor;
    return defined_by(sum.terms.at[0].atom->value, VECTOR_VSCALE) != NULL;
}

LoopSet loop_set_of(Ints loops)
{
    LoopSet set = 0;
    for (int i = 0; i < loops.count; i++)
        set |= loop_bit(loops.at[i]);
    return set;
}

Ints dims_of(const Vectorizer *v, LoopSet loops)
{
    Ints dims = {0};
    for (int i = 0; i < v->order.count; i++)
        if (has_loop(loops, v->order.at[i]))
            PUSH(dims, v->order.at[i]);
    return dims;
}

Type *vector_over(VectorTile tile, Ints loops, Type *element)
{
    struct TypeData type = *vector_type(ints_permuted(tile.sizes, loops), element);
    for (int dim = 0; dim < loops.count; dim++)
        type.scalable |= (uint64_t)has_loop(tile.scalable, loops.at[dim]) << dim;
    return type_intern(type);
}

Value *build_mask(const Vectorizer *v, Ints loops)
{
    if (!(loop_set_of(loops) & v->masked))
        return NULL;
    Values bounds = {0};
    for (int i = 0; i < loops.count; i++)
        PUSH(bounds, build_index(v->at, v->extents.at[loops.at[i]]));
    return build_value(v->at, VECTOR_CREATE_MASK, bounds,
                       vector_over(v->tile, loops, integer_type(1)), NULL);
}

Value *build_masked(const Vectorizer *v, Varying x, LoopSet loops, Bits bits)
{
    Value *whole = spread_over(v, x, loops), *mask = build_mask(v, dims_of(v, loops));
    return mask ? build_select(v->at, mask, whole, build_splat_constant(v->at, whole->type, bits))
                : whole;
}

Value *reorder_loops(const Vectorizer *v, Value *vector, Ints from, Ints to)
{
    Ints permutation = ZEROED(Ints, to.count);
    for (int i = 0; i < to.count; i++)
        permutation.at[i] = ints_find(from, to.at[i]);
    return build_vector_transpose(v->at, vector, permutation);
}

Value *spread_over(const Vectorizer *v, Varying x, LoopSet loops)
{
    if (x.loops == loops)
        return x.value;
    Ints dims = dims_of(v, loops & ~x.loops), own = dims_of(v, x.loops);
    PUSH_ALL(dims, own);
    Type *type = vector_over(v->tile, dims, element_of(x.value->type));
    return reorder_loops(v, build_broadcast(v->at, x.value, type), dims, dims_of(v, loops));
}

Varying narrow_to(const Vectorizer *v, Varying x, LoopSet loops)
{
    if (!(x.loops & ~loops))
        return x;
    loops &= x.loops;
    Type *type = x.value->type;
    if (!loops)
        return (Varying){build_vector_extract(v->at, x.value, ints_filled(type->rank, 0)), 0};
    type = vector_over(v->tile, dims_of(v, loops), type->element);
    return (Varying){build_value(v->at, VECTOR_SHAPE_CAST, VALUES(x.value), type, NULL), loops};
}

Varying combine_varying(const Vectorizer *v, OpKind kind, Varying a, Varying b)
{
    Value *lhs = spread_over(v, a, a.loops | b.loops);
    Value *rhs = spread_over(v, b, a.loops | b.loops);
    return (Varying){build_binary(v->at, kind, lhs, rhs), a.loops | b.loops};
}

Varying varying_of(const Vectorizer *v, Value *value)
{
    const Varying *known = map_get(&v->values, value);
    return known ? *known : (Varying){value, 0};
}

void set_varying(Vectorizer *v, const Value *value, Varying x)
{
    map_put(&v->values, value, arena_copy(&x, sizeof x));
}

Varying vectorize_index(const Vectorizer *v, int loop)
{
    if (!has_loop(moving_loops(v->tile), loop))
        return (Varying){build_index_constant(v->at, v->origin.at[loop]), 0};
    Type *type = vector_over(v->tile, INTS(loop), index_type());
    return (Varying){build_value(v->at, VECTOR_STEP, NO_VALUES, type, NULL), loop_bit(loop)};
}

Varyings loop_indices(const Vectorizer *v)
{
    Varyings indices = {0};
    for (int loop = 0; loop < v->s.num_loops; loop++)
        PUSH(indices, vectorize_index(v, loop));
    return indices;
}

Varying vectorize_expr(const Vectorizer *v, Expr *expr, Varyings dims)
{
    static const OpKind kinds[] = {
        [EXPR_ADD] = ARITH_ADDI,          [EXPR_MUL] = ARITH_MULI,
        [EXPR_MIN] = ARITH_MINSI,         [EXPR_MAX] = ARITH_MAXSI,
        [EXPR_CEILDIV] = ARITH_CEILDIVSI, [EXPR_FLOORDIV] = ARITH_FLOORDIVSI};
    if (expr->kind == EXPR_DIM)
        return dims.at[expr->number];
    if (!expr->lhs)
        return (Varying){build_index(v->at, expr), 0};
    Varying a = vectorize_expr(v, expr->lhs, dims), b = vectorize_expr(v, expr->rhs, dims);
    if (expr->kind != EXPR_MOD)
        return combine_varying(v, kinds[expr->kind], a, b);
    return combine_varying(
        v, ARITH_SUBI, a,
        combine_varying(v, ARITH_MULI, combine_varying(v, ARITH_FLOORDIVSI, a, b), b));
}
