/* The shapes and positions that follow from a verified vector op. */
#pragma once

#include "dialect/ops.h"

/* In the position of an extract or insert, or the mask of a shuffle: the result is poison. */
enum { POISON_INDEX = -1 };

/* A box within a vector, with an entry for each of its dims. */
typedef struct {
    Ints offsets, sizes;
} Window;

/* What an extract_strided_slice reads, or an insert_strided_slice writes. */
Window strided_window(const Op *op);
/* No index of this extract or insert is a value or poison. */
bool has_static_position(const Op *op);
/* What remains of `vector` after `count` leading indices: a scalar once all are given. */
Type *indexed_type(Type *vector, int count);

/* Of lhs, rhs and acc: operands 0, 1 and 2. */
AffineMap *contraction_map(const Op *contract, int index);
/* The size of each loop. */
Ints contraction_sizes(const Op *contract);
bool contraction_reduces(const Op *contract, int loop);

/* A transfer's mask has the vector's dims that are not broadcast, in the order of the base's. */
Ints transfer_mask_shape(AffineMap *map, Type *vector);
/* The shape of the mask of a vector.mask round `op`; empty if it cannot be masked. */
Ints mask_shape_of(const Op *op);
/* The op in a vector.mask, or NULL if it holds nothing but its yield. */
Op *masked_op(const Op *mask);
