/*
 * The interpreter's state, and what the dialects' rules are written with.
 *
 * A failure leaves by `trap`, which never returns. So that nothing leaks, every array is in a slot
 * or on the stack from the moment that it is made. The stack is cut back after each op.
 */
#pragma once

#include <inttypes.h>
#include <setjmp.h>

#include "run/interpret.h"
#include "run/interpret/program.h"

/* A scalar's bits, or one reference to an array. */
typedef struct {
    Bits bits;
    Array *array;
} Slot;

typedef struct Frame {
    struct Frame *caller;
    int count;
    Slot slots[];
} Frame;

struct Machine {
    Frame *frame;
    Slot *stack; /* temporaries, and values on their way to another block */
    int stack_count, stack_capacity;
    int scope; /* how many calls and alloca scopes are open */

    const Op *current;      /* the latest op that has a location */
    const int64_t *indices; /* of the innermost structured op */
    const Array *mask;      /* of the vector.mask round the op, or NULL */

    Map symbols;      /* for `lookup_symbol` */
    Map routines;     /* func.func -> Routine */
    Map globals;      /* global op -> Slot */
    Map scalar_ops;   /* element type -> Op *[kind] */
    VEC(Slot *) kept; /* globals and constants */
    Ints numbers;     /* see `index_operands` */
    uint64_t last_address;
    Printout printed;

    InterpretOptions options;
    int64_t steps_left;
    uintptr_t stack_base;
    Diagnostic *error;
    jmp_buf escape;
};

/* machine.c: control */

_Noreturn void trap(Machine *m, const char *format, ...) PRINTF_LIKE(2, 3);
/* Gives up at once if `steps` more would pass the limit. */
void expect_steps(Machine *m, int64_t steps);
void spend_steps(Machine *m, int64_t steps);
void run_instructions(Machine *m, Instruction *first, const Instruction *end);
/* Runs a block and those it branches to, and returns the terminator that leaves the region. */
Instruction *run_region(Machine *m, Sequence *entry);
/* Pushes what the region yields. */
void run_and_push(Machine *m, Sequence *entry);
/* Pops the arguments and pushes the results. */
void call_function(Machine *m, Op *function);
/* Ends the innermost scope. What it allocated on the stack dies among the top `count` values. */
void leave_scope(Machine *m, int count);

void push(Machine *m, Slot slot);
void push_operands(Machine *m, const Instruction *in, int first, int count);
/* Empties the slots that a terminator was the last to read. */
void finish_terminator(Machine *m, const Instruction *terminator);
void pop_arguments(Machine *m, const Sequence *block, int first);
void pop_results(Machine *m, const Instruction *in);
/* An empty slot that lasts for the whole run. */
Slot *new_kept_slot(Machine *m);

/* cf.c: passes the operands of a branch to the block that it takes, and returns that. */
Sequence *follow_branch(Machine *m, const Instruction *terminator);
/* runtime.c: a func.call of a function that has no body. */
void call_external(Machine *m, Instruction *in, const char *name);

/* operands.c: values */

static inline Slot *slot_at(const Machine *m, int slot)
{
    return &m->frame->slots[slot];
}
static inline Slot *operand_slot(const Machine *m, const Instruction *in, int index)
{
    return slot_at(m, in->operands[index]);
}
static inline Bits bits_operand(const Machine *m, const Instruction *in, int index)
{
    return operand_slot(m, in, index)->bits;
}
static inline int64_t index_operand(const Machine *m, const Instruction *in, int index)
{
    return (int64_t)bits_operand(m, in, index);
}
static inline Array *array_operand(const Machine *m, const Instruction *in, int index)
{
    return operand_slot(m, in, index)->array;
}
static inline void set_bits_result(Machine *m, const Instruction *in, int index, Bits bits)
{
    slot_at(m, in->results + index)->bits = bits;
}
static inline Type *result_type(const Instruction *in)
{
    return result(in->op, 0)->type;
}

/* Takes over the reference in `value`. */
void assign(Slot *slot, Slot value);
/* A new reference. */
Slot share(Slot value);
/* A reference of its own to an operand: the slot's, if this is the last use. */
Slot take_operand(Machine *m, const Instruction *in, int index);
/* Valid until the next call. */
const int64_t *index_operands(Machine *m, const Instruction *in, int first, int count);
/* Fills each DYNAMIC of `pattern` from the operands that start at `*next`, and advances that. */
Ints mixed_operands(Machine *m, const Instruction *in, Ints pattern, int *next, int64_t *values);
/* The same for the dense array attribute of this name. */
Ints mixed_attribute(Machine *m, const Instruction *in, const char *name, int *next,
                     int64_t *values);
