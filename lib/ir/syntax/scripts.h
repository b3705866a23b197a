/* What a reader of transform scripts needs of the parser, besides what directives see. */
#pragma once

#include "ir/syntax/parser.h"

/* Reads the op that `p` stands at. `module` tells apart the modules that such ops are in. */
typedef void ScriptReader(Parser *p, const Op *module, void *context);

/* Calls `read` for each op of the transform dialect in a module of `source`, with its aliases. */
bool read_scripts(const Source *source, ScriptReader *read, void *context, Diagnostic *error);

_Noreturn void expected(Parser *p, const char *what);
/* A keyword or a string. */
const char *parse_key(Parser *p);
bool peek_attribute(Parser *p);
/* A name that starts with `sigil`, such as %x or ^bb0. Interned, with the sigil. */
const char *parse_sigil_name(Parser *p, const char *sigil);
/* `{ op }`, for an op of the payload's dialects. It is not verified. */
Op *parse_enclosed_op(Parser *p);
/* Brackets the reading of something that can nest. */
void descend(Parser *p);
void ascend(Parser *p);
