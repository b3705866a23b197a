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

static void run_bias_relu(void *state)
{
    const Rows *r = state;
    bias_relu(r->rows, r->bias, r->num_rows, r->length);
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

/* im2col: writes each window of the image as one row of `out`. */
static void gather_windows(void *state)
{
    const Problem *p = state;
    long size = p->dims[0], channels = p->dims[1], window = p->dims[3], stride = p->dims[4];
    long side = window_positions(size, window, stride), run = window * channels;
    float *to = p->out;
    for (long i = 0; i < side; i++)
        for (long j = 0; j < side; j++)
            for (long r = 0; r < window; r++, to += run)
                memcpy(to, p->in[0] + ((i * stride + r) * size + j * stride) * channels,
                       (size_t)run * sizeof *to);
}

/* Shared by all entrants, so that it is as warm for one as for another. */
static float *scratch(long count)
{
    static float *floats;
    return floats ? floats : (floats = new_floats(count));
}

static void enter_product(const Peer *peer, long batch, long m, long n, long k)
{
    const Problem *p = peer->problem;
    Entrant *entrant = enter(peer->name);
    Gemm gemm = {batch, m, n, k, false, 1, p->in[0], p->in[1], p->out};
    if (p->family == CONV && p->dims[3] * p->dims[4] > 1) {
        Problem windows = *p;
        gemm.a = windows.out = scratch(m * k);
        add_call(entrant, CALL(gather_windows, windows));
    }
    add_call(entrant, peer->plan(&gemm, peer->library));
    Rows rows = {p->out, m, n, p->in[2]};
    if (rows.bias)
        add_call(entrant, CALL(run_bias_relu, rows));
}

/* One head at a time, which keeps its scores in cache. */
static void enter_attention(const Peer *peer, const char *name, PlanSoftmax *plan_softmax)
{
    const Problem *p = peer->problem;
    long length = p->dims[1], depth = p->dims[2];
    float *scores = scratch(length * length), scale = 1 / sqrtf((float)depth);
    Entrant *entrant = enter(name);
    Call softmax = plan_softmax(scores, length, length);
    for (long at = 0; at < p->out_size; at += length * depth) {
        Gemm compare = {1,     length,        length,        depth, true,
                        scale, p->in[0] + at, p->in[1] + at, scores};
        Gemm blend = {1, length, depth, length, false, 1, scores, p->in[2] + at, p->out + at};
        add_call(entrant, peer->plan(&compare, peer->library));
        add_call(entrant, softmax);
        add_call(entrant, peer->plan(&blend, peer->library));
    }
}

static const char *joint_name(const char *first, const char *second)
{
    enum { LONGEST = 64 };
    char name[LONGEST];
    snprintf(name, sizeof name, "%s+%s", first, second);
    return strcmp(first, second) ? strdup(name) : first;
}

void enter_with_gemm(const char *name, const Problem *problem, PlanGemm *plan, void *library)
{
    const Peer peer = {name, problem, plan, library};
    const long *d = problem->dims;
    if (problem->family == GEMM || problem->family == DENSE) {
        enter_product(&peer, 1, d[0], d[1], d[2]);
    } else if (problem->family == GEMV) {
        enter_product(&peer, 1, d[0], 1, d[1]);
    } else if (problem->family == BMM) {
        enter_product(&peer, d[0], d[1], d[2], d[3]);
    } else if (problem->family == CONV) {
        enter_product(&peer, 1, problem->out_size / d[2], d[2], d[3] * d[3] * d[1]);
    } else if (problem->family == ATTENTION) {
        enter_attention(&peer, name, plan_plain_softmax);
        if (offered.plan)
            enter_attention(&peer, joint_name(name, offered.name), offered.plan);
    }
}
