/*
 * The tiling that a linalg.pack applies, or that a linalg.unpack undoes. The packed tensor has a
 * dim that counts tiles for each plain dim, then a dim for each tile size.
 */
#pragma once

#include "dialect/tensor/shape.h"

typedef struct {
    Value *plain, *packed; /* the source and the dest, or the other way round */
    Value *padding;        /* NULL if there is none */
    Ints outer_dims;       /* packed dim i steps through plain dim `outer_dims[i]`; never omitted */
    Ints tiled_dims;       /* packed dim `rank + i` lies along plain dim `tiled_dims[i]` */
    MixedList tiles;       /* and has this size */
} Packing;

Packing packing_of(const Op *op);
/* The smallest packed shape that holds the plain one, with DYNAMIC where it is not known. */
Ints packed_shape(Ints plain, Ints outer_dims, Ints tiled_dims, Ints tiles);
