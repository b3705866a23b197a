/* What the shell's completion asks a program. */
#pragma once

#include "support/options.h"

/* One a line: the values of the flag `before`, where they can be listed; for "--", the flags. */
void list_completions(Text *out, OptionGroups groups, const char *before);
