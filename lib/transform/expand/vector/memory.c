/* The vector ops that read or write a tensor or memref. A lane that is off touches nothing. */
#include "dialect/arith/build.h"
#include "dialect/memref/layout.h"
#include "dialect/vector/build.h"
#include "transform/expand/vector/lanes.h"

/* Every access is a transfer, with more freedom: `padding` may be a vector, and `map` NULL. */
typedef struct {
    Transfer transfer;
    Value *offsets; /* of a gather or scatter, per lane */
} Access;

static Access access_of(const Op *op)
{
    if (is_transfer(op))
        return (Access){.transfer = transfer_of(op)};
    int next = op->kind == VECTOR_STORE;
    Access access = {.transfer.base = operand(op, next++)};
    Transfer *transfer = &access.transfer;
    transfer->indices = operand_range(op, next, transfer->base->type->rank);
    next += transfer->indices.count;
    if (op->kind == VECTOR_GATHER || op->kind == VECTOR_SCATTER)
        access.offsets = operand(op, next++);
    if (next < op->num_operands) {
        transfer->mask = operand(op, next);
        transfer->padding = transfer->vector = operand(op, next + 1);
    } else if (op->kind == VECTOR_STORE) {
        transfer->vector = operand(op, 0);
    }
    return access;
}

/* A transfer's mask has the dims of the base, in their order; with none, it has one lane. */
static Exprs mask_position(const Transfer *transfer, Value *mask, Exprs position)
{
    if (!transfer->map)
        return position;
    Exprs in_mask = {0};
    for (int dim = 0; dim < transfer->map->num_dims; dim++)
        if (map_find_dim(transfer->map, dim) >= 0)
            PUSH(in_mask, position.at[map_find_dim(transfer->map, dim)]);
    if (in_mask.count < mask->type->rank)
        PUSH(in_mask, expr_constant(0));
    return in_mask;
}

/* NULL if there is no mask. */
static Value *build_is_on(Lanes *lanes, const Transfer *transfer, Exprs position)
{
    Value *masks[] = {transfer->mask, lanes->mask}, *is_on = NULL;
    for (int i = 0; i < COUNT_OF(masks); i++)
        if (masks[i]) {
            Value *bit = lane(lanes, masks[i], mask_position(transfer, masks[i], position));
            is_on = build_both(lanes->at, is_on, bit);
        }
    return is_on;
}

static Exprs advanced(const Transfer *transfer, Expr *offset)
{
    Exprs address = indices_of(transfer->indices);
    if (address.count)
        LAST(address) = expr_add(LAST(address), offset);
    return address;
}

/*
 * The indices of `address` in `*base`. Any access but a transfer may run on into the next row, so
 * it goes through a flat view of a dense memref, and carries into the outer indices of a tensor.
 */
static Values build_place(Lanes *lanes, const Transfer *transfer, Exprs address, Value **base)
{
    Type *type = transfer->base->type;
    if (transfer->map || address.count < 2 || (is_memref(type) && !has_identity_layout(type)))
        return build_indices(lanes->at, address);
    Exprs sizes = extents_of(transfer->base);
    Expr *linear = linearized(address, sizes);
    if (is_tensor(type))
        return build_indices(lanes->at, delinearized(linear, sizes));
    DimGroups all = {0};
    PUSH(all, ints_iota(type->rank));
    *base =
        build_value(lanes->outside, MEMREF_COLLAPSE_SHAPE, VALUES(*base), collapsed_type(type, all),
                    ATTRS({"reassociation", reassociation_attr(all)}));
    name_after(*base, transfer->base, "_flat", NULL);
    return build_indices(lanes->at, EXPRS(linear));
}

static Value *load_at(Lanes *lanes, const Transfer *transfer, Exprs address)
{
    Value *base = transfer->base;
    Values indices = build_place(lanes, transfer, address, &base);
    return build_load(lanes->at, base, indices);
}

/* `base` is the transfer's, or its latest version. */
static Value *store_at(Lanes *lanes, const Transfer *transfer, Exprs address, Value *element,
                       Value *base)
{
    Values indices = build_place(lanes, transfer, address, &base);
    return build_store(lanes->at, element, base, indices);
}

static Exprs build_address(Lanes *lanes, const Access *access, Exprs position)
{
    const Transfer *transfer = &access->transfer;
    int rank = transfer->indices.count;
    if (access->offsets) {
        Value *offset = lane(lanes, access->offsets, position);
        return advanced(transfer, build_index_of_integer(lanes->at, offset));
    }
    if (!transfer->map && position.count > rank)
        return advanced(transfer, linearized(position, constant_exprs(shape_of(transfer->type))));
    Exprs address = indices_of(transfer->indices);
    Ints dims = map_dims(transfer->map ? transfer->map : minor_identity_map(rank, position.count));
    for (int i = 0; i < dims.count; i++)
        if (dims.at[i] >= 0)
            address.at[dims.at[i]] = expr_add(address.at[dims.at[i]], position.at[i]);
    return address;
}

