/*
 * A bitcast after a truncation, or before an extension, becomes shuffles, shifts and masks on the
 * wide elements, so that no vector of an odd width is left.
 */
#include "support/integer.h"
#include "transform/lower_vector/stages/parts.h"

/* Fields of `from` bits, laid end to end, are cut again into `count` fields of `to` bits. */
typedef struct {
    int64_t from, to, count;
} Recut;

static Value *build_lanes(Builder *at, Ints lanes, Type *element)
{
    void *data = arena_alloc((size_t)(lanes.count * storage_bytes(element)));
    for (int i = 0; i < lanes.count; i++)
        bits_store(element, data, i, (Bits)lanes.at[i]);
    return build_constant(at, elements_attr(vector_type(INTS(lanes.count), element), data));
}

static Value *build_with_lanes(Builder *at, OpKind kind, Value *a, Ints lanes)
{
    return build_binary(at, kind, a, build_lanes(at, lanes, a->type->element));
}

/* What each new field gets from the `step`th old field that it overlaps; NULL if none has one. */
static Value *build_share(Builder *at, Value *fields, Recut cut, int64_t step)
{
    Ints lanes = {0}, down = {0}, masks = {0}, up = {0};
    bool has_any = false;
    for (int64_t i = 0; i < cut.count; i++) {
        int64_t lane = i * cut.to / cut.from + step, start = max_int(i * cut.to, lane * cut.from);
        int64_t bits = min_int((i + 1) * cut.to, (lane + 1) * cut.from) - start;
        has_any |= bits > 0;
        PUSH(lanes, bits > 0 ? lane : 0);
        PUSH(down, bits > 0 ? start - lane * cut.from : 0);
        PUSH(masks, bits > 0 ? (int64_t)(UINT64_MAX >> (64 - bits)) : 0);
        PUSH(up, bits > 0 ? start - i * cut.to : 0);
    }
    if (!has_any)
        return NULL;
    Value *share = build_shuffle(at, fields, fields, lanes);
    share = build_with_lanes(at, ARITH_SHRUI, share, down);
    share = build_with_lanes(at, ARITH_ANDI, share, masks);
    return build_with_lanes(at, ARITH_SHLI, share, up);
}

static Value *build_resized(Builder *at, Value *value, Type *element)
{
    Type *from = value->type->element;
    return from == element ? value
                           : build_cast(at, conversion_kind(from, element, true), value, element);
}

static Op *bitcast_of(const Op *op)
{
    if (op->kind == ARITH_EXTSI || op->kind == ARITH_EXTUI)
        return defined_by(operand(op, 0), VECTOR_BITCAST);
    return op->kind == VECTOR_BITCAST && defined_by(operand(op, 0), ARITH_TRUNCI)
               ? result(op, 0)->op
               : NULL;
}

static bool meets_narrow_type(const Op *op)
{
    return bitcast_of(op) != NULL;
}

static bool widen_bitcast(const Rewrite *self, Op *op)
{
    Builder *at = self->at;
    const Op *bitcast = bitcast_of(op);
    Type *from = operand(bitcast, 0)->type, *to = result(bitcast, 0)->type;
    if (to->rank != 1 || !is_signless(from->element) || !is_signless(to->element))
        return refuse(self->why, op, "this needs a bitcast between integer vectors of one dim");
    Recut cut = {from->element->width, to->element->width, to->shape[0]};
    if (!can_unroll(self, op, cut.count))
        return false;
    Value *source = operand(op == bitcast ? operand(op, 0)->op : bitcast, 0);
    Type *element = result(op, 0)->type->element;
    Type *wide = integer_type((int)max_int(source->type->element->width, element->width));
    Value *fields = build_resized(at, source, wide), *total = build_share(at, fields, cut, 0);
    Value *share;
    for (int64_t step = 1; (share = build_share(at, fields, cut, step)); step++)
        total = build_binary(at, ARITH_ORI, total, share);
    if (op->kind == ARITH_EXTSI) {
        Value *spare = build_splat_constant(at, total->type, (Bits)(wide->width - cut.to));
        total = build_binary(at, ARITH_SHRSI, build_binary(at, ARITH_SHLI, total, spare), spare);
    }
    return replace_by(op, build_resized(at, total, element));
}

const Stage narrow_types_stage = {"narrow-types", meets_narrow_type, widen_bitcast, 0};
