/* Transposing or summing a square of registers takes log2(n) rounds of two-register shuffles. */
#include "dialect/arith/build.h"
#include "support/integer.h"
#include "transform/lower_vector/pieces.h"

/* Every target shuffles more cheaply within a group of this many bytes than across groups. */
enum { GROUP_BYTES = 16 };

/* Swaps the off-diagonal blocks of `distance` lanes; for neighbours, interleaves within a group. */
static Ints shuffle_lanes(int count, int distance, int group, bool is_upper)
{
    Ints lanes = ZEROED(Ints, count);
    for (int lane = 0; lane < count; lane++) {
        if (distance == 1 && group == 4)
            lanes.at[lane] = lane / 4 * 4 + lane % 4 / 2 + 2 * is_upper + lane % 2 * count;
        else
            lanes.at[lane] =
                (lane & ~distance) + is_upper * distance + (lane & distance ? count : 0);
    }
    return lanes;
}

static int group_for(int size, Type *element)
{
    return size >= 4 && GROUP_BYTES / storage_bytes(element) == 4 ? 4 : 0;
}

/* A row of fewer lanes than the square's side repeats its last. */
static Value *build_widened(Builder *at, Value *row, int size)
{
    Ints lanes = ints_iota(size);
    for (int i = 0; i < size; i++)
        lanes.at[i] = min_int(i, row->type->shape[0] - 1);
    return row->type->shape[0] == size ? row : build_shuffle(at, row, row, lanes);
}

Value *derive_transposed(Lowering *self, Value *vector, Ints position, int dim, int64_t count)
{
    int last = position.count - 1, size = 2;
    while (size < count)
        size *= 2;
    /* A register that holds several squares turns them all at once. */
    int64_t width = vector->type->shape[last], whole = lanes_for(self, vector);
    int span = width >= whole && storage_bytes(vector->type->element) >= 4
                   ? (int)max_int(whole, size)
                   : size;
    int64_t lanes = min_int(span, width);
    int64_t column = position.at[last] - piece_start(position.at[last], width, lanes);
    /* In a square that is mostly padding, moving single lanes costs less. */
    if (8 * lanes < size || lanes == 1)
        return NULL;
    Ints corner = moved(position, last, -column);
    Values rows = ZEROED(Values, size);
    for (int i = 0; i < size; i++) {
        Value *row = piece(self, vector, moved(corner, dim, min_int(i, count - 1)), lanes);
        rows.at[i] = build_widened(place_for(self, vector), row, span);
    }
    /* Asked for each column in turn, this builds only that column's tree; equal shuffles merge. */
    Builder *at = place_for(self, vector);
    int group = group_for(size, vector->type->element);
    for (int distance = 1; distance < size; distance *= 2) {
        int deciding = group && distance < 4 ? 3 - distance : distance;
        Ints chosen = shuffle_lanes(span, distance, group, (column & deciding) != 0);
        for (int i = 0; i < size; i += 2 * distance)
            rows.at[i] = build_shuffle(at, rows.at[i], rows.at[i + distance], chosen);
    }
    return build_strided_extract(at, rows.at[0], INTS(column - column % size), INTS(count));
}

Value *build_row_totals(Builder *at, OpKind combiner, Values rows)
{
    Type *type = rows.at[0]->type;
    int width = (int)type->shape[0], size = 2;
    while (size < rows.count)
        size *= 2;
    for (int distance = 1; distance < size; distance *= 2)
        for (int i = 0; i < rows.count; i += 2 * distance) {
            Value *a = rows.at[i], *b = i + distance < rows.count ? rows.at[i + distance] : a;
            int group = group_for(width, type->element);
            Value *lower = build_shuffle(at, a, b, shuffle_lanes(width, distance, group, false));
            Value *upper = build_shuffle(at, a, b, shuffle_lanes(width, distance, group, true));
            rows.at[i] = build_binary(at, combiner, lower, upper);
        }
    Value *totals = rows.at[0];
    for (width /= 2; width >= size; width /= 2) {
        Value *lower = build_strided_extract(at, totals, INTS(0), INTS(width));
        Value *upper = build_strided_extract(at, totals, INTS(width), INTS(width));
        totals = build_binary(at, combiner, lower, upper);
    }
    return build_strided_extract(at, totals, INTS(0), INTS(rows.count));
}
