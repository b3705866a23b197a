/* The file that holds large constants in place of the C. ir-weights(5) gives its format. */
#pragma once

#include "ir/op.h"
#include "support/map.h"
#include "support/pieces.h"

/* `{0}` has no constants. */
typedef struct {
    Pieces blobs;      /* in the file's order */
    size_t blob_bytes; /* with their padding */
    Map offsets;       /* by the `data` of an attribute */
    uint64_t hash;     /* once it is written */
} Weights;

/* The size of elements that are worth keeping out of the C, else 0. `attr` may be anything. */
size_t weight_bytes(Attr *attr);
/* The contents of a memref.global if they are such elements and never change, else NULL. */
Attr *global_weight(const Op *global);

/* From the start of the file. Elements that it does not have yet go at its end. */
size_t weight_offset(Weights *weights, Attr *elements);
/* Adds the weights that `module` reads, in the order in which it does. */
void add_weights(Weights *weights, Op *module);
void write_weights(Weights *weights, Pieces *file);
/* The definition of IR_WEIGHTS_HEADER, the words that the written file starts with. */
const char *weights_header_macro(const Weights *weights);
