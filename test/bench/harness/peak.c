/* The FMA peak: enough independent chains to fill every unit, all in registers. */
#include <string.h>

#include "bench.h"

#if defined(__AVX512F__)
enum { LANES = 16, CHAINS = 24 };
#elif defined(__AVX__)
enum { LANES = 8, CHAINS = 12 };
#elif defined(__aarch64__)
enum { LANES = 4, CHAINS = 24 };
#else
enum { LANES = 4, CHAINS = 12 };
#endif
enum { TRIPS = 20000 };

typedef float Vector __attribute__((vector_size(LANES * sizeof(float))));

/* Without the attribute clang splits vectors that are wider than it prefers. */
#ifdef __clang__
__attribute__((min_vector_width(LANES * 32)))
#endif
static void
multiply_add(void *state)
{
    float *value = state;
    Vector factor, chains[CHAINS];
    memcpy(&factor, value, sizeof factor);
    for (int i = 0; i < CHAINS; i++)
        chains[i] = factor * (float)i;
    for (int trip = 0; trip < TRIPS; trip++) {
#pragma GCC unroll 24
        for (int i = 0; i < CHAINS; i++)
            chains[i] = chains[i] * factor + factor;
    }
    Vector sum = {0};
    for (int i = 0; i < CHAINS; i++)
        sum += chains[i];
    memcpy(value + LANES, &sum, sizeof sum);
}

Call peak_call(double *flops)
{
    float factor_and_sum[2 * LANES] = {0};
    for (int i = 0; i < LANES; i++)
        factor_and_sum[i] = 0.5F + 0.01F * (float)i;
    *flops = 2.0 * LANES * CHAINS * TRIPS;
    return CALL(multiply_add, factor_and_sum);
}
