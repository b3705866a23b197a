/* Source text, places in it, and the errors and notes that point at them. */
#pragma once

#include <stdbool.h>

#include "support/text.h"

/* A pointer into a registered source, or NULL for nowhere. */
typedef const char *Location;

typedef struct Source {
    const char *name;
    const char *text; /* NUL-terminated, without a byte-order mark */
    size_t length;
    size_t mark_length; /* of the byte-order mark that comes before `text` in the file */
    struct Source *next;
} Source;

typedef struct {
    Location location;
    const char *message;
} Diagnostic;

/* `text` is kept, not copied, and has a NUL at `length`. */
const Source *source_from_text(const char *name, const char *text, size_t length);
/* NULL or "-" reads standard input. Returns NULL on failure. */
const Source *source_read(const char *path, Diagnostic *error);

/* Records the message and returns false, so that `return fail(...)` reads well. */
bool fail(Diagnostic *error, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
bool vfail(Diagnostic *error, Location location, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);
/* Gives an error that has no location this one, and returns false. */
bool locate_error(Diagnostic *error, Location location);

/* "FILE:LINE:COL: SEVERITY: MESSAGE [PROGRAM]", then the line and a caret if `with_excerpt`. */
void render_diagnostic(Text *out, const Diagnostic *diagnostic, const char *severity,
                       const char *program, bool with_excerpt);

/* Says what was applied or skipped. Costs nothing unless a listener is set, as `-v` does. */
void note(Location location, const char *format, ...) PRINTF_LIKE(2, 3);
void on_note(void (*listener)(const Diagnostic *));
