/*
 * Each packed loop becomes a loop over tiles, and gains an innermost loop within a tile.
 *
 *   c[i, j] += a[i, k] * b[k, j]   =>   C[i, j, x, y] += A[i, k, x] * B[k, j, y]
 */
#include "transform/pack/pack.h"

#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "ir/capacity.h"
#include "transform/common/legality.h"
#include "transform/common/reindex.h"
#include "transform/common/size_checks.h"
#include "transform/expand/composite.h"
#include "transform/pad/neutral.h"

typedef struct {
    Structured s;
    Exprs extents, tiles; /* per old loop */
    Ints loops;           /* per new loop, the old one that it is a part of */
    Exprs outer;          /* per old loop, the new loop over its tiles */
    LoopSet packed, padded;
} Packer;

int plain_uses(AffineMap *map, int64_t loop)
{
    int uses = 0;
    for (int dim = 0; dim < map->count; dim++) {
        if (!has_loop(loops_in(map->results[dim]), loop))
            continue;
        if (map->results[dim]->kind != EXPR_DIM)
            return -1;
        uses++;
    }
    return uses;
}

static bool can_pack(const Packer *self, Diagnostic *why)
{
    const Structured *s = &self->s;
    if (!self->packed)
        return refuse(why, s->op, "the sizes pack none of its loops");
    for (int i = 0; i < s->maps.count; i++) {
        Type *type = operand(s->op, i)->type;
        if (is_shaped(type) && (!is_tensor(type) || type->layout))
            return refuse(why, s->op, "only plain tensors are packed, and operand %d is not one",
                          i);
        if (self->loops.count > MAX_RANK ||
            type->rank + self->loops.count - s->num_loops > MAX_RANK)
            return refuse(why, s->op, "packed, it would have more than %d dims", MAX_RANK);
        for (int j = s->num_loops; j < self->loops.count; j++) {
            int uses = plain_uses(s->maps.at[i], self->loops.at[j]);
            if (uses < 0 || uses > 1)
                return refuse(why, s->op,
                              "loop %d does not index one dim of operand %d on its own; give it "
                              "the size 0",
                              (int)self->loops.at[j], i);
        }
    }
    return true;
}

static Packer plan_packing(Op *op, Exprs sizes, Ints order)
{
    Packer self = {.s = structured_of(op), .tiles = exprs_copy(sizes), .loops = ints_copy(order)};
    self.extents = loop_extents(&self.s);
    self.outer = ZEROED(Exprs, order.count);
    for (int i = 0; i < order.count; i++) {
        int64_t loop = order.at[i];
        self.outer.at[loop] = expr_dim(i);
        if (expr_is(sizes.at[loop], 0))
            continue;
        Expr *tile = self.tiles.at[loop] =
            index_simplify(expr_max(sizes.at[loop], expr_constant(1)));
        PUSH(self.loops, loop);
        self.packed |= loop_bit(loop);
        if (!expr_is_constant(tile) || !is_multiple_of(self.extents.at[loop], tile->number))
            self.padded |= loop_bit(loop);
    }
    return self;
}

/* One operand's blocks, with its sizes and map once it is packed. */
typedef struct {
    Blocks blocks;
    Exprs sizes;
    AffineMap *map;
} Layout;

static Layout layout_of(const Packer *self, int index)
{
    AffineMap *map = self->s.maps.at[index];
    Exprs positions = map_apply(map, self->outer);
    Layout layout = {.blocks.outer_dims = ints_iota(map->count)};
    layout.sizes = extents_of(operand(self->s.op, index));
    for (int i = self->s.num_loops; i < self->loops.count; i++) {
        int loop = (int)self->loops.at[i], dim = map_find_dim(map, loop);
        if (dim < 0)
            continue;
        Expr *tile = self->tiles.at[loop];
        layout.sizes.at[dim] =
            index_simplify(expr_binary(EXPR_CEILDIV, self->extents.at[loop], tile));
        PUSH(layout.sizes, tile);
        PUSH(positions, expr_dim(i));
        PUSH(layout.blocks.tiled_dims, dim);
        PUSH(layout.blocks.tiles, tile);
    }
    layout.map = affine_map(self->loops.count, 0, positions);
    return layout;
}

