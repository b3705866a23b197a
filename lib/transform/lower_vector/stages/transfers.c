/* Transfers in simpler forms: without a permutation, with fewer dims, or as plain accesses. */
#include "analysis/bounds.h"
#include "dialect/memref/layout.h"
#include "transform/common/build_index.h"
#include "transform/common/reshapes.h"
#include "transform/lower_vector/stages/parts.h"

static bool is_permuted(const Op *op)
{
    return is_transfer(op) && !map_is_minor_identity(transfer_of(op).map);
}

/* The dims of the base that the transfer skips become dims of size 1. */
static bool lower_permutation(const Rewrite *self, Op *op)
{
    Transfer old = transfer_of(op);
    Ints dims = dims_in_base_order(old.map), shape = {0}, in_bounds = {0};
    for (int dim = 0; dim < old.map->num_dims; dim++) {
        int found = map_find_dim(old.map, dim);
        if (found < 0 && !shape.count)
            continue;
        PUSH(shape, found < 0 ? 1 : old.type->shape[found]);
        PUSH(in_bounds, found < 0 || old.in_bounds.at[found]);
    }
    if (old.vector)
        old.vector = build_vector_transpose(self->at, old.vector, dims);
    Transfer plain = reshaped_transfer(
        self->at, old, shape, minor_identity_map(old.map->num_dims, shape.count), in_bounds);
    Value *value = build_transfer(self->at, plain);
    if (old.vector)
        return replace_by(op, value);
    Ints sizes = shape_of(old.type);
    value = build_shape_cast(self->at, value, ints_permuted(sizes, dims));
    return replace_by(op, build_spread(self->at, value, dims, ints_iota(sizes.count), sizes));
}

const Stage permutation_maps_stage = {"permutation-maps", is_permuted, lower_permutation, UNMASKS};

bool names_element(Value *base, Exprs indices)
{
    for (int dim = 0; dim < indices.count; dim++)
        if (!is_at_most(expr_plus(indices.at[dim], 1), extent_of(base, dim)))
            return false;
    return true;
}

Value *build_plain_access(Builder *at, const Transfer *transfer)
{
    if (!is_vector(transfer->type))
        return transfer->vector
                   ? build_store(at, transfer->vector, transfer->base, transfer->indices)
                   : build_load(at, transfer->base, transfer->indices);
    Values operands = transfer->vector && !transfer->mask ? VALUES(transfer->vector) : NO_VALUES;
    PUSH(operands, transfer->base);
    PUSH_ALL(operands, transfer->indices);
    if (transfer->mask) {
        PUSH(operands, transfer->mask);
        PUSH(operands, transfer->vector ? transfer->vector
                                        : build_broadcast(at, transfer->padding, transfer->type));
    }
    if (!transfer->vector)
        return build_value(at, transfer->mask ? VECTOR_MASKEDLOAD : VECTOR_LOAD, operands,
                           transfer->type, NULL);
    build(at, transfer->mask ? VECTOR_MASKEDSTORE : VECTOR_STORE, operands, NO_TYPES, NULL);
    return NULL;
}

static bool lower_to_access(const Rewrite *self, Op *op)
{
    Transfer transfer = transfer_of(op);
    int rank = transfer.type->rank;
    if (!expect_memref(self, op) || !expect_minor_identity(self, op) ||
        !expect_in_bounds(self, op, ints_iota(rank)))
        return false;
    if (rank > max_rank(self))
        return refuse(self->why, op, "its rank, %d, is above max-rank; run to-scf first", rank);
    if (transfer.indices.count && !has_dense_rows(transfer.base))
        return refuse(self->why, op, "the last stride of this memref is not 1; use to-scf");
    if (transfer.mask && !rank)
        return refuse(self->why, op, "a masked access needs a vector with at least one dim");
    return replace_by(op, build_plain_access(self->at, &transfer));
}

const Stage transfer_stage = {"transfer", is_transfer, lower_to_access, UNMASKS | TAKES_SCALABLE};

static bool has_several_dims(const Op *op)
{
    return is_transfer(op) && transfer_of(op).type->rank > 1;
}

