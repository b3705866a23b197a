/* The last stage of ir-emit-c and of ir-compile. */
#pragma once

#include "cli/program.h"

typedef struct {
    const char *header, *prefix;
} COptions;

extern const Option c_options[];

/* Makes the C the job's output, and the header a further file. */
bool emit_job(Job *job, const COptions *options, Diagnostic *error);
