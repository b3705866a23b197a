/*
 * A convolution, unrolled over its window. Taps whose offsets are equal modulo the stride see the
 * same elements of the image, shifted, so they share one longer read.
 *
 *   x[2 * w + k], k < 3   =>   even = x[0::2], odd = x[1::2]; even[0:], odd[0:], even[1:]
 */
#include "analysis/bounds.h"
#include "analysis/convolution.h"
#include "transform/vectorize/vectorizer.h"

LoopSet unrolled_loops(const Structured *s, VectorStyle style)
{
    Convolution conv;
    if (!style.unrolls_window || !match_convolution(s->op, &conv, &(Diagnostic){0}))
        return 0;
    Exprs extents = loop_extents(s);
    for (int i = 0; i < conv.slides.count; i++)
        if (!expr_is_constant(index_simplify(extents.at[conv.slides.at[i].window])))
            return 0;
    return conv.window;
}

bool vectorize_convolution(const Context *context, Op *op, VectorStyle style, Diagnostic *why)
{
    Convolution conv;
    style.unrolls_window = true;
    if (!expect_structured(op, why) || !match_convolution(op, &conv, why))
        return false;
    if (!unrolled_loops(&conv.s, style))
        return refuse(why, op, "its window is dynamic; tile that to a static size first");
    return vectorize_any(context, op, style, why);
}

/*
 * Moves `wide` back to the first tap that shares this one's read, lengthens it to serve the last,
 * and returns how far into that read this tap starts. Taps that do not overlap share nothing.
 */
static int64_t share_along(Vectorizer *wide, Slide slide)
{
    int64_t period = 1, size = wide->tile.sizes.at[slide.spatial];
    while (period < wide->extents.at[slide.window]->number &&
           period * slide.dilation % slide.stride)
        period++;
    int64_t shift = period * slide.dilation / slide.stride, tap = wide->origin.at[slide.window];
    if (size == 1 || shift > size || has_loop(wide->tile.scalable, slide.spatial))
        return 0;
    int64_t first = tap % period;
    int64_t reach = (wide->extents.at[slide.window]->number - 1 - first) / period * shift;
    wide->origin.at[slide.window] = first;
    wide->tile.sizes.at[slide.spatial] += reach;
    wide->extents.at[slide.spatial] = expr_plus(wide->extents.at[slide.spatial], reach);
    return tap / period * shift;
}

/* `reads` holds those made so far, by their first tap. */
static Varying read_image(const Vectorizer *v, const Convolution *conv, Map *reads)
{
    Vectorizer wide = *v;
    wide.origin = ints_copy(v->origin);
    wide.tile.sizes = ints_copy(v->tile.sizes);
    wide.extents = exprs_copy(v->extents);
    Ints offsets = ints_filled(v->s.num_loops, 0);
    for (int i = 0; i < conv->slides.count; i++)
        offsets.at[conv->slides.at[i].spatial] = share_along(&wide, conv->slides.at[i]);
    Attr *first_tap = dense_array_attr(64, wide.origin);
    Varying *read = map_get(reads, first_tap);
    if (!read) {
        read = NEW(Varying);
        *read = read_varying(&wide, conv->image);
        map_put(reads, first_tap, read);
    }
    Ints dims = dims_of(v, read->loops);
    return dims.count
               ? (Varying){build_strided_extract(v->at, read->value, ints_permuted(offsets, dims),
                                                 ints_permuted(v->tile.sizes, dims)),
                           read->loops}
               : *read;
}

/* The last two vector dims, if they are the width and the channels and may become one; else 0. */
static LoopSet flattened_loops(const Vectorizer *v, const Convolution *conv)
{
    if (!v->tile.style.flattens_depthwise || v->order.count < 2 || v->masked || v->tile.scalable ||
        index_ops_of(&v->s).count)
        return 0;
    LoopSet width = loop_bit(v->order.at[v->order.count - 2]), depth = loop_bit(LAST(v->order));
    return (width & conv->spatial & v->kept) && (depth & conv->depth & v->kept) ? width | depth : 0;
}

/* The same tile with the `merged` loops as one, which takes the place of the last. */
static Vectorizer flattened(const Vectorizer *v, LoopSet merged)
{
    Vectorizer flat = *v;
    flat.values = (Map){0};
    if (!merged)
        return flat;
    int64_t width = dims_of(v, merged).at[0];
    flat.tile.sizes = ints_copy(v->tile.sizes);
    flat.tile.sizes.at[LAST(v->order)] *= v->tile.sizes.at[width];
    flat.tile.sizes.at[width] = 1;
    flat.kept &= ~loop_bit(width);
    flat.order = dims_of(v, flat.kept);
    return flat;
}

/* `x` of the tile `from` as a value of the tile `to`, of which one has the `merged` loops as one.
 */
static Varying reshape(const Vectorizer *from, const Vectorizer *to, Varying x, LoopSet merged)
{
    if (!(x.loops & merged))
        return x;
    Value *whole = spread_over(from, x, (x.loops | merged) & from->kept);
    LoopSet loops = (x.loops | merged) & to->kept;
    return (Varying){
        build_shape_cast(to->at, whole, ints_permuted(to->tile.sizes, dims_of(to, loops))), loops};
}

void accumulate_taps(Vectorizer *v)
{
    Convolution conv;
    match_convolution(v->s.op, &conv, &(Diagnostic){0});
    Ints window = ints_filled(v->s.num_loops, 1);
    for (int i = 0; i < conv.slides.count; i++)
        window.at[conv.slides.at[i].window] = v->extents.at[conv.slides.at[i].window]->number;
    LoopSet merged = flattened_loops(v, &conv);
    Vectorizer flat = flattened(v, merged);
    Values arguments = v->s.body->arguments;
    Value *acc = arguments.at[conv.output];
    set_varying(&flat, acc, reshape(v, &flat, varying_of(v, acc), merged));
    Map reads = {0};
    do {
        for (int i = 0; i < v->s.num_inputs; i++) {
            if (!reads_operand(&v->s, i))
                continue;
            Varying x = i == conv.image ? read_image(v, &conv, &reads) : read_varying(v, i);
            set_varying(&flat, arguments.at[i], reshape(v, &flat, x, merged));
        }
        accumulate_tile(&flat);
    } while (ints_advance(v->origin, window));
    set_varying(v, acc, reshape(&flat, v, varying_of(&flat, acc), merged));
}
