#include "transform/lower_vector/pieces.h"

#include <string.h>

#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "ir/capacity.h"
#include "support/integer.h"

Split *split_of(Lowering *self, const Value *vector)
{
    Split *split = map_get(&self->splits, vector);
    if (!split) {
        split = NEW(Split);
        map_put(&self->splits, vector, split);
    }
    return split;
}

Type *piece_type(Type *element, int64_t count)
{
    return count == 1 ? element : vector_type(INTS(count), element);
}

Ints moved(Ints position, int dim, int64_t by)
{
    Ints there = ints_copy(position);
    if (by)
        there.at[dim] += by;
    return there;
}

int64_t piece_start(int64_t lane, int64_t width, int64_t lanes)
{
    return min_int(lane - lane % lanes, max_int(width - lanes, 0));
}

Cursor first_piece(const Lowering *self, const Value *vector)
{
    Ints shape = shape_of(vector->type);
    Cursor cursor = {.shape = shape,
                     .position = ints_filled(shape.count, 0),
                     .lanes = max_int(lanes_for(self, vector), 1)};
    cursor.count = shape.count ? min_int(cursor.lanes, LAST(shape)) : 1;
    return cursor;
}

void next_piece(Cursor *cursor)
{
    if (cursor->shape.count)
        LAST(cursor->position) += cursor->count - 1;
    cursor->is_done = !ints_advance(cursor->position, cursor->shape);
    if (cursor->shape.count)
        LAST(cursor->position) =
            piece_start(LAST(cursor->position), LAST(cursor->shape), cursor->lanes);
}

Cursor cursor_at(const Lowering *self, const Value *vector, Ints position, int64_t count)
{
    return (Cursor){shape_of(vector->type), position, count > 1 ? lanes_for(self, vector) : 1,
                    count, false};
}

Value *name_piece(Value *value, const char *base, const Cursor *cursor)
{
    if (!base || value->name || (value->op && value->op->kind == ARITH_CONSTANT))
        return value;
    Text name = {0};
    text_add(&name, base);
    for (int dim = 0; dim < cursor->shape.count; dim++) {
        int64_t step = dim == cursor->shape.count - 1 ? cursor->lanes : 1;
        if (cursor->shape.at[dim] > step)
            text_printf(&name,
                        name.length > 2 && !strcmp(name.bytes + name.length - 2, "_v") ? "%lld"
                                                                                       : "_%lld",
                        (long long)ceil_div(cursor->position.at[dim], step));
    }
    value->name = text_finish(&name);
    return value;
}

static const void *piece_key(const Value *vector, Ints position, int64_t count, int dim)
{
    uintptr_t key = 0;
    for (int i = 0; i < position.count; i++)
        key = key * (uintptr_t)vector->type->shape[i] + (uintptr_t)position.at[i];
    return (const void *)((key << 12 | (uintptr_t)count) << 8 | (uintptr_t)(dim + 2));
}

void set_piece(Lowering *self, const Value *vector, Ints position, int64_t count, Value *value)
{
    map_put(&split_of(self, vector)->pieces, piece_key(vector, position, count, position.count - 1),
            value);
}

static bool is_updated(const Value *tensor)
{
    FOR_USES (use, tensor) {
        int kind = use->user->kind;
        if (kind != VECTOR_TRANSFER_READ && kind != TENSOR_EXTRACT &&
            kind != TENSOR_EXTRACT_SLICE && kind != TENSOR_DIM)
            return true;
    }
    return false;
}

static bool writes_memory(const Block *block)
{
    FOR_OPS (op, block)
        if (may_write_memory(op))
            return true;
    return false;
}

enum { UNASKED, UNWRITTEN, WRITTEN };

void keep_reads_in_place(Lowering *self, const Value *tensor)
{
    map_put_int(&self->facts, tensor, WRITTEN);
}

/* A late read of a memref would be wrong, and one of a tensor would force a copy. */
static bool must_stay(Lowering *self, const Op *op)
{
    if (op->kind != VECTOR_TRANSFER_READ)
        return !is_speculatable(op);
    bool on_tensor = is_tensor(operand(op, 0)->type);
    const void *subject = on_tensor ? (const void *)operand(op, 0) : op->block;
    if (map_get_int(&self->facts, subject) == UNASKED) {
        bool is_written = on_tensor ? is_updated(operand(op, 0)) : writes_memory(op->block);
        map_put_int(&self->facts, subject, is_written ? WRITTEN : UNWRITTEN);
    }
    return map_get_int(&self->facts, subject) == WRITTEN;
}

Builder *place_for(Lowering *self, const Value *vector)
{
    Op *op = vector->op, *user = ancestor_in(value_block(vector), self->user);
    /* The user is in another block of the same region. */
    Builder *at = builder_before(user ? user : value_block(vector)->last);
    if (op && split_of(self, vector)->is_derived && must_stay(self, op))
        at = builder_before(op);
    at->location = op ? op->location : at->location;
    return at;
}

