/* The last stage of ir-emit-c and of ir-compile. */
#pragma once

#include "cli/program.h"

typedef struct {
    const char *header, *weights, *prefix;
} COptions;

extern const Option c_options[];

/* Makes the C the job's output, and the header and the weights further files. */
bool emit_job(Job *job, const COptions *options, Diagnostic *error);
/* The same for forms of the job's module, one for each of its targets. */
bool emit_job_variants(Job *job, Ops modules, const COptions *options, Diagnostic *error);
