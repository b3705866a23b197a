/* What the harness and the peers share: the problem of one row, and the ways to solve it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    GEMM,      /* m n k */
    GEMV,      /* m k */
    BMM,       /* batch m n k */
    DENSE,     /* m n k: matmul, bias, relu */
    CONV,      /* size channels filters window stride: NHWC, HWCF, bias, relu */
    DWCONV,    /* size channels window stride: NHWC, HWC, bias, relu */
    SOFTMAX,   /* rows columns */
    LAYERNORM, /* rows columns */
    GELU,      /* rows columns: bias, then the exact gelu */
    ATTENTION, /* heads length depth */
    TRANSPOSE, /* rows columns */
} Family;

enum { MAX_DIMS = 5, MAX_INPUTS = 3 };

typedef struct {
    Family family;
    long dims[MAX_DIMS];
    int num_inputs;
    float *in[MAX_INPUTS], *out;
    long out_size;
    double flops; /* of multiply-adds; 0 where they are not the work */
} Problem;

/* `words` are the family and its dims. Inputs are random in [-1, 1). */
Problem make_problem(int count, char **words);

static inline long window_positions(long size, long window, long stride)
{
    return (size - window) / stride + 1;
}

typedef struct {
    void (*run)(void *state);
    void *state;
} Call;

/* One way to solve the problem: calls made in order. A peer may enter several under its name. */
typedef struct {
    const char *name;
    Call *calls;
    int num_calls;
    long repeats; /* per timed sample */
    double seconds;
    bool is_wrong, is_dropped;
} Entrant;

Entrant *enter(const char *name);
/* A copy that lasts until the process ends. */
void *kept(const void *bytes, size_t size);
#define CALL(run, state) ((Call){run, kept(&(state), sizeof(state))})
void add_call(Entrant *entrant, Call call);

/* c = alpha * a * b for each of `batch` adjacent row-major matrices. */
typedef struct {
    long batch, m, n, k;
    bool transposes_b;
    float alpha;
    const float *a, *b;
    float *c;
} Gemm;

/* These return a call without `run` for what they cannot do. `library` is the peer's own. */
typedef Call PlanGemm(const Gemm *gemm, void *library);
typedef Call PlanSoftmax(float *rows, long num_rows, long length);

/* Enters the ways to solve the problem with this matrix product and plain loops round it. */
void enter_with_gemm(const char *name, const Problem *problem, PlanGemm *plan, void *library);
/* Lets the attention of the peers that are loaded later use this softmax too. */
void offer_softmax(const char *name, PlanSoftmax *plan);

/* A peer is a shared object that defines this. It returns which build and kernels it uses. */
const char *enter_peer(const char *name, const char *library_path, const Problem *problem);

/* Independent fused multiply-adds on the host's widest vectors, and their flops per call. */
Call peak_call(double *flops);

float *new_floats(long count);
void *open_library(const char *path);
_Noreturn void die(const char *what, const char *detail);
