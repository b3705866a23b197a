/*
 * Plain loops, which are also the reference for every result. Compiled once per row with
 * ROW_FAMILY, ROW_TRAITS and ROW_DIMS defined, so that the compiler knows the shapes, as it does
 * for our kernel.
 */
#include <stdint.h>

#include "../harness/plain.h"

static const long d[MAX_DIMS] = {ROW_DIMS};
enum { TRAITS = ROW_TRAITS };
#define LAYER layer_of(ROW_FAMILY, d)

typedef __typeof__(__builtin_choose_expr(TRAITS & F64, 0.0, 0.0F)) Real;
typedef __typeof__(__builtin_choose_expr(TRAITS & I8, (int8_t)0, (Real)0)) Factor;
typedef __typeof__(__builtin_choose_expr(TRAITS & I8, (int32_t)0, (Real)0)) Sum;

PLAIN gemm_row(const Factor *restrict a, const Factor *restrict b, Sum *restrict c, long i)
{
    const long n = d[1], k = d[2], a_step = TRAITS & TA ? d[0] : 1;
    a += TRAITS & TA ? i : i * k;
    c += i * n;
    if (!(TRAITS & ADD))
        memset(c, 0, (size_t)n * sizeof *c);
    if (TRAITS & TB) {
        for (long j = 0; j < n; j++)
            for (long p = 0; p < k; p++)
                c[j] += a[p * a_step] * b[j * k + p];
    } else {
        for (long p = 0; p < k; p++)
            for (long j = 0; j < n; j++)
                c[j] += a[p * a_step] * b[p * n + j];
    }
}

/* One index of a, of aebf,ecfd->abcd. */
PLAIN einsum_slice(In x, In w, Out y)
{
    memset(y, 0, (size_t)(d[1] * d[2] * d[3]) * sizeof *y);
    for (long b = 0; b < d[1]; b++)
        for (long c = 0; c < d[2]; c++)
            for (long e = 0; e < d[4]; e++)
                add_products(x + (e * d[1] + b) * d[5], w + (e * d[2] + c) * d[5] * d[3],
                             y + (b * d[2] + c) * d[3], d[3], d[5]);
}

/* One index of b, of bqhd,bkhd->bhqk. */
PLAIN scores_slice(In queries, In keys, Out y)
{
    for (long h = 0; h < d[1]; h++)
        for (long q = 0; q < d[2]; q++)
            for (long k = 0; k < d[3]; k++)
                matvec(keys + (k * d[1] + h) * d[4], queries + (q * d[1] + h) * d[4], y++, 1, d[4],
                       1);
}

/* What one tap makes of a sum or a maximum, in any layer but a full NHWC convolution. */
static inline float with_tap(float so_far, float x, In w, long tap)
{
    if (ROW_FAMILY == MAXPOOL)
        return fmaxf(so_far, x);
    return so_far + x * (ROW_FAMILY == AVGPOOL ? 1 / (float)(LAYER.window * LAYER.window) : w[tap]);
}

/* `x` is the window's first pixel. */
PLAIN nhwc_pixel(In x, In w, In bias, Out y)
{
    const Layer l = LAYER;
    const long run = l.window * l.channels;
    for (long f = 0; f < l.filters; f++)
        y[f] = ROW_FAMILY == MAXPOOL ? x[f] : 0;
    for (long r = 0; r < l.window; r++, x += l.size * l.channels) {
        if (ROW_FAMILY == CONV)
            add_products(x, w + r * run * l.filters, y, l.filters, run);
        else
            for (long s = 0; s < run; s += l.channels)
                for (long c = 0; c < l.channels; c++)
                    y[c] = with_tap(y[c], x[s + c], w, r * run + s + c);
    }
    if (ROW_FAMILY == CONV || ROW_FAMILY == DWCONV)
        bias_relu(y, bias, 1, l.filters);
}

PLAIN nhwc_row(In x, In w, In bias, Out y, long i)
{
    const Layer l = LAYER;
    for (long j = 0; j < l.side; j++)
        nhwc_pixel(x + (i * l.size + j) * l.stride * l.channels, w, bias,
                   y + (i * l.side + j) * l.filters);
}

