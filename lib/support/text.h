/* A growing string on the heap. `{0}` is empty; `bytes` is NUL-terminated once anything is added.
 */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "support/vec.h"

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef struct {
    char *bytes;
    size_t length, capacity;
} Text;

void text_bytes(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_char(Text *text, char c);
void text_int(Text *text, int64_t value);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void text_free(Text *text);
/* Frees the text and returns its interned content. */
const char *text_finish(Text *text);

/* An interned string. */
const char *formatted(const char *format, ...) PRINTF_LIKE(1, 2);
/* "6, 16" */
const char *ints_text(Ints list);
/* The candidate that `word` is most likely a misspelling of, or NULL if none is close. */
const char *nearest_word(const char *word, Strings candidates);
