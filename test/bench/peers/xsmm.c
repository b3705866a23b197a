/* LIBXSMM: a kernel is generated for each product before the clock starts. */
#include <libxsmm.h>

#include "../harness/bench.h"

typedef struct {
    Gemm gemm;
    libxsmm_xmmfunction kernel;
    float *b; /* a transposed and scaled copy, since the generator can do neither */
} Product;

static void run_gemm(void *state)
{
    const Product *p = state;
    const Gemm g = p->gemm;
    for (long i = 0; i < g.batch; i++)
        p->kernel.xmm(g.b + i * g.b_next, g.a + i * g.a_next, g.c + i * g.m * g.n);
}

static void run_transposed_gemm(void *state)
{
    const Product *p = state;
    const Gemm g = p->gemm;
    for (long i = 0; i < g.batch; i++) {
        libxsmm_otrans(p->b, g.b + i * g.b_next, sizeof(float), (int)g.k, (int)g.n, (int)g.b_row,
                       (int)g.n);
        if (g.alpha != 1)
            for (long j = 0; j < g.k * g.n; j++)
                p->b[j] *= g.alpha;
        p->kernel.xmm(p->b, g.a + i * g.a_next, g.c + i * g.m * g.n);
    }
}

/* The library is column-major, so it computes the transpose of the product: b' * a'. */
static libxsmm_xmmfunction generate(const Gemm *g)
{
    const int m = (int)g->m, n = (int)g->n, k = (int)g->k, adds = (g->traits & ADD) != 0;
    const int a_row = (int)g->a_row, b_row = g->traits & TB ? n : (int)g->b_row;
    const int flags = g->traits & TA ? LIBXSMM_GEMM_FLAG_TRANS_B : LIBXSMM_GEMM_FLAG_NONE;
    const int prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
    libxsmm_xmmfunction kernel;
    if (g->traits & F64)
        kernel.dmm = libxsmm_dmmdispatch(n, m, k, &b_row, &a_row, &n, &(double){1}, &(double){adds},
                                         &flags, &prefetch);
    else
        kernel.smm = libxsmm_smmdispatch(n, m, k, &b_row, &a_row, &n, &(float){1},
                                         &(float){(float)adds}, &flags, &prefetch);
    return kernel;
}

static Call plan_gemm(const Gemm *g, void *library)
{
    (void)library;
    Product product = {.gemm = *g, .kernel = generate(g)};
    if (!product.kernel.xmm || g->traits & I8)
        return (Call){0};
    if (!(g->traits & TB))
        return CALL(run_gemm, product);
    product.b = new_floats(g->k * g->n);
    return CALL(run_transposed_gemm, product);
}

static void run_transpose(void *state)
{
    const Problem *p = state;
    int m = (int)p->dims[0], n = (int)p->dims[1];
    libxsmm_otrans(p->out, p->in[0], sizeof(float), n, m, n, m);
}

const char *enter_peer(const char *name, const char *library_path, const Problem *problem)
{
    static char about[100];
    (void)library_path;
    libxsmm_init();
    enter_with_gemm(name, problem, plan_gemm, NULL);
    if (problem->family == TRANSPOSE)
        add_call(enter(name), CALL(run_transpose, *problem));
    snprintf(about, sizeof about, "%s, generating for %s", LIBXSMM_VERSION,
             libxsmm_get_target_arch());
    return about;
}
