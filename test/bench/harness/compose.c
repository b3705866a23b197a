/* Solves the families that hold matrix products with a peer's product and plain loops. */
#include <stdio.h>

#include "plain.h"

typedef struct {
    float *rows;
    long num_rows, length;
    const float *bias;
} Rows;

typedef struct {
    const char *name;
    const Problem *problem;
    PlanGemm *plan;
    void *library;
} Peer;

static struct {
    const char *name;
    PlanSoftmax *plan;
} offered;

void offer_softmax(const char *name, PlanSoftmax *plan)
{
    offered.name = name;
    offered.plan = plan;
}

Gemm dense_gemm(long batch, long m, long n, long k, unsigned traits, const float *a, const float *b,
                float *c)
{
    long a_row = traits & TA ? m : k, b_row = traits & TB ? k : n;
    return (Gemm){batch, m, n, k, traits, 1, a, b, c, a_row, b_row, m * k, k * n};
}

static void run_bias_relu(void *state)
{
    const Rows *r = state;
    bias_relu(r->rows, r->bias, r->num_rows, r->length);
}

static void run_plane_bias_relu(void *state)
{
    const Rows *r = state;
    for (long i = 0; i < r->num_rows; i++)
        plane_bias_relu(r->rows + i * r->length, r->bias[i], r->length);
}

static void run_softmax(void *state)
{
    const Rows *r = state;
    for (long i = 0; i < r->num_rows; i++)
        softmax_row(r->rows + i * r->length, r->rows + i * r->length, r->length);
}

static Call plan_plain_softmax(float *rows, long num_rows, long length)
{
    Rows state = {rows, num_rows, length, NULL};
    return CALL(run_softmax, state);
}

typedef struct {
    Layer layer;
    const float *image;
    float *to;
} Windows;

/* im2col: writes each window of an NHWC image as one row. */
static void gather_window_rows(void *state)
{
    const Windows *w = state;
    const Layer l = w->layer;
    long run = l.window * l.channels;
    float *to = w->to;
    for (long i = 0; i < l.side; i++)
        for (long j = 0; j < l.side; j++)
            for (long r = 0; r < l.window; r++, to += run)
                memcpy(to, w->image + ((i * l.stride + r) * l.size + j * l.stride) * l.channels,
                       (size_t)run * sizeof *to);
}

PLAIN copy_strided(In from, Out to, long count, long stride)
{
    for (long j = 0; j < count; j++)
        to[j] = from[j * stride];
}

/* And each window of an NCHW image as one column. */
static void gather_window_columns(void *state)
{
    const Windows *w = state;
    const Layer l = w->layer;
    float *to = w->to;
    for (long tap = 0; tap < l.channels * l.window * l.window; tap++) {
        const float *from = w->image + tap_offset(l, tap);
        for (long i = 0; i < l.side; i++, to += l.side, from += l.stride * l.size) {
            if (l.stride == 1)
                copy_strided(from, to, l.side, 1);
            else if (l.stride == 2)
                copy_strided(from, to, l.side, 2);
            else
                copy_strided(from, to, l.side, l.stride);
        }
    }
}

typedef struct {
    const float *from;
    float *to;
    long dims[4];
} Swap;

static void run_swap(void *state)
{
    const Swap *s = state;
    swap_middle_dims(s->from, s->to, s->dims[0], s->dims[1], s->dims[2], s->dims[3]);
}

/* Shared by all entrants, so that it is as warm for one as for another. */
static float *scratch(long count)
{
    static float *floats;
    return floats ? floats : (floats = new_floats(count));
}

static const float *ones(long count)
{
    float *floats = scratch(count);
    for (long i = 0; i < count; i++)
        floats[i] = 1;
    return floats;
}

static void add_product(Entrant *entrant, const Peer *peer, Gemm gemm)
{
    add_call(entrant, peer->plan(&gemm, peer->library));
}

static void add_dense(Entrant *entrant, const Peer *peer, const float *x, long m, long n, long k)
{
    const Problem *p = peer->problem;
    Rows rows = {p->out, m, n, p->in[2]};
    add_product(entrant, peer, dense_gemm(1, m, n, k, 0, x, p->in[1], p->out));
    add_call(entrant, CALL(run_bias_relu, rows));
}

static void enter_convolution(const Peer *peer)
{
    const Problem *p = peer->problem;
    const Layer l = layer_of(CONV, p->dims);
    long pixels = l.side * l.side, depth = l.window * l.window * l.channels;
    Entrant *entrant = enter(peer->name);
    Windows windows = {l, p->in[0], p->in[0]};
    if (l.window * l.stride > 1) {
        windows.to = scratch(pixels * depth);
        add_call(entrant,
                 CALL(p->traits & NCHW ? gather_window_columns : gather_window_rows, windows));
    }
    if (!(p->traits & NCHW)) {
        add_dense(entrant, peer, windows.to, pixels, l.filters, depth);
        return;
    }
    Rows planes = {p->out, l.filters, pixels, p->in[2]};
    add_product(entrant, peer,
                dense_gemm(1, l.filters, pixels, depth, 0, p->in[1], windows.to, p->out));
    add_call(entrant, CALL(run_plane_bias_relu, planes));
}

