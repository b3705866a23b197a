/* Decides where F(4, 3) saves more multiplications than its transforms cost. */
#include "analysis/convolution.h"
#include "target/cost.h"

enum { MIN_CHANNELS = 64, MIN_SIDE = 28, TRANSFORMED_TAPS = 36 };

WinogradPlan plan_winograd(const Target *target, Op *op)
{
    Convolution conv;
    if (!op->num_results || result(op, 0)->type->element != float_type(TYPE_F32) ||
        !match_convolution(op, &conv, &(Diagnostic){0}) || conv.slides.count != 2 || conv.depth)
        return WINOGRAD_NEVER;
    Ints extents = static_values(loop_extents(&conv.s));
    if (ints_find(extents, DYNAMIC) >= 0)
        return WINOGRAD_NEVER;
    for (int i = 0; i < conv.slides.count; i++) {
        Slide slide = conv.slides.at[i];
        if (slide.stride != 1 || slide.dilation != 1 || extents.at[slide.window] != 3 ||
            extents.at[slide.spatial] < MIN_SIDE)
            return WINOGRAD_NEVER;
    }
    int64_t channels = points_along(extents, conv.channels),
            filters = points_along(extents, conv.filters);
    bool has_channels_last =
        (loops_in(LAST(map_results(conv.s.maps.at[conv.image]))) & conv.channels) != 0;
    if (channels < MIN_CHANNELS || filters < MIN_CHANNELS || !has_channels_last)
        return WINOGRAD_NEVER;
    int64_t filter_bytes = ints_product(INTS(channels, filters, TRANSFORMED_TAPS, sizeof(float)));
    /* Writing out a filter that no cache holds costs more than is saved. */
    if (filter_bytes > 16 * target->l2_bytes)
        return WINOGRAD_NEVER;
    return filter_bytes <= target->l2_bytes ? WINOGRAD_IN_BANDS : WINOGRAD_WHOLE;
}
