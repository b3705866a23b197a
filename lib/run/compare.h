/* Decides whether two runs of a function agree. ir-check(1) states the tolerances. */
#pragma once

#include "run/outcome.h"
#include "target/target.h"

typedef struct {
    FpMode fp;
    Type *coarsest; /* the least precise float that the program computes in, or NULL */
} Tolerance;

Tolerance tolerance_for(const Op *module, FpMode fp);

/* One array that both runs give, as scalars. */
typedef struct {
    const char *label;
    Array expected, actual;
    double relative; /* 0 for bit for bit */
    double typical;  /* the magnitude that smaller elements are judged by */
    float *slack;    /* more error allowed, per element in row-major order; or NULL */
} Comparison;

typedef struct {
    const char *message; /* NULL if they agree */
    bool is_in_floats;
    double error;
} Difference;

Comparison start_comparison(const char *label, const Array *expected, const Array *actual,
                            Tolerance tolerance);
void finish_comparison(Comparison *comparison);
Difference first_difference(const Comparison *comparison);
/* No element could differ: each is a NaN or is allowed any value. */
bool is_vacuous(const Comparison *comparison);

/* Allows anything wherever `other`, a run with other unspecified contents, differs. False if
 * that is nowhere. */
bool allow_unspecified(Comparison *comparison, const Array *other);
/* A copy in which each float is off by a rounding error or so. NULL if memory runs out. */
Array *perturbed_copy(const Array *input, uint64_t *random_state);
/* Allows a multiple of how far `other`, a run on perturbed inputs, moved each element. Returns the
 * most that it allowed. */
double allow_sensitivity(Comparison *comparison, const Array *other, Tolerance tolerance);

/* What is wrong with the first line that differs, or NULL. */
const char *printed_difference(const Printout *expected, const Printout *actual,
                               Tolerance tolerance);
