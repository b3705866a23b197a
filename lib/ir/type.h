/* Types. They are interned, so `==` compares them. */
#pragma once

#include "support/vec.h"

typedef const struct TypeData Type;
typedef const struct AttrData Attr;
typedef VEC(Type *) Types;
#define TYPES(...) LIST(Types, Type *, __VA_ARGS__)
#define NO_TYPES ((Types){0})

/* A size, stride or offset that only run time knows. */
#define DYNAMIC INT64_MIN
enum { UNRANKED = -1 };

typedef enum {
    TYPE_INTEGER,
    TYPE_INDEX,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F32,
    TYPE_F64,
    TYPE_VECTOR,
    TYPE_TENSOR,
    TYPE_MEMREF,
    TYPE_FUNCTION,
    TYPE_OPAQUE, /* another dialect's type, kept as text */
} TypeKind;

typedef enum { SIGNLESS, SIGNED, UNSIGNED } Signedness;

/* Interned byte for byte: the fields leave no padding. */
struct TypeData {
    TypeKind kind;
    int width; /* of a scalar, in bits; 64 for index */
    Signedness signedness;
    int rank; /* 0 for a scalar */
    const int64_t *shape;
    uint64_t scalable; /* a bit per vector dim */
    Type *element;     /* NULL unless shaped */
    Attr *layout;      /* a memref's strides or map, a tensor's encoding; NULL for the default */
    Attr *memory_space;
    int num_inputs, num_results;
    Type *const *signature; /* inputs, then results */
    const char *text;
};

/* Interns a type whose `shape` and `signature` may be temporary. */
Type *type_intern(struct TypeData data);

Type *integer_type(int width);
Type *index_type(void);
Type *float_type(TypeKind kind);
Type *vector_type(Ints shape, Type *element);
Type *tensor_type(Ints shape, Type *element);
Type *memref_type(Ints shape, Type *element);
Type *function_type(Types inputs, Types results);
/* `type` with another element type; for a scalar, `element` itself. */
Type *with_element(Type *type, Type *element);
/* The same kind of type in another shape, with the default layout. */
Type *with_shape(Type *type, Ints shape);

static inline bool is_integer(Type *type)
{
    return type->kind == TYPE_INTEGER;
}
static inline bool is_signless(Type *type)
{
    return is_integer(type) && type->signedness == SIGNLESS;
}
static inline bool is_index(Type *type)
{
    return type->kind == TYPE_INDEX;
}
static inline bool is_float(Type *type)
{
    return type->kind >= TYPE_F16 && type->kind <= TYPE_F64;
}
static inline bool is_scalar(Type *type)
{
    return type->kind <= TYPE_F64;
}
static inline bool is_vector(Type *type)
{
    return type->kind == TYPE_VECTOR;
}
static inline bool is_tensor(Type *type)
{
    return type->kind == TYPE_TENSOR;
}
static inline bool is_memref(Type *type)
{
    return type->kind == TYPE_MEMREF;
}
static inline bool is_shaped(Type *type)
{
    return type->element != NULL;
}

/* The element type of a shaped type; any other type is its own. */
static inline Type *element_of(Type *type)
{
    return type->element ? type->element : type;
}

/* Borrowed, as are the two lists below: copy before changing an item. */
Ints shape_of(Type *type);
Types function_inputs(Type *type);
Types function_results(Type *type);

bool has_static_shape(Type *type);
int dynamic_dim_count(Type *type);
/* Of a static shape; 1 for a scalar. */
int64_t element_count(Type *type);
/* What a scalar (1, 2, 4 or 8) or a vector of them takes in memory. */
int64_t storage_bytes(Type *type);
/* Row-major strides; DYNAMIC outside a dynamic size. */
Ints dense_strides(Ints shape);
/* False for a layout map that is not strided. */
bool memref_strides(Type *type, Ints *strides, int64_t *offset);
