/* What the stages share: rearranging vectors, and taking contractions and transfers apart. */
#pragma once

#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "dialect/vector/shapes.h"
#include "transform/common/transfers.h"
#include "transform/lower_vector/stages/stages.h"

/* Both return true. `value` is NULL for an op without a result. */
bool replace_by(Op *op, Value *value);
bool replace_transfer(const Rewrite *self, Op *op, Transfer transfer);
/* Refuses an op that would become more than MAX_UNROLLED_OPS. */
bool can_unroll(const Rewrite *self, const Op *op, int64_t count);

/* Borrowed. */
Ints first_of(Ints list, int count);
Ints all_after(Ints list, int count);
Ints without(Ints list, int position);
/* The dims below `rank` that are not listed. */
Ints other_dims(int rank, Ints dims);

Value *build_dim_first(Builder *at, Value *vector, int dim);
/* `value`, whose dims stand for `loops`, broadcast and transposed to stand for `wanted`. */
Value *build_spread(Builder *at, Value *value, Ints loops, Ints wanted, Ints sizes);
bool is_vector_elementwise(const Op *op);
/* The op again, on other operands. `shaped` has the results' shape, or is a scalar. */
Values build_elementwise_like(Builder *at, const Op *op, Values operands, Type *shaped);
/* An elementwise op on a transpose or a broadcast, and the rewrite that puts it before those. */
bool follows_move(const Op *op);
bool sink_moves(const Rewrite *self, Op *op);
static inline bool is_sum(OpKind combiner)
{
    return combiner == ARITH_ADDF || combiner == ARITH_ADDI;
}
Value *build_product(Builder *at, Value *a, Value *b);
Value *build_reduction(Builder *at, OpKind combiner, Value *source, Value *acc);

enum { LHS, RHS, ACC };

/* A vector.contract, or what is left of one once some loops are fixed. */
typedef struct {
    Value *operands[3]; /* a factor with no loop left is a scalar */
    Ints loops[3];      /* that the dims of each operand stand for */
    Ints sizes;         /* by loop */
    OpKind combiner;
} Contraction;

Contraction contraction_of(const Op *op);
/* Those that the accumulator lacks, in order. */
Ints reduction_loops(const Contraction *c);
bool factors_share_reductions(const Contraction *c);
/* Loops that no operand has are left out. */
Value *build_contraction(Builder *at, const Contraction *c);
/* The products, as a vector with a dim for each of `loops`. */
Value *build_terms(Builder *at, const Contraction *c, Ints loops);
/* Transposes the operands that have `loop`, so that it is their first. */
Contraction with_loop_first(Builder *at, Contraction c, int64_t loop);
/* Fixes such a loop. */
Contraction contraction_at(Builder *at, Contraction c, int64_t loop, int64_t index);

/* A write if it has a vector, else a read. Gives the result, or NULL. */
Value *build_transfer(Builder *at, Transfer transfer);
/* The vector's dims that are not broadcast, in the order of the base's: those of the mask. */
Ints dims_in_base_order(AffineMap *map);
/* The same elements as a vector of another shape, with a map and bounds to match. */
Transfer reshaped_transfer(Builder *at, Transfer transfer, Ints shape, AffineMap *map,
                           Ints in_bounds);
/* A stack buffer with the shape of `vector`, made outside the sequential loops round `op`. */
Value *build_stack_buffer(Op *op, Type *vector);
/* Each refuses any other transfer. */
bool expect_memref(const Rewrite *self, const Op *op);
bool expect_minor_identity(const Rewrite *self, const Op *op);
bool expect_in_bounds(const Rewrite *self, const Op *op, Ints dims);
bool expect_unmasked(const Rewrite *self, const Op *op);
int64_t max_rank(const Rewrite *self);
/* How many dims of size 1 a vector starts with, leaving it at least one dim. */
int leading_ones(Type *vector);
/* Each index is within its dim. A vector access may run on into the next row; a scalar may not. */
bool names_element(Value *base, Exprs indices);
/* The transfer as a load or store: masked if it is, and of a scalar if that is its type. */
Value *build_plain_access(Builder *at, const Transfer *transfer);
AffineMap *without_first_results(AffineMap *map, int count);
