/* Views of the IR for a person: an outline of its loops, and a picture of its dataflow. */
#pragma once

#include "analysis/numbers.h"
#include "transform/step.h"

/* `numbers` has what is known of the function's arguments. */
void write_outline(Text *out, const Context *context, Op *function, Numbers *numbers);
/* What would not become vector code, and why. The module stays as it is. */
void write_scalar_remains(Text *out, const Context *context, const Op *module);
/* In Graphviz's language. */
void write_dataflow(Text *out, Ops functions);

/* "%bias" or "%3" */
const char *value_label(const Value *value);
/* The most vector registers (or float registers) that the values of a loop's body need at once. */
int64_t registers_in(const Target *target, const Op *loop);
/* It has no loop in it, and no structured op. */
bool is_innermost(const Op *loop);
