/* What sizes, bounds and conditions come to in one call, found without running the program. */
#pragma once

#include "analysis/index.h"

/* `{0}` knows only constants. */
typedef struct {
    Map bindings; /* leaf -> Binding */
    Map exprs;    /* value -> its expression, or those of its sizes */
} Numbers;

typedef struct {
    int64_t number;
    bool is_known;
    bool is_read; /* some answer has depended on it since it was bound */
} Binding;

/* `leaf` is a value or an extent. A leaf keeps its Binding when it is bound again. */
Binding *bind_number(Numbers *numbers, Expr *leaf, int64_t number);
void forget_number(Numbers *numbers, Expr *leaf);

/* These are false where the answer depends on data, or on a leaf that is not bound. */
bool number_of_expr(Numbers *numbers, Expr *expr, int64_t *number);
bool number_of_value(Numbers *numbers, Value *value, int64_t *number);
bool number_of_extent(Numbers *numbers, Value *shaped, int dim, int64_t *number);

/* One index of a loop of any dialect. */
typedef struct {
    Value *index;
    IndexRange range;
} Counter;
typedef VEC(Counter) Counters;

/* Outermost first. None for an op that is not a counted loop. */
Counters counters_of(const Op *loop);

typedef struct {
    int64_t first, step, count;
} Trips;

bool number_of_trips(Numbers *numbers, IndexRange range, Trips *trips);
