#include "dialect/vector/fold.h"

#include "dialect/arith/build.h"
#include "dialect/vector/build.h"
#include "dialect/vector/shapes.h"
#include "support/integer.h"

/* How many unrelated inserts an extract looks past. A bound keeps folding linear. */
enum { MOST_SKIPPED_INSERTS = 256 };

static Ints ints_from(Ints list, int start)
{
    return start < list.count ? (Ints){list.at + start, list.count - start, 0} : (Ints){0};
}

static bool is_uniform(const Value *vector)
{
    Bits bits;
    return is_splat_constant(vector, &bits) ||
           (defined_by(vector, VECTOR_BROADCAST) && !is_vector(operand(vector->op, 0)->type));
}

/* What moving the elements of `source` into `type` gives if they are all the same, else NULL. */
static Value *fold_uniform(Builder *at, Value *source, Type *type)
{
    Bits bits;
    if (!is_uniform(source))
        return NULL;
    if (source->type == type)
        return source;
    return is_splat_constant(source, &bits) ? build_splat_constant(at, type, bits)
                                            : build_broadcast(at, operand(source->op, 0), type);
}

static Value *fold_unchanged_or_uniform(Builder *at, Value *source, Type *type)
{
    return source->type == type ? source : fold_uniform(at, source, type);
}

Value *fold_vector_broadcast(Builder *at, Op *op)
{
    Value *source = operand(op, 0);
    Type *type = result(op, 0)->type;
    if (defined_by(source, VECTOR_BROADCAST) && source->type != type)
        return build_broadcast(at, operand(source->op, 0), type);
    return fold_unchanged_or_uniform(at, source, type);
}

Value *fold_vector_transpose(Builder *at, Op *op)
{
    Value *source = operand(op, 0);
    Type *type = result(op, 0)->type;
    Ints permutation = attr_ints(op_attr(op, "permutation"));
    if (ints_equal(permutation, ints_iota(permutation.count)))
        return source;
    if (defined_by(source, VECTOR_TRANSPOSE) && !type->scalable) {
        Ints first = attr_ints(op_attr(source->op, "permutation"));
        return build_vector_transpose(at, operand(source->op, 0),
                                      ints_permuted(first, permutation));
    }
    return fold_uniform(at, source, type);
}

Value *fold_shape_cast(Builder *at, Op *op)
{
    Value *source = operand(op, 0);
    Type *type = result(op, 0)->type;
    if (defined_by(source, VECTOR_SHAPE_CAST) && source->type != type && !type->scalable)
        return build_shape_cast(at, operand(source->op, 0), shape_of(type));
    return fold_unchanged_or_uniform(at, source, type);
}

/* False if an index of this extract or insert is a value or poison. */
static bool has_fixed_position(const Op *op, Ints *position)
{
    *position = attr_ints(op_attr(op, "static_position"));
    return has_static_position(op);
}

static Value *extract_from(Builder *at, Value *source, Ints position)
{
    return is_vector(source->type) ? build_vector_extract(at, source, position) : source;
}

static int64_t row_major_offset(Type *type, Ints position)
{
    int64_t offset = 0;
    for (int i = 0; i < type->rank; i++)
        offset = offset * type->shape[i] + (i < position.count ? position.at[i] : 0);
    return offset;
}

static Value *extract_of_constant(Builder *at, Attr *constant, Ints position, Type *type)
{
    int64_t offset = row_major_offset(constant->type, position);
    if (!is_vector(type))
        return build_splat_constant(at, type, attr_element(constant, offset));
    const char *data = (const char *)constant->data + offset * storage_bytes(type->element);
    return build_constant(at, elements_attr(type, data));
}

static Value *extract_of_broadcast(Builder *at, Op *broadcast, Ints position, Type *type)
{
    Value *source = operand(broadcast, 0);
    int added_dims = result(broadcast, 0)->type->rank - source->type->rank;
    Ints inner = ints_copy(ints_from(position, added_dims));
    for (int i = 0; i < inner.count; i++)
        if (source->type->shape[i] == 1)
            inner.at[i] = 0;
    return build_broadcast(at, extract_from(at, source, inner), type);
}

static bool positions_overlap(Ints a, Ints b)
{
    a.count = b.count = (int)min_int(a.count, b.count);
    return ints_equal(a, b);
}

static Value *skip_other_inserts(Value *source, Ints position)
{
    Ints written;
    for (int i = 0; i < MOST_SKIPPED_INSERTS && defined_by(source, VECTOR_INSERT); i++) {
        if (!has_fixed_position(source->op, &written) || positions_overlap(written, position))
            break;
        source = operand(source->op, 1);
    }
    return source;
}

