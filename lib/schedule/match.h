/* The options that every step has for choosing its ops. All that are given must hold. */
#pragma once

#include "support/map.h"
#include "transform/step.h"

enum {
    ANY_INTERFACE = -1,
    LINALG_INTERFACE,
    TILING_INTERFACE,
    LOOP_INTERFACE,
    CONTRACTION_INTERFACE
};

typedef struct {
    const char *func;
    Strings op, name;
    int interface;
    const Yaml *attrs;
    const char *result_type;
    Strings operand_types, tag;
    bool untagged;
    Ints nth;
    const char *set_tag;

    /* Filled by `check_match`. */
    Type *result;
    Types operands;
    Map *attribute_of_text;
} Match;

extern const Option match_options[];

/* Reads the types and attributes that the options spell. Call before the functions below. */
bool check_match(Match *match, Diagnostic *error);
/* The options name ops, and not just a function to look in. */
bool is_explicit_match(const Match *match);
/*
 * The ops to offer to the step, in the order of the text. Fails if `func` names no function, or if
 * it or an explicit match finds no op.
 */
bool select_ops(const Match *match, const Row *row, const void *options, const Context *context,
                Op *module, Ops *selected, Diagnostic *error);
/* Fills `matcher->ops`, looking in `func` if it names none. A NULL module only checks the keys. */
bool resolve_matcher(Matcher *matcher, const char *func, Op *module, Diagnostic *error);
bool has_interface(int interface, Op *op);
/* `op` if it is a function, else the one round it, or NULL. */
Op *function_holding(Op *op);
