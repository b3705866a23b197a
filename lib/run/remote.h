/* Runs a compiled program through a user's command, which may not see this machine's files. */
#pragma once

#include "support/diagnostic.h"

typedef struct {
    const char *program, *input, *weights, *output, *printed;
} RunFiles;

/*
 * Runs `PROGRAM INPUT WEIGHTS OUTPUT WORDS... >PRINTED` through `runner`, or through $RUNNER if
 * that is NULL. Each word is a number. Gives NULL, or how the run ended.
 */
const char *run_through(const char *runner, RunFiles files, Strings words, double seconds);
