/* The largest input that is accepted. The manual's ir(7) repeats these. */
#pragma once

enum {
    MAX_NESTING = 200,             /* regions, types, attributes and expressions */
    MAX_RANK = 32,                 /* dims of a type, and loops of a structured op */
    MAX_VECTOR_ELEMENTS = 1 << 20, /* of one vector type */
    MAX_UNROLLED_OPS = 1 << 16,    /* that unrolling one op or loop may make */
};