/* The padding of an init is never seen, so a fill pads with its own value. */
static Value *build_operand(const Packer *self, int index, Layout layout, Attr *value, Packed *made)
{
    Value *plain = operand(self->s.op, index), *padding = NULL;
    if (!layout.blocks.tiles.count)
        return plain;
    Builder *at = builder_before(self->s.op);
    if (index >= self->s.num_inputs)
        padding = fill_value_of(plain);
    if (!padding && (loops_of_operand(&self->s, index) & self->padded))
        padding = build_any_constant(at, value->type, value->bits);
    Value *packed = build_packed(at, plain, layout.blocks, layout.sizes, padding);
    if (defined_by(packed, LINALG_PACK))
        PUSH(made->packs, packed->op);
    return packed;
}

/* Each old loop in terms of the new ones. */
static Exprs old_loops(const Packer *self)
{
    Exprs loops = exprs_copy(self->outer);
    for (int inner = self->s.num_loops; inner < self->loops.count; inner++) {
        int64_t loop = self->loops.at[inner];
        loops.at[loop] = expr_add(expr_mul(loops.at[loop], self->tiles.at[loop]), expr_dim(inner));
    }
    return loops;
}

static Op *build_blocked(const Packer *self, Values operands, AffineMaps maps)
{
    const Structured *s = &self->s;
    LoopSet reductions = 0;
    for (int i = 0; i < self->loops.count; i++)
        if (is_reduction(s, (int)self->loops.at[i]))
            reductions |= loop_bit(i);
    Op *blocked = build_clone_with(
        builder_before(s->op), s->op, operands,
        structured_result_types((Values){operands.at + s->num_inputs, s->num_inits, 0}));
    set_attr(blocked, "indexing_maps", maps_attr(maps));
    set_attr(blocked, "iterator_types", iterator_types_attr(self->loops.count, reductions));
    reindex_body(op_body(blocked), old_loops(self), self->loops.count);
    return blocked;
}

bool pack_op(const Context *context, Op *op, Exprs sizes, Ints order, Packed *made, Diagnostic *why)
{
    Packer self = plan_packing(op, sizes, order);
    Filler filler;
    if (!can_pack(&self, why) || !can_reorder_loops(context, &self.s, self.loops, why) ||
        !choose_filler(context, &self.s, self.padded, (Strings){0}, &filler, why))
        return false;

    build_size_checks(op);
    op = guard_padding(generalize(op), filler.guarded);
    self.s = structured_of(op);
    *made = (Packed){0};
    Values operands = {0};
    AffineMaps maps = {0};
    for (int i = 0; i < op->num_operands; i++) {
        Layout layout = layout_of(&self, i);
        layout.blocks.is_literal = context->is_literal;
        PUSH(operands, build_operand(&self, i, layout, filler.values.at[i], made));
        PUSH(maps, layout.map);
    }
    made->op = build_blocked(&self, operands, maps);
    Values results = op_results(made->op);
    for (int i = 0; i < results.count; i++) {
        Blocks blocks = layout_of(&self, self.s.num_inputs + i).blocks;
        if (!blocks.tiles.count)
            continue;
        name_after(results.at[i], result(op, i), "_packed", NULL);
        Value *init = structured_init(&self.s, i);
        Value *into = fill_value_of(init) ? destination_of(init) : init;
        PUSH(made->unpacks, build_unpack(builder_before(op), results.at[i], into, blocks));
        results.at[i] = result(LAST(made->unpacks), 0);
    }
    replace_op(op, results);
    return true;
}
