/*
 * Recognises a tensor that is written tile by tile, each element once. It works from the IR alone,
 * so it covers any mix of loops and peeled remainders, whoever made it.
 */
#pragma once

#include "analysis/slice.h"

/* One update of the tensor: an insert_slice, or a loop whose body is a chain of its own. */
typedef struct Link Link;
typedef VEC(Link) Chain;

struct Link {
    Op *op;
    int index; /* of the loop's result */
    Chain body;
};

typedef struct {
    Value *start, *end; /* the tensor before the first tile and after the last */
    Chain chain;
} Partition;

bool partition_ending_at(Value *end, Partition *partition);
/* `first` is the op of the chain's first link. */
bool partition_starting_at(Value *start, Op *first, Partition *partition);
/* Every insert_slice, in program order. */
Ops partition_tiles(const Partition *partition);
