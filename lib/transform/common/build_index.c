#include "transform/common/build_index.h"

#include "dialect/memref/layout.h"

static bool is_extremum(Expr *expr)
{
    return expr->kind == EXPR_MIN || expr->kind == EXPR_MAX;
}

/* Only symbols may be multiplied together or divide. */
static bool needs_symbols(Expr *expr)
{
    if (!expr->lhs || is_extremum(expr))
        return false;
    return (expr->kind != EXPR_ADD && !expr_is_constant(expr->rhs)) || needs_symbols(expr->lhs) ||
           needs_symbols(expr->rhs);
}

typedef struct {
    Builder *at;
    bool as_symbols;
    Exprs inputs;
    Values operands;
} AffineInputs;

/* Replaces whatever a map cannot hold by a dim or symbol, and builds the operand for it. */
static Expr *abstracted(Expr *expr, AffineInputs *inputs)
{
    if (expr_is_constant(expr))
        return expr;
    if (expr->lhs && !is_extremum(expr)) {
        Expr *lhs = abstracted(expr->lhs, inputs);
        Expr *rhs = abstracted(expr->rhs, inputs);
        return expr_node(expr->kind, lhs, rhs);
    }
    int position = 0;
    while (position < inputs->inputs.count && inputs->inputs.at[position] != expr)
        position++;
    if (position == inputs->inputs.count) {
        PUSH(inputs->inputs, expr);
        PUSH(inputs->operands, build_index(inputs->at, expr));
    }
    return inputs->as_symbols ? expr_symbol(position) : expr_dim(position);
}

static void flatten(Expr *expr, ExprKind kind, Exprs *branches)
{
    if (expr->kind != kind) {
        PUSH(*branches, expr);
        return;
    }
    flatten(expr->lhs, kind, branches);
    flatten(expr->rhs, kind, branches);
}

static Value *build_affine(Builder *at, Expr *expr)
{
    Exprs results = {0};
    flatten(expr, expr->kind == EXPR_MAX ? EXPR_MAX : EXPR_MIN, &results);
    AffineInputs inputs = {.at = at};
    for (int i = 0; i < results.count; i++)
        inputs.as_symbols |= needs_symbols(results.at[i]);
    for (int i = 0; i < results.count; i++)
        results.at[i] = abstracted(results.at[i], &inputs);
    int count = inputs.operands.count;
    AffineMap *map =
        inputs.as_symbols ? affine_map(0, count, results) : affine_map(count, 0, results);
    int kind = expr->kind == EXPR_MIN   ? AFFINE_MIN
               : expr->kind == EXPR_MAX ? AFFINE_MAX
                                        : AFFINE_APPLY;
    return result(
        build(at, kind, inputs.operands, TYPES(index_type()), ATTRS({"map", map_attr(map)})), 0);
}

Value *build_index(Builder *at, Expr *expr)
{
    if (expr_is_constant(expr))
        return build_index_constant(at, expr->number);
    if (expr->kind == EXPR_VALUE)
        return expr->value;
    if (expr->kind != EXPR_EXTENT)
        return build_affine(at, expr);
    Value *dim = build_index_constant(at, expr->number);
    int kind = is_tensor(expr->value->type) ? TENSOR_DIM : MEMREF_DIM;
    return result(build(at, kind, VALUES(expr->value, dim), TYPES(index_type()), NULL), 0);
}

Values build_indices(Builder *at, Exprs exprs)
{
    Values values = ZEROED(Values, exprs.count);
    for (int i = 0; i < exprs.count; i++)
        values.at[i] = build_index(at, exprs.at[i]);
    return values;
}

Value *build_index_comparison(Builder *at, IntPredicate predicate, Expr *a, Expr *b)
{
    Values sides = build_indices(at, EXPRS(a, b));
    return build_cmpi(at, predicate, sides.at[0], sides.at[1]);
}

Ints build_mixed(Builder *at, Exprs exprs, Values *dynamic)
{
    Ints list = static_values(exprs);
    for (int i = 0; i < exprs.count; i++)
        if (list.at[i] == DYNAMIC)
            PUSH(*dynamic, build_index(at, exprs.at[i]));
    return list;
}

Value *build_empty(Builder *at, Exprs sizes, Type *element)
{
    Values dynamic = {0};
    Ints shape = build_mixed(at, sizes, &dynamic);
    return result(build(at, TENSOR_EMPTY, dynamic, TYPES(tensor_type(shape, element)), NULL), 0);
}

