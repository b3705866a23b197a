/* The contents of a file, as a list of bytes that lie elsewhere, so that they need no copy. */
#pragma once

#include "support/vec.h"

typedef struct {
    const void *bytes;
    size_t size;
} Piece;
typedef VEC(Piece) Pieces;