/* Item `index` of any list of integers, without allocating. */
int64_t attr_item(Attr *list, int index);
/* The op that the symbol attribute of this name refers to. */
Op *referenced_op(Machine *m, Instruction *in, const char *name);

/* These check that the array can be read, or written. */
Array *readable(Machine *m, Array *array);
Array *writable(Machine *m, Array *array);
/* An operand to write to: a memref itself, or for a tensor or vector, result `index`, which starts
 * out equal to it. Read the other operands first. */
Array *destination(Machine *m, const Instruction *in, int operand_index, int index);

/* Lasts until the op ends. */
Array *new_temporary(Machine *m, Type *element, Ints sizes);
Array *new_array(Machine *m, Slot *slot, Type *type, Ints sizes);
/* The first result, with undefined elements. */
Array *new_result(Machine *m, const Instruction *in, Ints sizes);
Array *new_static_result(Machine *m, const Instruction *in);
/* The same with the dynamic sizes that the operands from `first` on give. */
Array *new_sized_result(Machine *m, const Instruction *in, int first);
/* The first result as a copy, or as another view of the same buffer. */
void set_copy_result(Machine *m, const Instruction *in, const Array *source);
void set_view_result(Machine *m, const Instruction *in, const Array *view);
void fill_unspecified(Machine *m, const Array *array);
/* A scalar, or a new array of a static type. A NULL `value` leaves the contents unspecified. */
void set_constant(Machine *m, Slot *slot, Type *type, Attr *value);

void check_shape(Machine *m, Type *type, Ints sizes);
void check_same_sizes(Machine *m, const Array *a, const Array *b);
/* The distance of the element at `position` from the first, which must be within the sizes. */
int64_t checked_distance(Machine *m, const Array *array, const int64_t *position);
/* An element as a value: a scalar, or a vector for a memref of vectors. */
void load_element(Machine *m, const Array *array, int64_t distance, Slot *into);
void store_element(const Array *array, int64_t distance, Slot value);
/* A vector, or a scalar as an array of rank 0. */
Array *operand_as_array(Machine *m, const Instruction *in, int index);

/* scalar.c */

/* An op in no block that computes `kind` on scalars of `type`. */
const Op *scalar_op(Machine *m, OpKind kind, Type *type);
Bits apply_binary(const Op *op, Bits a, Bits b);
/* The op of an atomic or affine reduction kind; NULL for an assignment. */
const Op *atomic_combiner(Machine *m, Attr *kind, Type *type);

/* shaped.c: rules and views that tensors and memrefs share */

/* The part of `whole` that a slice op names, with the rank of `part`. */
Array slice_view(Machine *m, const Instruction *in, int first, const Array *whole, Type *part);
Execute run_nothing, run_dim, run_rank, run_cast, run_collapse_shape, run_expand_shape, run_reshape,
    run_load;

/* vector_memory.c: a vector that is contiguous in memory from `position` on */

void load_vector(Machine *m, const Instruction *in, Array *base, const int64_t *position);
void store_vector(Machine *m, const Array *vector, Array *base, const int64_t *position);

/* memref.c */

/* Traps unless memref.alloc gave the buffer and it is still there. */
void free_buffer(Machine *m, const Instruction *in, Buffer *buffer);
/* The first operand from `shift` bytes on, as dense elements of the result type. */
void set_retyped_result(Machine *m, const Instruction *in, int64_t shift, Ints sizes);

/* winograd.c */
Execute run_winograd;

/* affine.c */

int64_t evaluate_expr(Machine *m, Expr *expr, const int64_t *dims, const int64_t *symbols);

/* scf.c: the points of a parallel loop */

typedef struct {
    int rank;
    int64_t lower[MAX_RANK], upper[MAX_RANK], step[MAX_RANK], at[MAX_RANK];
} Grid;

void check_loop_count(Machine *m, int count);
/* These set the leading arguments of `body` to a point, or return false if none is left. */
bool first_point(Machine *m, Grid *grid, const Sequence *body);
bool next_point(Machine *m, Grid *grid, const Sequence *body);
/* What an scf.forall.in_parallel holds. */
void run_insertions(Machine *m, const Instruction *in_parallel);

/* gpu.c: the points of an scf.forall in which lanes meet */

void run_lanes(Machine *m, Instruction *forall, Grid *grid);

Execute run_scalar, run_elementwise, run_from_elements, run_copy;
extern const Rule affine_rules[], bufferization_rules[], cf_rules[], func_rules[], gpu_rules[],
    linalg_rules[], memref_rules[], ml_program_rules[], scalar_rules[], scf_rules[], tensor_rules[],
    vector_rules[], vector_memory_rules[], vector_reduce_rules[];
