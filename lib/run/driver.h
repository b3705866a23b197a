/* The C program round a compiled module, and the files that carry operands to and from it. */
#pragma once

#include "ir/op.h"
#include "run/outcome.h"

/*
 * The source of a program that calls function `i`, of type `signatures[i]`, as `c_names[i]`. It
 * passes them the file at `weights_path`, unless that is NULL.
 */
void write_driver(Text *out, Strings c_names, Types signatures, const char *weights_path);
void encode_arguments(Text *out, Type *signature, Arrays arguments);
/* Fills in the results and arguments of `outcome`. Gives NULL, or what the function did wrong. */
const char *decode_outcome(const Text *file, Type *signature, Arrays arguments, Outcome *outcome);