/* The vector fills whole rows of the base after its dim `first`, and those follow each other. */
static bool is_one_run(const Transfer *transfer, int first)
{
    Layout layout;
    Type *base = transfer->base->type;
    Ints shape = all_after(shape_of(transfer->type), first);
    int start = base->rank - shape.count;
    return ints_equal(all_after(shape, 1), all_after(shape_of(base), start + 1)) &&
           find_layout(base, &layout) &&
           ints_equal(all_after(layout.strides, start), dense_strides(shape));
}

static bool flatten(const Rewrite *self, Op *op)
{
    Transfer transfer = transfer_of(op);
    int rank = transfer.type->rank, first = leading_ones(transfer.type);
    if (!expect_memref(self, op) || !expect_minor_identity(self, op) ||
        !expect_unmasked(self, op) || !expect_in_bounds(self, op, ints_iota(rank)))
        return false;
    if (!is_one_run(&transfer, first))
        return refuse(self->why, op, "the elements of this transfer are not contiguous");
    int start = transfer.indices.count - (rank - first);
    /* The later indices are 0, since whole rows are in bounds. */
    int64_t count = element_count(transfer.type);
    Expr *offset =
        expr_times(index_of(transfer.indices.at[start]), count / transfer.type->shape[first]);
    transfer.base =
        build_collapse_shape(self->at, transfer.base, groups_from(start, transfer.base));
    transfer.indices.count = start + 1;
    LAST(transfer.indices) = build_index(self->at, offset);
    return replace_transfer(self, op,
                            reshaped_transfer(self->at, transfer, INTS(count), NULL, (Ints){0}));
}

const Stage flatten_stage = {"flatten", has_several_dims, flatten, 0};

/* Goes through a subview that lacks the base's dims `dropped`, which have size 1. */
static bool drop_base_dims(const Rewrite *self, Op *op, Ints dropped)
{
    Transfer transfer = transfer_of(op);
    int added = transfer.indices.count - transfer.type->rank;
    Ints kept = other_dims(transfer.indices.count, dropped), lost = {0};
    for (int i = 0; i < dropped.count; i++)
        if (dropped.at[i] >= added)
            PUSH(lost, dropped.at[i] - added);
    if (!expect_in_bounds(self, op, lost))
        return false;
    Ints shape = shape_of(transfer.type), left = other_dims(shape.count, lost);
    if (ints_product(ints_permuted(shape, lost)) != 1)
        return refuse(self->why, op, "the vector is larger than the memref along a unit dim");
    transfer.base = build_reduced_slice(self->at, transfer.base, whole_slice(transfer.base), kept);
    for (int i = 0; i < kept.count; i++)
        transfer.indices.at[i] = transfer.indices.at[kept.at[i]];
    transfer.indices.count = kept.count;
    return replace_transfer(self, op,
                            reshaped_transfer(self->at, transfer, ints_permuted(shape, left),
                                              minor_identity_map(kept.count, left.count),
                                              ints_permuted(transfer.in_bounds, left)));
}

static bool drop_unit_dims(const Rewrite *self, Op *op)
{
    if (!expect_memref(self, op) || !expect_minor_identity(self, op))
        return false;
    Ints shape = shape_of(transfer_of(op).base->type), dropped = {0};
    for (int dim = 0; dim < shape.count; dim++)
        if (shape.at[dim] == 1)
            PUSH(dropped, dim);
    return dropped.count ? drop_base_dims(self, op, dropped)
                         : refuse(self->why, op, "this memref has no dim of size 1");
}

const Stage drop_unit_dims_stage = {"drop-unit-dims", is_transfer, drop_unit_dims, MAKES_VIEWS};

static bool collapse_inner(const Rewrite *self, Op *op)
{
    if (!expect_memref(self, op) || !expect_minor_identity(self, op))
        return false;
    Transfer transfer = transfer_of(op);
    Ints dropped = {0};
    for (int dim = transfer.indices.count - 1, inner = transfer.type->rank - 1;
         inner > 0 && transfer.base->type->shape[dim] == 1 && transfer.type->shape[inner] == 1;
         dim--, inner--)
        PUSH(dropped, dim);
    return dropped.count
               ? drop_base_dims(self, op, dropped)
               : refuse(self->why, op, "the memref and the vector do not both end in a unit dim");
}

const Stage collapse_inner_stage = {"collapse-inner", has_several_dims, collapse_inner,
                                    MAKES_VIEWS};
