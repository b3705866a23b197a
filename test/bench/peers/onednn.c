/* oneDNN: primitives are created, and convolution weights packed, before the clock starts. */
#include <dnnl.h>
#include <dnnl_debug.h>
#include <stdio.h>
#include <string.h>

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

static dnnl_primitive_attr_t attributes_with(dnnl_post_ops_t ops)
{
    dnnl_primitive_attr_t attributes;
    CHECK(dnnl_primitive_attr_create(&attributes));
    CHECK(dnnl_primitive_attr_set_post_ops(attributes, ops));
    return attributes;
}

static dnnl_primitive_attr_t followed_by(dnnl_alg_kind_t function, float alpha)
{
    dnnl_post_ops_t ops;
    CHECK(dnnl_post_ops_create(&ops));
    CHECK(dnnl_post_ops_append_eltwise(ops, function, alpha, 0));
    return attributes_with(ops);
}

static dnnl_primitive_attr_t added_to_output(void)
{
    dnnl_post_ops_t ops;
    CHECK(dnnl_post_ops_create(&ops));
    CHECK(dnnl_post_ops_append_sum(ops, 1, 0, dnnl_data_type_undef));
    return attributes_with(ops);
}

static Layout matrices(const Gemm *g, dnnl_data_type_t type, long rows, long columns, long next,
                       long row, bool is_transposed)
{
    const dnnl_dims_t dims = {g->batch, rows, columns};
    const dnnl_dims_t strides = {next, is_transposed ? 1 : row, is_transposed ? row : 1};
    dnnl_memory_desc_t layout;
    CHECK(dnnl_memory_desc_create_with_strides(&layout, 3, dims, type, strides));
    return layout;
}

/* With a bias, a relu follows. */
static Call plan_matmul_with_bias(const Gemm *g, const float *bias)
{
    dnnl_data_type_t in = g->traits & I8 ? dnnl_s8 : dnnl_f32, out = g->traits & I8 ? dnnl_s32 : in;
    Layout a = matrices(g, in, g->m, g->k, g->a_next, g->a_row, g->traits & TA);
    Layout b = matrices(g, in, g->k, g->n, g->b_next, g->b_row, g->traits & TB);
    Layout c = matrices(g, out, g->m, g->n, g->m * g->n, g->n, false);
    Layout row = bias ? LAYOUT(abc, 1, 1, g->n) : NULL;
    dnnl_primitive_attr_t after = bias              ? followed_by(dnnl_eltwise_relu, 0)
                                  : g->alpha != 1   ? followed_by(dnnl_eltwise_linear, g->alpha)
                                  : g->traits & ADD ? added_to_output()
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
        CHECK(dnnl_sgemm(g->traits & TA ? 'T' : 'N', g->traits & TB ? 'T' : 'N', g->m, g->n, g->k,
                         g->alpha, g->a + i * g->a_next, g->a_row, g->b + i * g->b_next, g->b_row,
                         g->traits & ADD ? 1 : 0, g->c + i * g->m * g->n, g->n));
}

static void run_byte_gemm(void *state)
{
    const Gemm *g = state;
    CHECK(dnnl_gemm_s8s8s32('N', 'N', 'F', g->m, g->n, g->k, 1, (const void *)g->a, g->a_row, 0,
                            (const void *)g->b, g->b_row, 0, 0, (void *)g->c, g->n, &(int32_t){0}));
}

static Call plan_gemm(const Gemm *gemm, void *library)
{
    (void)library;
    return CALL(gemm->traits & I8 ? run_byte_gemm : run_sgemm, *gemm);
}

static Call plan_reorder(Layout from, const float *source, Layout to, float *destination)
{
    Primitive p = {0};
    CHECK(dnnl_reorder_primitive_desc_create(&p.description, from, engine, to, engine, NULL));
    bind(&p, DNNL_ARG_SRC, from, source);
    return finish(&p, to, destination);
}

static float *new_buffer(Layout layout)
{
    return new_floats((long)(dnnl_memory_desc_get_size(layout) / sizeof(float)));
}

static Layout weights_of(const Problem *problem, Layer l, bool is_packed)
{
    if (problem->family == DWCONV)
        return layout_of(is_packed ? dnnl_format_tag_any : dnnl_hwigo,
                         (dnnl_dims_t){l.channels, 1, 1, l.window, l.window}, 5);
    dnnl_format_tag_t plain = problem->traits & NCHW ? dnnl_oihw : dnnl_hwio;
    return layout_of(is_packed ? dnnl_format_tag_any : plain,
                     (dnnl_dims_t){l.filters, l.channels, l.window, l.window}, 4);
}

static void bind_packed_weights(Primitive *p, const Problem *problem, Layer l)
{
    Layout layout = dnnl_primitive_desc_query_md(p->description, dnnl_query_weights_md, 0);
    float *packed = new_buffer(layout);
    execute(plan_reorder(weights_of(problem, l, false), problem->in[1], layout, packed).state);
    bind(p, DNNL_ARG_WEIGHTS, layout, packed);
    bind(p, DNNL_ARG_BIAS, LAYOUT(a, l.filters), problem->in[2]);
}

