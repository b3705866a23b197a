/* Moves a tensor.extract_slice above the op that it reads, which then computes only that part. */
#include "analysis/groups.h"
#include "transform/common/tags.h"
#include "transform/expand/composite.h"
#include "transform/fuse/conditions.h"
#include "transform/rewrite/rewrite.h"
#include "transform/tile/tileable.h"

static bool expect_dense_slice(const Op *op, Diagnostic *why)
{
    if (op->kind != TENSOR_EXTRACT_SLICE)
        return refuse(why, op, "expected tensor.extract_slice, found %s", op->name);
    return has_unit_strides(slice_of(op)) || refuse(why, op, "its strides are not all 1");
}

/* `part` has every dim, even those that the slice drops. */
static void replace_slice(Op *slice, Op *made, Value *part)
{
    if (tag_of(slice))
        set_tag(made, tag_of(slice));
    Slice all = slice_copy(whole_slice(part));
    all.sizes = slice_of(slice).sizes;
    if (result(slice, 0)->type->rank < part->type->rank)
        part = build_reduced_slice(builder_before(slice), part, all, kept_dims(slice));
    replace_with_tensor(slice, part);
}

bool swap_slice_with_pad(Op *slice, bool guards_empty, Op **pad, Diagnostic *why)
{
    if (!expect_dense_slice(slice, why))
        return false;
    Op *whole = defined_by(operand(slice, 0), TENSOR_PAD);
    if (!whole)
        return refuse(why, slice, "its source is no tensor.pad");
    Tileable tileable = tileable_of(whole);
    if (!has_separate_tiles(&tileable, 0, why))
        return false;
    Slice box = slice_of(slice);
    Tile tile = {.offsets = box.offsets, .sizes = box.sizes};
    BuiltTile built = build_pad_tile(builder_before(slice), whole, tile, guards_empty);
    *pad = built.op;
    replace_slice(slice, built.op, built.results.at[0]);
    return true;
}

static bool is_only_reader(const Op *slice, const Op *producer)
{
    for (int i = 0; i < producer->num_results; i++)
        if (result(producer, i) == operand(slice, 0) ? sole_user(result(producer, i)) != slice
                                                     : result(producer, i)->uses != NULL)
            return false;
    return true;
}

static bool bubble_up_slice(Op *slice, Op **tile, Diagnostic *why)
{
    if (!expect_dense_slice(slice, why))
        return false;
    Value *whole = operand(slice, 0);
    Op *producer = whole->op;
    if (!producer || !has_trait(producer, STRUCTURED))
        return refuse(why, slice, "its source is not the result of a structured linalg op");
    if (!is_only_reader(slice, producer))
        return refuse(why, slice, "%s has other users, so its work would be repeated",
                      producer->name);
    int index = whole->index, init = input_count(producer) + index;
    LoopSet cut = 0;
    if (!is_fusable(producer, why) ||
        !has_tile_for(producer, init, slice_of(slice), &(Fusion){0}, &cut, why))
        return false;
    Structured s = structured_of(prepare_for_tiles(producer, cut));
    *tile = build_tile(builder_before(slice), &s, tile_for_slice(&s, init, slice_of(slice)),
                       ZEROED(Values, s.maps.count));
    replace_slice(slice, *tile, result(*tile, index));
    erase_if_unused(s.op);
    return true;
}

bool bubble_up_slices(Op *slice, Op **tile, Diagnostic *why)
{
    if (!bubble_up_slice(slice, tile, why))
        return false;
    Ops tiles = LIST(Ops, Op *, *tile);
    for (int i = 0; i < tiles.count; i++)
        for (int j = 0; j < tiles.at[i]->num_operands; j++) {
            Op *next = defined_by(operand(tiles.at[i], j), TENSOR_EXTRACT_SLICE);
            if (next && bubble_up_slice(next, &next, &(Diagnostic){0}))
                PUSH(tiles, next);
        }
    return true;
}
