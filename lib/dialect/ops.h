/* The kinds of op. Each is one row of a dialect's ops.def. */
#pragma once

#include "ir/rewriter.h"

typedef enum {
#define OP(KIND, ...) KIND,
#include "dialect/all.def"
#undef OP
    OP_KIND_COUNT
} OpKind;

#define OP(KIND, ...) extern const OpInfo KIND##_info;
#include "dialect/all.def"
#undef OP

/* A dialect's ops.c includes its ops.def with OP defined as this, after the hooks it names. */
#define DEFINE_OP(KIND, NAME, ...)                                                                 \
    const OpInfo KIND##_info = {.kind = KIND, .name = NAME, __VA_ARGS__};
