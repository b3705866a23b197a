/*
 * Vector ops as C, from the target's tables. A vector<NxT> lives in the narrowest register that
 * holds it, and the lanes past N may hold anything.
 */
#pragma once

#include "target/description.h"

/*
 * The op over its operands, or NULL if the tables cannot express it. For an op that reads or
 * writes memory, the argument after the operands is the address of the first of adjacent elements.
 */
const char *vector_template(const Target *target, const Op *op, FpMode fp);

/* A 1-D read or write of a vector. Each field is the position of an operand, or -1. */
typedef struct {
    Type *type;
    int base, first_index, value, mask;
    int padding; /* a scalar, or for vector.maskedload and gather a vector */
    int offsets; /* of a gather; otherwise 0 */
} Access;

/* False for any other op, and for a transfer that is permuted or may be out of bounds. */
bool find_access(const Op *op, Access *access);
const char *access_template(const Target *target, const Op *op, const Access *access);
/* These touch exactly the elements of `type`. */
const char *vector_load_text(const Target *target, Type *type, const char *address);
const char *vector_store_text(const Target *target, Type *type, const char *address,
                              const char *vector);

/* The mask of the lanes that a vector of this type has. */
const char *own_lanes(const Target *target, Type *type);
/* Bit i of `lanes` is lane i. */
const char *constant_mask(const Target *target, int64_t count, uint64_t lanes);
static inline uint64_t first_lanes(int64_t count)
{
    return count <= 0 ? 0 : count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* For the ops that rearrange lanes; NULL for any other. */
const char *shuffle_template(const Target *target, const Op *op);
