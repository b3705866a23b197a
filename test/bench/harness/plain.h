/* Each family as the loops that a careful programmer would write, with unit stride innermost. */
#pragma once

#include <math.h>
#include <string.h>

#include "bench.h"

#define PLAIN static inline __attribute__((always_inline)) void
typedef const float *restrict In;
typedef float *restrict Out;

PLAIN add_products(In a, In b, Out row, long n, long k)
{
    for (long p = 0; p < k; p++)
        for (long j = 0; j < n; j++)
            row[j] += a[p] * b[p * n + j];
}

PLAIN matmul(In a, In b, Out c, long m, long n, long k)
{
    for (long i = 0; i < m; i++) {
        memset(c + i * n, 0, (size_t)n * sizeof *c);
        add_products(a + i * k, b, c + i * n, n, k);
    }
}

PLAIN matvec(In a, In x, Out y, long m, long k, float scale)
{
    for (long i = 0; i < m; i++) {
        float sum = 0;
        for (long p = 0; p < k; p++)
            sum += a[i * k + p] * x[p];
        y[i] = sum * scale;
    }
}

PLAIN bias_relu(Out y, In bias, long m, long n)
{
    for (long i = 0; i < m; i++)
        for (long j = 0; j < n; j++)
            y[i * n + j] = fmaxf(y[i * n + j] + bias[j], 0);
}

/* `x` may be `y`. */
PLAIN softmax_row(const float *x, float *y, long n)
{
    float largest = x[0], sum = 0;
    for (long j = 0; j < n; j++)
        largest = fmaxf(largest, x[j]);
    for (long j = 0; j < n; j++)
        y[j] = expf(x[j] - largest);
    for (long j = 0; j < n; j++)
        sum += y[j];
    for (long j = 0; j < n; j++)
        y[j] /= sum;
}

PLAIN layernorm_row(In x, In scale, In shift, Out y, long n)
{
    float sum = 0, squares = 0;
    for (long j = 0; j < n; j++)
        sum += x[j];
    float mean = sum / (float)n;
    for (long j = 0; j < n; j++)
        squares += (x[j] - mean) * (x[j] - mean);
    float factor = 1 / sqrtf(squares / (float)n + 1e-5F);
    for (long j = 0; j < n; j++)
        y[j] = (x[j] - mean) * factor * scale[j] + shift[j];
}

PLAIN gelu_row(In x, In bias, Out y, long n)
{
    for (long j = 0; j < n; j++)
        y[j] = 0.5F * (x[j] + bias[j]) * (1 + erff((x[j] + bias[j]) * 0.70710678F));
}

/* `x` is the window's first pixel, in an image of `size` pixels a side. */
PLAIN conv_pixel(In x, In w, Out y, long size, long channels, long filters, long window)
{
    memset(y, 0, (size_t)filters * sizeof *y);
    for (long r = 0; r < window; r++)
        add_products(x + r * size * channels, w + r * window * channels * filters, y, filters,
                     window * channels);
}

PLAIN depthwise_pixel(In x, In w, Out y, long size, long channels, long window)
{
    memset(y, 0, (size_t)channels * sizeof *y);
    for (long r = 0; r < window; r++)
        for (long s = 0; s < window; s++)
            for (long c = 0; c < channels; c++)
                y[c] += x[(r * size + s) * channels + c] * w[(r * window + s) * channels + c];
}

PLAIN transpose(In x, Out y, long m, long n)
{
    enum { BLOCK = 16 };
    for (long top = 0; top < m; top += BLOCK)
        for (long j = 0; j < n; j++)
            for (long i = top; i < m && i < top + BLOCK; i++)
                y[j * m + i] = x[i * n + j];
}
