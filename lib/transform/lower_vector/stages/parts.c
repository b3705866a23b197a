#include "transform/lower_vector/stages/parts.h"

#include "ir/capacity.h"

bool replace_by(Op *op, Value *value)
{
    replace_op(op, value ? VALUES(value) : NO_VALUES);
    return true;
}

bool can_unroll(const Rewrite *self, const Op *op, int64_t count)
{
    return count <= MAX_UNROLLED_OPS ||
           refuse(self->why, op, "this would make more than %d ops; tile before vectorizing",
                  MAX_UNROLLED_OPS);
}

Ints first_of(Ints list, int count)
{
    return (Ints){list.at, count, 0};
}

Ints all_after(Ints list, int count)
{
    return count < list.count ? (Ints){list.at + count, list.count - count, 0} : (Ints){0};
}

Ints without(Ints list, int position)
{
    return ints_permuted(list, other_dims(list.count, INTS(position)));
}

Ints other_dims(int rank, Ints dims)
{
    Ints others = {0};
    for (int dim = 0; dim < rank; dim++)
        if (ints_find(dims, dim) < 0)
            PUSH(others, dim);
    return others;
}

Value *build_dim_first(Builder *at, Value *vector, int dim)
{
    Ints order = INTS(dim), others = other_dims(vector->type->rank, order);
    PUSH_ALL(order, others);
    return build_vector_transpose(at, vector, order);
}

Value *build_spread(Builder *at, Value *value, Ints loops, Ints wanted, Ints sizes)
{
    if (!wanted.count)
        return value;
    Ints all = {0}, order = {0};
    for (int i = 0; i < wanted.count; i++)
        if (ints_find(loops, wanted.at[i]) < 0)
            PUSH(all, wanted.at[i]);
    PUSH_ALL(all, loops);
    for (int i = 0; i < wanted.count; i++)
        PUSH(order, ints_find(all, wanted.at[i]));
    Type *type = vector_type(ints_permuted(sizes, all), element_of(value->type));
    return build_vector_transpose(at, build_broadcast(at, value, type), order);
}

Values build_elementwise_like(Builder *at, const Op *op, Values operands, Type *shaped)
{
    Types types = types_of(op_results(op));
    for (int i = 0; i < types.count; i++)
        types.at[i] = with_element(shaped, element_of(types.at[i]));
    Op *copy = build_clone_with(at, op, operands, types);
    for (int i = 0; i < types.count; i++)
        named(result(copy, i), NULL);
    return op_results(copy);
}

Value *build_product(Builder *at, Value *a, Value *b)
{
    return build_binary(at, is_float(element_of(a->type)) ? ARITH_MULF : ARITH_MULI, a, b);
}

Value *build_reduction(Builder *at, OpKind combiner, Value *source, Value *acc)
{
    return build_value(at, VECTOR_REDUCTION, VALUES(source, acc), acc->type,
                       ATTRS({"kind", vector_kind_attr(combiner)}));
}

Value *build_transfer(Builder *at, Transfer transfer)
{
    return transfer.vector ? build_transfer_write(at, transfer) : build_transfer_read(at, transfer);
}

bool replace_transfer(const Rewrite *self, Op *op, Transfer transfer)
{
    Value *value = build_transfer(self->at, transfer);
    if (!transfer.vector)
        value = build_shape_cast(self->at, value, shape_of(result(op, 0)->type));
    return replace_by(op, value);
}

Ints dims_in_base_order(AffineMap *map)
{
    Ints dims = {0};
    for (int dim = 0; dim < map->num_dims; dim++)
        if (map_find_dim(map, dim) >= 0)
            PUSH(dims, map_find_dim(map, dim));
    return dims;
}

Transfer reshaped_transfer(Builder *at, Transfer transfer, Ints shape, AffineMap *map,
                           Ints in_bounds)
{
    transfer.type = with_shape(transfer.type, shape);
    transfer.map = map;
    transfer.in_bounds = in_bounds;
    if (transfer.mask)
        transfer.mask =
            build_shape_cast(at, transfer.mask, transfer_mask_shape(map, transfer.type));
    if (transfer.vector)
        transfer.vector = build_shape_cast(at, transfer.vector, shape);
    return transfer;
}

static bool is_sequential(const Op *op)
{
    return op->kind == SCF_FOR || op->kind == SCF_IF || op->kind == SCF_WHILE ||
           op->kind == AFFINE_FOR;
}

Value *build_stack_buffer(Op *op, Type *vector)
{
    Op *outer = op;
    while (is_sequential(op_parent(outer)))
        outer = op_parent(outer);
    Builder *at = builder_at_start(outer->block->region->first, op->location);
    Type *type = memref_type(shape_of(vector), vector->element);
    return named(build_value(at, MEMREF_ALLOCA, NO_VALUES, type, ATTRS(SEGMENTS(0, 0))), "buffer");
}

bool expect_memref(const Rewrite *self, const Op *op)
{
    return is_memref(transfer_of(op).base->type) ||
           refuse(self->why, op, "this transfer is on a tensor; run ir-bufferize first");
}

bool expect_minor_identity(const Rewrite *self, const Op *op)
{
    return map_is_minor_identity(transfer_of(op).map) ||
           refuse(self->why, op,
                  "this transfer permutes or broadcasts; run permutation-maps first");
}

bool expect_in_bounds(const Rewrite *self, const Op *op, Ints dims)
{
    Transfer transfer = transfer_of(op);
    for (int i = 0; i < dims.count; i++)
        if (!stays_inside(&transfer, (int)dims.at[i]))
            return refuse(self->why, op,
                          "dim %d of this transfer may be out of bounds; run split-transfer first",
                          (int)dims.at[i]);
    return true;
}

bool expect_unmasked(const Rewrite *self, const Op *op)
{
    return !transfer_of(op).mask || refuse(self->why, op, "this transfer has a mask");
}

bool is_vector_elementwise(const Op *op)
{
    return has_trait(op, ELEMENTWISE) && op->num_operands && is_vector(result(op, 0)->type);
}

int64_t max_rank(const Rewrite *self)
{
    return self->how->max_rank == UNSET ? 1 : self->how->max_rank;
}

int leading_ones(Type *vector)
{
    int count = 0;
    while (count < vector->rank - 1 && vector->shape[count] == 1)
        count++;
    return count;
}

AffineMap *without_first_results(AffineMap *map, int count)
{
    Exprs results = {0};
    for (int i = count; i < map->count; i++)
        PUSH(results, map->results[i]);
    return affine_map(map->num_dims, 0, results);
}
