/* Prints the ops of one function as C statements. */
#pragma once

#include "emit/unit.h"
#include "target/rows/scalars.h"
#include "target/rows/vectors.h"

/* A ranked memref. Element 0 is `pointer[shift]`, and lies `offset` into its buffer. */
typedef struct {
    const char *pointer;
    bool is_const;
    bool is_array; /* `pointer` names a local array */
    Expr *shift, *offset;
    Exprs sizes, strides;
} View;

/* How C gets at a value. One of the first three is set. */
typedef struct {
    const char *text;
    Expr *index;
    const View *view;

    const char *home; /* the loop variable that the value is computed straight into */
    bool is_pending;  /* `text` has not been evaluated: its only user will, or else a declaration */
    bool is_owned;    /* `text` is a variable that the value's only user may go on assigning to */
    bool is_negated;  /* `text` is the opposite, which is what the only user tests */
    bool is_address;  /* an index that only finds elements, and so cannot overflow */
} Binding;

typedef enum {
    RETURNS_NOTHING,
    RETURNS_STATUS,
    RETURNS_VALUE,
    RETURNS_SIZE, /* of a workspace: 0 for any failure */
} Returns;

typedef struct {
    Unit *unit;
    Code code;
    Map bindings;
    Map leaf_names; /* the C for each leaf of an index expression */
    int symbols, labels, loop_depth;
    Values pending;
    const char *fence; /* what the non-temporal stores so far need after their loops */

    const char *heap, *weights;
    Returns returns;
    Strings outputs; /* where each part of each result goes */
    bool is_public;  /* each result is then one part, stored as in memory */
} Printer;

/* values.c */
Binding *binding_of(Printer *p, const Value *value);
/* Of a scalar, a register or an unranked memref. */
const char *c_type(Unit *unit, Type *type, Location location);
/* An expression to be evaluated once, in the next statement. */
const char *text_of(Printer *p, Value *value);
/* A name or a constant, or for an index any expression over such. */
const char *simple_text_of(Printer *p, Value *value);
const char *opposite_of(Printer *p, Value *condition);
/* Gives `value` the meaning of `text`, which has no side effects. */
void define_value(Printer *p, Value *value, const char *text);
/* The value's own name if it has one, else one that says what it is. Not yet an identifier. */
const char *wanted_name(const Value *value);
/* "const TYPE NAME = TEXT;". Returns the name. */
const char *declare_constant(Printer *p, const char *type, const char *wanted, const char *text);
/* Evaluates what is pending. Anything that changes memory or a variable must come after this. */
void flush_pending(Printer *p);
void print_statement(Printer *p, const char *format, ...) PRINTF_LIKE(2, 3);
/* `variable` is what `target` is or is an element of, or NULL if the statement must stay. */
void print_assignment(Printer *p, const char *variable, const char *target, const char *text);

/* parts.c: a value that crosses a branch or a call is a few C variables, its parts. */
typedef struct {
    const char *type, *suffix;
} Part;
typedef VEC(Part) Parts;

Parts parts_of(Unit *unit, Type *type, bool is_const, bool with_offset, Location location);
/* Adds the value's parts to `texts`. */
void add_parts(Printer *p, Value *value, bool is_const, bool with_offset, Strings *texts);
/* Takes the value's parts from the front of `names`. */
void bind_parts(Printer *p, Value *value, bool is_const, bool with_offset, Strings *names);
/* These four handle all the parts of several values, as the function's own variables. */
Strings texts_of(Printer *p, Values values);
Strings declare_variables(Printer *p, Values values, const Strings *initial);
void bind_variables(Printer *p, Values values, Strings names);
/* As if all at once. */
void assign_variables(Printer *p, Strings names, Values values);

/* index.c */
Expr *expr_of(Printer *p, Value *value);
/* A leaf that stands for a C variable. */
Expr *named_leaf(Printer *p, const char *name);
const char *expr_text(Printer *p, Expr *expr);
/* A constant or a leaf; anything else is declared as a variable first. */
Expr *as_leaf(Printer *p, Expr *expr, const char *wanted);
/* The size of a workspace is 0 where computing `expr` might overflow. Nothing else is checked. */
void guard_size(Printer *p, Expr *expr);
void define_index(Printer *p, Value *value, Expr *expr);
void mark_addresses(Printer *p, const Op *function);
/* False if the op is not index arithmetic that is safe from overflow. */
bool print_index_op(Printer *p, Op *op);

/* views.c */
View view_of(Printer *p, Value *memref);
/* Completes `view` with all that the value's type says. */
void bind_view(Printer *p, Value *memref, View view);
const char *pointer_type(Type *memref, bool is_const);
const char *element_text(Printer *p, const View *view, Exprs indices);
const char *address_text(Printer *p, const View *view, Exprs indices);
/* For a place in a memref of this type that may be out of bounds, and is then not touched. */
const char *loose_address_text(Printer *p, const View *view, Exprs indices, Type *type);
const char *unranked_text(Printer *p, Value *memref);
bool print_view_op(Printer *p, Op *op);

/* memory.c */
/* Declares the arrays that may be used outside the block that makes them. */
void declare_escaping_arrays(Printer *p, const Op *function);
bool print_memory_op(Printer *p, Op *op);
void print_fence(Printer *p);

/* loops.c and branches.c */
void print_for(Printer *p, Op *loop);
void print_parallel(Printer *p, Op *loop);
void print_while(Printer *p, Op *loop);
void print_if(Printer *p, Op *op);
void print_index_switch(Printer *p, Op *op);
void print_scope(Printer *p, Op *op);
void print_function_body(Printer *p, const Op *function);

/* calls.c */
/* Gives `results` variables. Returns the call, or NULL if it has initialized one of those. */
const char *call_text(Printer *p, Callee *callee, Values arguments, Values results);
Callee *callee_of_call(Printer *p, const Op *call);
/* Starts an empty list of blocks, which becomes `heap`. */
void declare_heap(Printer *p);
void print_call(Printer *p, Op *call);
void print_return(Printer *p, Values results);
/* Leaves the function with `status` where `condition` holds. `reason` may be NULL. */
void print_guard(Printer *p, const char *condition, const char *status, const char *reason);

/* ops.c */
/* The template over the op's operands, and then `address`, which may be NULL. */
const char *filled(Printer *p, const Op *op, const char *template, const char *address);
/* All but the terminator. */
void print_block(Printer *p, Block *block);
