/* What the libFuzzer targets share. */
#pragma once

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "support/arena.h"
#include "support/diagnostic.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/*
 * The arena only grows, so a process has to end some time. On SIGUSR1 libFuzzer finishes the input
 * and exits cleanly, and under -fork its parent keeps what was found and starts the next process.
 */
static inline void retire_when_large(void)
{
    enum { MAX_KILOBYTES = 1 << 20 };
    struct rusage usage;
    if (!getrusage(RUSAGE_SELF, &usage) && usage.ru_maxrss > MAX_KILOBYTES)
        raise(SIGUSR1);
}

/* The library keeps pointers into a source, so it gets a copy that lasts. */
static inline const Source *lasting_source(const char *name, const void *bytes, size_t size)
{
    return source_from_text(name, memcpy(arena_alloc(size + 1), bytes, size), size);
}

/* Refusing an input is fine, as long as the reason can be shown. */
static inline void render_refusal(const Diagnostic *error)
{
    Text text = {0};
    render_diagnostic(&text, error, "error", "fuzz", true);
    text_free(&text);
}

static inline void require(bool holds, const char *promise, const char *detail)
{
    if (holds)
        return;
    fprintf(stderr, "broken promise: %s\n%s\n", promise, detail);
    abort();
}

/* Frees both. */
static inline void require_same(Text *first, Text *second, const char *promise)
{
    require(first->length == second->length && !memcmp(first->bytes, second->bytes, first->length),
            promise, first->bytes);
    text_free(first);
    text_free(second);
}
