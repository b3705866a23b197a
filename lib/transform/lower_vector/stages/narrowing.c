/* Work is done on fewer lanes or fewer dims: before a move, after an extract, without unit dims. */
#include "dialect/arith/fold.h"
#include "transform/common/build_index.h"
#include "transform/lower_vector/stages/parts.h"

/* The first operand's op that is a transpose or a broadcast, or NULL. */
static const Op *first_move(const Op *op)
{
    for (int i = 0; i < op->num_operands; i++)
        if (defined_by(operand(op, i), VECTOR_TRANSPOSE) ||
            defined_by(operand(op, i), VECTOR_BROADCAST))
            return operand(op, i)->op;
    return NULL;
}

static bool is_moved_like(const Value *value, const Op *move)
{
    Op *other = defined_by(value, move->kind);
    Type *source = operand(move, 0)->type;
    return other && op_attr(other, "permutation") == op_attr(move, "permutation") &&
           with_element(source, value->type->element) == operand(other, 0)->type;
}

bool follows_move(const Op *op)
{
    return is_vector_elementwise(op) && first_move(op);
}

bool sink_moves(const Rewrite *self, Op *op)
{
    const Op *move = first_move(op);
    Type *source = operand(move, 0)->type;
    Values operands = op_operands(op);
    Bits bits;
    for (int i = 0; i < operands.count; i++)
        if (!is_vector(operands.at[i]->type) || (op->kind == VECTOR_FMA && !is_vector(source)) ||
            !(is_moved_like(operands.at[i], move) || is_splat_constant(operands.at[i], &bits)))
            return refuse(self->why, op, "its operands are not all moved in the same way");
    for (int i = 0; i < operands.count; i++)
        operands.at[i] =
            is_splat_constant(operands.at[i], &bits)
                ? build_splat_constant(self->at,
                                       with_element(source, operands.at[i]->type->element), bits)
                : operand(operands.at[i]->op, 0);
    Values results = build_elementwise_like(self->at, op, operands, source);
    for (int i = 0; i < results.count; i++)
        results.at[i] =
            build_value(self->at, move->kind, VALUES(results.at[i]), result(op, i)->type,
                        dictionary_with(move->attrs, "ir.tag", NULL));
    replace_op(op, results);
    return true;
}

/* The op whose one use is this extract, or NULL. */
static Op *extracted_op(const Op *op)
{
    return op->kind == VECTOR_EXTRACT && has_static_position(op) && has_one_use(operand(op, 0))
               ? operand(op, 0)->op
               : NULL;
}

static bool can_sink(const Op *op)
{
    const Op *source = extracted_op(op);
    return source ? is_vector_elementwise(source) && source->num_results == 1 &&
                        source->kind != VECTOR_FMA
                  : follows_move(op);
}

static bool sink(const Rewrite *self, Op *op)
{
    const Op *source = extracted_op(op);
    if (!source)
        return sink_moves(self, op);
    Ints position = attr_ints(op_attr(op, "static_position"));
    Values operands = op_operands(source);
    for (int i = 0; i < operands.count; i++)
        if (is_vector(operands.at[i]->type))
            operands.at[i] = build_vector_extract(self->at, operands.at[i], position);
    return replace_by(
        op, build_elementwise_like(self->at, source, operands, result(op, 0)->type).at[0]);
}

const Stage sink_stage = {"sink", can_sink, sink, TAKES_SCALABLE};

static bool is_partly_used_access(const Op *op)
{
    if (op->kind != VECTOR_STORE)
        return extracted_op(op) && extracted_op(op)->kind == VECTOR_LOAD;
    Type *type = operand(op, 0)->type;
    return defined_by(operand(op, 0), VECTOR_BROADCAST) && element_count(type) == 1 &&
           !type->scalable;
}

