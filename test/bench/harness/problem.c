/* The operands of each family. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

static const struct {
    const char *name;
    int num_dims; /* 0 if it varies */
} families[NUM_FAMILIES] = {
    [GEMM] = {"gemm", 3},       [GEMV] = {"gemv", 2},           [BMM] = {"bmm", 4},
    [DENSE] = {"dense", 3},     [EINSUM] = {"einsum", 6},       [SCORES] = {"scores", 5},
    [CONV] = {"conv", 5},       [DWCONV] = {"dwconv", 4},       [MAXPOOL] = {"maxpool", 4},
    [AVGPOOL] = {"avgpool", 4}, [ROWSUM] = {"rowsum", 2},       [COLSUM] = {"colsum", 2},
    [BLUR] = {"blur", 2},       [SOFTMAX] = {"softmax", 2},     [LAYERNORM] = {"layernorm", 2},
    [GELU] = {"gelu", 2},       [ATTENTION] = {"attention", 3}, [TRANSPOSE] = {"transpose", 2},
    [BUFFERS] = {"buffers", 0},
};

/* In the order of their bits. */
static const char *const trait_names[] = {"ta", "tb", "add", "f64", "i8", "nchw", NULL};

typedef struct {
    long in[MAX_INPUTS], out;
    long depth; /* multiply-adds per element of the result */
} Sizes;

static Sizes layer_sizes(Family family, Layer l)
{
    long image = l.size * l.size * l.channels, out = l.side * l.side * l.filters;
    long depth = l.window * l.window * (family == CONV ? l.channels : 1);
    if (l.window > l.size)
        die("the window is larger than the image", families[family].name);
    if (family == MAXPOOL || family == AVGPOOL)
        return (Sizes){{image}, out, 0};
    return (Sizes){{image, depth * l.filters, l.filters}, out, depth};
}

static Sizes buffer_sizes(const long *d)
{
    Sizes sizes = {0};
    int i = 0;
    for (; i < MAX_INPUTS && d[i + 1]; i++)
        sizes.in[i] = d[i];
    if (i == 0 || d[i + 1])
        die("buffers", "a kernel has one to three inputs and an output");
    sizes.out = d[i];
    return sizes;
}

static Sizes sizes_of(Family family, const long *d)
{
    long all = d[0] * d[1];
    if (is_layer(family))
        return layer_sizes(family, layer_of(family, d));
    switch (family) {
    case GEMM:
    case DENSE:
        return (Sizes){{d[0] * d[2], d[2] * d[1], family == DENSE ? d[1] : 0}, all, d[2]};
    case GEMV:
        return (Sizes){{all, d[1]}, d[0], d[1]};
    case BMM:
        return (Sizes){{all * d[3], d[0] * d[3] * d[2]}, all * d[2], d[3]};
    case EINSUM:
        return (Sizes){
            {all * d[4] * d[5], d[2] * d[3] * d[4] * d[5]}, all * d[2] * d[3], d[4] * d[5]};
    case SCORES:
        return (Sizes){{all * d[2] * d[4], all * d[3] * d[4]}, all * d[2] * d[3], d[4]};
    case ROWSUM:
    case COLSUM:
        return (Sizes){{all}, d[family == COLSUM], 0};
    case BLUR:
        return (Sizes){{(d[0] + 2) * (d[1] + 2)}, all, 0};
    case LAYERNORM:
        return (Sizes){{all, d[1], d[1]}, all, 0};
    case GELU:
        return (Sizes){{all, d[1]}, all, 0};
    case ATTENTION:
        return (Sizes){{all * d[2], all * d[2], all * d[2]}, all * d[2], 2 * d[1]};
    case BUFFERS:
        return buffer_sizes(d);
    default:
        return (Sizes){{all}, all, 0};
    }
}

float *new_floats(long count)
{
    enum { LINE = 64 };
    float *floats = aligned_alloc(LINE, ((size_t)count * sizeof(float) / LINE + 1) * LINE);
    if (!floats)
        die("out of memory", "try a smaller row");
    return floats;
}

static void *new_operand(const Problem *problem, long count)
{
    return new_floats(problem->traits & F64 ? 2 * count : count);
}

static void set_float(const Problem *problem, void *operand, long index, double value)
{
    if (problem->traits & F64)
        ((double *)operand)[index] = value;
    else
        ((float *)operand)[index] = (float)value;
}

static void *random_input(const Problem *problem, long count)
{
    void *input = new_operand(problem, count);
    for (long i = 0; i < count; i++) {
        if (problem->traits & I8)
            ((int8_t *)input)[i] = (int8_t)(lrand48() % 256 - 128);
        else
            set_float(problem, input, i, 2 * drand48() - 1);
    }
    return input;
}

/* As an integer, the bits of a NaN are far beyond any sum of products of bytes. */
void reset_output(const Problem *problem)
{
    bool may_be_read = problem->traits & ADD || problem->family == BUFFERS;
    for (long i = 0; i < problem->out_size; i++)
        set_float(problem, problem->out, i, may_be_read ? (double)(1 + i % 7) : NAN);
}

double output_element(const Problem *problem, long index)
{
    const void *out = problem->out;
    if (problem->traits & I8)
        return ((const int32_t *)out)[index];
    return problem->traits & F64 ? ((const double *)out)[index] : problem->out[index];
}

static unsigned trait_named(const char *name)
{
    for (unsigned i = 0; trait_names[i]; i++)
        if (!strcmp(trait_names[i], name))
            return 1U << i;
    die("no such variation", name);
}

static Family family_named(const char *name, int num_dims)
{
    for (Family f = 0; name && f < NUM_FAMILIES; f++)
        if (!strcmp(families[f].name, name) && num_dims <= MAX_DIMS &&
            (families[f].num_dims == num_dims || !families[f].num_dims))
            return f;
    die("no family has this name and number of dims", name ? name : "");
}

Problem make_problem(int count, char **words)
{
    Problem problem = {.family = family_named(strtok(words[0], "_"), count - 1)};
    for (const char *trait; (trait = strtok(NULL, "_"));)
        problem.traits |= trait_named(trait);
    for (int i = 1; i < count; i++)
        if ((problem.dims[i - 1] = strtol(words[i], NULL, 10)) <= 0)
            die("not a size", words[i]);
    Sizes sizes = sizes_of(problem.family, problem.dims);
    for (int i = 0; i < MAX_INPUTS && sizes.in[i]; i++)
        problem.in[problem.num_inputs++] = random_input(&problem, sizes.in[i]);
    problem.out = new_operand(&problem, sizes.out);
    problem.out_size = sizes.out;
    problem.flops = 2.0 * (double)sizes.out * (double)sizes.depth;
    return problem;
}
