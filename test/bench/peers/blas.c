/* OpenBLAS, BLIS and MKL through CBLAS, with whichever faster extensions the library has. */
#include <dlfcn.h>
#include <stdio.h>

#include "../harness/bench.h"

enum { ROW_MAJOR = 101, PLAIN = 111, TRANSPOSED = 112 };
typedef const float *In;
typedef void JitKernel(void *jitter, In a, In b, float *c);

typedef struct {
    void (*gemm)(int, int, int, int, int, int, float, In, int, In, int, float, float *, int);
    void (*dgemm)(int, int, int, int, int, int, double, const void *, int, const void *, int,
                  double, void *, int);
    void (*gemv)(int, int, int, int, float, In, int, In, int, float, float *, int);
    void (*gemm_batch)(int, int, int, int, int, int, float, In, int, int, In, int, int, float,
                       float *, int, int, int);
    int (*jit_create)(void **, int, int, int, int, int, int, float, int, int, float, int);
    int (*jit_create_f64)(void **, int, int, int, int, int, int, double, int, int, double, int);
    JitKernel *(*jit_kernel)(const void *);
    void (*openblas_copy)(int, int, int, int, float, In, int, float *, int);
    void (*mkl_copy)(char, char, size_t, size_t, float, In, size_t, float *, size_t);
} Blas;

typedef struct {
    const Blas *blas;
    int batch, m, n, k, a_layout, b_layout, a_row, b_row, a_next, b_next;
    float alpha, beta;
    In a, b;
    float *c;
    void *jitter;
    JitKernel *kernel;
} Product;

static Product product_of(const Gemm *g, const Blas *blas)
{
    return (Product){blas,
                     (int)g->batch,
                     (int)g->m,
                     (int)g->n,
                     (int)g->k,
                     g->traits & TA ? TRANSPOSED : PLAIN,
                     g->traits & TB ? TRANSPOSED : PLAIN,
                     (int)g->a_row,
                     (int)g->b_row,
                     (int)g->a_next,
                     (int)g->b_next,
                     g->alpha,
                     g->traits & ADD ? 1 : 0,
                     g->a,
                     g->b,
                     .c = g->c};
}

static void run_gemm(void *state)
{
    const Product *p = state;
    for (long i = 0; i < p->batch; i++)
        p->blas->gemm(ROW_MAJOR, p->a_layout, p->b_layout, p->m, p->n, p->k, p->alpha,
                      p->a + i * p->a_next, p->a_row, p->b + i * p->b_next, p->b_row, p->beta,
                      p->c + i * p->m * p->n, p->n);
}

static void run_dgemm(void *state)
{
    const Product *p = state;
    p->blas->dgemm(ROW_MAJOR, p->a_layout, p->b_layout, p->m, p->n, p->k, p->alpha, p->a, p->a_row,
                   p->b, p->b_row, p->beta, p->c, p->n);
}

static void run_gemv(void *state)
{
    const Product *p = state;
    if (p->n == 1)
        p->blas->gemv(ROW_MAJOR, PLAIN, p->m, p->k, p->alpha, p->a, p->k, p->b, 1, 0, p->c, 1);
    else
        p->blas->gemv(ROW_MAJOR, TRANSPOSED, p->k, p->n, p->alpha, p->b, p->n, p->a, 1, 0, p->c, 1);
}

static Call plan_gemm(const Gemm *gemm, void *blas)
{
    Product product = product_of(gemm, blas);
    return CALL(gemm->traits & F64 ? run_dgemm : run_gemm, product);
}

static Call plan_gemv(const Gemm *gemm, void *blas)
{
    Product product = product_of(gemm, blas);
    bool fits = (gemm->m == 1 || gemm->n == 1) && gemm->batch == 1 && !gemm->traits;
    return CALL(fits ? run_gemv : NULL, product);
}

static void run_batch(void *state)
{
    const Product *p = state;
    p->blas->gemm_batch(ROW_MAJOR, p->a_layout, p->b_layout, p->m, p->n, p->k, p->alpha, p->a,
                        p->a_row, p->a_next, p->b, p->b_row, p->b_next, p->beta, p->c, p->n,
                        p->m * p->n, p->batch);
}

static Call plan_batch(const Gemm *gemm, void *blas)
{
    Product product = product_of(gemm, blas);
    return CALL(run_batch, product);
}

