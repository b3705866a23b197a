/* Decides where Winograd's method saves more multiplications than its transforms cost. */
#include <math.h>

#include "analysis/convolution.h"
#include "support/integer.h"
#include "target/cost.h"

enum {
    TAPS = 3,
    MIN_CHANNELS = 32,
    /* A filter that is transformed on every call needs more to pay for it. */
    MIN_RUN_TIME_CHANNELS = 64,
    MIN_RUN_TIME_SIDE = 28,
};

static const double MEMORY_BYTES_PER_CYCLE = 5.5, CYCLES_PER_TRANSFORMED_VECTOR = 5, MIN_GAIN = 1.1;

typedef struct {
    const Target *target;
    int64_t images, sides[2], channels, filters;
} Layer;

static bool describe_layer(Op *op, Layer *layer)
{
    Convolution conv;
    if (!op->num_results || result(op, 0)->type->element != float_type(TYPE_F32) ||
        !match_convolution(op, &conv, &(Diagnostic){0}) || conv.slides.count != 2 || conv.depth)
        return false;
    Ints extents = static_values(loop_extents(&conv.s));
    if (ints_find(extents, DYNAMIC) >= 0)
        return false;
    for (int i = 0; i < conv.slides.count; i++) {
        Slide slide = conv.slides.at[i];
        if (slide.stride != 1 || slide.dilation != 1 || extents.at[slide.window] != TAPS)
            return false;
        layer->sides[i] = extents.at[slide.spatial];
    }
    layer->images = points_along(extents, conv.batch);
    layer->channels = points_along(extents, conv.channels);
    layer->filters = points_along(extents, conv.filters);
    return (loops_in(LAST(map_results(conv.s.maps.at[conv.image]))) & conv.channels) != 0;
}

/* Per pair of a channel and a filter, with m outputs to the side of a tile; 1 is the direct way. */
static int64_t points_of(int64_t m)
{
    return (m + TAPS - 1) * (m + TAPS - 1);
}

static int64_t filter_bytes(const Layer *layer, int64_t m)
{
    return ints_product(INTS(layer->channels, layer->filters, points_of(m), sizeof(float)));
}

/* The products overlap with the streaming of a constant filter, and the slower of the two counts.
 */
static double layer_cycles(const Layer *layer, int64_t m)
{
    double lanes = (double)target_lanes(layer->target, float_type(TYPE_F32));
    double points = (double)ints_product(INTS(layer->images, ceil_div(layer->sides[0], m),
                                              ceil_div(layer->sides[1], m), points_of(m)));
    double products = points * (double)layer->channels * (double)layer->filters / lanes /
                      (double)layer->target->fma_per_cycle;
    double vectors = m > 1 ? points * (double)(layer->channels + layer->filters) / lanes : 0;
    return fmax(products, (double)filter_bytes(layer, m) / MEMORY_BYTES_PER_CYCLE) +
           vectors * CYCLES_PER_TRANSFORMED_VECTOR;
}

static int64_t tile_for_constant_filter(const Layer *layer)
{
    int64_t m = layer_cycles(layer, 4) < layer_cycles(layer, 2) ? 4 : 2;
    return min_int(layer->channels, layer->filters) >= MIN_CHANNELS &&
                   MIN_GAIN * layer_cycles(layer, m) < layer_cycles(layer, 1)
               ? m
               : 0;
}

/* Writing out a filter that no cache holds costs more than is saved. */
static int64_t tile_for_run_time_filter(const Layer *layer)
{
    if (min_int(layer->channels, layer->filters) < MIN_RUN_TIME_CHANNELS ||
        min_int(layer->sides[0], layer->sides[1]) < MIN_RUN_TIME_SIDE)
        return 0;
    int64_t m = 4;
    while (m && filter_bytes(layer, m) > 16 * layer->target->l2_bytes)
        m -= 2;
    return m;
}

WinogradPlan plan_winograd(const Target *target, Op *op, bool has_constant_filter)
{
    Layer layer = {.target = target};
    if (!describe_layer(op, &layer))
        return (WinogradPlan){0};
    int64_t m = (has_constant_filter ? tile_for_constant_filter : tile_for_run_time_filter)(&layer);
    return (WinogradPlan){m, filter_bytes(&layer, m) <= target->l2_bytes && layer.sides[0] > m};
}