static Value *extract_of(Builder *at, Value *source, Ints position, Type *type)
{
    Ints other;
    Attr *constant = constant_of(source);
    if (is_uniform(source))
        return fold_uniform(at, source, type);
    if (constant && constant->data)
        return extract_of_constant(at, constant, position, type);
    if (defined_by(source, VECTOR_BROADCAST))
        return extract_of_broadcast(at, source->op, position, type);
    if (defined_by(source, VECTOR_FROM_ELEMENTS) && !is_vector(type))
        return operand(source->op, (int)row_major_offset(source->type, position));
    if (defined_by(source, VECTOR_INSERT) && has_fixed_position(source->op, &other) &&
        other.count <= position.count && positions_overlap(other, position))
        return extract_from(at, operand(source->op, 0), ints_from(position, other.count));
    if (defined_by(source, VECTOR_EXTRACT) && has_fixed_position(source->op, &other) &&
        other.count + source->type->rank == operand(source->op, 0)->type->rank &&
        !operand(source->op, 0)->type->scalable) {
        PUSH_ALL(other, position);
        return build_vector_extract(at, operand(source->op, 0), other);
    }
    return NULL;
}

Value *fold_vector_extract(Builder *at, Op *op)
{
    Value *source = operand(op, 0);
    Type *type = result(op, 0)->type;
    Ints position;
    if (!has_fixed_position(op, &position) || source->type->scalable ||
        position.count + type->rank != source->type->rank)
        return NULL;
    if (source->type == type)
        return source;
    Value *origin = skip_other_inserts(source, position);
    Value *folded = extract_of(at, origin, position, type);
    if (folded || origin == source)
        return folded;
    return result(build(at, VECTOR_EXTRACT, VALUES(origin), TYPES(type), op->attrs), 0);
}

Value *fold_vector_insert(Builder *at, Op *op)
{
    (void)at;
    Value *part = operand(op, 0), *into = operand(op, 1);
    Ints position, read;
    if (part->type == into->type)
        return part;
    bool puts_back = defined_by(part, VECTOR_EXTRACT) && operand(part->op, 0) == into &&
                     has_fixed_position(op, &position) && has_fixed_position(part->op, &read) &&
                     ints_equal(position, read);
    return puts_back ? into : NULL;
}

typedef enum { APART, INSIDE, ACROSS } Overlap;

/* Runs for every insert that is looked past, so it builds no lists. */
static Overlap overlap(Window read, const Op *insert)
{
    Attr *offsets = op_attr(insert, "offsets");
    Type *part = operand(insert, 0)->type;
    Overlap found = INSIDE;
    for (int i = 0, dim = part->rank - offsets->count; i < offsets->count; i++, dim++) {
        int64_t size = dim < 0 ? 1 : part->shape[dim];
        int64_t start = read.offsets.at[i] - attr_int(offsets->items[i]);
        int64_t end = start + read.sizes.at[i];
        if (end <= 0 || start >= size)
            return APART;
        if (start < 0 || end > size)
            found = ACROSS;
    }
    return found;
}

static Value *skip_other_slices(Value *source, Window read)
{
    for (int i = 0; i < MOST_SKIPPED_INSERTS && defined_by(source, VECTOR_INSERT_STRIDED_SLICE);
         i++) {
        if (overlap(read, source->op) != APART)
            break;
        source = operand(source->op, 1);
    }
    return source;
}

/* Reads `source` at `read`, moved forward or back by the offsets of `other`. */
static Value *extract_shifted(Builder *at, Value *source, Window read, Window other, int direction)
{
    Ints offsets = ints_copy(read.offsets);
    for (int i = 0; i < offsets.count; i++)
        offsets.at[i] += direction * other.offsets.at[i];
    return build_strided_extract(at, source, offsets, read.sizes);
}

static Value *slice_of(Builder *at, Value *source, Window read, Type *type)
{
    if (defined_by(source, VECTOR_EXTRACT_STRIDED_SLICE))
        return extract_shifted(at, operand(source->op, 0), read, strided_window(source->op), 1);
    if (defined_by(source, VECTOR_INSERT_STRIDED_SLICE)) {
        Value *part = operand(source->op, 0);
        if (part->type->rank == type->rank && overlap(read, source->op) == INSIDE)
            return extract_shifted(at, part, read, strided_window(source->op), -1);
    }
    return fold_uniform(at, source, type);
}

Value *fold_strided_extract(Builder *at, Op *op)
{
    Value *source = operand(op, 0);
    Type *type = result(op, 0)->type;
    if (source->type == type || type->scalable)
        return fold_unchanged_or_uniform(at, source, type);
    Window read = strided_window(op);
    Value *origin = skip_other_slices(source, read);
    Value *folded = slice_of(at, origin, read, type);
    if (folded || origin == source)
        return folded;
    return result(build(at, op->kind, VALUES(origin), TYPES(type), op->attrs), 0);
}

Value *fold_strided_insert(Builder *at, Op *op)
{
    (void)at;
    Value *part = operand(op, 0), *into = operand(op, 1);
    if (part->type == into->type)
        return part;
    bool puts_back = defined_by(part, VECTOR_EXTRACT_STRIDED_SLICE) &&
                     operand(part->op, 0) == into &&
                     ints_equal(strided_window(op).offsets, strided_window(part->op).offsets);
    return puts_back ? into : NULL;
}
