/*
 * The body of one C function: its statements, and the names in scope. A variable that nothing
 * reads is left out, with all that is assigned to it, so the C compiler has nothing to warn of.
 */
#pragma once

#include "support/map.h"
#include "support/text.h"

typedef struct {
    VEC(struct Line *) lines;
    VEC(struct Variable *) visible; /* innermost last */
    Ints scope_starts;              /* positions in `visible` */
    Map by_name, last_suffix;
    const Map *globals; /* names that a variable may not take */
} Code;

/* A new variable in the present scope, called `wanted` as nearly as may be. */
const char *code_name(Code *code, const char *wanted);

void code_statement(Code *code, const char *text);
/* These two do nothing but set the variable `name`. */
void code_declaration(Code *code, const char *name, const char *text);
void code_assignment(Code *code, const char *name, const char *text);
/* "DECLARED = CALL;", or the call alone if nothing reads `name`. */
void code_call(Code *code, const char *declared, const char *name, const char *call);
/* `head` and a brace, which starts a scope. `head` may be empty. */
void code_open(Code *code, const char *head);
/* As `code_open`, for a head that declares a variable. Call it before naming that. */
void code_enter_scope(Code *code);
void code_head(Code *code, const char *head);
/* "} else {" */
void code_reopen(Code *code, const char *head);
void code_close(Code *code);
void code_label(Code *code, const char *text);

/* The signature and the body in braces. Unread `parameters` are cast to void. */
void code_write(Code *code, const char *signature, Strings parameters, Text *out);
/* One statement, broken into lines of about 100 columns. */
void write_wrapped(Text *out, int indent, const char *text);
/* "a, b" */
const char *comma_list(Strings items);
/* "float x", "float *x" */
const char *declarator(const char *type, const char *name);
