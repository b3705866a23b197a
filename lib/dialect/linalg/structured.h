/*
 * The one view that passes have of a linalg op, named or generic: a nest of loops, a map from them
 * to each operand, and a scalar body. Operands are the inputs, then the inits.
 */
#pragma once

#include "dialect/ops.h"

typedef struct {
    Op *op;
    int num_loops, num_inputs, num_inits;
    uint64_t reductions; /* a bit per loop */
    AffineMaps maps;     /* one per operand, without symbols; a scalar's has no results */
    /* An argument per operand, and a linalg.yield of a value per init. For an op without a region
     * it is shared, in no op and without locations: read or copy it, never edit it. */
    Block *body;
} Structured;

/* `op` has the STRUCTURED trait. */
Structured structured_of(Op *op);
/* For the verifier, once it has checked the attributes: fails if the element types have no body. */
bool try_structured_of(Op *op, Structured *view, Diagnostic *error);
/* The operands before the inits. */
int input_count(const Op *op);
/* What the body sees of an operand: an element of a tensor or memref, else the value itself. */
Type *body_type(Type *operand_type);
void add_element_arguments(Block *body, Values operands, int num_inputs);

static inline bool is_reduction(const Structured *s, int loop)
{
    return (s->reductions >> loop & 1) != 0;
}
static inline Value *structured_init(const Structured *s, int i)
{
    return operand(s->op, s->num_inputs + i);
}
/* Whether the body uses the element of this operand. */
static inline bool reads_operand(const Structured *s, int index)
{
    return s->body->arguments.at[index]->uses != NULL;
}

/* The items of an `indexing_maps` attribute. Shared: copy before changing one. */
AffineMaps maps_in(Attr *array);
/* The `iterator_types` of a linalg.generic. */
Attr *iterator_types_attr(int num_loops, uint64_t reductions);
/* A structured op has a result for each init that is a tensor. */
Types structured_result_types(Values inits);

/* The body has its arguments and no ops: finish it with a LINALG_YIELD. */
Op *build_generic(Builder *at, Values inputs, Values inits, AffineMaps maps, uint64_t reductions);
Value *build_loop_index(Builder *at, int loop);
/* Gives one operand another map. The op becomes a linalg.generic, which is returned. */
Op *with_map(Op *op, int index, AffineMap *map);
/* Replaces a structured op by the equal linalg.generic, which keeps its other attributes. */
Op *generalize(Op *op);
/* `name` is one of share/linalg/ops.txt, such as "linalg.matmul". `attrs` may be NULL. */
Op *build_named(Builder *at, const char *name, Values inputs, Value *init, Attr *attrs);
/* The scalar that a linalg.fill has put, unconverted, in every element of `tensor`, or NULL. */
Value *fill_value_of(const Value *tensor);
/* These three give the new tensor, or NULL on memrefs. */
Value *build_fill(Builder *at, Value *scalar, Value *init);
Value *build_copy(Builder *at, Value *input, Value *init);
Value *build_transpose(Builder *at, Value *input, Value *init, Ints permutation);