/* Both operands are rearranged into matrices. */
static void enter_einsum(const Peer *peer)
{
    const Problem *p = peer->problem;
    const long *d = p->dims, m = d[0] * d[1], n = d[2] * d[3], k = d[4] * d[5];
    float *a = scratch((m + n) * k + 16), *b = a + (m * k + 15) / 16 * 16;
    Swap left = {p->in[0], a, {d[0], d[4], d[1], d[5]}};
    Swap right = {p->in[1], b, {d[4], d[2], d[5], d[3]}};
    Entrant *entrant = enter(peer->name);
    add_call(entrant, CALL(run_swap, left));
    add_call(entrant, CALL(run_swap, right));
    add_product(entrant, peer, dense_gemm(1, m, n, k, 0, a, b, p->out));
}

/* The heads are a batch of matrices whose rows interleave, and nothing is copied. */
static void enter_scores(const Peer *peer)
{
    const Problem *p = peer->problem;
    const long *d = p->dims, row = d[1] * d[4];
    Entrant *entrant = enter(peer->name);
    for (long i = 0; i < d[0]; i++) {
        Gemm gemm = dense_gemm(d[1], d[2], d[3], d[4], TB, p->in[0] + i * d[2] * row,
                               p->in[1] + i * d[3] * row, p->out + i * d[1] * d[2] * d[3]);
        gemm.a_row = gemm.b_row = row;
        gemm.a_next = gemm.b_next = d[4];
        add_product(entrant, peer, gemm);
    }
}

/* One head at a time, which keeps its scores in cache. */
static void enter_attention(const Peer *peer, const char *name, PlanSoftmax *plan_softmax)
{
    const Problem *p = peer->problem;
    long length = p->dims[1], depth = p->dims[2];
    float *scores = scratch(length * length);
    Entrant *entrant = enter(name);
    Call softmax = plan_softmax(scores, length, length);
    for (long at = 0; at < p->out_size; at += length * depth) {
        Gemm compare =
            dense_gemm(1, length, length, depth, TB, p->in[0] + at, p->in[1] + at, scores);
        compare.alpha = 1 / sqrtf((float)depth);
        add_product(entrant, peer, compare);
        add_call(entrant, softmax);
        add_product(entrant, peer,
                    dense_gemm(1, length, depth, length, 0, scores, p->in[2] + at, p->out + at));
    }
}

static const char *joint_name(const char *first, const char *second)
{
    enum { LONGEST = 64 };
    char name[LONGEST];
    snprintf(name, sizeof name, "%s+%s", first, second);
    return strcmp(first, second) ? strdup(name) : first;
}

/* A batch of 0 if the problem is not one product. Sums are products with a vector of ones. */
static Gemm as_one_product(const Problem *p)
{
    const long *d = p->dims;
    switch (p->family) {
    case GEMM:
        return dense_gemm(1, d[0], d[1], d[2], p->traits, p->in[0], p->in[1], p->out);
    case GEMV:
        return dense_gemm(1, d[0], 1, d[1], 0, p->in[0], p->in[1], p->out);
    case BMM:
        return dense_gemm(d[0], d[1], d[2], d[3], 0, p->in[0], p->in[1], p->out);
    case ROWSUM:
        return dense_gemm(1, d[0], 1, d[1], 0, p->in[0], ones(d[1]), p->out);
    case COLSUM:
        return dense_gemm(1, 1, d[1], d[0], 0, ones(d[0]), p->in[0], p->out);
    default:
        return (Gemm){0};
    }
}

void enter_with_gemm(const char *name, const Problem *problem, PlanGemm *plan, void *library)
{
    const Peer peer = {name, problem, plan, library};
    const long *d = problem->dims;
    Gemm product = as_one_product(problem);
    if (product.batch) {
        add_product(enter(name), &peer, product);
    } else if (problem->family == DENSE) {
        add_dense(enter(name), &peer, problem->in[0], d[0], d[1], d[2]);
    } else if (problem->family == CONV) {
        enter_convolution(&peer);
    } else if (problem->family == EINSUM) {
        enter_einsum(&peer);
    } else if (problem->family == SCORES) {
        enter_scores(&peer);
    } else if (problem->family == ATTENTION) {
        enter_attention(&peer, name, plan_plain_softmax);
        if (offered.plan)
            enter_attention(&peer, joint_name(name, offered.name), offered.plan);
    }
}