static void run_jit(void *state)
{
    const Product *p = state;
    for (long i = 0; i < p->batch; i++)
        p->kernel(p->jitter, p->a + i * p->a_next, p->b + i * p->b_next, p->c + i * p->m * p->n);
}

/* Any status but 0 means that the kernel would only call the ordinary gemm. */
static Call plan_jit(const Gemm *gemm, void *blas)
{
    Product p = product_of(gemm, blas);
    int status = gemm->traits & F64
                     ? p.blas->jit_create_f64(&p.jitter, ROW_MAJOR, p.a_layout, p.b_layout, p.m,
                                              p.n, p.k, p.alpha, p.a_row, p.b_row, p.beta, p.n)
                     : p.blas->jit_create(&p.jitter, ROW_MAJOR, p.a_layout, p.b_layout, p.m, p.n,
                                          p.k, p.alpha, p.a_row, p.b_row, p.beta, p.n);
    if (status != 0)
        return (Call){0};
    p.kernel = p.blas->jit_kernel(p.jitter);
    return CALL(run_jit, p);
}

static void run_transpose(void *state)
{
    const Product *p = state;
    if (p->blas->mkl_copy)
        p->blas->mkl_copy('R', 'T', p->m, p->n, 1, p->a, p->n, p->c, p->m);
    else
        p->blas->openblas_copy(ROW_MAJOR, TRANSPOSED, p->m, p->n, 1, p->a, p->n, p->c, p->m);
}

static const char *describe(void *library)
{
    static char text[200];
    const char *(*openblas)(void) = dlsym(library, "openblas_get_config");
    const char *(*blis)(void) = dlsym(library, "bli_info_get_version_str");
    const char *(*blis_kernels)(int) = dlsym(library, "bli_arch_string");
    int (*blis_arch)(void) = dlsym(library, "bli_arch_query_id");
    void (*mkl)(char *, int) = dlsym(library, "MKL_Get_Version_String");
    void (*blis_init)(void) = dlsym(library, "bli_init");
    if (blis_init)
        blis_init();
    if (mkl)
        mkl(text, sizeof text - 1);
    else if (blis && blis_kernels && blis_arch)
        snprintf(text, sizeof text, "%s, %s kernels", blis(), blis_kernels(blis_arch()));
    return openblas ? openblas() : text;
}

const char *enter_peer(const char *name, const char *library_path, const Problem *problem)
{
    void *library = open_library(library_path);
    Blas found = {
        .gemm = dlsym(library, "cblas_sgemm"),
        .dgemm = dlsym(library, "cblas_dgemm"),
        .gemv = dlsym(library, "cblas_sgemv"),
        .gemm_batch = dlsym(library, "cblas_sgemm_batch_strided"),
        .jit_create = dlsym(library, "mkl_cblas_jit_create_sgemm"),
        .jit_create_f64 = dlsym(library, "mkl_cblas_jit_create_dgemm"),
        .jit_kernel = dlsym(library, problem->traits & F64 ? "mkl_jit_get_dgemm_ptr"
                                                           : "mkl_jit_get_sgemm_ptr"),
        .openblas_copy = dlsym(library, "cblas_somatcopy"),
        .mkl_copy = dlsym(library, "MKL_Somatcopy"),
    };
    if (!found.gemm || !found.gemv)
        return "MISSING: this build has no CBLAS interface";
    if (problem->traits & I8)
        return describe(library);
    Blas *blas = kept(&found, sizeof found);
    enter_with_gemm(name, problem, plan_gemv, blas);
    enter_with_gemm(name, problem, plan_gemm, blas);
    /* Only MKL's: the strided batch of OpenBLAS 0.3.34 crashes on small matrices. */
    if (blas->mkl_copy && blas->gemm_batch && (problem->family == BMM || problem->family == SCORES))
        enter_with_gemm(name, problem, plan_batch, blas);
    if (blas->jit_create)
        enter_with_gemm(name, problem, plan_jit, blas);
    if (problem->family == TRANSPOSE && (blas->openblas_copy || blas->mkl_copy)) {
        Product copy = {blas, .m = (int)problem->dims[0], .n = (int)problem->dims[1],
                        .a = problem->in[0], .c = problem->out};
        add_call(enter(name), CALL(run_transpose, copy));
    }
    return describe(library);
}
