#include "analysis/convolution.h"

static bool match_slide(const Structured *s, Expr *position, int dim, Slide *slide)
{
    Sum sum = sum_of(position);
    if (sum.constant || sum.terms.count != 2)
        return false;
    for (int i = 0; i < 2; i++)
        if (sum.terms.at[i].atom->kind != EXPR_DIM || sum.terms.at[i].factor <= 0)
            return false;
    int first = is_reduction(s, (int)sum.terms.at[0].atom->number);
    Term spatial = sum.terms.at[first], window = sum.terms.at[!first];
    *slide = (Slide){(int)spatial.atom->number, (int)window.atom->number, spatial.factor,
                     window.factor, dim};
    return !is_reduction(s, slide->spatial) && is_reduction(s, slide->window);
}

/* Each dim is a loop or a slide, and no loop appears twice. */
static bool match_image(Convolution *conv)
{
    AffineMap *map = conv->s.maps.at[conv->image];
    LoopSet seen = 0;
    for (int dim = 0; dim < map->count; dim++) {
        Expr *position = map->results[dim];
        Slide slide;
        if (seen & loops_in(position))
            return false;
        seen |= loops_in(position);
        if (position->kind == EXPR_DIM)
            continue;
        if (!match_slide(&conv->s, position, dim, &slide))
            return false;
        PUSH(conv->slides, slide);
        conv->spatial |= loop_bit(slide.spatial);
        conv->window |= loop_bit(slide.window);
    }
    return conv->slides.count > 0;
}

static bool classify_loops(Convolution *conv)
{
    const Structured *s = &conv->s;
    LoopSet image = loops_of_operand(s, conv->image) & ~conv->spatial & ~conv->window;
    LoopSet filter = loops_of_operand(s, conv->filter), output = loops_of_operand(s, conv->output);
    conv->batch = image & ~filter & output;
    conv->channels = image & filter & ~output;
    conv->filters = ~image & filter & output & ~conv->spatial;
    conv->depth = image & filter & output;
    conv->is_pooling = !reads_operand(s, conv->filter);
    return map_is_projected_permutation(s->maps.at[conv->filter]) &&
           filter == (conv->window | conv->channels | conv->filters | conv->depth) &&
           output == (conv->spatial | conv->batch | conv->filters | conv->depth) &&
           s->reductions == (conv->window | conv->channels) && !(output & s->reductions) &&
           (output | s->reductions) == loop_bit(s->num_loops) - 1;
}

bool match_convolution(Op *op, Convolution *conv, Diagnostic *why)
{
    if (!has_trait(op, STRUCTURED))
        return fail(why, op->location, "expected a convolution, found %s", op->name);
    Structured s = structured_of(op);
    bool has_output = s.num_inits == 1 && map_is_projected_permutation(LAST(s.maps));
    for (int image = 0; has_output && image < s.num_inputs; image++) {
        *conv = (Convolution){.s = s, .image = image, .output = s.num_inputs};
        if (!match_image(conv))
            continue;
        for (conv->filter = 0; conv->filter < s.num_inputs; conv->filter++)
            if (classify_loops(conv))
                return true;
    }
    return fail(why, op->location,
                "it is not a convolution: its maps do not slide a filter over an image");
}
