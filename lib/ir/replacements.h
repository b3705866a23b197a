/* Lets one listener follow what the rewriter replaces, as the handles of a script must. */
#pragma once

#include "ir/op.h"

typedef struct {
    void (*value_replaced)(void *context, Value *from, Value *to);
    /* Called while `op` is still in its block. */
    void (*op_replaced)(void *context, Op *op);
    void *context;
} ReplacementListener;

/* NULL ends the listening. */
void on_replacement(const ReplacementListener *listener);