PLAIN nchw_plane(In image, In w, In bias, Out planes, long f)
{
    const Layer l = LAYER;
    const long taps = l.window * l.window * (ROW_FAMILY == CONV ? l.channels : 1);
    for (long i = 0; i < l.side; i++) {
        const float *x = image + ((ROW_FAMILY == CONV ? 0 : f * l.size) + i * l.stride) * l.size;
        float *y = planes + (f * l.side + i) * l.side;
        for (long j = 0; j < l.side; j++)
            y[j] = ROW_FAMILY == MAXPOOL ? x[j * l.stride] : 0;
#pragma GCC unroll 9
        for (long tap = 0; tap < taps; tap++)
            for (long j = 0; j < l.side; j++)
                y[j] = with_tap(y[j], x[tap_offset(l, tap) + j * l.stride], w, f * taps + tap);
        if (ROW_FAMILY == CONV)
            plane_bias_relu(y, bias[f], l.side);
    }
}

PLAIN attend(In query, In keys, In values, Out y)
{
    float scores[d[1]];
    for (long i = 0; i < d[1]; i++) {
        matvec(keys, query + i * d[2], scores, d[1], d[2], 1 / sqrtf((float)d[2]));
        softmax_row(scores, scores, d[1]);
        matmul(scores, values, y + i * d[2], 1, d[2], d[1]);
    }
}

PLAIN sum_row(In x, Out y)
{
    float sum = 0;
    for (long j = 0; j < d[1]; j++)
        sum += x[j];
    *y = sum;
}

PLAIN sum_columns(In x, Out y)
{
    memset(y, 0, (size_t)d[1] * sizeof *y);
    for (long i = 0; i < d[0]; i++)
        for (long j = 0; j < d[1]; j++)
            y[j] += x[i * d[1] + j];
}

PLAIN mean_of_three(In a, In b, In c, Out y)
{
    for (long j = 0; j < d[1]; j++)
        y[j] = (a[j] + b[j] + c[j]) / 3;
}

/* The first stage keeps only its last three rows. */
PLAIN blur(In x, Out y)
{
    float across[3][d[1]];
    for (long i = 0; i < d[0] + 2; i++, x += d[1] + 2) {
        mean_of_three(x, x + 1, x + 2, across[i % 3]);
        if (i >= 2)
            mean_of_three(across[0], across[1], across[2], y + (i - 2) * d[1]);
    }
}

/* The part of the result that has index `i` in the first dim. */
PLAIN solve_slice(In a, In b, In c, Out y, long i)
{
    long row = i * d[1];
    switch (ROW_FAMILY) {
    case GEMM:
    case DENSE:
        gemm_row((const void *)a, (const void *)b, (void *)y, i);
        if (ROW_FAMILY == DENSE)
            bias_relu(y + row, c, 1, d[1]);
        break;
    case GEMV:
        matvec(a + row, b, y + i, 1, d[1], 1);
        break;
    case BMM:
        matmul(a + row * d[3], b + i * d[3] * d[2], y + row * d[2], d[1], d[2], d[3]);
        break;
    case EINSUM:
        einsum_slice(a + row * d[4] * d[5], b, y + row * d[2] * d[3]);
        break;
    case SCORES:
        scores_slice(a + row * d[2] * d[4], b + row * d[3] * d[4], y + row * d[2] * d[3]);
        break;
    case ROWSUM:
        sum_row(a + row, y + i);
        break;
    case SOFTMAX:
        softmax_row(a + row, y + row, d[1]);
        break;
    case LAYERNORM:
        layernorm_row(a + row, b, c, y + row, d[1]);
        break;
    case GELU:
        gelu_row(a + row, b, y + row, d[1]);
        break;
    case ATTENTION:
        attend(a + row * d[2], b + row * d[2], c + row * d[2], y + row * d[2]);
        break;
    default:
        if (TRAITS & NCHW)
            nchw_plane(a, b, c, y, i);
        else
            nhwc_row(a, b, c, y, i);
    }
}

static void solve_slices(const Problem *p)
{
    const long count = !is_layer(ROW_FAMILY) ? d[0] : TRAITS & NCHW ? LAYER.filters : LAYER.side;
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (long i = 0; i < count; i++)
        solve_slice(p->in[0], p->in[1], p->in[2], p->out, i);
}

static void solve(void *state)
{
    const Problem *p = state;
    if (ROW_FAMILY == TRANSPOSE)
        transpose(p->in[0], p->out, d[0], d[1]);
    else if (ROW_FAMILY == COLSUM)
        sum_columns(p->in[0], p->out);
    else if (ROW_FAMILY == BLUR)
        blur(p->in[0], p->out);
    else
        solve_slices(p);
}

const char *enter_peer(const char *name, const char *library_path, const Problem *problem)
{
    (void)library_path;
    add_call(enter(name), CALL(solve, *problem));
    return "-O3 -march=native -ffast-math, compiler " __VERSION__;
}
