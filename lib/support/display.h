/* Quantities and strings as reports show them. All results are interned. */
#pragma once

#include "support/text.h"

/* "12.5 us" */
const char *duration_text(double seconds);
/* "48 KiB" */
const char *bytes_text(double bytes);
/* With its quotes. A byte that is not part of a UTF-8 character becomes U+FFFD. */
const char *json_string(const char *text);
/* The length of the UTF-8 character at `text`, or 0 if there is none. */
int character_length(const char *text);
