/*
 * The three transforms of Winograd's F(m, r), which gets m outputs of an r-tap filter from
 * m + r - 1 products. Each relates a plain tensor to a transformed one, patch by patch:
 *
 *   filter   [f, kh, kw, c]          to   [a, b, c, f]
 *   input    [n, h, w, c]            to   [a, b, tile row, tile column, n, c]
 *   output   [a, b, tile row, tile column, n, f]   added to   [n, h, w, f]
 *
 * `a` and `b` count the products. Where one has size 1, that side is left as it is.
 */
#pragma once

#include "dialect/ops.h"

enum { WINOGRAD_SIDES = 2, PLAIN_RANK = 4 };

/* The `fmr` attribute of F(m, r), or NULL if there is no such variant. */
Attr *winograd_variant(int64_t m, int64_t r);

typedef struct {
    int m, r;
    int plain, transformed; /* which operand is which */
    /* Per side: the size of a patch in each tensor, and how far apart the plain ones start. */
    int plain_size[WINOGRAD_SIDES], transformed_size[WINOGRAD_SIDES], step[WINOGRAD_SIDES];
    /* From a position in the transformed tensor to the corner of its patch in the plain one. */
    AffineMap *corner;
} Winograd;

static inline bool is_winograd(const Op *op)
{
    return op->kind == LINALG_WINOGRAD_FILTER || op->kind == LINALG_WINOGRAD_INPUT ||
           op->kind == LINALG_WINOGRAD_OUTPUT;
}

Winograd winograd_of(const Op *op);
bool verify_winograd(Op *op, Diagnostic *error);
/* Gives the result. */
Value *build_winograd(Builder *at, OpKind kind, Attr *variant, Value *source, Value *init);

/* Slot `lhs` plus or minus slot `rhs`, or for ARITH_MULF times `factor`. */
typedef struct {
    OpKind kind;
    int lhs, rhs;
    double factor;
} RecipeStep;

/*
 * The arithmetic on one patch, which the interpreter and the expansion both follow. The first slots
 * hold the patch of the source and then that of the init, row by row. Each step fills the next.
 */
typedef struct {
    int num_sources, num_inits;
    VEC(RecipeStep) steps;
    Ints results; /* a slot per element of the init's patch */
} Recipe;

Recipe winograd_recipe(const Op *op);
/* `slots` has the two patches, and room for the steps. Each step rounds to `element`. */
void follow_recipe(const Recipe *recipe, Type *element, Bits *slots);
