/* LIBXSMM: a kernel is generated for each product before the clock starts. */
#include <libxsmm.h>

#include "../harness/bench.h"

typedef struct {
    Gemm gemm;
    libxsmm_smmfunction kernel;
    float *b; /* a transposed and scaled copy, since the generator can do neither */
} Product;

static void run_gemm(void *state)
{
    const Product *p = state;
    const Gemm g = p->gemm;
    for (long i = 0; i < g.batch; i++)
        p->kernel(g.b + i * g.k * g.n, g.a + i * g.m * g.k, g.c + i * g.m * g.n);
}

static void run_transposed_gemm(void *state)
{
    const Product *p = state;
    const Gemm g = p->gemm;
    libxsmm_otrans(p->b, g.b, sizeof(float), (int)g.k, (int)g.n, (int)g.k, (int)g.n);
    for (long i = 0; i < g.k * g.n; i++)
        p->b[i] *= g.alpha;
    p->kernel(p->b, g.a, g.c);
}

/* The library is column-major, so it computes the transpose of the product: b' * a'. */
static Call plan_gemm(const Gemm *g, void *library)
{
    (void)library;
    const float one = 1, zero = 0;
    const int flags = LIBXSMM_GEMM_FLAG_NONE, prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
    Product product = {.gemm = *g};
    product.kernel = libxsmm_smmdispatch((int)g->n, (int)g->m, (int)g->k, NULL, NULL, NULL, &one,
                                         &zero, &flags, &prefetch);
    if (!product.kernel)
        return (Call){0};
    if (!g->transposes_b)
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
