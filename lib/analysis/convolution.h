/* Recognises a convolution or a pooling by its indexing maps, whatever the op is called. */
#pragma once

#include "analysis/iteration.h"

/* One direction in which the filter slides: the image is read at stride * spatial + dilation *
 * window. */
typedef struct {
    int spatial, window; /* loops: over the output, and over the filter */
    int64_t stride, dilation;
    int image_dim;
} Slide;

typedef struct {
    Structured s;
    int image, filter, output; /* operands; other inputs, such as zero points, may be anything */
    VEC(Slide) slides;         /* at least one, in the order of the image's dims */
    /* Each loop is in exactly one of these. */
    LoopSet spatial, window;
    LoopSet batch;    /* in the image and the output; a pooling's channels too */
    LoopSet channels; /* in the image and the filter, and reduced */
    LoopSet filters;  /* in the filter and the output */
    LoopSet depth;    /* in all three: the channels of a depthwise convolution, or the groups */
    bool is_pooling;  /* the filter only gives the size of the window */
} Convolution;

/* False, with the reason, for any other op. */
bool match_convolution(Op *op, Convolution *conv, Diagnostic *why);