Value *build_shaped_cast(Builder *at, Value *source, Type *type)
{
    if (source->type == type)
        return source;
    return result(
        build(at, is_tensor(type) ? TENSOR_CAST : MEMREF_CAST, VALUES(source), TYPES(type), NULL),
        0);
}

/* Adds the slice's dynamic entries to `operands` and returns its attributes. */
static Attr *build_slice_lists(Builder *at, Slice slice, Values *operands)
{
    static const char *const names[] = {"static_offsets", "static_sizes", "static_strides"};
    const Exprs lists[] = {slice.offsets, slice.sizes, slice.strides};
    Ints segments = ints_filled(operands->count, 1);
    NamedAttr attrs[4];
    for (int i = 0; i < 3; i++) {
        int before = operands->count;
        attrs[i] = (NamedAttr){names[i], dense_array_attr(64, build_mixed(at, lists[i], operands))};
        PUSH(segments, operands->count - before);
    }
    attrs[3] = (NamedAttr){"operandSegmentSizes", dense_array_attr(32, segments)};
    return dictionary_attr(attrs, 4);
}

Value *build_reduced_slice(Builder *at, Value *source, Slice slice, Ints kept)
{
    bool on_tensor = is_tensor(source->type);
    Ints sizes = static_values(slice.sizes);
    Type *type = on_tensor ? with_shape(source->type, ints_permuted(sizes, kept))
                           : subview_type(source->type, static_values(slice.offsets), sizes,
                                          static_values(slice.strides), kept);
    if (kept.count == slice.sizes.count && slices_equal(slice, whole_slice(source)))
        return on_tensor && !source->type->layout ? build_shaped_cast(at, source, type) : source;
    /* No offset lies inside a dim of 0, so the op would not verify. */
    if (on_tensor && ints_find(shape_of(source->type), 0) >= 0) {
        Exprs sides = {0};
        for (int i = 0; i < kept.count; i++)
            PUSH(sides, slice.sizes.at[kept.at[i]]);
        return build_empty(at, sides, type->element);
    }
    Values operands = VALUES(source);
    Attr *attrs = build_slice_lists(at, slice, &operands);
    Op *op =
        build(at, on_tensor ? TENSOR_EXTRACT_SLICE : MEMREF_SUBVIEW, operands, TYPES(type), attrs);
    return result(op, 0);
}

Value *build_slice(Builder *at, Value *source, Slice slice)
{
    return build_reduced_slice(at, source, slice, ints_iota(slice.sizes.count));
}

/* The part's type must say exactly what the slice's sizes do. */
static Type *part_type(Type *part, Ints sizes)
{
    Ints shape = {0};
    int surplus = sizes.count - part->rank;
    for (int i = 0; i < sizes.count; i++)
        if (surplus && sizes.at[i] == 1 &&
            (shape.count == part->rank || part->shape[shape.count] != 1))
            surplus--;
        else
            PUSH(shape, sizes.at[i]);
    return with_shape(part, shape);
}

Attr *build_insertion_operands(Builder *at, Value *part, Value *into, Slice slice, Values *operands)
{
    PUSH(*operands, build_shaped_cast(at, part, part_type(part->type, static_values(slice.sizes))));
    PUSH(*operands, into);
    return build_slice_lists(at, slice, operands);
}

Value *build_insert_slice(Builder *at, Value *part, Value *into, Slice slice)
{
    if (part->type->rank == into->type->rank && slices_equal(slice, whole_slice(into)))
        return build_shaped_cast(at, part, into->type);
    /* An empty slice may start at the very end, where the op would not verify. */
    if (ints_find(static_values(slice.sizes), 0) >= 0 || ints_find(shape_of(into->type), 0) >= 0)
        return into;
    Values operands = {0};
    Attr *attrs = build_insertion_operands(at, part, into, slice, &operands);
    return result(build(at, TENSOR_INSERT_SLICE, operands, TYPES(into->type), attrs), 0);
}

Value *build_load(Builder *at, Value *source, Values indices)
{
    Values operands = VALUES(source);
    PUSH_ALL(operands, indices);
    int kind = is_tensor(source->type) ? TENSOR_EXTRACT : MEMREF_LOAD;
    return result(build(at, kind, operands, TYPES(source->type->element), NULL), 0);
}

Value *build_store(Builder *at, Value *element, Value *into, Values indices)
{
    Values operands = VALUES(element, into);
    PUSH_ALL(operands, indices);
    if (is_tensor(into->type))
        return result(build(at, TENSOR_INSERT, operands, TYPES(into->type), NULL), 0);
    build(at, MEMREF_STORE, operands, NO_TYPES, NULL);
    return NULL;
}
