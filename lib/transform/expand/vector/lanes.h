/*
 * Scalar code for vector ops. Most ops are described by one lane of their result, in terms of lanes
 * of their operands; the loops round that description are made in one place.
 *
 * While this runs, a vector that is not in a register already has its tensor type, and the ops are
 * visited last to first: an operand is still defined by its vector op, which a lane can look
 * through.
 */
#pragma once

#include "transform/expand/composite.h"
#include "transform/lower_loops/nest.h"

typedef struct {
    Builder *outside; /* before all the code for this op */
    Builder *at;      /* where the next scalar op goes */
    Value *mask;      /* of the vector.mask round the op, or NULL */
    Value *passthru;  /* the same */
    Map spills;       /* from a register to the tensor that holds its lanes */
    int depth;        /* of the ops being looked through */
} Lanes;

/* A rule has one of the two functions. */
typedef struct {
    /* The element at `position` of `of`, a result of the op. A scalar has an empty position. */
    Value *(*lane)(Lanes *lanes, Value *of, Exprs position);
    /* Builds the op's effects and all its results, with a tensor for each vector. */
    Values (*whole)(Lanes *lanes, const Op *op);
    bool is_cheap; /* a user computes the lanes again, and does not read them from a tensor */
} VectorRule;

/* Indexed by kind. */
extern const VectorRule movement_rules[OP_KIND_COUNT], arithmetic_rules[OP_KIND_COUNT],
    memory_rules[OP_KIND_COUNT];
extern const VectorRule elementwise_rule, print_rule;
/* NULL for an op that only passes vectors on, as a call or a loop does. */
const VectorRule *vector_rule(const Op *op);

/* One element of a vector operand. A scalar is its own lane at any position. */
Value *lane(Lanes *lanes, Value *vector, Exprs position);
Value *as_tensor(Lanes *lanes, Value *vector);
Value *build_empty_like(Lanes *lanes, Type *vector);
/* A tensor of every lane that `rule` gives for a result; for a scalar result, that scalar. */
Value *build_all_lanes(Lanes *lanes, const VectorRule *rule, Value *of);

/* Loops over `shape`, with `at` inside them until they are closed. */
typedef struct {
    Nest nest;
    Builder *resume;
} LaneLoops;

LaneLoops open_lanes(Lanes *lanes, Ints shape, Values inits);
Values close_lanes(Lanes *lanes, const LaneLoops *loops, Values yielded);

/* What is built between these two runs only where `condition` holds; always, if that is NULL. */
typedef struct {
    Op *branch;
    Builder *resume;
} Guard;

Guard open_guard(Lanes *lanes, Value *condition, Types results);
Values close_guard(Lanes *lanes, Guard guard, Values taken, Values otherwise);

Value *store_lane(Lanes *lanes, Value *element, Value *into, Exprs position);
Value *compare_indices(Lanes *lanes, int predicate, Expr *a, Expr *b);
Attr *retyped_elements(Attr *elements, Type *type);
/* Borrowed: the last `count` entries. */
Exprs last_of(Exprs position, int count);
Expr *linearized(Exprs position, Exprs sizes);
Exprs delinearized(Expr *linear, Exprs sizes);

/* Gives each memref or tensor of vectors their dims, and rewrites the ops that index it. */
void flatten_vector_elements(Op *root);
/* Replaces each type that `op` and those within it give to a value, a function or a global. */
void convert_types(Op *op, Type *(*convert)(Type *, const void *), const void *context);
