/* Affine maps: interned lists of expressions over dims and symbols. */
#pragma once

#include "ir/expr.h"

typedef const struct AffineMapData AffineMap;
typedef VEC(AffineMap *) AffineMaps;
#define AFFINE_MAPS(...) LIST(AffineMaps, AffineMap *, __VA_ARGS__)

struct AffineMapData {
    int num_dims, num_symbols;
    int count;
    int unused; /* maps are interned byte for byte, so padding must be zero */
    Expr *const *results;
};

AffineMap *affine_map(int num_dims, int num_symbols, Exprs results);
AffineMap *identity_map(int num_dims);
/* (d0, d1, d2) -> (d1, d2) */
AffineMap *minor_identity_map(int num_dims, int count);
/* Result i is dim `dims[i]`. */
AffineMap *projection_map(int num_dims, Ints dims);

/* Borrowed. */
Exprs map_results(AffineMap *map);
/* `operands` are the dims, then the symbols. */
Exprs map_apply(AffineMap *map, Exprs operands);
/* x -> outer(inner(x)), for maps without symbols. */
AffineMap *map_compose(AffineMap *outer, AffineMap *inner);

bool map_is_identity(AffineMap *map);
bool map_is_minor_identity(AffineMap *map);
/* Every result is a different dim. */
bool map_is_projected_permutation(AffineMap *map);
bool map_is_permutation(AffineMap *map);
/* Per result, the dim that it is, or -1 for any other expression. */
Ints map_dims(AffineMap *map);
/* The first result that is exactly `dim`, or -1. */
int map_find_dim(AffineMap *map, int dim);
bool map_uses_dim(AffineMap *map, int dim);
