/* The C program round a compiled module, and the files that carry operands to and from it. */
#pragma once

#include "ir/op.h"
#include "run/outcome.h"

typedef struct {
    double seconds; /* of one call, in the fastest batch */
    double threads; /* that OpenMP offered */
} Timing;

typedef struct {
    bool has_weights;   /* the functions take a weights file */
    const char *header; /* that declares them, if they are to be timed; else NULL */
} DriverOptions;

/* The source of a program that calls function `i`, of type `signatures[i]`, as `c_names[i]`. */
void write_driver(Text *out, Strings c_names, Types signatures, DriverOptions options);
void encode_arguments(Text *out, Type *signature, Arrays arguments);
/*
 * Fills in the results and arguments of `outcome`, and `timing` unless that is NULL. Gives NULL, or
 * what the function did wrong.
 */
const char *decode_outcome(const Text *file, Type *signature, Arrays arguments, Outcome *outcome,
                           Timing *timing);