Value *build_from_elements(Builder *at, Values elements)
{
    if (elements.count == 1)
        return elements.at[0];
    return build_value(at, VECTOR_FROM_ELEMENTS, elements,
                       piece_type(elements.at[0]->type, elements.count), NULL);
}

static Value *gather_lanes(Lowering *self, Value *vector, Ints position, int dim, int64_t count)
{
    Values elements = ZEROED(Values, (int)count);
    for (int i = 0; i < count; i++)
        elements.at[i] = piece(self, vector, moved(position, dim, i), 1);
    return build_from_elements(place_for(self, vector), elements);
}

/* Out of a value that stays whole. */
static Value *cut_piece(Builder *at, Value *vector, Ints position, int64_t count)
{
    if (count == 1)
        return build_vector_extract(at, vector, position);
    Value *row = build_vector_extract(at, vector, (Ints){position.at, position.count - 1, 0});
    return build_strided_extract(at, row, INTS(LAST(position)), INTS(count));
}

/* Out of the register that holds it, or lane by lane if it straddles two. */
static Value *cut_stored(Lowering *self, Value *vector, Ints position, int64_t count)
{
    int last = position.count - 1;
    int64_t lanes = lanes_for(self, vector), width = vector->type->shape[last];
    int64_t lane = LAST(position) - piece_start(LAST(position), width, lanes);
    if (lane + count > lanes)
        return gather_lanes(self, vector, position, last, count);
    Value *holder = piece(self, vector, moved(position, last, -lane), min_int(lanes, width));
    return cut_piece(place_for(self, vector), holder, INTS(lane), count);
}

static Value *derive_in_place(Lowering *self, Value *vector, Ints position, int64_t count)
{
    Op *user = self->user;
    self->user = place_for(self, vector)->before;
    Value *value = derive_piece(self, vector->op, vector->index, position, count);
    if (!value)
        value = gather_lanes(self, vector, position, position.count - 1, count);
    self->user = user;
    return value;
}

/* A piece that was built for a later user is no good to an op that must stay above it. */
static Value *known_piece(Lowering *self, const Value *vector, const void *key)
{
    Value *known = map_get(&split_of(self, vector)->pieces, key);
    bool is_too_late = known && known->op && !is_available_at(known, self->user) &&
                       ancestor_in(known->op->block, self->user);
    return is_too_late ? NULL : known;
}

Value *piece(Lowering *self, Value *vector, Ints position, int64_t count)
{
    if (!is_vector(vector->type))
        return vector;
    Split *split = split_of(self, vector);
    Value *value =
        known_piece(self, vector, piece_key(vector, position, count, position.count - 1));
    if (value)
        return value;
    if (split->is_stored || (split->is_joint && count == 1 && LAST(shape_of(vector->type)) > 1))
        value = cut_stored(self, vector, position, count);
    else if (split->is_derived)
        value = derive_in_place(self, vector, position, count);
    else
        value = cut_piece(place_for(self, vector), vector, position, count);
    set_piece(self, vector, position, count, value);
    return value;
}

/* A lane need not leave its register to be repeated, but masks have no shuffles. */
static Value *build_repeated(Builder *at, Value *element, int64_t count, bool is_joint)
{
    Op *extract =
        is_joint && element->type != integer_type(1) ? defined_by(element, VECTOR_EXTRACT) : NULL;
    if (!extract)
        return build_broadcast(at, element, piece_type(element->type, count));
    int64_t lane = op_attr(extract, "static_position")->ints[0];
    return build_shuffle(at, operand(extract, 0), operand(extract, 0),
                         ints_filled((int)count, lane));
}

Value *piece_along(Lowering *self, Value *vector, Ints position, int dim, int64_t count)
{
    if (count == 1 || (dim >= 0 && dim == position.count - 1))
        return piece(self, vector, position, count);
    const void *key = piece_key(vector, position, count, dim < 0 ? MAX_RANK : dim);
    Value *value = known_piece(self, vector, key);
    if (value)
        return value;
    if (dim < 0) {
        Value *element = piece(self, vector, position, 1);
        value = build_repeated(place_for(self, vector), element, count,
                               split_of(self, vector)->is_joint);
        /* The register takes the name, so that the C loads and broadcasts in one line. */
        if (defined_by(value, VECTOR_BROADCAST) && has_one_use(element) && element->op &&
            split_of(self, vector)->is_derived) {
            value->name = element->name;
            element->name = NULL;
        }
    } else if (defined_by(vector, VECTOR_BROADCAST) && split_of(self, vector)->is_derived) {
        value = derive_broadcast(self, vector->op, position, dim, count);
    } else {
        value = derive_transposed(self, vector, position, dim, count);
        value = value ? value : gather_lanes(self, vector, position, dim, count);
    }
    map_put(&split_of(self, vector)->pieces, key, value);
    return value;
}
