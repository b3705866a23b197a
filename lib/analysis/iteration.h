/* The iteration space of a structured op, and what its body does along it. */
#pragma once

#include "analysis/index.h"
#include "dialect/linalg/structured.h"

/* A set of loops, a bit each. */
typedef uint64_t LoopSet;

static inline LoopSet loop_bit(int64_t loop)
{
    return (LoopSet)1 << loop;
}
static inline bool has_loop(LoopSet set, int64_t loop)
{
    return (set & loop_bit(loop)) != 0;
}

/* A static size if any operand has one, else that of an init if it can be. */
Exprs loop_extents(const Structured *s);
/* The product of these loops' static extents. It saturates. */
int64_t points_along(Ints extents, LoopSet loops);
LoopSet loops_in(Expr *expr);
LoopSet loops_of_operand(const Structured *s, int index);
/* The loops along which an output element may be written again, whatever they are marked as. */
LoopSet sequential_loops(const Structured *s);
/* Each output element is computed once, from its own point of the iteration space. */
bool is_elementwise(const Structured *s);

/* For `init = combiner(init, x)`, where the init has no other use: the combiner. Else NULL. */
Op *combiner_of(const Structured *s, int init);
/* The `x` above. */
Value *contribution_of(const Structured *s, int init);
/* The linalg.index ops that speak of this op's loops. */
Ops index_ops_of(const Structured *s);
