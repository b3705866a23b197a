/* A square of registers is transposed in log2(n) rounds of two-register shuffles. */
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

Value *derive_transposed(Lowering *self, Value *vector, Ints position, int dim, int64_t count)
{
    int last = position.count - 1, size = (int)count;
    int64_t width = vector->type->shape[last],
            column = position.at[last] - piece_start(position.at[last], width, count);
    if ((count & (count - 1)) || count > width)
        return NULL;
    Ints corner = moved(position, last, -column);
    Values rows = ZEROED(Values, size);
    for (int i = 0; i < size; i++)
        rows.at[i] = piece(self, vector, moved(corner, dim, i), count);
    /* Asked for each column in turn, this builds only that column's tree; equal shuffles merge. */
    Builder *at = place_for(self, vector);
    int group = size >= 4 && GROUP_BYTES / storage_bytes(vector->type->element) == 4 ? 4 : 0;
    for (int distance = 1; distance < size; distance *= 2) {
        int deciding = group && distance < 4 ? 3 - distance : distance;
        Ints lanes = shuffle_lanes(size, distance, group, (column & deciding) != 0);
        for (int i = 0; i < size; i += 2 * distance)
            rows.at[i] = build_shuffle(at, rows.at[i], rows.at[i + distance], lanes);
    }
    return rows.at[0];
}
