/*
 * Lowers a module at any level to the form that is printed as C, and decides where each buffer
 * lives. What remains:
 *
 *   func      func, call and return, all in the top module. Unused private symbols are gone.
 *   control   scf.for, if, while, index_switch, execute_region, and scf.forall and scf.parallel
 *             without tensors; cf; memref.alloca_scope. They may carry and yield memrefs.
 *   scalars   arith, math, index, ub.poison, affine.apply, min and max, vector.print.
 *   vectors   the values and ops that `expand_vectors` leaves to the target's registers.
 *   memrefs   every op of the dialect but copy. Unranked ones come from memref.cast.
 *
 * There are no tensors, and no linalg, bufferization or ml_program ops.
 *
 * Every function is printed by one rule: a memref argument is a pointer, then its dynamic sizes,
 * then its dynamic strides. What was a tensor has the default layout. A buffer lives in:
 *
 *   stack      memref.alloca, of static shape and small: a local array.
 *   workspace  memref.view of the function's last argument, at a multiple of WORKSPACE_ALIGNMENT.
 *              A caller passes its callees a view of its own workspace like any other operand.
 *   heap       memref.alloc, realloc and dealloc. A block need not reach a dealloc, since it may
 *              be returned, carried round a loop or passed by an error: the blocks of one call
 *              from outside are kept in a list, and those left are freed when that call returns.
 *
 * An scf.forall with THREADS_ATTR holds just a call, whose first two operands are its index and its
 * count. Its trips may run at once, each with a list of heap blocks of its own, and any smaller
 * positive count does the same work. Other parallel loops must run one trip at a time.
 */
#pragma once

#include "target/target.h"
#include "transform/common/size_checks.h"

enum { WORKSPACE_ALIGNMENT = 64 };
#define THREADS_ATTR "ir.threads"

typedef struct PreparedFunction PreparedFunction;

/* One argument of a query: the size of dim `dim` of an entry's argument, or (-1) that argument. */
typedef struct {
    int argument, dim;
} QueryInput;

/* A generated function that gives sizes, as `index` results, before an entry is called. */
typedef struct {
    PreparedFunction *function; /* has no workspace */
    VEC(QueryInput) inputs;     /* every dynamic size, and the other arguments that it needs */
} Query;

struct PreparedFunction {
    Op *op;          /* a func.func; without a body if it is external */
    Ints is_written; /* per argument: 0 for a scalar, and for a memref that is only read */
    /* No argument that is written overlaps another, at any call. */
    bool has_distinct_arguments;
    /* The last argument is the aligned workspace: a memref of i8 whose static size means nothing.
     */
    bool has_workspace;
    bool is_layer;     /* a piece of a large function, which must not be inlined into it again */
    bool uses_heap;    /* itself or through a callee */
    bool uses_weights; /* a constant that may go to a weights file, itself or through a callee */
    bool can_fail;     /* by a cf.assert or on the heap, itself or through a callee */
};

/* The C interface of a public function that has a body. */
typedef struct {
    const char *name;
    Type *signature; /* as it was written */
    Location location;
    /*
     * Takes the arguments of `signature`, then a buffer for each result that is not a scalar or
     * register, then its workspace if it has one. It returns the other results, in order. The
     * buffer of a result with dynamic sizes is a memref of rank 0, and so a bare pointer. Other
     * functions may call it too, and its symbol need not be `name`.
     */
    PreparedFunction *function;
    Ints result_arguments; /* per result of `signature`: the position of its buffer, or -1 */
    Query shape;           /* every dynamic size of the results; no function if there are none */
    Query workspace_size;  /* in bytes, from an aligned start; 0 without a workspace */
} Entry;

typedef struct {
    VEC(PreparedFunction *) functions; /* all, queries included, in the module's order */
    VEC(Entry) entries;
    Map by_name;        /* from an interned sym_name to its PreparedFunction */
    bool may_pun_types; /* what is stored as one type may be loaded as another */
} PreparedModule;

/* Edits `module`, and leaves it normalized. */
bool prepare_module(Op *module, const Target *target, FpMode fp, PreparedModule *prepared,
                    Diagnostic *error);
