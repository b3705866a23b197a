/* Lets one listener follow what is built and replaced, as the handles of a script must. */
#pragma once

#include "ir/op.h"

typedef struct {
    void (*value_replaced)(void *context, Value *from, Value *to);
    /* Called while `op` is still in its block. */
    void (*op_replaced)(void *context, Op *op);
    void *context;
} ReplacementListener;

/* Adds each op that enters a block to `ops`, until it is called with NULL. */
void record_insertions(Ops *ops);
/* NULL ends the listening. */
void on_replacement(const ReplacementListener *listener);
