/* What an op is: one row of the table that the dialects fill. */
#pragma once

#include "ir/scalar.h"
#include "support/diagnostic.h"

typedef struct Op Op;
typedef struct Value Value;
typedef struct Builder Builder;
typedef struct Directive Directive;

enum {
    PURE = 1 << 0,           /* touches no memory: can be merged, and erased when unused */
    MAY_TRAP = 1 << 1,       /* pure, but must not run where it did not: division, tensor.extract */
    READS = 1 << 2,          /* reads memref operands; pure (and may trap) if it has none */
    WRITES = 1 << 3,         /* writes memref operands; pure (and may trap) if it has none */
    REGION_EFFECTS = 1 << 4, /* has the effects of the ops in its regions */
    ALLOCATES = 1 << 5,      /* each run gives a new buffer: erased when unused, never merged */
    VIEW = 1 << 6,           /* the first result shares memory with the first operand */
    ELEMENTWISE = 1 << 7,    /* a scalar op that also maps over vectors and tensors */
    COMMUTATIVE = 1 << 8,
    TERMINATOR = 1 << 9,
    ISOLATED = 1 << 10,   /* its regions use no value from outside */
    STRUCTURED = 1 << 11, /* has the view of dialect/linalg/structured.h */
    LOOP = 1 << 12,       /* its body may run any number of times */
};

typedef struct OpInfo {
    int kind;
    const char *name;
    unsigned traits; /* an op with none of the first six may do anything */
    int regions, successors;
    bool more_regions, more_successors; /* the numbers above are then the least */
    int terminator;                     /* the kind that the text may leave out of a region; or 0 */
    bool verbatim;                      /* it is printed as its attribute "text" */
    bool unterminated;                  /* its blocks end in no terminator */
    bool holds_symbols; /* the `sym_name`s of the ops in it are unique, and can be looked up */
    const char *
        default_dialect; /* the prefix, with its dot, that ops directly in it are printed without */

    /* These drive the parser, the printer and the verifier. syntax/format.h has the language. */
    const char *operands, *results, *attributes, *format;
    bool equal_groups; /* the variadic operand groups are equally long, and have no segment sizes */
    const Directive *directives;
    /* For a row that stands for many ops: their full names. Asked only for a name no row has. */
    Strings (*names)(void);
    /*
     * Brings an op just read, in either form, to its form in memory: drops a region, fills in an
     * attribute. Its groups and the kinds of its attributes are checked; nothing else is.
     */
    bool (*normalize)(Op *op, Diagnostic *error);
    /*
     * What the row cannot say. Every op of the module matches its row, every block ends in a
     * terminator, and the op's ancestors have passed their hooks. A region may be empty.
     */
    bool (*verify)(Op *op, Diagnostic *error);

    /* For an op with one result: an equal value that exists or is built at `at`, else NULL. */
    Value *(*fold)(Builder *at, Op *op);
    /* One element of an ELEMENTWISE op. False where MLIR leaves the behaviour undefined. */
    bool (*evaluate)(const Op *op, const Bits *operands, Bits *results);
} OpInfo;

/* Indexed by kind; defined by the dialects. */
extern const OpInfo *const op_table[];
extern const int op_table_size;
