/* The `ir.tag` attribute, by which one step names an op or loop for a later one. */
#pragma once

#include "dialect/ops.h"

/* NULL if there is none. */
const char *tag_of(const Op *op);
/* A NULL or empty tag removes it. */
void set_tag(Op *op, const char *tag);
/* Turns TAG into TAG.tail on `op` and all that it holds. */
void tag_as_tail(Op *op);
