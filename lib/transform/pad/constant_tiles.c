/* The packing nest of a constant runs at compile time, above every loop that moves the tile. */
#include <stdlib.h>

#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "ir/capacity.h"
#include "transform/common/constants.h"
#include "transform/common/strided.h"
#include "transform/pad/pad.h"

/* Overlapping tiles and padding may not make the constant much larger. */
enum { MAX_GROWTH = 2, FREE_ELEMENTS = 4096 };

typedef struct {
    const PaddedTile *tile;
    Attr *source;
    Ops loops;         /* outermost first */
    Ints strides;      /* of the packed tensor */
    Ints tile_strides; /* the same, per dim of the source */
    void *data;
} Packer;

/* False unless the slice is known, and lies inside the source. */
static bool copy_tile(const Packer *self, Slice slice, int64_t start)
{
    Type *type = self->source->type;
    Ints offsets = static_values(slice.offsets), sizes = static_values(slice.sizes);
    for (int dim = 0; dim < sizes.count; dim++)
        if (offsets.at[dim] < 0 || sizes.at[dim] <= 0 ||
            sizes.at[dim] > type->shape[dim] - offsets.at[dim])
            return false;
    Strided from = view_of_constant(self->source);
    from.offset = position_in(&from, offsets);
    copy_box((Strided){type->element, self->data, start, self->tile_strides}, from, sizes);
    return true;
}

/* `indices` are the values of the outer loops. */
static Exprs at_trip(const Packer *self, Exprs exprs, Ints indices)
{
    for (int i = 0; i < indices.count; i++)
        exprs = with_loop_index(exprs, self->loops.at[i], expr_constant(indices.at[i]));
    return exprs;
}

static bool copy_tiles(const Packer *self, Ints indices, int64_t start)
{
    Slice slice = self->tile->slice;
    if (indices.count == self->loops.count)
        return copy_tile(
            self,
            slice_at(at_trip(self, slice.offsets, indices), at_trip(self, slice.sizes, indices)),
            start);
    int depth = indices.count;
    Exprs written = indices_of(operand_range(self->loops.at[depth], 0, FOR_BOUNDS));
    Ints bounds = static_values(at_trip(self, written, indices));
    if (ints_find(bounds, DYNAMIC) >= 0 || bounds.at[2] <= 0 || bounds.at[1] > INT32_MAX ||
        bounds.at[2] > INT32_MAX)
        return false;
    PUSH(indices, bounds.at[0]);
    for (; LAST(indices) < bounds.at[1]; LAST(indices) += bounds.at[2]) {
        if (!copy_tiles(self, indices, start))
            return false;
        start += self->strides.at[depth];
    }
    return true;
}

static Attr *pack_constant(const PaddedTile *tile, Attr *source, Ops packing, Ints shape)
{
    Type *type = tensor_type(shape, source->type->element);
    Packer self = {
        .tile = tile, .source = source, .loops = packing, .strides = dense_strides(shape)};
    self.tile_strides = (Ints){self.strides.at + packing.count, tile->sizes.count, 0};
    if (tile->permutation.count)
        self.tile_strides = ints_permuted(self.tile_strides, ints_inverse(tile->permutation));
    self.data = allocate_elements(type);
    if (tile->value->bits)
        copy_box(dense_view(type, self.data), view_of_constant(splat_attr(type, tile->value->bits)),
                 shape);
    if (copy_tiles(&self, (Ints){0}, 0))
        return adopt_elements(type, self.data);
    free(self.data);
    return NULL;
}

Value *build_constant_tile(PaddedTile tile, Op *user)
{
    Attr *source = has_static_shape(tile.source->type) ? evaluate_constant(tile.source) : NULL;
    if (!source || source->count <= 1 || !has_unit_strides(tile.slice))
        return NULL;
    tile.sizes = bounding_sizes(tile.sizes);
    Ops loops = hoistable_loops(&tile, user, MAX_NESTING), packing = packing_loops(&tile, loops);
    Ints shape = static_values(packed_sizes(&tile, loops));
    if (ints_find(shape, DYNAMIC) >= 0 || ints_find(shape, 0) >= 0 || shape.count > MAX_RANK ||
        ints_product(shape) > MAX_GROWTH * element_count(source->type) + FREE_ELEMENTS)
        return NULL;
    Attr *packed = pack_constant(&tile, source, packing, shape);
    if (!packed)
        return NULL;
    Value *all = build_constant(builder_before(user), packed);
    return build_tile_read(&tile, name_after(all, tile.source, "_packed", "packed"), user, packing);
}
