#include "dialect/vector/build.h"

#include <string.h>

#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "dialect/vector/shapes.h"

bool is_transfer(const Op *op)
{
    return op->kind == VECTOR_TRANSFER_READ || op->kind == VECTOR_TRANSFER_WRITE;
}

Transfer transfer_of(const Op *op)
{
    bool reads = op->kind == VECTOR_TRANSFER_READ;
    Value *vector = reads ? result(op, 0) : operand(op, 0);
    Value *base = operand(op, reads ? 0 : 1);
    int rank = base->type->rank;
    return (Transfer){
        .base = base,
        .indices = operand_range(op, reads ? 1 : 2, rank),
        .type = vector->type,
        .vector = reads ? NULL : vector,
        .padding = reads ? operand(op, 1 + rank) : NULL,
        .mask = op->num_operands > 2 + rank ? operand(op, 2 + rank) : NULL,
        .map = op_attr(op, "permutation_map")->map,
        .in_bounds = attr_ints(op_attr(op, "in_bounds")),
    };
}

bool is_in_bounds(const Transfer *transfer)
{
    return ints_find(transfer->in_bounds, false) < 0;
}

static Attr *transfer_attrs(const Transfer *transfer, Ints segments)
{
    int rank = transfer->type->rank;
    AffineMap *map =
        transfer->map ? transfer->map : minor_identity_map(transfer->indices.count, rank);
    Ints in_bounds = transfer->in_bounds.count ? transfer->in_bounds : ints_filled(rank, true);
    return ATTRS({"in_bounds", bool_array_attr(in_bounds)}, {"permutation_map", map_attr(map)},
                 {"operandSegmentSizes", dense_array_attr(32, segments)});
}

Value *build_transfer_read(Builder *at, Transfer transfer)
{
    Values operands = VALUES(transfer.base);
    PUSH_ALL(operands, transfer.indices);
    PUSH(operands,
         transfer.padding ? transfer.padding : build_zero(at, transfer.base->type->element));
    if (transfer.mask)
        PUSH(operands, transfer.mask);
    Attr *attrs = transfer_attrs(&transfer, INTS(1, transfer.indices.count, 1, !!transfer.mask));
    return result(build(at, VECTOR_TRANSFER_READ, operands, TYPES(transfer.type), attrs), 0);
}

Value *build_transfer_write(Builder *at, Transfer transfer)
{
    Values operands = VALUES(transfer.vector, transfer.base);
    PUSH_ALL(operands, transfer.indices);
    if (transfer.mask)
        PUSH(operands, transfer.mask);
    transfer.type = transfer.vector->type;
    Attr *attrs = transfer_attrs(&transfer, INTS(1, 1, transfer.indices.count, !!transfer.mask));
    Types results = is_tensor(transfer.base->type) ? TYPES(transfer.base->type) : NO_TYPES;
    Op *write = build(at, VECTOR_TRANSFER_WRITE, operands, results, attrs);
    return results.count ? result(write, 0) : NULL;
}

static Value *build_unless_same(Builder *at, int kind, Value *source, Type *type, Attr *attrs)
{
    return source->type == type ? source : build_value(at, kind, VALUES(source), type, attrs);
}

Value *build_broadcast(Builder *at, Value *source, Type *type)
{
    return build_unless_same(at, VECTOR_BROADCAST, source, type, NULL);
}

Value *build_vector_transpose(Builder *at, Value *source, Ints permutation)
{
    if (ints_equal(permutation, ints_iota(permutation.count)))
        return source;
    struct TypeData type =
        *with_shape(source->type, ints_permuted(shape_of(source->type), permutation));
    for (int dim = 0; dim < permutation.count; dim++)
        type.scalable |= (source->type->scalable >> permutation.at[dim] & 1) << dim;
    return build_value(at, VECTOR_TRANSPOSE, VALUES(source), type_intern(type),
                       ATTRS({"permutation", dense_array_attr(64, permutation)}));
}

Value *build_shape_cast(Builder *at, Value *source, Ints shape)
{
    return build_unless_same(at, VECTOR_SHAPE_CAST, source, with_shape(source->type, shape), NULL);
}

static Attr *position_attrs(Ints position)
{
    return ATTRS({"static_position", dense_array_attr(64, position)});
}

Value *build_vector_extract(Builder *at, Value *source, Ints position)
{
    Type *type =
        is_vector(source->type) ? indexed_type(source->type, position.count) : source->type;
    return build_unless_same(at, VECTOR_EXTRACT, source, type, position_attrs(position));
}

Value *build_strided_extract(Builder *at, Value *source, Ints offsets, Ints sizes)
{
    Attr *attrs = ATTRS({"offsets", int_array_attr(offsets)}, {"sizes", int_array_attr(sizes)},
                        {"strides", int_array_attr(ints_filled(sizes.count, 1))});
    struct TypeData type = *with_shape(source->type, sizes);
    type.scalable = source->type->scalable;
    return build_unless_same(at, VECTOR_EXTRACT_STRIDED_SLICE, source, type_intern(type), attrs);
}

Value *build_vector_insert(Builder *at, Value *part, Value *into, Ints position)
{
    return build_value(at, VECTOR_INSERT, VALUES(part, into), into->type, position_attrs(position));
}

Value *build_strided_insert(Builder *at, Value *part, Value *into, Ints offsets)
{
    Attr *attrs = ATTRS({"offsets", int_array_attr(offsets)},
                        {"strides", int_array_attr(ints_filled(part->type->rank, 1))});
    return build_value(at, VECTOR_INSERT_STRIDED_SLICE, VALUES(part, into), into->type, attrs);
}

Value *build_shuffle(Builder *at, Value *a, Value *b, Ints lanes)
{
    return build_value(at, VECTOR_SHUFFLE, VALUES(a, b), with_shape(a->type, INTS(lanes.count)),
                       ATTRS({"mask", dense_array_attr(64, lanes)}));
}

Value *build_create_mask(Builder *at, Ints shape, Values bounds)
{
    return build_value(at, VECTOR_CREATE_MASK, bounds, vector_type(shape, integer_type(1)), NULL);
}

Attr *vector_kind_attr(OpKind combiner)
{
    return enum_attr("vector.kind", combiner_word(combiner));
}

const char *punctuation_text(Attr *punctuation)
{
    static const struct {
        const char *word, *text;
    } marks[] = {{"no_punctuation", ""}, {"comma", ", "}, {"open", "( "}, {"close", " )"}};
    for (int i = 0; punctuation && i < COUNT_OF(marks); i++)
        if (!strcmp(punctuation->word, marks[i].word))
            return marks[i].text;
    return "\n";
}
