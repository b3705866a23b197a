/* Runs two programs on the same inputs and compares all that they let a caller observe. */
#pragma once

#include "run/inputs.h"
#include "run/native.h"
#include "target/target.h"

typedef struct {
    const char *entry; /* NULL for every public function */
    bool native;       /* compile the candidate */
    bool interpret;    /* never compile for the sake of speed */
    NativeOptions running;
} CheckOptions;

typedef VEC(Diagnostic) Diagnostics;

/* A reference, with what it gave: it runs once, however many candidates it is compared with. */
typedef struct Checker Checker;

/* Keeps all three pointers, and may change the reference's attributes. NULL on failure. */
Checker *start_checker(Op *reference, const CheckOptions *options, const InputOptions *inputs,
                       Diagnostics *warnings, Diagnostic *error);
/* `fp` decides the tolerance. */
bool check_candidate(Checker *checker, Op *candidate, FpMode fp, Diagnostic *error);
/* The arguments of the first function, which stay the checker's. */
Arrays checker_inputs(const Checker *checker);
/* For a form of that function that the caller has run on them. Takes over `actual`. */
bool check_outcome(Checker *checker, Outcome actual, FpMode fp, Diagnostic *error);
/* Accepts NULL. */
void finish_checker(Checker *checker);
