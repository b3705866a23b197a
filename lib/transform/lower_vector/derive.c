/* One piece of an op's result from pieces of its operands. NULL asks for it lane by lane. */
#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/vector/shapes.h"
#include "transform/common/build_index.h"
#include "transform/lower_vector/pieces.h"

bool can_derive(const Op *op)
{
    switch (op->kind) {
    case ARITH_CONSTANT:
        return op_attr(op, "value")->data != NULL;
    case VECTOR_BROADCAST:
    case VECTOR_TRANSPOSE:
    case VECTOR_SHAPE_CAST:
    case VECTOR_EXTRACT_STRIDED_SLICE:
    case VECTOR_INSERT_STRIDED_SLICE:
    case VECTOR_SHUFFLE:
    case VECTOR_FROM_ELEMENTS:
    case VECTOR_OUTERPRODUCT:
    case VECTOR_GATHER:
    case VECTOR_STEP:
    case VECTOR_MULTI_REDUCTION:
    case VECTOR_REDUCTION:
        return true;
    case VECTOR_LOAD:
    case VECTOR_MASKEDLOAD:
        return can_split_access(op);
    case VECTOR_CONSTANT_MASK:
    case VECTOR_CREATE_MASK:
        return result(op, 0)->type->rank > 0;
    case VECTOR_EXTRACT:
    case VECTOR_INSERT:
        return has_static_position(op);
    case VECTOR_TRANSFER_READ:
        return can_split_transfer(op);
    default:
        return has_trait(op, ELEMENTWISE);
    }
}

static int64_t flat_index(Type *vector, Ints position)
{
    int64_t index = 0;
    for (int dim = 0; dim < position.count; dim++)
        index = index * vector->shape[dim] + position.at[dim];
    return index;
}

static Value *derive_constant(Builder *at, Attr *elements, Ints position, int64_t count)
{
    Type *element = elements->type->element;
    int64_t first = flat_index(elements->type, position);
    if (count == 1 || elements->count == 1)
        return build_splat_constant(at, piece_type(element, count), attr_element(elements, first));
    const char *data = elements->data;
    return build_constant(
        at, elements_attr(piece_type(element, count), data + first * storage_bytes(element)));
}

static Value *derive_step(Builder *at, int64_t first, int64_t count)
{
    Ints lanes = ints_iota((int)count);
    for (int i = 0; i < count; i++)
        lanes.at[i] += first;
    return count == 1
               ? build_index_constant(at, first)
               : build_constant(at, elements_attr(piece_type(index_type(), count), lanes.at));
}

static Value *derive_mask(Builder *at, const Op *op, Ints position, int64_t count)
{
    Exprs bounds = op->num_operands ? indices_of(op_operands(op))
                                    : constant_exprs(attr_ints(op_attr(op, "mask_dim_sizes")));
    Expr *active = expr_plus(LAST(bounds), -LAST(position));
    for (int dim = 0; dim < position.count - 1; dim++) {
        /* A row past its bound makes this 0 or less, and any other row makes it `count` or more. */
        Expr *rows_left = expr_plus(bounds.at[dim], -position.at[dim]);
        if (!is_at_most(expr_constant(1), rows_left))
            active = expr_min(active, expr_times(expr_max(expr_min(rows_left, expr_constant(1)),
                                                          expr_constant(0)),
                                                 count));
    }
    Value *bound = build_index(at, active);
    if (count > 1)
        return build_create_mask(at, INTS(count), VALUES(bound));
    Value *zero = build_index_constant(at, 0);
    return build_cmpi(at, CMPI_SGT, bound, zero);
}

Value *derive_broadcast(Lowering *self, Op *op, Ints position, int along, int64_t count)
{
    Value *source = operand(op, 0);
    if (!is_vector(source->type))
        return build_broadcast(place_for(self, result(op, 0)), source,
                               piece_type(source->type, count));
    Ints shape = shape_of(source->type), there = ZEROED(Ints, shape.count);
    int added = position.count - shape.count;
    for (int dim = 0; dim < shape.count; dim++)
        there.at[dim] = shape.at[dim] == 1 ? 0 : position.at[added + dim];
    bool varies = along >= added && shape.at[along - added] > 1;
    return piece_along(self, source, there, varies ? along - added : -1, count);
}

