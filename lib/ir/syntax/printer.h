/* The printer, as directives see it. The op is verified. Nothing here adds a leading space unless
 * it says so. */
#pragma once

#include "ir/op.h"

typedef struct Printer Printer;

/*
 * Like printf, with these conversions. Lists are separated by commas.
 *
 *   %v Value *    %t Type *    %a Attr *     %s const char *    %d int64_t (cast an int!)
 *   %V Values     %T Types     %b Block *    %@ a symbol's name %D Ints
 */
void print(Printer *p, const char *format, ...);
/* `%a, %b : T, U`, or nothing. */
void print_typed_operands(Printer *p, Values values);
/* ` -> T`, ` -> (T, U)`, or nothing. */
void print_arrow_types(Printer *p, Types types);
/* `%a, 4`, without brackets: the next of `values` for each DYNAMIC. */
void print_mixed(Printer *p, Ints constants, Values values);
/* `(%a = %x, %b = %y)`, pairing `inits` with as many of the last `arguments`. */
void print_assignments(Printer *p, Values arguments, Values inits);
/* A number or elements without the `: type`. */
void print_attribute_without_type(Printer *p, Attr *attr);
/* `%i * 2 + symbol(%n)`; `operands` are `num_dims` dims, then the symbols. */
void print_expr_of_values(Printer *p, Expr *expr, Values operands, int num_dims);

/* ` {...}` or ` attributes {...}` with what the op's format names nowhere; nothing if that is none.
 */
void print_attr_dict(Printer *p, Op *op);
void print_attr_dict_with_keyword(Printer *p, Op *op);
/* The same for any dictionary, which may be NULL, less the attributes that the format names. */
void print_attr_dict_of(Printer *p, Op *op, Attr *dictionary, const char *keyword);

/* ` {...}`. The entry block gets a label if it has arguments and `with_arguments`. */
void print_region(Printer *p, Region *region, bool with_arguments);
/* A line break within an op, as between the cases of a switch. */
void print_newline(Printer *p);
