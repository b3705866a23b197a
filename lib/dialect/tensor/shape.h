/* How tensor and memref ops describe shapes: lists of sizes, groups of dims, padding. */
#pragma once

#include "dialect/ops.h"
#include "ir/syntax/verifier.h"

/* A list such as [4, %n]: constants, where each DYNAMIC stands for the next operand of `op`. */
typedef struct {
    const Op *op;
    Ints constants;
    int first_operand;
} MixedList;

/* Each item as a constant or as its value, which is not looked through. */
Exprs mixed_exprs(MixedList list);
int dynamic_count(Ints constants);

/* Of a tensor.pad. */
MixedList pad_low(const Op *pad);
MixedList pad_high(const Op *pad);
/* What it pads with, if that is defined outside its region or is a constant inside; else NULL. */
Value *uniform_padding(const Op *pad);
/* The sizes of the result of a tensor.expand_shape or memref.expand_shape. */
MixedList output_shape(const Op *expand);

/* For each dim of the collapsed type, the consecutive dims of the expanded type that it covers. */
typedef VEC(Ints) DimGroups;

/* Of an expand_shape or collapse_shape. */
DimGroups reassociation_of(const Op *op);
Attr *reassociation_attr(DimGroups groups);
Ints collapsed_shape(Ints expanded, DimGroups groups);

/* Finds the dims of `sizes` that are left in `shape` after dropping some of size 1. */
bool find_kept_dims(Ints sizes, Ints shape, Ints *kept);

/* Arithmetic on sizes, strides and offsets. DYNAMIC spreads, and stands for an overflow too. */
int64_t size_add(int64_t a, int64_t b);
int64_t size_mul(int64_t a, int64_t b);
