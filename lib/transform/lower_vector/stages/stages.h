/* The lowerings that can be chosen by name. Each turns one vector op into simpler ones. */
#pragma once

#include "transform/step.h"

enum { CONTRACT_OUTERPRODUCT, CONTRACT_DOT, CONTRACT_MATMUL, CONTRACT_PARALLEL_ARITH };
enum { TRANSPOSE_ELTWISE, TRANSPOSE_SHUFFLE, TRANSPOSE_FLAT };
enum { INNER_PARALLEL, INNER_REDUCTION };
enum { SPLIT_LINALG_COPY, SPLIT_VECTOR_TRANSFER, SPLIT_FORCE_IN_BOUNDS };

/* A choice of -1 stands for the first, and a `max_rank` that is UNSET for 1. */
typedef struct {
    Strings stages;
    int contract, transpose, multi_reduction, split;
    int64_t skip_rhs_dim0, max_rank;
    bool avx2_4x8, avx2_8x8, full_unroll, lower_tensors;
    const Yaml *rules;
} Strategies;

/* One use of a stage on one op. New ops go to `at`, just before it. */
typedef struct {
    const Context *context;
    const Strategies *how;
    Builder *at;
    Diagnostic *why;
} Rewrite;

enum {
    TAKES_SCALABLE = 1 << 0,
    UNMASKS = 1 << 1,     /* an op in a vector.mask is first taken out of it */
    MAKES_VIEWS = 1 << 2, /* which `simplify` would fold back into the transfer */
    RAISES = 1 << 3,      /* other stages undo it, so it runs once */
};

typedef struct {
    const char *name;
    bool (*is_for)(const Op *op);
    /* Refuses before its first edit. What it makes is offered to it again. */
    bool (*rewrite)(const Rewrite *self, Op *op);
    unsigned traits;
} Stage;

#define STAGE(id, ...) extern const Stage id##_stage;
#include "transform/lower_vector/stages/stages.def"
#undef STAGE

/* Lowers `op` as far as the stage goes. The last op made takes its tag. */
bool apply_stage(const Context *context, const Stage *stage, const Strategies *how, Op *op,
                 Diagnostic *why);

/* Only the first step of that, if the stage accepts the op. */
void rewrite_by_stage(const Context *context, const Stage *stage, const Strategies *how, Op *op);

typedef VEC(const Stage *) Stages;
/* Applies them in turn to all that fits in a function, and folds, until nothing changes. */
void run_stages(const Context *context, Stages stages, const Strategies *how, Op *function);

bool check_unroll_rules(const Yaml *rules, Diagnostic *error);
/* Converts the factors of a vector.contract to the element type of its accumulator. */
void widen_factors(Op *contract);
/* One op does that. */
bool can_widen_factors(const Op *contract);
/* What a vector.outerproduct does, on operands of one type. `acc` may be NULL. */
Value *build_outer_row(Builder *at, const Op *op, Value *a, Value *b, Value *acc);
