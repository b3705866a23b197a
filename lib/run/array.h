/* Run-time data. Tensors, vectors and memrefs are all strided views of counted buffers. */
#pragma once

#include "ir/capacity.h"
#include "ir/scalar.h"

/* The most bytes that one buffer may have. */
#define MAX_BUFFER_BYTES ((int64_t)1 << 32)

typedef enum { STORAGE_HEAP, STORAGE_STACK, STORAGE_GLOBAL, STORAGE_CONSTANT } Storage;

typedef struct {
    int64_t references, size;
    char *bytes;      /* NULL once deallocated */
    uint64_t address; /* what the program is told; 0 until it asks */
    Storage storage;
    int scope; /* of a STORAGE_STACK buffer: how deep the scope that owns it is */
} Buffer;

/* Every element lies within the buffer. Tensors and vectors are dense. */
typedef struct {
    int64_t references;
    Buffer *buffer;
    Type *element; /* a scalar, or in a memref also a vector */
    int64_t element_bytes;
    int64_t origin; /* in bytes, from where `offset` counts elements */
    int64_t offset;
    int rank;
    int64_t sizes[MAX_RANK], strides[MAX_RANK];
} Array;

typedef VEC(Array *) Arrays;

/* These give NULL for sizes that cannot be held. New elements are not initialized. */
Array *array_create(Type *element, Ints sizes);
/* With the strides and offset that `type` asks for; where it leaves them open, without gaps. */
Array *array_create_as(Type *type, Ints sizes);
/* The same layout over a copy of the whole buffer. */
Array *array_duplicate(const Array *array);

/* A counted copy of `view`, which may be a local variable. */
Array *array_share(const Array *view);
Array *array_retain(Array *array);
/* Accepts NULL. */
void array_release(Array *array);
void release_arrays(Arrays arrays);
void buffer_deallocate(Buffer *buffer);

static inline Ints array_sizes(const Array *array)
{
    return (Ints){(int64_t *)array->sizes, array->rank, 0};
}
static inline int64_t array_count(const Array *array)
{
    return ints_product(array_sizes(array));
}
/* The element that lies `distance` elements past the first. */
static inline char *array_at(const Array *array, int64_t distance)
{
    return array->buffer->bytes + array->origin + (array->offset + distance) * array->element_bytes;
}
static inline Bits array_get(const Array *array, int64_t distance)
{
    return bits_load(array->element, array_at(array, distance), 0);
}
static inline void array_set(const Array *array, int64_t distance, Bits bits)
{
    bits_store(array->element, array_at(array, distance), 0, bits);
}
static inline int64_t array_distance(const Array *array, const int64_t *position)
{
    int64_t distance = 0;
    for (int i = 0; i < array->rank; i++)
        distance += position[i] * array->strides[i];
    return distance;
}

/* Runs its statement with `position`, an `int64_t[]`, at each point of `sizes` in row-major order.
 */
#define FOR_POSITIONS(position, sizes)                                                             \
    for (int64_t position[MAX_RANK] = {0}, position##_more = ints_product(sizes) > 0;              \
         position##_more;                                                                          \
         position##_more = ints_advance((Ints){position, (sizes).count, 0}, sizes))

/* Gives `view` these sizes and row-major strides. */
void set_dense_shape(Array *view, Ints sizes);
/* Row-major without gaps, whatever the strides of unit dims. */
bool array_is_dense(const Array *array);
/* The least and greatest distance of an element from the first. False if they overflow. */
bool array_extent(const Array *array, int64_t *least, int64_t *greatest);
bool array_fits_buffer(const Array *view);
/* The same elements, with the dims of a vector element type as trailing dims. */
Array array_of_scalars(const Array *array);

/* Sets every scalar. */
void array_fill(const Array *array, Bits bits);
/* The sizes and element types are equal. */
void array_copy(const Array *to, const Array *from);
/* A value of `type` can have these sizes. */
bool shape_is_instance(Ints sizes, Type *type);
/* "4x5" */
const char *shape_text(Ints sizes);
