/* Index values and dynamic sizes as expressions over the values they come from. */
#pragma once

#include "dialect/ops.h"

/* Looks through constants, affine ops, index arithmetic and dim ops. */
Expr *index_of(Value *value);
Exprs indices_of(Values values);
/* The size of a dim of a tensor or memref, traced to where it is decided. */
Expr *extent_of(Value *shaped, int dim);
Exprs extents_of(Value *shaped);
/* A list of constants in an attribute, whose DYNAMIC entries are the operands from `first` on. */
Exprs mixed_list(const Op *op, const char *attribute, int first);
/* The same expression with each leaf looked through again, after the IR has changed. */
Expr *index_refresh(Expr *expr);
/* Each constant, and DYNAMIC for anything else. */
Ints static_values(Exprs exprs);
/* No leaf is defined in `op`'s regions. */
bool is_invariant_in(Expr *expr, const Op *op);

typedef struct {
    Expr *lower, *upper, *step;
} IndexRange;

/* False unless `value` is an index of an scf.for, scf.forall or scf.parallel. */
bool range_of_index(const Value *value, IndexRange *range);

/* The tensor that `value` is an updated version of (an init, the target of an insert), or NULL. */
Value *destination_of(const Value *value);
/* The same through loops and casts too: the value whose memory this one has, or NULL. */
Value *earlier_version(const Value *value);
bool has_extents_of(Value *value, Value *other);
