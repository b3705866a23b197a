/* oneDNN: primitives are created, and convolution weights packed, before the clock starts. */
#include <dnnl.h>
#include <dnnl_debug.h>
#include <stdio.h>

#include "../harness/bench.h"

#define CHECK(call) check(call, #call)
#define LAYOUT(tag, ...)                                                                           \
    layout_of(dnnl_##tag, (dnnl_dims_t){__VA_ARGS__},                                              \
              sizeof((dnnl_dim_t[]){__VA_ARGS__}) / sizeof(dnnl_dim_t))

typedef const_dnnl_memory_desc_t Layout;

typedef struct {
    dnnl_primitive_desc_t description;
    dnnl_primitive_t primitive;
    dnnl_exec_arg_t arguments[4];
    int count;
} Primitive;

static dnnl_engine_t engine;
static dnnl_stream_t stream;

static void check(dnnl_status_t status, const char *call)
{
    if (status != dnnl_success)
        die(call, dnnl_status2str(status));
}

static Layout layout_of(dnnl_format_tag_t tag, const dnnl_dim_t *dims, int rank)
{
    dnnl_memory_desc_t layout;
    CHECK(dnnl_memory_desc_create_with_tag(&layout, rank, dims, dnnl_f32, tag));
    return layout;
}

static void bind(Primitive *p, int role, Layout layout, const float *data)
{
    dnnl_exec_arg_t *argument = &p->arguments[p->count++];
    argument->arg = role;
    CHECK(dnnl_memory_create(&argument->memory, layout, engine, (void *)data));
}

static void execute(void *state)
{
    const Primitive *p = state;
    CHECK(dnnl_primitive_execute(p->primitive, stream, p->count, p->arguments));
}

static Call finish(Primitive *p, Layout result, float *data)
{
    bind(p, DNNL_ARG_DST, result, data);
    CHECK(dnnl_primitive_create(&p->primitive, p->description));
    return CALL(execute, *p);
}

static dnnl_primitive_attr_t followed_by(dnnl_alg_kind_t function, float alpha)
{
    dnnl_post_ops_t ops;
    dnnl_primitive_attr_t attributes;
    CHECK(dnnl_post_ops_create(&ops));
    CHECK(dnnl_post_ops_append_eltwise(ops, function, alpha, 0));
    CHECK(dnnl_primitive_attr_create(&attributes));
    CHECK(dnnl_primitive_attr_set_post_ops(attributes, ops));
    return attributes;
}

/* With a bias, a relu follows. */
static Call plan_matmul_with_bias(const Gemm *g, const float *bias)
{
    Layout a = LAYOUT(abc, g->batch, g->m, g->k), c = LAYOUT(abc, g->batch, g->m, g->n);
    Layout b =
        g->transposes_b ? LAYOUT(acb, g->batch, g->k, g->n) : LAYOUT(abc, g->batch, g->k, g->n);
    Layout row = bias ? LAYOUT(abc, 1, 1, g->n) : NULL;
    dnnl_primitive_attr_t after = bias            ? followed_by(dnnl_eltwise_relu, 0)
                                  : g->alpha != 1 ? followed_by(dnnl_eltwise_linear, g->alpha)
                                                  : NULL;
    Primitive p = {0};
    CHECK(dnnl_matmul_primitive_desc_create(&p.description, engine, a, b, row, c, after));
    bind(&p, DNNL_ARG_SRC, a, g->a);
    bind(&p, DNNL_ARG_WEIGHTS, b, g->b);
    if (bias)
        bind(&p, DNNL_ARG_BIAS, row, bias);
    return finish(&p, c, g->c);
}

static Call plan_matmul(const Gemm *gemm, void *library)
{
    (void)library;
    return plan_matmul_with_bias(gemm, NULL);
}

static void run_sgemm(void *state)
{
    const Gemm *g = state;
    for (long i = 0; i < g->batch; i++)
        CHECK(dnnl_sgemm('N', g->transposes_b ? 'T' : 'N', g->m, g->n, g->k, g->alpha,
                         g->a + i * g->m * g->k, g->k, g->b + i * g->k * g->n,
                         g->transposes_b ? g->k : g->n, 0, g->c + i * g->m * g->n, g->n));
}

static Call plan_sgemm(const Gemm *gemm, void *library)
{
    (void)library;
    return CALL(run_sgemm, *gemm);
}

static Call plan_reorder(Layout from, const float *source, Layout to, float *destination)
{
    Primitive p = {0};
    CHECK(dnnl_reorder_primitive_desc_create(&p.description, from, engine, to, engine, NULL));
    bind(&p, DNNL_ARG_SRC, from, source);
    return finish(&p, to, destination);
}

static void bind_packed_weights(Primitive *p, Layout plain, const float *weights)
{
    Layout layout = dnnl_primitive_desc_query_md(p->description, dnnl_query_weights_md, 0);
    float *packed = new_floats((long)(dnnl_memory_desc_get_size(layout) / sizeof(float)));
    execute(plan_reorder(plain, weights, layout, packed).state);
    bind(p, DNNL_ARG_WEIGHTS, layout, packed);
}

