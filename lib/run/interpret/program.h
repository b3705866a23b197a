/* A function laid out for execution: every value has a slot, and every op knows what dies at it. */
#pragma once

#include "dialect/linalg/structured.h"

typedef struct Machine Machine;
typedef struct Instruction Instruction;
typedef struct Sequence Sequence;
typedef void Execute(Machine *m, Instruction *in);

struct Instruction {
    Op *op;
    Execute *execute;
    int *operands;      /* slots */
    int results;        /* the first of consecutive slots */
    bool *is_last_use;  /* per operand: nothing reads its slot afterwards, so it may be emptied */
    VEC(int) dying;     /* slots to empty once the op has run */
    Sequence **regions; /* entry blocks, NULL for an empty region; a structured op has its body */
    Sequence **successors;
    void *cache; /* what `execute` worked out the first time */
};

/* A block. Its last instruction is the terminator, which the enclosing op interprets. */
struct Sequence {
    int arguments, num_arguments; /* consecutive slots */
    int count;
    Instruction *instructions;
};

typedef struct {
    Sequence *entry;
    int num_slots;
} Routine;

Routine *prepare_routine(Op *function);

/* How an op runs. Each dialect has a table of these, ended by {0}. */
typedef struct {
    OpKind kind;
    Execute *execute;
} Rule;

Execute *execute_for(const Op *op);
