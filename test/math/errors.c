/* The harness of `measure`, which defines TARGETS and FUNCTIONS as lists for a macro. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 512, BLOCKS = 1 << 23, MAX_ULP = 4 };
#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define OVERFLOWED 0x1p128

typedef int Kernel(float *x, float *y, float *out);
#define DECLARE(target, name) Kernel target##name##_kernel;
#define DECLARE_ALL(name) TARGETS(DECLARE, name)
FUNCTIONS(DECLARE_ALL)

#define QUOTE(target, name) #target,
static const char *const targets[] = {TARGETS(QUOTE, )};

typedef struct {
    const char *name;
    double (*exact)(double x, double y);
    Kernel *kernels[COUNT(targets)];
} Function;

#define rsqrt(x) (1 / sqrt(x))
#define powf(x) pow(x, y)
#define DEFINE_EXACT(name)                                                                         \
    static double exact_##name(double x, double y)                                                 \
    {                                                                                              \
        (void)y;                                                                                   \
        return name(x);                                                                            \
    }
FUNCTIONS(DEFINE_EXACT)

#define KERNEL(target, name) target##name##_kernel,
#define ROW(name) {#name, exact_##name, {TARGETS(KERNEL, name)}},
static const Function functions[] = {FUNCTIONS(ROW)};

typedef struct {
    const Function *function;
    float limit; /* on the size of a result */
    float x[BLOCK], y[BLOCK], results[COUNT(targets)][BLOCK];
    struct {
        double ulp;
        float x, y;
    } worst[COUNT(targets)];
} Trial;

static float from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static double ulp_of(double value)
{
    return fabs(value) < FLT_MIN ? 0x1p-149 : ldexp(1, ilogb(value) - 23);
}

/* What must be exact and is not has an infinite error. */
static double error_of(const Trial *trial, float x, float result, double exact)
{
    float nearest = (float)exact;
    if (isnan(exact) || isnan(result))
        return isnan(exact) && isnan(result) ? 0 : INFINITY;
    if (!signbit(exact) != !signbit(result) || fabsf(result) > trial->limit)
        return INFINITY;
    if (x == 0 || isinf(x) || exact == 0 || fabs(exact) > OVERFLOWED * (1 + 0x1p-22))
        return result == nearest ? 0 : INFINITY;
    return fabs((isinf(result) ? copysign(OVERFLOWED, result) : result) - exact) / ulp_of(exact);
}

static void run_kernels(Trial *trial)
{
    for (int t = 0; t < COUNT(targets); t++)
        trial->function->kernels[t](trial->x, trial->y, trial->results[t]);
}

static void compare_with_libm(Trial *trial)
{
    for (int i = 0; i < BLOCK; i++) {
        double exact = trial->function->exact(trial->x[i], trial->y[i]), error = 0;
        for (int t = 0; t < COUNT(targets); t++) {
            if (!t || memcmp(&trial->results[t][i], &trial->results[t - 1][i], sizeof(float)))
                error = error_of(trial, trial->x[i], trial->results[t][i], exact);
            if (error > trial->worst[t].ulp) {
                trial->worst[t].ulp = error;
                trial->worst[t].x = trial->x[i];
                trial->worst[t].y = trial->y[i];
            }
        }
    }
}

static bool are_all(const Trial *trial, float value)
{
    int others = 0;
    for (int t = 0; t < COUNT(targets); t++)
        for (int i = 0; i < BLOCK; i++) {
            float result = trial->results[t][i];
            others += (result != value) & ((result == result) | (value == value));
        }
    return !others;
}

/*
 * Whether a block of consecutive floats can be passed over: a parabola through three exact values
 * meets two more within 0.001 ULP, and no result is as far from it as the worst error so far.
 */