static Call plan_convolution(const Problem *problem, long filters, long window, long stride)
{
    long size = problem->dims[0], channels = problem->dims[1];
    long side = window_positions(size, window, stride);
    bool is_depthwise = problem->family == DWCONV;
    Layout x = LAYOUT(nhwc, 1, channels, size, size), y = LAYOUT(nhwc, 1, filters, side, side);
    Layout bias = LAYOUT(a, filters);
    Layout plain = is_depthwise ? LAYOUT(hwigo, channels, 1, 1, window, window)
                                : LAYOUT(hwio, filters, channels, window, window);
    Layout any = is_depthwise ? LAYOUT(format_tag_any, channels, 1, 1, window, window)
                              : LAYOUT(format_tag_any, filters, channels, window, window);
    const dnnl_dims_t strides = {stride, stride}, zeros = {0};
    Primitive p = {0};
    CHECK(dnnl_convolution_forward_primitive_desc_create(
        &p.description, engine, dnnl_forward_inference, dnnl_convolution_direct, x, any, bias, y,
        strides, zeros, zeros, zeros, followed_by(dnnl_eltwise_relu, 0)));
    bind(&p, DNNL_ARG_SRC, x, problem->in[0]);
    bind_packed_weights(&p, plain, problem->in[1]);
    bind(&p, DNNL_ARG_BIAS, bias, problem->in[2]);
    return finish(&p, y, problem->out);
}

static Call plan_softmax(Layout rows, const float *x, float *y)
{
    Primitive p = {0};
    CHECK(dnnl_softmax_forward_primitive_desc_create(&p.description, engine, dnnl_forward_inference,
                                                     dnnl_softmax_accurate, rows, rows, 1, NULL));
    bind(&p, DNNL_ARG_SRC, rows, x);
    return finish(&p, rows, y);
}

static Call plan_softmax_in_place(float *rows, long num_rows, long length)
{
    return plan_softmax(LAYOUT(ab, num_rows, length), rows, rows);
}

static Call plan_layernorm(const Problem *problem, Layout rows)
{
    Layout row = LAYOUT(a, problem->dims[1]);
    Primitive p = {0};
    CHECK(dnnl_layer_normalization_forward_primitive_desc_create(
        &p.description, engine, dnnl_forward_inference, rows, rows, NULL, 1e-5F,
        dnnl_use_scale | dnnl_use_shift, NULL));
    bind(&p, DNNL_ARG_SRC, rows, problem->in[0]);
    bind(&p, DNNL_ARG_SCALE, row, problem->in[1]);
    bind(&p, DNNL_ARG_SHIFT, row, problem->in[2]);
    return finish(&p, rows, problem->out);
}

static Call plan_gelu(const Problem *problem, Layout rows)
{
    Layout row = LAYOUT(ab, 1, problem->dims[1]);
    Primitive p = {0};
    CHECK(dnnl_binary_primitive_desc_create(&p.description, engine, dnnl_binary_add, rows, row,
                                            rows, followed_by(dnnl_eltwise_gelu_erf, 0)));
    bind(&p, DNNL_ARG_SRC_0, rows, problem->in[0]);
    bind(&p, DNNL_ARG_SRC_1, row, problem->in[1]);
    return finish(&p, rows, problem->out);
}

/* The whole problem as one primitive, where there is one. */
static Call plan_fused(const Problem *p)
{
    const long *d = p->dims;
    Layout rows = LAYOUT(ab, d[0], d[1]);
    switch (p->family) {
    case DENSE:
        return plan_matmul_with_bias(
            &(Gemm){1, d[0], d[1], d[2], false, 1, p->in[0], p->in[1], p->out}, p->in[2]);
    case CONV:
        return plan_convolution(p, d[2], d[3], d[4]);
    case DWCONV:
        return plan_convolution(p, d[1], d[2], d[3]);
    case SOFTMAX:
        return plan_softmax(rows, p->in[0], p->out);
    case LAYERNORM:
        return plan_layernorm(p, rows);
    case GELU:
        return plan_gelu(p, rows);
    case TRANSPOSE:
        return plan_reorder(rows, p->in[0], LAYOUT(ba, d[0], d[1]), p->out);
    default:
        return (Call){0};
    }
}

const char *enter_peer(const char *name, const char *library_path, const Problem *problem)
{
    static char about[100];
    (void)library_path;
    CHECK(dnnl_engine_create(&engine, dnnl_cpu, 0));
    CHECK(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));
    offer_softmax(name, plan_softmax_in_place);
    add_call(enter(name), plan_fused(problem));
    enter_with_gemm(name, problem, plan_matmul, NULL);
    enter_with_gemm(name, problem, plan_sgemm, NULL);
    const dnnl_version_t *version = dnnl_version();
    snprintf(about, sizeof about, "%d.%d.%d, %s", version->major, version->minor, version->patch,
             dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa()));
    return about;
}
