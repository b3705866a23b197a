/*
 * Plain loops, which are also the reference for every result. Compiled once per row with ROW_FAMILY
 * and ROW_DIMS defined, so that the compiler knows the shapes, as it does for our kernel.
 */
#include "../harness/plain.h"

static const long d[MAX_DIMS] = {ROW_DIMS};

PLAIN convolve(In x, In w, In bias, Out y, long filters, long window, long stride)
{
    long side = window_positions(d[0], window, stride);
    for (long i = 0; i < side; i++) {
        for (long j = 0; j < side; j++) {
            const float *corner = x + (i * d[0] + j) * stride * d[1];
            float *pixel = y + (i * side + j) * filters;
            if (ROW_FAMILY == CONV)
                conv_pixel(corner, w, pixel, d[0], d[1], filters, window);
            else
                depthwise_pixel(corner, w, pixel, d[0], d[1], window);
            bias_relu(pixel, bias, 1, filters);
        }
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

/* The part of the result that has index `i` in the first dim. */
PLAIN solve_slice(In a, In b, In c, Out y, long i)
{
    long row = i * d[1];
    switch (ROW_FAMILY) {
    case GEMM:
    case DENSE:
        matmul(a + i * d[2], b, y + row, 1, d[1], d[2]);
        if (ROW_FAMILY == DENSE)
            bias_relu(y + row, c, 1, d[1]);
        break;
    case BMM:
        matmul(a + row * d[3], b + i * d[3] * d[2], y + row * d[2], d[1], d[2], d[3]);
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
    default:
        attend(a + row * d[2], b + row * d[2], c + row * d[2], y + row * d[2]);
    }
}

static void solve(void *state)
{
    const Problem *p = state;
    if (ROW_FAMILY == GEMV)
        matvec(p->in[0], p->in[1], p->out, d[0], d[1], 1);
    else if (ROW_FAMILY == CONV)
        convolve(p->in[0], p->in[1], p->in[2], p->out, d[2], d[3], d[4]);
    else if (ROW_FAMILY == DWCONV)
        convolve(p->in[0], p->in[1], p->in[2], p->out, d[1], d[2], d[3]);
    else if (ROW_FAMILY == TRANSPOSE)
        transpose(p->in[0], p->out, d[0], d[1]);
    else
        for (long i = 0; i < d[0]; i++)
            solve_slice(p->in[0], p->in[1], p->in[2], p->out, i);
}

const char *enter_peer(const char *name, const char *library_path, const Problem *problem)
{
    (void)library_path;
    add_call(enter(name), CALL(solve, *problem));
    return "-O3 -march=native -ffast-math, compiler " __VERSION__;
}
