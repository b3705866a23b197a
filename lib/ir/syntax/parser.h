/*
 * The parser, as directives see it. An error does not return: it unwinds to `read_module`.
 *
 * Nothing is verified yet while a directive runs: check a type's kind before looking inside it.
 */
#pragma once

#include "ir/op.h"

typedef struct Parser Parser;

/* Tokens. `token` is a keyword or punctuation. */

_Noreturn void syntax_error(Parser *p, Location location, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Where the next token starts. */
Location here(Parser *p);
/* Consumes nothing. `peek(p, "%")` asks whether a value is next. */
bool peek(Parser *p, const char *token);
bool accept(Parser *p, const char *token);
void expect(Parser *p, const char *token);
/* for (bool more = list_begin(p, "(", ")"); more; more = list_next(p, ")")) ... */
bool list_begin(Parser *p, const char *open, const char *close);
bool list_next(Parser *p, const char *close);
#define FOR_LIST(p, open, close)                                                                   \
    for (bool more_ = list_begin(p, open, close); more_; more_ = list_next(p, close))

/* Interned, as is the name of a symbol, which comes without its @. */
const char *parse_keyword(Parser *p);
const char *parse_symbol_name(Parser *p);
bool peek_integer(Parser *p);
int64_t parse_integer(Parser *p);
/* [1, 2] */
Ints parse_integers(Parser *p);

/* Types and attributes. */

Type *parse_type(Parser *p);
/* A function type. */
Type *parse_signature(Parser *p);
/* One or more, separated by commas. */
Types parse_types(Parser *p);
/* `-> T`, `-> (T, U)`, or nothing. */
Types parse_arrow_types(Parser *p);
Attr *parse_attribute(Parser *p);
/* A number or elements of a type that is known, and so not written: `dense<0>`. */
Attr *parse_attribute_of_type(Parser *p, Type *type);
/* `%i * 2 + symbol(%n)`. Values not yet in `dims` or `symbols` are added to them. */
Expr *parse_expr_of_values(Parser *p, Values *dims, Values *symbols);

/* Values. One that is defined further down has an opaque type until `resolve` gives it one. */

Value *parse_operand(Parser *p);
/* None or more, separated by commas. */
Values parse_operands(Parser *p);
/* The same between brackets. */
Values parse_operands_in(Parser *p, const char *open, const char *close);
/* `%a, %b : T, U`, or nothing. */
Values parse_typed_operands(Parser *p);
/* `[%a, 4]` gives DYNAMIC, 4 and adds %a to `values`. */
Ints parse_mixed(Parser *p, const char *open, const char *close, Values *values);
/* An error unless the value has this type. Not needed where the row has a relation. */
void resolve(Parser *p, Value *value, Type *type);
void resolve_all(Parser *p, Values values, Types types);

/* A name for a region's argument, of type index until its `type` is assigned. */
Value *parse_argument(Parser *p);
/* `(%a = %x, %b = %y)`: adds to `arguments`, and returns the values. */
Values parse_assignments(Parser *p, Values *arguments);
/* Gives the last `types.count` arguments, and the `inits`, these types. */
void resolve_assignments(Parser *p, Values arguments, Values inits, Types types);

/* The op being assembled. Groups and attributes go by the names in its row. */

const char *assembled_name(Parser *p);
void add_operand(Parser *p, const char *group, Value *value);
void add_operands(Parser *p, const char *group, Values values);
/* Of a group of operands or of results, as `type($group)` would read them. */
void add_type(Parser *p, const char *group, Type *type);
void add_types(Parser *p, const char *group, Types types);
void add_attribute(Parser *p, const char *name, Attr *value);
/* What was added or read so far. The lists last until the op is finished. */
Values assembled_operands(Parser *p, const char *group);
Types assembled_types(Parser *p, const char *group);
Attr *assembled_attribute(Parser *p, const char *name);
/* An optional `{...}`, and an optional `attributes {...}`. */
void parse_attr_dict(Parser *p);
void parse_attr_dict_with_keyword(Parser *p);
/* The next region. Without `arguments`, its entry block may declare some in a label. */
Region *parse_region(Parser *p, Values arguments);
/* The next region, empty, for the directive to fill or not. Missing last regions are empty too. */
Region *add_region(Parser *p);
/* For a region that is written after later ones. */
void parse_region_into(Parser *p, Region *region, Values arguments);
/* Reads ^bb1 and makes it the next successor. */
void parse_successor(Parser *p);
/* Drops a `loc(...)` if one is next. */
void skip_location(Parser *p);