/* The lane is on and within bounds. NULL if it always is. */
static Value *build_is_active(Lanes *lanes, const Transfer *transfer, Exprs position, Exprs address)
{
    Value *is_active = build_is_on(lanes, transfer, position);
    for (int i = 0; i < transfer->in_bounds.count; i++) {
        int dim = (int)map_dims(transfer->map).at[i];
        if (transfer->in_bounds.at[i] || dim < 0)
            continue;
        Value *is_inside =
            compare_indices(lanes, CMPI_ULT, address.at[dim], extent_of(transfer->base, dim));
        is_active = build_both(lanes->at, is_active, is_inside);
    }
    return is_active;
}

static Value *build_skipped_lane(Lanes *lanes, const Transfer *transfer, Exprs position)
{
    Value *padding = transfer->padding;
    Value *skipped = lane(lanes, padding, last_of(position, padding->type->rank));
    if (!lanes->passthru)
        return skipped;
    Value *is_on = lane(lanes, lanes->mask, mask_position(transfer, lanes->mask, position));
    Value *passed = lane(lanes, lanes->passthru, position);
    return build_select(lanes->at, is_on, skipped, passed);
}

static Value *read_lane(Lanes *lanes, Value *of, Exprs position)
{
    Access access = access_of(of->op);
    access.transfer.type = of->type;
    Exprs address = build_address(lanes, &access, position);
    Value *is_active = build_is_active(lanes, &access.transfer, position, address);
    Value *skipped = is_active ? build_skipped_lane(lanes, &access.transfer, position) : NULL;
    Guard guard = open_guard(lanes, is_active, TYPES(of->type->element));
    Value *element = load_at(lanes, &access.transfer, address);
    return close_guard(lanes, guard, VALUES(element), VALUES(skipped)).at[0];
}

/* A tensor is carried through the loops; a memref is not. */
static Values build_write(Lanes *lanes, const Op *op)
{
    Access access = access_of(op);
    Value *base = access.transfer.base, *vector = access.transfer.vector;
    access.transfer.type = vector->type;
    Values tensors = {&base, is_tensor(base->type), 0};
    LaneLoops loops = open_lanes(lanes, shape_of(vector->type), tensors);
    Exprs position = loops.nest.position, address = build_address(lanes, &access, position);
    Value *is_active = build_is_active(lanes, &access.transfer, position, address);

    Guard guard = open_guard(lanes, is_active, types_of(tensors));
    Value *element = lane(lanes, vector, position);
    Value *updated = store_at(lanes, &access.transfer, address, element,
                              tensors.count ? loops.nest.carried.at[0] : base);
    Values next =
        close_guard(lanes, guard, (Values){&updated, tensors.count, 0}, loops.nest.carried);
    return close_lanes(lanes, &loops, next);
}

/* The lanes that are on are next to each other in memory, so the loops carry their count. */
static Values build_compacted(Lanes *lanes, const Op *op)
{
    Transfer transfer = access_of(op).transfer;
    Values inits = {0};
    PUSH(inits, build_index_constant(lanes->at, 0));
    if (op->num_results)
        PUSH(inits, as_tensor(lanes, transfer.padding));
    LaneLoops loops = open_lanes(lanes, shape_of(transfer.mask->type), inits);
    Exprs position = loops.nest.position;
    Expr *count = expr_value(named(loops.nest.carried.at[0], "count"));

    Guard guard = open_guard(lanes, build_is_on(lanes, &transfer, position), types_of(inits));
    Exprs address = advanced(&transfer, count);
    Values next = {0};
    PUSH(next, build_index(lanes->at, expr_plus(count, 1)));
    if (op->num_results) {
        Value *element = load_at(lanes, &transfer, address);
        PUSH(next, store_lane(lanes, element, loops.nest.carried.at[1], position));
    } else {
        store_at(lanes, &transfer, address, lane(lanes, transfer.vector, position), transfer.base);
    }
    Values ends = close_lanes(lanes, &loops, close_guard(lanes, guard, next, loops.nest.carried));
    return (Values){ends.at + 1, op->num_results, 0};
}

const VectorRule memory_rules[OP_KIND_COUNT] = {
    [VECTOR_TRANSFER_READ] = {.lane = read_lane},
    [VECTOR_LOAD] = {.lane = read_lane},
    [VECTOR_MASKEDLOAD] = {.lane = read_lane},
    [VECTOR_GATHER] = {.lane = read_lane},
    [VECTOR_TRANSFER_WRITE] = {.whole = build_write},
    [VECTOR_STORE] = {.whole = build_write},
    [VECTOR_MASKEDSTORE] = {.whole = build_write},
    [VECTOR_SCATTER] = {.whole = build_write},
    [VECTOR_EXPANDLOAD] = {.whole = build_compacted},
    [VECTOR_COMPRESSSTORE] = {.whole = build_compacted},
};
