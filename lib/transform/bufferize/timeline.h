/* Numbers the ops of a function in order, to tell how long a value is still used. */
#pragma once

#include "dialect/ops.h"

typedef struct {
    Map spans;
} Timeline;

/* The numbers of an op and of the last op nested in it. */
typedef struct {
    int start, end;
} Span;

Timeline timeline_of(const Op *function);
/* Only for the ops that were there when the timeline was made. */
Span span_of(const Timeline *timeline, const Op *op);

/*
 * The outermost op that may run `user` again, or out of order, for one run of `home`: a loop, or an
 * op with branches between its blocks. NULL if there is none.
 */
Op *repeating_op(const Block *home, const Op *user);
