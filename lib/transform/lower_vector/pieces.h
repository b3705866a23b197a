/*
 * The inside of the lowering to registers. A vector is asked for one piece at a time: a run of
 * lanes along its last dim, or a scalar if the run has one. Pieces are built on demand and kept, so
 * a chain of ops comes out register by register, and broadcasts and most transposes cost nothing.
 */
#pragma once

#include "dialect/vector/build.h"
#include "transform/step.h"

typedef struct {
    const Context *context;
    Map groups; /* from a vector to the Group of those that meet it in some op */
    Map splits; /* from a vector to its Split */
    Map facts;  /* from a tensor or a block to whether something writes it */
    Op *user;   /* the op whose operands are being asked for */
} Lowering;

/* What is known of one vector's pieces. */
typedef struct {
    bool is_derived; /* its op can build any piece; otherwise pieces are cut out of the value */
    bool is_stored;  /* every register-sized piece is in `pieces`, and the value itself will go */
    bool is_joint;   /* a lone lane is best cut out of its register, which has to be built anyway */
    int depth;       /* of derived vectors below it */
    Map pieces;
} Split;

void remove_odd_ops(const Context *context, Op *function);
void flatten_short_rows(Lowering *self, Op *function);
/* Gives each user its own copy: a shared zero would make one group of all the accumulators. */
void separate_splats(Op *function);
/* Finds the groups, and returns whether any needs lowering. */
bool group_vectors(Lowering *self, Ops ops);
/* The lanes of the pieces of `vector`, or 0 if it is to be left alone. */
int64_t lanes_for(const Lowering *self, const Value *vector);
void join_group(Lowering *self, const Value *newcomer, const Value *member);

Split *split_of(Lowering *self, const Value *vector);
/* The lanes from `position` on. `position` has an entry per dim. */
Value *piece(Lowering *self, Value *vector, Ints position, int64_t count);
/* The same along any dim, or one element repeated if `dim` is -1. */
Value *piece_along(Lowering *self, Value *vector, Ints position, int dim, int64_t count);
void set_piece(Lowering *self, const Value *vector, Ints position, int64_t count, Value *value);
/* For a view of a tensor that may be updated under its other shape. */
void keep_reads_in_place(Lowering *self, const Value *tensor);
/* Where to build the pieces of `vector`: as late as is right for the current user. */
Builder *place_for(Lowering *self, const Value *vector);

/* Visits the register-sized pieces in row-major order. The last two of a row may overlap. */
typedef struct {
    Ints shape, position;
    int64_t lanes, count;
    bool is_done;
} Cursor;

#define FOR_PIECES(cursor, self, vector)                                                           \
    for (Cursor cursor = first_piece(self, vector); !(cursor).is_done; next_piece(&(cursor)))
/* The last piece of a row steps back to be whole: a few lanes done twice cost less than a mask. */
int64_t piece_start(int64_t lane, int64_t width, int64_t lanes);
Cursor first_piece(const Lowering *self, const Value *vector);
void next_piece(Cursor *cursor);
Cursor cursor_at(const Lowering *self, const Value *vector, Ints position, int64_t count);

Type *piece_type(Type *element, int64_t count);
Value *build_from_elements(Builder *at, Values elements);
Ints moved(Ints position, int dim, int64_t by);
/* Names a piece after `base` and its place, as in acc_2_1. */
Value *name_piece(Value *value, const char *base, const Cursor *cursor);

/* The rules, by kind of op. */
bool can_derive(const Op *op);
Value *derive_piece(Lowering *self, Op *op, int index, Ints position, int64_t count);
Value *derive_broadcast(Lowering *self, Op *op, Ints position, int along, int64_t count);
Value *derive_transposed(Lowering *self, Value *vector, Ints position, int dim, int64_t count);
bool can_split_transfer(const Op *op);
Value *derive_read(Lowering *self, Op *op, Ints position, int64_t count);
/* The lanes lie a few elements apart, as in a strided slice or in one channel of an image. */
bool has_short_stride(const Transfer *read, int64_t count);
/* Reads such a `row`, which runs along `dim` of its base. */
Value *build_strided_read(Builder *at, Transfer row, int dim);
void lower_write(Lowering *self, Op *op);
bool can_split_access(const Op *op);
/* Loads a piece, or stores one and gives NULL. */
Value *build_access_piece(Lowering *self, Op *op, Ints position, int64_t count);
Value *derive_gather(Lowering *self, Op *op, Ints position, int64_t count);
void lower_store(Lowering *self, Op *op);
/* A lane of a register. */
typedef struct {
    Value *holder;
    int64_t lane;
} Origin;
typedef VEC(Origin) Origins;

Value *shuffle_registers(Builder *at, Origins origins);
Value *derive_insert(Lowering *self, Op *op, Ints position, int64_t count);
Value *derive_shuffle(Lowering *self, Op *op, Ints position, int64_t count);
Value *derive_outer_product(Lowering *self, Op *op, Ints position, int64_t count);
Value *derive_reduced(Lowering *self, Op *op, Ints position, int64_t count);
/* A reduction across lanes, of which a register of results costs little more than one. */
bool is_totalled_in_registers(const Lowering *self, const Op *op);
/* Lane i of the result combines all of `rows[i]`, whose lanes are a power of two and no fewer. */
Value *build_row_totals(Builder *at, OpKind combiner, Values rows);
bool can_lower_contraction(const Op *op);
void lower_contraction(Lowering *self, Op *op);
bool can_pair_rows(const Lowering *self, const Op *op);
void lower_paired_rows(Lowering *self, Op *op);
/* sum + a * b, in one rounding where `--fp` and the target allow. */
Value *build_multiply_add(const Lowering *self, Builder *at, Value *a, Value *b, Value *sum);
