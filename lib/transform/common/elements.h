/* The memory of constants that steps compute, which for a model is most of all that is used. */
#pragma once

#include "ir/op.h"

/* Zeroed room for a tensor, outside the arena. Give it to `free` or to `adopt_elements`. */
void *allocate_elements(Type *shaped);
/* Frees `data` unless the attribute keeps it. */
Attr *adopt_elements(Type *shaped, void *data);
/* What has been adopted so far is never discarded. */
void keep_adopted_elements(void);
/* Discards what has been adopted since then and that `module`, its only holder, no longer has. */
void discard_unused_elements(const Op *module);
