/* The largest input that is accepted. The manual's ir(7) repeats these. */
#pragma once

enum {
    MAX_NESTING = 200,             /* regions, types, attributes and expressions */
    MAX_RANK = 32,                 /* dims of a type, and loops of a structured op */
    MAX_VECTOR_ELEMENTS = 1 << 20, /* of one vector type */
    MAX_UNROLLED_OPS = 1 << 16,    /* that unrolling one op or loop may make */
    MAX_MAP_INPUTS = 1 << 10,      /* dims and symbols of one affine map */
    MAX_SET_CONSTRAINTS = 64,      /* of one integer set */
    MAX_BRANCHES = (1 << 15) - 1,  /* regions or successors of one op */
    MAX_TYPE_BYTES_LOG2 = 62,      /* what the static sizes of a type multiply to */
    MAX_ALIAS_GROWTH = 32,         /* aliases may expand to this many times the input's size, */
    MAX_ALIAS_BYTES = 1 << 24,     /* plus this */
};
