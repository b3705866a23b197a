/* One scalar value of any type, as its raw bits, and conversions to and from C's numbers. */
#pragma once

#include "ir/type.h"

/* The low `type->width` bits hold the value; the rest are zero. */
typedef uint64_t Bits;

/* Wraps to the type's width. */
Bits bits_from_int(Type *type, int64_t value);
/* Sign-extends: an i1 that is true gives -1. */
int64_t bits_to_int(Type *type, Bits bits);
/* Rounds once, to nearest even. */
Bits bits_from_double(Type *type, double value);
double bits_to_double(Type *type, Bits bits);

/* Element `index` of an array of scalars that take `storage_bytes(type)` each. */
Bits bits_load(Type *type, const void *array, int64_t index);
void bits_store(Type *type, void *array, int64_t index, Bits bits);
