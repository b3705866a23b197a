/* Other ways to compute a convolution. Each knows one by its maps: see analysis/convolution.h. */
#pragma once

#include "analysis/convolution.h"
#include "transform/step.h"

typedef struct {
    Op *gather;  /* copies each window of the image into a column */
    Op *product; /* of those and the filter; it takes over the tag */
    Value *result;
} Columns;

bool convert_to_im2col(Op *op, Columns *made, Diagnostic *why);

typedef struct {
    Op *filter, *input, *output; /* the transforms; no `filter` if that was a constant */
    Op *product;                 /* a linalg.batch_matmul, which takes over the tag */
    Value *result;
} WinogradOps;

#define NO_SUCH_WINOGRAD "m and r must be 2 and 3, 4 and 3, or 2 and 5"

/* By F(m, r). This changes the rounding, so the module's fp mode becomes fast. */
bool convert_to_winograd(Op *op, int64_t m, int64_t r, WinogradOps *made, Diagnostic *why);

/* Drops the first direction in which both the window and the output have size 1. */
bool decompose_convolution(const Context *context, Op *op, Op **made, Diagnostic *why);
/* Copies the filter so that its output channels come last, as in HWCF. */
bool transpose_convolution(const Context *context, Op *op, Op **made, Diagnostic *why);
/*
 * Lays out a convolution as NHWC and HWCF. Given a function, does so where it pays, and carries
 * that layout on through the ops that follow.
 */
bool put_channels_last(const Context *context, Op *root, Diagnostic *why);