static Layout image_of(dnnl_format_tag_t tag, long channels, long size)
{
    return layout_of(tag, (dnnl_dims_t){1, channels, size, size}, 4);
}

/* The layouts that a convolution or a pooling works in, and its method. */
typedef struct {
    dnnl_format_tag_t from, to;
    dnnl_alg_kind_t convolution;
} Way;

static bool describe_layer(Primitive *p, const Problem *problem, Layer l, Way way)
{
    const dnnl_dims_t strides = {l.stride, l.stride}, window = {l.window, l.window}, zeros = {0};
    Layout x = image_of(way.from, l.channels, l.size), y = image_of(way.to, l.filters, l.side);
    if (problem->num_inputs == 1) {
        dnnl_alg_kind_t kind =
            problem->family == MAXPOOL ? dnnl_pooling_max : dnnl_pooling_avg_include_padding;
        return way.from == way.to && way.convolution == dnnl_convolution_direct &&
               dnnl_pooling_forward_primitive_desc_create(
                   &p->description, engine, dnnl_forward_inference, kind, x, y, strides, window,
                   zeros, zeros, zeros, NULL) == dnnl_success;
    }
    return dnnl_convolution_forward_primitive_desc_create(
               &p->description, engine, dnnl_forward_inference, way.convolution, x,
               weights_of(problem, l, true), LAYOUT(a, l.filters), y, strides, zeros, zeros, zeros,
               followed_by(dnnl_eltwise_relu, 0)) == dnnl_success;
}

/* Its reference code is for layouts that it has no kernel for, and takes seconds. */
static bool is_reference(const Primitive *p)
{
    const char *name;
    CHECK(dnnl_primitive_desc_query(p->description, dnnl_query_impl_info_str, 0, &name));
    return strncmp(name, "ref", 3) == 0;
}

/* Images that the way wants in another layout than the problem's are reordered on the clock. */
static void enter_layer_in(Way way, const char *name, const Problem *problem)
{
    const Layer l = layer_of(problem->family, problem->dims);
    dnnl_format_tag_t plain = problem->traits & NCHW ? dnnl_nchw : dnnl_nhwc;
    Primitive p = {0};
    if (!describe_layer(&p, problem, l, way) || is_reference(&p))
        return;
    Layout x = image_of(way.from, l.channels, l.size), y = image_of(way.to, l.filters, l.side);
    float *image = way.from == plain ? problem->in[0] : new_buffer(x);
    float *result = way.to == plain ? problem->out : new_buffer(y);
    Entrant *entrant = enter(name);
    if (way.from != plain)
        add_call(entrant,
                 plan_reorder(image_of(plain, l.channels, l.size), problem->in[0], x, image));
    bind(&p, DNNL_ARG_SRC, x, image);
    if (problem->num_inputs > 1)
        bind_packed_weights(&p, problem, l);
    add_call(entrant, finish(&p, y, result));
    if (way.to != plain)
        add_call(entrant,
                 plan_reorder(y, result, image_of(plain, l.filters, l.side), problem->out));
}

static void enter_layer(const char *name, const Problem *problem)
{
    static const Way ways[] = {
        {dnnl_nhwc, dnnl_nhwc, dnnl_convolution_direct},
        {dnnl_nhwc, dnnl_nhwc, dnnl_convolution_winograd},
        {dnnl_nchw, dnnl_nchw, dnnl_convolution_direct},
        {dnnl_nChw16c, dnnl_nChw16c, dnnl_convolution_direct},
        {dnnl_nChw8c, dnnl_nChw8c, dnnl_convolution_direct},
        {dnnl_nchw, dnnl_nChw16c, dnnl_convolution_direct},
        {dnnl_nchw, dnnl_nChw8c, dnnl_convolution_direct},
    };
    for (const Way *way = ways; way < ways + sizeof ways / sizeof *ways; way++)
        if (problem->traits & NCHW || way->from == dnnl_nhwc)
            enter_layer_in(*way, name, problem);
}

static Call plan_sum(const Problem *problem, Layout rows, Layout sums)
{
    Primitive p = {0};
    if (dnnl_reduction_primitive_desc_create(&p.description, engine, dnnl_reduction_sum, rows, sums,
                                             0, 0, NULL) != dnnl_success)
        return (Call){0};
    bind(&p, DNNL_ARG_SRC, rows, problem->in[0]);
    return finish(&p, sums, problem->out);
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
    case DENSE: {
        Gemm gemm = dense_gemm(1, d[0], d[1], d[2], 0, p->in[0], p->in[1], p->out);
        return plan_matmul_with_bias(&gemm, p->in[2]);
    }
    case ROWSUM:
        return plan_sum(p, rows, LAYOUT(ab, d[0], 1));
    case COLSUM:
        return plan_sum(p, rows, LAYOUT(ab, 1, d[1]));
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
    if (is_layer(problem->family))
        enter_layer(name, problem);
    if (!(problem->traits & F64)) {
        enter_with_gemm(name, problem, plan_matmul, NULL);
        enter_with_gemm(name, problem, plan_gemm, NULL);
    }
    const dnnl_version_t *version = dnnl_version();
    snprintf(about, sizeof about, "%d.%d.%d, %s", version->major, version->minor, version->patch,
             dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa()));
    return about;
}
