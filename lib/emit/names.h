/* Text from the input as C identifiers, comments and strings, which it cannot break out of. */
#pragma once

#include "support/text.h"

/* An identifier like `name` that no keyword, macro or helper has. Interned. */
const char *local_identifier(const char *name);
/* The same, and no function of the C library has it either. */
const char *global_identifier(const char *name);
bool is_identifier(const char *name);

/* The standard headers that generated C may need, in order. */
Strings standard_headers(void);
/* The one of them that declares the interned name, or NULL. */
const char *header_declaring(const char *name);
/* The next identifier outside comments and literals, interned; `*code` moves past it. Or NULL. */
const char *next_identifier(const char **code);

/* On one line. */
const char *comment_text(const char *text);
/* With its quotes. */
const char *string_literal(const char *bytes, size_t length);
