/* The loops that a careful programmer would write, with unit stride innermost. */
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

PLAIN plane_bias_relu(Out y, float bias, long n)
{
    for (long j = 0; j < n; j++)
        y[j] = fmaxf(y[j] + bias, 0);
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

/* Where a window's tap lies in an NCHW image, with taps counted in the order of CHW. */
static inline long tap_offset(Layer l, long tap)
{
    long channel = tap / (l.window * l.window), row = tap / l.window % l.window;
    return (channel * l.size + row) * l.size + tap % l.window;
}

/* y[i][k][j][l] = x[i][j][k][l] */
PLAIN swap_middle_dims(In x, Out y, long outer, long second, long third, long inner)
{
    for (long i = 0; i < outer; i++)
        for (long k = 0; k < third; k++)
            for (long j = 0; j < second; j++)
                for (long l = 0; l < inner; l++)
                    *y++ = x[((i * second + j) * third + k) * inner + l];
}

PLAIN transpose(In x, Out y, long m, long n)
{
    enum { BLOCK = 16 };
    for (long top = 0; top < m; top += BLOCK)
        for (long j = 0; j < n; j++)
            for (long i = top; i < m && i < top + BLOCK; i++)
                y[j * m + i] = x[i * n + j];
}