/* The smaller access stands where the larger one did, so it sees the same memory. */
static bool narrow_access(const Rewrite *self, Op *op)
{
    bool stores = op->kind == VECTOR_STORE;
    Op *access = stores ? op : extracted_op(op);
    Transfer part = {.base = operand(access, stores),
                     .indices =
                         operand_range(access, stores + 1, access->num_operands - stores - 1),
                     .vector = stores ? operand(operand(op, 0)->op, 0) : NULL};
    part.type = stores ? part.vector->type : result(op, 0)->type;
    Type *whole = operand(op, 0)->type, *element = part.base->type->element;
    if (!is_scalar(element) || element->width % 8 || whole->rank > part.indices.count)
        return refuse(self->why, op, "this needs a memref of whole-byte scalars, of no lower rank");
    Ints position = attr_ints(op_attr(op, "static_position"));
    Exprs indices = indices_of(part.indices);
    for (int dim = 0; dim < position.count; dim++) {
        Expr **index = &indices.at[indices.count - whole->rank + dim];
        *index = expr_plus(*index, position.at[dim]);
    }
    bool needs_lane =
        !is_vector(part.type) && indices.count > 1 && !names_element(part.base, indices);
    if (needs_lane && element_count(whole) == 1 && !whole->scalable)
        return refuse(self->why, op, "its element may lie in the next row, so it stays a vector");
    Builder *at = builder_before(access);
    part.indices = build_indices(at, indices);
    part.type = needs_lane ? vector_type(INTS(1), element) : part.type;
    Value *value = build_plain_access(at, &part);
    return replace_by(op, needs_lane ? build_vector_extract(at, value, INTS(0)) : value);
}

const Stage sink_memory_stage = {"sink-memory", is_partly_used_access, narrow_access,
                                 TAKES_SCALABLE};

/* Those that are not of a fixed size 1; or else the last. */
static Ints wide_dims(Type *vector)
{
    Ints dims = {0};
    for (int dim = 0; dim < vector->rank; dim++)
        if (vector->shape[dim] > 1 || (vector->scalable >> dim & 1) ||
            (!dims.count && dim == vector->rank - 1))
            PUSH(dims, dim);
    return dims;
}

static Type *squeezed_type(Type *vector)
{
    Ints dims = wide_dims(vector), shape = ints_permuted(shape_of(vector), dims);
    struct TypeData data = *vector_type(shape, vector->element);
    for (int i = 0; i < dims.count; i++)
        data.scalable |= (vector->scalable >> dims.at[i] & 1) << i;
    return type_intern(data);
}

static Value *build_as(Builder *at, Value *vector, Type *type)
{
    return build_value(at, VECTOR_SHAPE_CAST, VALUES(vector), type, NULL);
}

static bool has_unit_dims(const Op *op)
{
    return (is_vector_elementwise(op) || op->kind == VECTOR_TRANSPOSE) &&
           wide_dims(result(op, 0)->type).count < result(op, 0)->type->rank;
}

static Value *build_squeezed_transpose(Builder *at, const Op *op, Value *source)
{
    Ints old = attr_ints(op_attr(op, "permutation")), kept = wide_dims(operand(op, 0)->type);
    Ints permutation = {0};
    for (int i = 0; i < old.count; i++)
        if (ints_find(kept, old.at[i]) >= 0)
            PUSH(permutation, ints_find(kept, old.at[i]));
    return build_value(at, VECTOR_TRANSPOSE, VALUES(source), squeezed_type(result(op, 0)->type),
                       ATTRS({"permutation", dense_array_attr(64, permutation)}));
}

static bool squeeze(const Rewrite *self, Op *op)
{
    Values operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
        if (is_vector(operands.at[i]->type))
            operands.at[i] =
                build_as(self->at, operands.at[i], squeezed_type(operands.at[i]->type));
    Values results =
        op->kind == VECTOR_TRANSPOSE
            ? VALUES(build_squeezed_transpose(self->at, op, operands.at[0]))
            : build_elementwise_like(self->at, op, operands, squeezed_type(result(op, 0)->type));
    for (int i = 0; i < results.count; i++)
        results.at[i] = build_as(self->at, results.at[i], result(op, i)->type);
    replace_op(op, results);
    return true;
}

const Stage squeeze_stage = {"squeeze", has_unit_dims, squeeze, TAKES_SCALABLE};
