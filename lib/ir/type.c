#include "ir/type.h"

#include "ir/attribute.h"
#include "support/intern.h"

Type *type_intern(struct TypeData data)
{
    size_t members = (size_t)data.num_inputs + (size_t)data.num_results;
    data.shape = data.rank > 0 ? intern(data.shape, (size_t)data.rank * sizeof *data.shape) : NULL;
    data.signature = members ? intern(data.signature, members * sizeof(Type *)) : NULL;
    return intern(&data, sizeof data);
}

Type *integer_type(int width)
{
    static Type *common[65];
    struct TypeData data = {.kind = TYPE_INTEGER, .width = width};
    if (width >= COUNT_OF(common))
        return type_intern(data);
    return common[width] ? common[width] : (common[width] = type_intern(data));
}

Type *index_type(void)
{
    static Type *type;
    return type ? type : (type = type_intern((struct TypeData){.kind = TYPE_INDEX, .width = 64}));
}

Type *float_type(TypeKind kind)
{
    int width = kind == TYPE_F64 ? 64 : kind == TYPE_F32 ? 32 : 16;
    return type_intern((struct TypeData){.kind = kind, .width = width});
}

static Type *shaped_type(TypeKind kind, Ints shape, Type *element)
{
    return type_intern((struct TypeData){
        .kind = kind, .rank = shape.count, .shape = shape.at, .element = element});
}

Type *vector_type(Ints shape, Type *element)
{
    return shaped_type(TYPE_VECTOR, shape, element);
}

Type *tensor_type(Ints shape, Type *element)
{
    return shaped_type(TYPE_TENSOR, shape, element);
}

Type *memref_type(Ints shape, Type *element)
{
    return shaped_type(TYPE_MEMREF, shape, element);
}

Type *function_type(Types inputs, Types results)
{
    Types signature = {0};
    PUSH_ALL(signature, inputs);
    PUSH_ALL(signature, results);
    return type_intern((struct TypeData){.kind = TYPE_FUNCTION,
                                         .num_inputs = inputs.count,
                                         .num_results = results.count,
                                         .signature = signature.at});
}

Type *with_element(Type *type, Type *element)
{
    if (!is_shaped(type))
        return element;
    struct TypeData data = *type;
    data.element = element;
    return intern(&data, sizeof data);
}

Type *with_shape(Type *type, Ints shape)
{
    return type_intern((struct TypeData){.kind = type->kind,
                                         .rank = shape.count,
                                         .shape = shape.at,
                                         .element = type->element,
                                         .memory_space = type->memory_space});
}

Ints shape_of(Type *type)
{
    return (Ints){(int64_t *)type->shape, type->rank > 0 ? type->rank : 0, 0};
}

Types function_inputs(Type *type)
{
    return (Types){(Type **)type->signature, type->num_inputs, 0};
}

Types function_results(Type *type)
{
    return type->num_results
               ? (Types){(Type **)type->signature + type->num_inputs, type->num_results, 0}
               : NO_TYPES;
}

int dynamic_dim_count(Type *type)
{
    int count = 0;
    for (int i = 0; i < type->rank; i++)
        count += type->shape[i] == DYNAMIC;
    return count;
}

bool has_static_shape(Type *type)
{
    return type->rank != UNRANKED && !dynamic_dim_count(type);
}

int64_t element_count(Type *type)
{
    return ints_product(shape_of(type));
}

int64_t storage_bytes(Type *type)
{
    if (is_vector(type))
        return element_count(type) * storage_bytes(type->element);
    return type->width <= 8 ? 1 : type->width <= 16 ? 2 : type->width <= 32 ? 4 : 8;
}

Ints dense_strides(Ints shape)
{
    Ints strides = ZEROED(Ints, shape.count);
    int64_t stride = 1;
    for (int i = shape.count - 1; i >= 0; i--) {
        strides.at[i] = stride;
        if (stride == DYNAMIC || shape.at[i] == DYNAMIC ||
            __builtin_mul_overflow(stride, shape.at[i], &stride))
            stride = DYNAMIC;
    }
    return strides;
}

/* The dim in `dim * symbol`, or NULL. */
static Expr *dim_times_symbol(Expr *atom)
{
    if (atom->kind != EXPR_MUL)
        return NULL;
    Expr *dim = atom->lhs->kind == EXPR_DIM ? atom->lhs : atom->rhs;
    Expr *symbol = dim == atom->lhs ? atom->rhs : atom->lhs;
    return dim->kind == EXPR_DIM && symbol->kind == EXPR_SYMBOL ? dim : NULL;
}

static bool strides_of_map(AffineMap *map, Ints *strides, int64_t *offset)
{
    if (map->count != 1)
        return false;
    Sum sum = sum_of(map->results[0]);
    *strides = ZEROED(Ints, map->num_dims);
    *offset = sum.constant;
    for (int i = 0; i < sum.terms.count; i++) {
        Term term = sum.terms.at[i];
        Expr *dim = term.atom->kind == EXPR_DIM ? term.atom : dim_times_symbol(term.atom);
        if (term.atom->kind == EXPR_SYMBOL)
            *offset = DYNAMIC;
        else if (!dim)
            return false;
        else if (strides->at[dim->number] != DYNAMIC)
            strides->at[dim->number] = dim == term.atom ? term.factor : DYNAMIC;
    }
    return true;
}

bool memref_strides(Type *type, Ints *strides, int64_t *offset)
{
    Attr *layout = type->layout;
    if (layout && layout->kind == ATTR_STRIDED) {
        *strides = attr_ints(layout);
        *offset = (int64_t)layout->bits;
        return true;
    }
    if (layout && layout->kind != ATTR_AFFINE_MAP)
        return false;
    if (layout && !map_is_identity(layout->map))
        return strides_of_map(layout->map, strides, offset);
    *strides = dense_strides(shape_of(type));
    *offset = 0;
    return true;
}
