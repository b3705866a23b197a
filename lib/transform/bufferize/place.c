#include "transform/bufferize/place.h"

#include "analysis/bounds.h"

/* Either a frame, which is the whole buffer or a reshape, or a box in the nearest frame. */
struct PlaceData {
    Place *parent; /* what it is a view of; NULL for the whole */
    Place *frame;  /* itself, for a frame */
    int depth;
    Slice box;
    Ints dims;      /* per dim of the tensor, the dim of the box */
    Exprs from, to; /* the sizes before and after a reshape */
};

Place *whole_place(void)
{
    static const struct PlaceData whole = {.frame = &whole};
    return &whole;
}

static bool is_frame(Place *place)
{
    return place->frame == place;
}

static bool exprs_equal(Exprs a, Exprs b)
{
    for (int i = 0; a.count == b.count && i < a.count; i++)
        if (a.at[i] != b.at[i])
            return false;
    return a.count == b.count;
}

/* A slice of the tensor at `place`, with the dims that this tensor lacks put back. */
static Slice at_full_rank(Place *place, Slice slice)
{
    int rank = place->box.sizes.count;
    Slice full =
        slice_at(constant_exprs(ints_filled(rank, 0)), constant_exprs(ints_filled(rank, 1)));
    for (int i = 0; i < place->dims.count; i++) {
        full.offsets.at[place->dims.at[i]] = slice.offsets.at[i];
        full.sizes.at[place->dims.at[i]] = slice.sizes.at[i];
        full.strides.at[place->dims.at[i]] = slice.strides.at[i];
    }
    return full;
}

Place *sliced_place(Place *place, Slice slice, Ints kept)
{
    struct PlaceData *part = NEW(struct PlaceData);
    *part = (struct PlaceData){.parent = place, .frame = place->frame, .depth = place->depth + 1};
    part->box = is_frame(place) ? slice : slice_compose(place->box, at_full_rank(place, slice));
    part->dims = is_frame(place) ? ints_copy(kept) : ints_permuted(place->dims, kept);
    return part;
}

Place *reshaped_place(Place *place, Exprs from, Exprs to)
{
    if (is_frame(place) && place->parent) {
        from = place->from;
        place = place->parent;
    }
    if (exprs_equal(from, to))
        return place;
    struct PlaceData *frame = NEW(struct PlaceData);
    *frame = (struct PlaceData){
        .parent = place, .frame = frame, .depth = place->depth + 1, .from = from, .to = to};
    return frame;
}

bool is_whole_place(Place *place)
{
    return is_frame(place) && (!place->parent || is_whole_place(place->parent));
}

int place_depth(Place *place)
{
    return place->depth;
}

bool same_place(Place *a, Place *b)
{
    if (a == b)
        return true;
    if (is_frame(a) != is_frame(b) || !a->parent || !b->parent)
        return false;
    if (is_frame(a))
        return exprs_equal(a->to, b->to) && same_place(a->parent, b->parent);
    return slices_equal(a->box, b->box) && same_place(a->frame, b->frame);
}

static bool share_frame(Place *a, Place *b)
{
    return a->box.sizes.count == b->box.sizes.count && same_place(a->frame, b->frame);
}

bool places_disjoint(Place *a, Place *b)
{
    if (!is_frame(a) && !is_frame(b) && share_frame(a, b))
        return slices_disjoint(a->box, b->box);
    if (a->frame->depth < b->frame->depth)
        return places_disjoint(b, a);
    return a->frame->parent && places_disjoint(a->frame->parent, b);
}

static bool box_covers(Slice outer, Slice inner)
{
    if (!has_unit_strides(outer) || !has_unit_strides(inner))
        return false;
    for (int i = 0; i < outer.sizes.count; i++)
        if (!is_at_most(outer.offsets.at[i], inner.offsets.at[i]) ||
            !is_at_most(expr_add(inner.offsets.at[i], inner.sizes.at[i]),
                        expr_add(outer.offsets.at[i], outer.sizes.at[i])))
            return false;
    return true;
}

static bool is_view_of(Place *view, Place *place)
{
    return same_place(place, view) || (view->parent && is_view_of(view->parent, place));
}

bool place_covers(Place *outer, Place *inner)
{
    return is_view_of(inner, outer) ||
           (!is_frame(outer) && !is_frame(inner) && share_frame(outer, inner) &&
            box_covers(outer->box, inner->box));
}
