/*
 * What the parts of bufferization share. One walk over a function, in order, gives each tensor its
 * storage and builds the allocations, views and copies. The tensor ops stay as they are until the
 * walk is over, since each decision looks at the uses that follow; `finish_function` then edits
 * them.
 */
#pragma once

#include "transform/bufferize/access.h"
#include "transform/bufferize/bufferize.h"
#include "transform/bufferize/timeline.h"
#include "transform/common/build_index.h"
#include "transform/common/symbols.h"

typedef struct Tensor Tensor;

typedef struct {
    bool is_writable;
    Value *allocation; /* freed at the end of `home`; NULL once it is passed on, or if borrowed */
    Block *home;       /* where it comes from; set if it is writable */
    VEC(Tensor *) tensors; /* those in it that may still be used */
} Buffer;

typedef struct {
    Value *memref; /* of the tensor's shape */
    Buffer *buffer;
    Place *place;
} Storage;

typedef VEC(Storage) Storages;

typedef struct {
    Use *use;
    int until; /* the last position at which the use may still come */
} TimedUse;

struct Tensor {
    Value *value;
    Storage storage;
    VEC(TimedUse) uses; /* the latest first */
};

/* Memory of the program's own that tensors are using, for as long as nothing writes to it. */
typedef struct {
    Value *memref;
    Buffer *buffer;
} Loan;

typedef VEC(Loan) Loans;
typedef VEC(Buffer *) Buffers;

typedef struct {
    Op *module;
    Bufferization how;
    Symbols symbols;
    Map constant_globals; /* from a constant's elements to its memref.global */
    Diagnostic *error;
    bool failed;
} ModuleState;

typedef struct {
    ModuleState *module;
    Timeline timeline;
    Map undefined;   /* the tensors whose elements mean nothing */
    Map tensors;     /* from a value to its Tensor */
    Map shaped_like; /* from a loop's or branch's result to an earlier tensor, or to itself */
    Map owned;       /* from a block to the Buffers that it is home to */

    /* For `finish_function`. */
    Map operands;  /* from a Use to its memref; any other use of a tensor is dropped */
    Map stand_ins; /* between a value that becomes a memref and the one used until then, both ways
                    */
    Map dropped;   /* ops */
    Values replaced, replacements;
} Bufferizer;

/* core.c: leaves only the tensor ops that the walk knows. */
void reduce_to_core(ModuleState *module, Op *function);

/* globals.c */
void convert_global(ModuleState *module, Op *global);
/* These two replace the op by accesses to a memref.global. */
void convert_constant(ModuleState *module, Op *constant);
void convert_global_access(ModuleState *module, Op *access);
bool is_constant_global(const ModuleState *module, const Value *memref);

/* empties.c: gives each tensor.empty one writer, or puts it where its contents are headed. */
void place_empties(Bufferizer *self, Op *function);

/* conflicts.c */
void bind_tensor(Bufferizer *self, Value *value, Storage storage);
Storage storage_of(const Bufferizer *self, const Value *value);
bool is_undefined(const Bufferizer *self, const Value *value);
/* Forgets the tensors of `buffer` that nothing uses at `op` or later. */
void forget_unused(const Bufferizer *self, Buffer *buffer, const Op *op);
/* Why the destination `use` must not be written in place, or NULL if it may. */
const char *find_conflict(Bufferizer *self, Use *use);

/* storage.c */
typedef struct {
    Value *tensor;
    Storage to;
} Move;

typedef VEC(Move) Moves;

Type *memref_type_for(Type *tensor);
/* All of a buffer that someone else frees. */
Storage read_only_storage(Value *memref);
Storage writable_storage(Value *memref, Block *home);
/* All of a buffer that is freed at the end of `home`. */
Storage owned_storage(Bufferizer *self, Value *allocation, Block *home);
/* A new buffer of the tensor's sizes. Without a `reason` to copy it, it is left unfilled. */
Storage copy_storage(Bufferizer *self, Builder *at, Value *tensor, const char *reason);
/* The tensor's own storage if that has the default layout, else a copy. */
Storage dense_storage(Bufferizer *self, Builder *at, Value *tensor, const char *reason);
/* Where a destination is written. `claimed` holds, and gains, those of the same op. */
Storage claim_storage(Bufferizer *self, Use *use, Storages *claimed);
/* Stores all the tensors as if at once. */
void move_tensors(Bufferizer *self, Builder *at, Moves moves, const char *reason);
/* An allocation that holds the tensor, and that whoever receives it must free. */
Value *give_away(Bufferizer *self, Builder *at, Value *tensor, const char *reason);
Value *give_copy(Bufferizer *self, Builder *at, Value *tensor, const char *reason);
/* A value for what `tensor`, a result or argument, will be once it is a memref. */
Value *stand_in_for(Bufferizer *self, Value *tensor);
void free_owned(Bufferizer *self, Block *block);

/* ops.c: all but the terminator, which is left to the op that has the block. */
void bufferize_block(Bufferizer *self, Block *block);
/* The move that an insert_slice or parallel_insert_slice makes. */
Move insertion_move(Builder *at, Op *insertion, Storage destination);
void refuse_tensors(Bufferizer *self, const Op *op);

/* shapes.c: of a value that an scf.for, scf.forall or scf.while carries. */
bool has_fixed_shape(Bufferizer *self, Op *loop, int index);

/* control.c: an op with regions, or the function itself. */
void bufferize_regions(Bufferizer *self, Op *op);

/* loans.c */
void bufferize_to_tensor(Bufferizer *self, Op *op, Loans *loans);
void bufferize_materialize(Bufferizer *self, Op *op);
/* Moves tensors out of the memory that `op` may write. */
void recall_loans(Bufferizer *self, Op *op, Loans *loans);

/* allocation.c: the operand that a tensor result is an updated version of, or NULL. */
Use *destination_use(Op *op, int index);

/* boundaries.c: for a converted function whose type still has tensors. */
void restore_boundary(Op *function);
/* Converts the operands and results that differ from the callee's. */
void adapt_call(Op *call, Type *signature);

/* finish.c: `ops` are those that touched tensors, in order. */
void finish_function(Bufferizer *self, Op *function, Ops ops);
