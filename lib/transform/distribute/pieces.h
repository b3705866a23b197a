/* Computing one box of a vector from boxes of what it is made of. */
#pragma once

#include "transform/common/transfers.h"

typedef struct {
    Exprs offsets;
    Ints sizes;
} Box;

typedef struct Cutter Cutter;
struct Cutter {
    Builder *at;
    /* Whether the op, which the cutter knows how to cut, may be repeated at `at`. */
    bool (*may_follow)(Cutter *self, Op *op, Box box);
    /* The box of any other value. */
    Value *(*fetch)(Cutter *self, Value *value, Box box);
    Map made;
    int depth;
};

/* Of a scalar or a memref, a box without dims. */
Box whole_box(const Value *value);
bool is_whole(const Value *value, Box box);
bool same_box(Box a, Box b);
Value *cut_piece(Cutter *self, Value *value, Box box);
Value *cut_whole(Cutter *self, Value *value);
/* Whether a box of its vector is a transfer too. */
bool can_cut_transfer(const Op *op);
/* That transfer, less the vector of a write. */
Transfer cut_transfer(Cutter *self, const Op *op, Box box);

/* Writes a vector to a new tensor, and returns that. */
Value *build_spill(Builder *at, Value *vector);
Value *build_box_read(Builder *at, Value *tensor, Box box);
/* No op after `read` and before `end` may write what it reads. */
bool reads_same_at(const Op *read, const Op *end);
/* Erases the pure op that gives an unused value, and then likewise for its operands. */
void erase_dead_chain(Value *value);
