/* The elements of constants in the compiler's own memory: views of them, copies, and new ones. */
#pragma once

#include "ir/attribute.h"

/* Elements in memory, reached from a point of some box. */
typedef struct {
    Type *element;
    void *data;
    int64_t offset;
    Ints strides;
} Strided;

Strided dense_view(Type *shaped, void *data);
/* Of a scalar, or of elements that are known. */
Strided view_of_constant(Attr *constant);
int64_t position_in(const Strided *view, Ints point);
/* The view from a structured op's loops. False if the map is not linear. */
bool view_through_map(Strided *view, AffineMap *map);
/* Joins the neighbouring dims that every view passes as one, and returns the new sizes. */
Ints merge_view_dims(Strided *views, int count, Ints sizes);
void copy_box(Strided to, Strided from, Ints sizes);
