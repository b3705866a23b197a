#include "transform/step.h"
#include "transform/bufferize/bufferize.h"

typedef struct {
    bool function_boundaries, alloca, destination_only;
    int dealloc, copy;
    int64_t memory_space;
} BufferizeOptions;

static const Option options[] = {
    OPTION(BufferizeOptions, function_boundaries, FLAG,
           "turn tensor arguments and results into memrefs too", .fallback = "true"),
    OPTION(BufferizeOptions, dealloc, SWITCH,
           "free the new buffers (default: yes, but not for to-allocation)"),
    OPTION(BufferizeOptions, memory_space, INT, "the memory space of one op's new buffer"),
    OPTION(BufferizeOptions, copy, CHOICE, "the op that copies into it (default: materialize)",
           CHOICES("materialize", "memref-copy", "linalg-copy")),
    OPTION(BufferizeOptions, alloca, FLAG, "put it on the stack"),
    OPTION(BufferizeOptions, destination_only, FLAG,
           "give the buffer to the destination, and leave the op on tensors"),
    {0},
};

/* Calls tie the functions together, so they are converted at once, by `finish_all`. */
static bool choose_function(const Context *context, Op *function, const void *given,
                            Diagnostic *why)
{
    (void)given, (void)why;
    map_put(context->shared, function, function);
    return true;
}

static bool finish_all(const Context *context, Op *module, const void *given, Diagnostic *error)
{
    const BufferizeOptions *chosen = given;
    Bufferization how = {context->shared, !chosen->function_boundaries, !chosen->dealloc};
    return bufferize_with(module, how, error);
}

static bool wants_allocation(const Context *context, Op *op, const void *given)
{
    (void)context, (void)given;
    return op_parent(op)->kind != VECTOR_MASK && !has_trait(op, LOOP) && fits_allocation(op);
}

static bool to_allocation(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const BufferizeOptions *chosen = given;
    (void)context;
    Allocation how = {.memory_space = chosen->memory_space,
                      .copy = chosen->copy < 0 ? COPY_MATERIALIZE : (CopyKind)chosen->copy,
                      .alloca = chosen->alloca,
                      .destination_only = chosen->destination_only,
                      .dealloc = chosen->dealloc > 0};
    return bufferize_to_allocation(op, &how, &(Values){0}, why);
}

static bool eliminate(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context, (void)given;
    if (op->kind != FUNC_FUNC)
        return eliminate_empty(op, why);
    eliminate_empties(op);
    return true;
}

static const Row rows[] = {
    {"all", "function-boundaries dealloc", .apply = choose_function, .finish = finish_all},
    {"to-allocation", "memory-space copy alloca destination-only dealloc",
     .wants = wants_allocation, .apply = to_allocation},
    {"eliminate-empty", .wants = wants_function, .apply = eliminate},
    {0},
};

const Step bufferize_step = {
    .name = "bufferize",
    .summary = "turn tensors into memrefs, in place where possible",
    .options = options,
    .options_size = sizeof(BufferizeOptions),
    .rows = rows,
};
