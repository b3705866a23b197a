/* The syntax and the checks that tensor ops share with their memref twins. */
#pragma once

#include "dialect/tensor/shape.h"
#include "ir/syntax/format.h"

#define SLICE_OPERANDS "offsets*=index, sizes*=index, strides*=index"
#define SLICE_ATTRIBUTES "static_offsets:i64s, static_sizes:i64s, static_strides:i64s"
#define SLICE_FORMAT                                                                               \
    " `` mixed($offsets, $static_offsets) mixed($sizes, $static_sizes)"                            \
    " mixed($strides, $static_strides) attr-dict "
#define CAST_FORMAT "$source attr-dict `:` type($source) `to` type($result)"

/* The rest of a row, for sources and results of this class of type. */
#define DIM_ROW(CLASS)                                                                             \
    .operands = "source:" CLASS ", index=index", .results = "result=index",                        \
    .format = "attr-dict $source `,` $index `:` type($source)", .verify = verify_dim
#define RANK_ROW(CLASS)                                                                            \
    .operands = "source:" CLASS, .results = "result=index",                                        \
    .format = "$source attr-dict `:` type($source)"
#define CAST_ROW(CLASS)                                                                            \
    .operands = "source:" CLASS, .results = "result:" CLASS, .format = CAST_FORMAT
#define COLLAPSE_ROW(CLASS)                                                                        \
    .operands = "source:" CLASS, .results = "result:" CLASS,                                       \
    .attributes = "reassociation:int_lists",                                                       \
    .format = "$source ` ` $reassociation attr-dict `:` type($source) `into` type($result)"
#define EXPAND_ROW(CLASS)                                                                          \
    .operands = "source:" CLASS ", output_shape*=index", .results = "result:" CLASS,               \
    .attributes = "reassociation:int_lists, static_output_shape:i64s",                             \
    .format = "$source ` ` $reassociation (`output_shape` ` `"                                     \
              " mixed($output_shape, $static_output_shape)^)? attr-dict"                           \
              " `:` type($source) `into` type($result)"
#define RESHAPE_ROW(CLASS)                                                                         \
    .operands = "source:any_" CLASS ", shape:" CLASS "<int|index>",                                \
    .results = "result:any_" CLASS,                                                                \
    .format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"

bool verify_same_element(const Op *op, Diagnostic *error, Type *a, Type *b);
/* The same element type, and shapes that may be equal. */
bool verify_same_contents(const Op *op, Diagnostic *error, Type *a, Type *b);
/* There are `count` size operands for the dynamic dims of the result. */
bool verify_dynamic_sizes(const Op *op, Diagnostic *error, int count);
/* An offset, a size and a stride per dim, which stay inside `whole` as far as is known. */
bool verify_slice_bounds(const Op *op, Diagnostic *error, Type *whole);
/* `dims` are dims of a type of this rank, none twice. */
bool verify_dim_list(const Op *op, Diagnostic *error, const char *name, int rank);

/* For an op whose last operands index the first tensor or memref among them. */
bool verify_element_access(Op *op, Diagnostic *error);
bool verify_dim(Op *op, Diagnostic *error);
/* Of an expand_shape or collapse_shape, layouts aside. */
bool verify_reassociation(Op *op, Diagnostic *error);
bool verify_reshape(Op *op, Diagnostic *error);
