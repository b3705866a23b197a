/* What the harness and the peers share: the problem of one row, and the ways to solve it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    GEMM,      /* m n k */
    GEMV,      /* m k */
    BMM,       /* batch m n k */
    DENSE,     /* m n k: matmul, bias, relu */
    EINSUM,    /* a b c d e f: aebf,ecfd->abcd */
    SCORES,    /* b h q k d: bqhd,bkhd->bhqk */
    CONV,      /* size channels filters window stride: NHWC, HWCF, bias, relu */
    DWCONV,    /* size channels window stride: NHWC, HWC, bias, relu */
    MAXPOOL,   /* size channels window stride: NHWC */
    AVGPOOL,   /* size channels window stride: NHWC */
    ROWSUM,    /* rows columns */
    COLSUM,    /* rows columns */
    BLUR,      /* rows columns, of the result: the mean of three across, then of three down */
    SOFTMAX,   /* rows columns */
    LAYERNORM, /* rows columns */
    GELU,      /* rows columns: bias, then the exact gelu */
    ATTENTION, /* heads length depth */
    TRANSPOSE, /* rows columns */
    BUFFERS,   /* the length of each input, then of the output: only kernels know the rest */
    NUM_FAMILIES
} Family;

/* Variations on a family, which follow its name: gemm_ta_tb, conv_nchw. */
enum {
    TA = 1,    /* the first matrix is stored transposed */
    TB = 2,    /* and the second */
    ADD = 4,   /* the product is added to the output */
    F64 = 8,   /* every operand is of doubles */
    I8 = 16,   /* bytes in, 32-bit integers out */
    NCHW = 32, /* images are NCHW and weights FCHW */
};

enum { MAX_DIMS = 6, MAX_INPUTS = 3 };

typedef struct {
    Family family;
    unsigned traits;
    long dims[MAX_DIMS];
    int num_inputs;
    float *in[MAX_INPUTS], *out; /* or what F64 and I8 say */
    long out_size;
    double flops; /* of multiply-adds; 0 where they are not the work */
} Problem;

/* `words` are the family and its dims. Float inputs are random in [-1, 1). */
Problem make_problem(int count, char **words);
/* Poisons the output, or gives it the same values each time if it may be read. */
void reset_output(const Problem *problem);
double output_element(const Problem *problem, long index);

/* The sizes of a convolution or a pooling. The image is `size` square and the result `side`. */
typedef struct {
    long size, channels, filters, window, stride, side;
} Layer;

static inline bool is_layer(Family family)
{
    return family == CONV || family == DWCONV || family == MAXPOOL || family == AVGPOOL;
}

static inline Layer layer_of(Family family, const long *d)
{
    const long *rest = family == CONV ? d + 2 : d + 1;
    return (Layer){d[0], d[1], rest[0], rest[1], rest[2], (d[0] - rest[1]) / rest[2] + 1};
}

typedef struct {
    void (*run)(void *state);
    void *state;
} Call;

/* One way to solve the problem: calls made in order. A peer may enter several under its name. */
typedef struct {
    const char *name;
    const Problem *problem;
    Call *calls;
    int num_calls;
    long repeats; /* per timed sample */
    double seconds;
    bool is_kernel, is_wrong, is_dropped;
} Entrant;

Entrant *enter(const char *name);
/* A copy that lasts until the process ends. */
void *kept(const void *bytes, size_t size);
#define CALL(run, state) ((Call){run, kept(&(state), sizeof(state))})
void add_call(Entrant *entrant, Call call);

/* c = alpha * a * b for each of `batch` row-major matrices. Those of `c` are dense and adjacent. */
typedef struct {
    long batch, m, n, k;
    unsigned traits;
    float alpha;
    const float *a, *b;
    float *c;
    long a_row, b_row, a_next, b_next; /* elements from one stored row, or matrix, to the next */
} Gemm;

Gemm dense_gemm(long batch, long m, long n, long k, unsigned traits, const float *a, const float *b,
                float *c);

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

/* Keeps the process to $BENCH_THREADS cores, one by default. Call it before threads start. */
void pin_to_cores(void);
/* Checks the entrants of each problem against its first, times them all and prints the outcome. */
void race(Entrant *entrants, int count);

/* The three steps of `main`, for a program that loads the harness to add a kernel of its own. */
void load_contestants(int count, char **words);
/* `function` takes the inputs and then the output. */
void enter_kernel(const char *name, void *function, bool returns_status);
void race_contestants(void);

float *new_floats(long count);
void *open_library(const char *path);
_Noreturn void die(const char *what, const char *detail);
