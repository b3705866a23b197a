/* Chooses the rows for vector loads and stores, which touch no element past the vector's length.
 */
#include "dialect/arith/build.h"
#include "dialect/memref/layout.h"
#include "dialect/vector/build.h"
#include "ir/syntax.h"
#include "support/integer.h"
#include "target/rows/scalars.h"
#include "target/rows/vectors.h"

static bool find_transfer(const Op *op, Access *access)
{
    Transfer transfer = transfer_of(op);
    int mask = transfer.mask ? op->num_operands - 1 : -1;
    if (op->kind == VECTOR_TRANSFER_READ)
        *access = (Access){transfer.type, 0, 1, -1, mask, 1 + transfer.indices.count, 0};
    else
        *access = (Access){transfer.type, 1, 2, 0, mask, -1, 0};
    return is_in_bounds(&transfer) && map_is_minor_identity(transfer.map);
}

bool find_access(const Op *op, Access *access)
{
    int last = op->num_operands - 1;
    switch (op->kind) {
    case VECTOR_TRANSFER_READ:
    case VECTOR_TRANSFER_WRITE:
        if (!find_transfer(op, access))
            return false;
        break;
    case VECTOR_LOAD:
        *access = (Access){result(op, 0)->type, 0, 1, -1, -1, -1, 0};
        break;
    case VECTOR_STORE:
        *access = (Access){operand(op, 0)->type, 1, 2, 0, -1, -1, 0};
        break;
    case VECTOR_MASKEDLOAD:
        *access = (Access){result(op, 0)->type, 0, 1, -1, last - 1, last, 0};
        break;
    case VECTOR_GATHER:
        *access = (Access){result(op, 0)->type, 0, 1, -1, last - 1, last, last - 2};
        break;
    case VECTOR_MASKEDSTORE:
        *access = (Access){operand(op, last)->type, 0, 1, last, last - 1, -1, 0};
        break;
    default:
        return false;
    }
    Type *base = operand(op, access->base)->type;
    return access->type->rank == 1 && base->rank > 0 && base->element == access->type->element;
}

static const char *lane_count(const Target *target, Type *type)
{
    const char *count = int_literal(type->shape[0]);
    return type->scalable ? FILL("$0 * $1", vscale_text(target), count) : count;
}

static bool fills(const Rows *rows, Type *type)
{
    return type->shape[0] == rows->lanes && !type->scalable;
}

const char *own_lanes(const Target *target, Type *type)
{
    if (type->scalable)
        return APPLY(register_for(target, integer_type(1), type->shape[0]), "first",
                     lane_count(target, type));
    return constant_mask(target, register_of(target, type)->lanes, first_lanes(type->shape[0]));
}

const char *vector_load_text(const Target *target, Type *type, const char *address)
{
    Rows *rows = register_of(target, type);
    if (fills(rows, type) && row(rows, "load"))
        return APPLY(rows, "load", address);
    if (row(rows, "load first"))
        return APPLY(rows, "load first", address, lane_count(target, type));
    return APPLY(rows, "masked load", address, own_lanes(target, type));
}

const char *vector_store_text(const Target *target, Type *type, const char *address,
                              const char *vector)
{
    Rows *rows = register_of(target, type);
    if (fills(rows, type) && row(rows, "store"))
        return APPLY(rows, "store", address, vector);
    if (row(rows, "store first"))
        return APPLY(rows, "store first", address, vector, lane_count(target, type));
    return APPLY(rows, "masked store", address, own_lanes(target, type), vector);
}

/* The op's mask, with the lanes past the vector's length off. */
static const char *exact_mask(const Target *target, const Op *op, const Access *access)
{
    const char *mask = placeholder(access->mask);
    Rows *rows = register_of(target, access->type);
    if (fills(rows, access->type) && !row(rows, "has spare lanes"))
        return mask;
    return APPLY(register_of(target, operand(op, access->mask)->type), "arith.andi", mask,
                 own_lanes(target, access->type));
}

static const char *masked_load(const Target *target, const Op *op, const Access *access)
{
    Rows *rows = register_of(target, access->type);
    const char *address = placeholder(op->num_operands), *padding = placeholder(access->padding);
    const char *loaded = APPLY(rows, "masked load", address, exact_mask(target, op, access));
    Value *given = operand(op, access->padding);
    Bits bits;
    if (defined_by(given, UB_POISON) || (is_uniform_constant(given, &bits) && !bits))
        return loaded;
    if (is_scalar(given->type))
        padding = APPLY(rows, "vector.broadcast", padding);
    return APPLY(rows, "arith.select", placeholder(access->mask), loaded, padding);
}

/* A tensor is asked about again once it is a memref. */
static bool has_adjacent_elements(Type *base)
{
    Ints strides;
    int64_t offset;
    return is_tensor(base) || (memref_strides(base, &strides, &offset) && LAST(strides) == 1);
}

/* The row belongs to the offsets, which are first made as wide as the elements. */
static const char *gather(const Target *target, const Op *op, const Access *access)
{
    Type *element = access->type->element, *given = operand(op, access->offsets)->type->element;
    int width = (int)max_int(max_int(element->width, given->width), 32);
    Rows *rows = register_for(target, integer_type(width), access->type->shape[0]);
    const char *offsets = placeholder(access->offsets);
    if (given->width < width)
        offsets = APPLY(rows, formatted("arith.extsi from %s", type_text(given)), offsets);
    if (element->width < 32 || !has_adjacent_elements(operand(op, access->base)->type))
        return NULL;
    return APPLY(rows, formatted("gather %c%d", is_float(element) ? 'f' : 'i', element->width),
                 placeholder(op->num_operands), offsets, exact_mask(target, op, access),
                 placeholder(access->padding));
}

const char *access_template(const Target *target, const Op *op, const Access *access)
{
    const char *address = placeholder(op->num_operands);
    Type *base = operand(op, access->base)->type;
    if (access->type->scalable && (base->element->width == 1 || !has_adjacent_elements(base)))
        return NULL;
    if (access->offsets)
        return gather(target, op, access);
    if (access->value < 0)
        return access->mask < 0 ? vector_load_text(target, access->type, address)
                                : masked_load(target, op, access);
    const char *value = placeholder(access->value);
    if (access->mask < 0)
        return vector_store_text(target, access->type, address, value);
    return APPLY(register_of(target, access->type), "masked store", address,
                 exact_mask(target, op, access), value);
}
