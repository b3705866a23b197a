/* Temporary files, and the child processes that work on them. */
#pragma once

#include "support/diagnostic.h"

/*
 * A new path in a private folder. Both go when the program exits or is interrupted. Only the first
 * call can fail, and then gives NULL.
 */
const char *temporary_path(const char *name, Diagnostic *error);
bool write_file(const char *path, const Text *text, Diagnostic *error);
bool read_file(const char *path, Text *text, Diagnostic *error);

/*
 * Runs a program with its standard output in `output_path`, or if that is NULL on standard error.
 * Gives NULL if it exits with 0, else how it ended: "was killed by signal 11 (Segmentation fault)".
 */
const char *run_process(Strings arguments, const char *output_path);
