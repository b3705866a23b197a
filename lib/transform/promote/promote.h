/* Running a structured op on dense local copies of its memref operands. */
#pragma once

#include "transform/step.h"

typedef struct {
    Ints operands;   /* empty for every one that is a subview */
    Ints full_tiles; /* per operand; may be short */
    bool full_tiles_default, on_stack;
    int64_t alignment; /* 0 for none */
    Attr *memory_space;
} Promotion;

typedef struct {
    Op *op;
    Ops allocations, copies_in, copies_out;
} Promoted;

bool promote_operands(const Context *context, Op *op, Promotion how, Promoted *made,
                      Diagnostic *why);
/* Gives the users of a tensor a copy that gets a buffer of its own. `memory_space` may be NULL. */
bool promote_tensor(Value *tensor, Attr *memory_space, Value **promoted, Diagnostic *why);
