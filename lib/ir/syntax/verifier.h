/* What `.verify` hooks have to work with. Those that return bool fill `error` when false. */
#pragma once

#include "ir/op.h"

/* "'tensor.pad' MESSAGE" at the op. Returns false. */
bool op_error(const Op *op, Diagnostic *error, const char *format, ...) PRINTF_LIKE(3, 4);
/* In a hook whose parameters are `op` and `error`. */
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return op_error(op, error, __VA_ARGS__);                                               \
    } while (0)

/* A group of operands by its name in the row; and the one operand of a group, or NULL. */
Values operand_group(const Op *op, const char *name);
Value *operand_named(const Op *op, const char *name);

/* For a `.normalize` hook that needs the attributes which the row requires. */
bool verify_attributes(const Op *op, Diagnostic *error);

/* `what` is a plural, as in "yielded values". */
bool verify_types(const Op *op, Diagnostic *error, const char *what, Types found, Types expected);
bool verify_value_types(const Op *op, Diagnostic *error, const char *what, Values found,
                        Types expected);
/* The region is one block with these arguments, and ends in an op of kind `terminator`. */
bool verify_body(const Op *op, Diagnostic *error, int region, Types arguments, int terminator);
/* The same, and the terminator's operands have the types `yielded`. */
bool verify_yielding_body(const Op *op, Diagnostic *error, int region, Types arguments,
                          int terminator, Types yielded);
bool verify_parent(const Op *op, Diagnostic *error, int kind);

/* Equal, or one is DYNAMIC. */
bool sizes_compatible(int64_t a, int64_t b);
/* Either is unranked, or they have one rank and compatible sizes. */
bool shapes_compatible(Type *a, Type *b);
/* `count` times the same type. */
Types repeated_type(Type *type, int count);

/*
 * The op that `symbol` names in the module nearest to `from`, or NULL. Constant time; only for
 * `.verify` hooks, since the tables are built by `verify_module`.
 */
Op *verified_symbol(const Op *from, Attr *symbol);
