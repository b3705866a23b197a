/* The packing nest of a constant runs at compile time, above every loop that moves the tile. */
#include <stdlib.h>

#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "ir/capacity.h"
#include "transform/common/build_index.h"
#include "transform/common/constants.h"
#include "transform/common/elements.h"
#include "transform/common/strided.h"
#include "transform/pad/pad.h"

/* Overlapping tiles and padding may not make the constant much larger. */
enum { MAX_GROWTH = 2, FREE_ELEMENTS = 4096 };

/* The index of a parallel loop that moves the tile. Each of its values gets a part of its own. */
typedef struct {
    Expr *index; /* NULL if there is none */
    int64_t count;
} Workers;

typedef struct {
    const PaddedTile *tile;
    Attr *source;
    Ops loops;         /* outermost first */
    Ints strides;      /* of the packed tensor */
    Ints tile_strides; /* the same, per dim of the source */
    void *data;
    Workers workers;
    int64_t worker; /* whose part is being packed */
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
    exprs = exprs_copy(exprs);
    for (int i = 0; self->workers.index && i < exprs.count; i++)
        exprs.at[i] = expr_replace(exprs.at[i], self->workers.index, expr_constant(self->worker));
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

static Workers workers_of(const PaddedTile *tile)
{
    Exprs leaves = {0};
    for (int dim = 0; dim < tile->slice.offsets.count; dim++)
        expr_leaves(tile->slice.offsets.at[dim], &leaves);
    for (int i = 0; i < leaves.count; i++) {
        Value *index = leaves.at[i]->kind == EXPR_VALUE ? leaves.at[i]->value : NULL;
        IndexRange range;
        if (index && !loop_of_index(index) && range_of_index(index, &range) &&
            expr_is(range.lower, 0) && expr_is(range.step, 1) && expr_is_constant(range.upper) &&
            range.upper->number > 0)
            return (Workers){leaves.at[i], range.upper->number};
    }
    return (Workers){.count = 1};
}

/* `shape` is that of one worker's part. */
static Attr *pack_constant(Packer self, Ints shape)
{
    const PaddedTile *tile = self.tile;
    Ints whole = self.workers.index ? ints_filled(1, self.workers.count) : (Ints){0};
    PUSH_ALL(whole, shape);
    Type *type = tensor_type(whole, self.source->type->element);
    self.strides = dense_strides(shape);
    self.tile_strides = (Ints){self.strides.at + self.loops.count, tile->sizes.count, 0};
    if (tile->permutation.count)
        self.tile_strides = ints_permuted(self.tile_strides, ints_inverse(tile->permutation));
    self.data = allocate_elements(type);
    if (tile->value->bits)
        copy_box(dense_view(type, self.data), view_of_constant(splat_attr(type, tile->value->bits)),
                 whole);
    for (; self.worker < self.workers.count; self.worker++)
        if (!copy_tiles(&self, (Ints){0}, self.worker * ints_product(shape))) {
            free(self.data);
            return NULL;
        }
    return adopt_elements(type, self.data);
}

static Value *build_own_part(Builder *at, Value *all, Workers workers)
{
    if (!workers.index)
        return all;
    Slice part = slice_copy(whole_slice(all));
    part.offsets.at[0] = workers.index;
    part.sizes.at[0] = expr_constant(1);
    Ints dims = ints_iota(part.sizes.count);
    return build_reduced_slice(at, all, part, (Ints){dims.at + 1, dims.count - 1, 0});
}

Value *build_constant_tile(PaddedTile tile, Op *user)
{
    Attr *source = has_static_shape(tile.source->type) ? evaluate_constant(tile.source) : NULL;
    if (!source || source->count <= 1 || !has_unit_strides(tile.slice))
        return NULL;
    tile.sizes = bounding_sizes(tile.sizes);
    Ops loops = hoistable_loops(&tile, user, MAX_NESTING), packing = packing_loops(&tile, loops);
    Ints shape = static_values(packed_sizes(&tile, loops));
    Workers workers = workers_of(&tile);
    if (ints_find(shape, DYNAMIC) >= 0 || ints_find(shape, 0) >= 0 || shape.count >= MAX_RANK ||
        ints_product(INTS(ints_product(shape), workers.count)) >
            MAX_GROWTH * element_count(source->type) + FREE_ELEMENTS)
        return NULL;
    Attr *packed = pack_constant(
        (Packer){.tile = &tile, .source = source, .loops = packing, .workers = workers}, shape);
    if (!packed)
        return NULL;
    Builder *at = builder_before(user);
    Value *all = name_after(build_constant(at, packed), tile.source, "_packed", "packed");
    return build_tile_read(&tile, build_own_part(at, all, workers), user, packing);
}