static bool sets_no_record(const Trial *trial)
{
    double first = trial->x[0], span = trial->x[BLOCK - 1] - first, at[5];
    for (int i = 0; i < 5; i++)
        at[i] = trial->function->exact(first + span * i / 4, 0);
    if (!isfinite((float)at[0]) || !isfinite((float)at[4]) || (!at[0] && !at[4]))
        return memcmp(&(float){at[0]}, &(float){at[4]}, sizeof(float)) == 0 &&
               are_all(trial, (float)at[0]);
    double bend = 2 * (at[0] - 2 * at[2] + at[4]), slope = at[4] - at[0] - bend;
    double ulp = ulp_of(fmin(fabs(at[0]), fabs(at[4])));
    for (int i = 1; i < 5; i += 2)
        if (!(fabs(at[0] + (slope + bend * i / 4) * i / 4 - at[i]) < ulp / 1000))
            return false;
    int suspects = 0;
    for (int t = 0; t < COUNT(targets); t++) {
        double per_record = 1 / (fmax(trial->worst[t].ulp - 0.002, 0) * ulp);
        for (int i = 0; i < BLOCK; i++) {
            double along = i * (1.0 / (BLOCK - 1)), result = trial->results[t][i];
            float miss =
                (float)(fabs(at[0] + (slope + bend * along) * along - result) * per_record);
            suspects += !(miss < 1) | (fabsf(trial->results[t][i]) > trial->limit);
        }
    }
    return !suspects;
}

static void try_consecutive(Trial *trial, uint32_t block)
{
    for (uint32_t i = 0; i < BLOCK; i++)
        trial->x[i] = from_bits(block * BLOCK + i);
    run_kernels(trial);
    /* A block that starts a binade may hold a zero, an infinity or a root. */
    if (block * BLOCK % (1 << 23) == 0 || !sets_no_record(trial))
        compare_with_libm(trial);
}

static uint32_t random_bits(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 32);
}

/* Bases of any size, near 1, or negative with whole exponents; results over the whole range. */
static void try_powers(Trial *trial)
{
    for (int i = 0; i < BLOCK; i++) {
        float x = from_bits(i % 4 ? 0x3f000000 + (random_bits() >> 8) : random_bits() >> 1);
        float y = (float)(random_bits() * 0x1p-32 * 290 - 155) / log2f(x);
        trial->x[i] = i % 16 < 14 ? x : i % 2 ? -x : from_bits(random_bits());
        trial->y[i] = i % 16 < 14 ? y : i % 2 ? roundf(y) : from_bits(random_bits());
    }
    run_kernels(trial);
    compare_with_libm(trial);
}

/* Every pair, so that rare and usual lanes also share registers. */
static void try_special_values(Trial *trial)
{
    static const float sizes[] = {
        0,    0x1p-149f, 1e-40f,  FLT_MIN, 1e-20f, 0.5f,       0x1.fffffep-1f, 1,        1.5f,
        2,    3,         4,       10,      88.72f, 88.73f,     103.9f,         127.5f,   128,
        8192, 131073,    8388609, 0x1p24f, 1e20f,  0x1.8p127f, FLT_MAX,        INFINITY, NAN};
    int count = 2 * COUNT(sizes);
    for (int pair = 0; pair < count * count;) {
        for (int i = 0; i < BLOCK; i++, pair++) {
            int x = pair % count, y = pair / count % count;
            trial->x[i] = x % 2 ? -sizes[x / 2] : sizes[x / 2];
            trial->y[i] = y % 2 ? -sizes[y / 2] : sizes[y / 2];
        }
        run_kernels(trial);
        compare_with_libm(trial);
    }
}

static bool measure(const Function *function, uint32_t stride)
{
    bool is_bounded = strstr("tanh erf sin cos", function->name), passes = true;
    bool is_binary = !strcmp(function->name, "powf");
    Trial trial = {function, .limit = is_bounded ? 1 : INFINITY};
    try_special_values(&trial);
    for (uint32_t block = 0; block < BLOCKS; block += stride)
        if (!is_binary)
            try_consecutive(&trial, block);
        else if (block / stride % 8 == 0)
            try_powers(&trial);
    printf("%-6s", function->name);
    for (int t = 0; t < COUNT(targets); t++) {
        printf("  %s %.2f", targets[t], ceil(trial.worst[t].ulp * 100) / 100);
        if (trial.worst[t].ulp > MAX_ULP)
            printf(is_binary ? " at %a, %a" : " at %a", trial.worst[t].x, trial.worst[t].y);
        passes &= trial.worst[t].ulp <= MAX_ULP;
    }
    putchar('\n');
    fflush(stdout);
    return passes;
}

int main(int argc, char **argv)
{
    uint32_t stride = argc == 2 ? (uint32_t)strtoul(argv[1], NULL, 10) : 0;
    if (!stride || stride > BLOCKS) {
        fprintf(stderr, "the stride must be from 1 to %d\n", BLOCKS);
        return 2;
    }
    bool passes = true;
    for (int i = 0; i < COUNT(functions); i++)
        passes &= measure(&functions[i], stride);
    return !passes;
}
