/* The C file as a whole: its functions and globals, and the names that they have taken. */
#pragma once

#include "emit/code.h"
#include "emit/prepare/prepare.h"
#include "emit/signature.h"
#include "emit/weights.h"

/*
 * A function that others in the file call. Its parameters are the heap and the weights, if it uses
 * them; the parts of each argument; and a pointer to each part of each result, unless it returns
 * its only one.
 */
typedef struct {
    const PreparedFunction *prepared;
    const char *name;
    bool is_called, is_declared;
    bool is_runner; /* one of the print functions, which take every memref as unranked */
} Callee;

typedef struct {
    const char *name;
    bool is_const;
    Attr *weight; /* its elements, if they are in the weights file */
} Global;

/* One of the C functions of an interface. */
typedef struct {
    const char *name, *signature, *types;
    Strings names; /* of its parameters */
    Location location;
    bool gives_size, needs_target;
} PublicFunction;

typedef struct Unit {
    const Target *target;
    FpMode fp;
    PreparedModule module;
    Weights *weights; /* shared by all variants; NULL if constants stay in the C */
    /* Something looks at a dynamic offset, so these are passed along with their memrefs. */
    bool keeps_offsets;

    Map taken;       /* the names at file scope */
    int renamed;     /* how many suffixes they have used up */
    Map callees;     /* by PreparedFunction */
    Map globals;     /* by symbol */
    Map definitions; /* by C name: the text that goes into the file if the name is used */
    Text prototypes, functions;

    bool is_variant;            /* it shares the file with code for other targets */
    const struct Unit *earlier; /* the variant before it */
    VEC(PublicFunction *) public_functions;
    Map public_by_name;

    Diagnostic *error;
    bool has_failed;
} Unit;
typedef VEC(Unit *) Units;

/* Records the first of these; printing goes on, and its text is thrown away. */
void unit_fail(Unit *unit, Location location, const char *format, ...) PRINTF_LIKE(3, 4);
/* A name at file scope, as near to `wanted` as may be. */
const char *unit_name(Unit *unit, const char *wanted);
/* The macro for a Status, or "0". */
const char *status_name(Status status);
bool has_vectors(const Op *root);
/* "IR_TARGET " where functions need the target's attribute. */
const char *target_prefix(const Unit *unit);

/* variants.c */
/* `code` under the unit's own names. It is the definition of `defined`, or if NULL its functions.
 */
const char *as_variant(const Unit *unit, const char *code, const char *defined);
bool write_dispatchers(Units units, Text *out, Diagnostic *error);

/* globals.c */
void add_global(Unit *unit, const Op *op);
/* Decides how a function without a body is declared or defined. */
void add_external(Unit *unit, Callee *callee);

/* function.c */
bool takes_weights(const Unit *unit, const PreparedFunction *function);
bool returns_value(const Callee *callee);
const char *callee_signature(Unit *unit, const Callee *callee);
void print_callee(Unit *unit, Callee *callee);

/* interface.c and entry.c: a public function, and its companions. */
typedef struct {
    const Entry *entry;
    const char *name;
    Parameters parameters;
    Strings names;                      /* of the parameters */
    const char *weights, *weights_size; /* the names of the two that may come before those */
} Interface;
typedef VEC(Interface) Interfaces;

/* Takes the public names, before any other. */
Interfaces name_interfaces(Unit *unit, const char *prefix);
void name_parameters(const Unit *unit, Interface *interface);
const char *result_name(const Entry *entry, int position);
/* Adds to the unit's functions, and the declarations to `header`. */
void print_interface(Unit *unit, Interface *interface, Text *header);
/* A comment's lines that give the function as it was written. */
void describe_interface(const Interface *interface, Text *out);
/* Some loop that carries vectors reads what it read a few trips before. */
bool has_sliding_window(const Op *module);