static Value *derive_shape_cast(Lowering *self, Op *op, Ints position, int64_t count)
{
    Ints from = shape_of(operand(op, 0)->type), there = ZEROED(Ints, from.count);
    int64_t flat = flat_index(result(op, 0)->type, position);
    for (int dim = from.count - 1; dim >= 0; flat /= from.at[dim--])
        there.at[dim] = flat % from.at[dim];
    int along = from.count - 1;
    while (along > 0 && from.at[along] == 1)
        along--;
    return count == 1 || there.at[along] + count <= from.at[along]
               ? piece_along(self, operand(op, 0), there, along, count)
               : NULL;
}

/* Whether `value` is a product that only `sum` needs, so that the two may round once. */
static bool is_fusable_product(Lowering *self, const Value *value, const Op *sum)
{
    Op *product = defined_by(value, ARITH_MULF);
    return sum->kind == ARITH_ADDF && product && product->block == sum->block &&
           has_one_use(value) && split_of(self, value)->is_derived &&
           !split_of(self, value)->is_stored;
}

static Value *derive_elementwise(Lowering *self, Op *op, int index, Ints position, int64_t count)
{
    for (int side = 0; side < 2 && op->kind == ARITH_ADDF; side++) {
        if (!is_fusable_product(self, operand(op, side), op))
            continue;
        Value *a = piece(self, operand(operand(op, side)->op, 0), position, count);
        Value *b = piece(self, operand(operand(op, side)->op, 1), position, count);
        Value *sum = piece(self, operand(op, !side), position, count);
        return build_multiply_add(self, place_for(self, result(op, 0)), a, b, sum);
    }
    Values operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
        operands.at[i] = piece(self, operands.at[i], position, count);
    Builder *at = place_for(self, result(op, 0));
    if (op->kind == VECTOR_FMA && count == 1)
        return build_value(at, MATH_FMA, operands, operands.at[0]->type, NULL);
    Types types = types_of(op_results(op));
    for (int i = 0; i < types.count; i++)
        types.at[i] = piece_type(types.at[i]->element, count);
    Op *copy = build_clone_with(at, op, operands, types);
    Cursor place = cursor_at(self, result(op, 0), position, count);
    for (int i = 0; i < types.count; i++)
        set_piece(self, result(op, i), position, count,
                  name_piece(named(result(copy, i), NULL), result(op, i)->name, &place));
    return result(copy, index);
}

Value *derive_piece(Lowering *self, Op *op, int index, Ints position, int64_t count)
{
    Builder *at = place_for(self, result(op, 0));
    Ints there;
    switch (op->kind) {
    case ARITH_CONSTANT:
        return derive_constant(at, op_attr(op, "value"), position, count);
    case VECTOR_STEP:
        return derive_step(at, position.at[0], count);
    case VECTOR_FROM_ELEMENTS:
        return build_from_elements(
            at, operand_range(op, (int)flat_index(result(op, 0)->type, position), (int)count));
    case VECTOR_INSERT:
    case VECTOR_INSERT_STRIDED_SLICE:
        return derive_insert(self, op, position, count);
    case VECTOR_GATHER:
        return derive_gather(self, op, position, count);
    case VECTOR_SHUFFLE:
        return derive_shuffle(self, op, position, count);
    case VECTOR_OUTERPRODUCT:
        return derive_outer_product(self, op, position, count);
    case VECTOR_LOAD:
    case VECTOR_MASKEDLOAD:
        return build_access_piece(self, op, position, count);
    case VECTOR_CONSTANT_MASK:
    case VECTOR_CREATE_MASK:
        return derive_mask(at, op, position, count);
    case VECTOR_BROADCAST:
        return derive_broadcast(self, op, position, position.count - 1, count);
    case VECTOR_SHAPE_CAST:
        return derive_shape_cast(self, op, position, count);
    case VECTOR_TRANSPOSE:
        there = attr_ints(op_attr(op, "permutation"));
        return piece_along(self, operand(op, 0), ints_permuted(position, ints_inverse(there)),
                           there.count ? (int)LAST(there) : -1, count);
    case VECTOR_EXTRACT:
        there = attr_ints(op_attr(op, "static_position"));
        PUSH_ALL(there, position);
        return piece(self, operand(op, 0), there, count);
    case VECTOR_EXTRACT_STRIDED_SLICE:
        there = attr_ints(op_attr(op, "offsets"));
        for (int dim = 0; dim < there.count; dim++)
            position = moved(position, dim, there.at[dim]);
        return piece(self, operand(op, 0), position, count);
    case VECTOR_TRANSFER_READ:
        return derive_read(self, op, position, count);
    case VECTOR_MULTI_REDUCTION:
    case VECTOR_REDUCTION:
        return derive_reduced(self, op, position, count);
    default:
        return derive_elementwise(self, op, index, position, count);
    }
}
