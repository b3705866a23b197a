/* Temporary files, and the child processes that work on them. */
#pragma once

#include "support/diagnostic.h"
#include "support/pieces.h"

/*
 * A new path in a private folder. Both go when the program exits or is interrupted. Only the first
 * call can fail, and then gives NULL.
 */
const char *temporary_path(const char *name, Diagnostic *error);
/* For a temporary file that has to be elsewhere. */
void remove_on_interruption(const char *path);
bool write_pieces(const char *path, Pieces pieces, Diagnostic *error);
bool write_file(const char *path, const Text *text, Diagnostic *error);
bool read_file(const char *path, Text *text, Diagnostic *error);
/* With those above it. It may exist already. */
bool make_folders(const char *path, Diagnostic *error);

typedef struct {
    const char *input;  /* NULL to share standard input */
    const char *output; /* NULL for standard error */
    bool is_quiet;      /* its standard error is dropped */
    double seconds;     /* after which it is killed, with all that it started; 0 for no limit */
} ProcessOptions;

/* Gives NULL if it exits with 0, else how it ended: "was killed by signal 11 (Segmentation fault)".
 */
const char *run_process(Strings arguments, ProcessOptions options);
/* The same for `work` in a copy of this process. Only files, and why it failed, come back. */
const char *run_forked(bool (*work)(void *context, Diagnostic *error), void *context,
                       double seconds);

/* From now on SIGINT and SIGTERM end only the children. */
void survive_interruption(void);
bool is_interrupted(void);
/* On a clock that only goes forward. */
double seconds_now(void);
