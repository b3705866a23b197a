/*
 * Tables of C text, as ir-target(5) describes them. A row is an expression in which $0, $1... are
 * its arguments and ${key} is another row, or else the definition of a helper function.
 */
#pragma once

#include "ir/type.h"
#include "support/map.h"
#include "support/yaml.h"

/* The rows of one scalar type or one register type. */
typedef struct Rows Rows;
struct Rows {
    Type *element;
    const char *name;         /* of a register type */
    int lanes;                /* 0 for a scalar */
    VEC(const Yaml *) tables; /* the first that has a key decides */
    Map *helpers;             /* gains the definition of each helper, by its interned name */
    /* What `qualifier` stands for in ${qualifier:key}, or NULL. */
    Rows *(*related)(const Rows *rows, const char *qualifier);
    void *owner;
    Map expanded;
};

/* Adds a row that goes before those of the tables. */
void rows_define(Rows *rows, const char *key, const char *text);
/* The row with only its arguments left open. NULL if `rows` is, or it or one it needs is missing.
 */
const char *row(Rows *rows, const char *key);

/* Puts the arguments in, in parentheses where C needs them. NULL if anything given is NULL. */
const char *fill(const char *template, Strings arguments);
#define TEXTS(...) LIST(Strings, const char *, __VA_ARGS__)
#define FILL(template, ...) fill(template, TEXTS(__VA_ARGS__))
#define APPLY(rows, key, ...) fill(row(rows, key), TEXTS(__VA_ARGS__))
/* "$3" */
const char *placeholder(int argument);
/* Per argument, how often the template names it. */
Ints argument_uses(const char *template, int count);

static inline bool is_word_character(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* 1 for an opening bracket, -1 for a closing one. */
static inline int bracket_step(char c)
{
    return (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
}
