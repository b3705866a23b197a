/* The operands of each family. */
#include <stdlib.h>
#include <string.h>

#include "bench.h"

static const struct {
    const char *name;
    int num_dims;
} families[] = {
    [GEMM] = {"gemm", 3},           [GEMV] = {"gemv", 2},           [BMM] = {"bmm", 4},
    [DENSE] = {"dense", 3},         [CONV] = {"conv", 5},           [DWCONV] = {"dwconv", 4},
    [SOFTMAX] = {"softmax", 2},     [LAYERNORM] = {"layernorm", 2}, [GELU] = {"gelu", 2},
    [ATTENTION] = {"attention", 3}, [TRANSPOSE] = {"transpose", 2},
};

typedef struct {
    long in[MAX_INPUTS], out;
    long depth; /* multiply-adds per element of the result */
} Sizes;

static Sizes sizes_of(Family family, const long *d)
{
    long side, all = d[0] * d[1];
    switch (family) {
    case GEMM:
    case DENSE:
        return (Sizes){{d[0] * d[2], d[2] * d[1], family == DENSE ? d[1] : 0}, all, d[2]};
    case GEMV:
        return (Sizes){{all, d[1]}, d[0], d[1]};
    case BMM:
        return (Sizes){{all * d[3], d[0] * d[3] * d[2]}, all * d[2], d[3]};
    case CONV:
        side = window_positions(d[0], d[3], d[4]);
        return (Sizes){
            {d[0] * all, d[3] * d[3] * d[1] * d[2], d[2]}, side * side * d[2], d[3] * d[3] * d[1]};
    case DWCONV:
        side = window_positions(d[0], d[2], d[3]);
        return (Sizes){{d[0] * all, d[2] * d[2] * d[1], d[1]}, side * side * d[1], d[2] * d[2]};
    case LAYERNORM:
        return (Sizes){{all, d[1], d[1]}, all, 0};
    case GELU:
        return (Sizes){{all, d[1]}, all, 0};
    case ATTENTION:
        return (Sizes){{all * d[2], all * d[2], all * d[2]}, all * d[2], 2 * d[1]};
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

static float *random_floats(long count)
{
    float *floats = new_floats(count);
    for (long i = 0; i < count; i++)
        floats[i] = (float)(2 * drand48() - 1);
    return floats;
}

Problem make_problem(int count, char **words)
{
    Problem problem = {0};
    while (problem.family <= TRANSPOSE && strcmp(families[problem.family].name, words[0]) != 0)
        problem.family++;
    if (problem.family > TRANSPOSE || families[problem.family].num_dims != count - 1)
        die("no family has this name and number of dims", words[0]);
    for (int i = 1; i < count; i++)
        problem.dims[i - 1] = strtol(words[i], NULL, 10);
    Sizes sizes = sizes_of(problem.family, problem.dims);
    for (int i = 0; i < MAX_INPUTS && sizes.in[i]; i++)
        problem.in[problem.num_inputs++] = random_floats(sizes.in[i]);
    problem.out = new_floats(sizes.out);
    problem.out_size = sizes.out;
    problem.flops = 2.0 * (double)sizes.out * (double)sizes.depth;
    return problem;
}
