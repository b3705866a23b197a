#include "emit/signature.h"

#include <string.h>

#include "dialect/memref/layout.h"
#include "emit/names.h"
#include "target/rows/scalars.h"

const char *c_scalar_type(Type *scalar)
{
    return row(scalar_rows(scalar), "type");
}

Ints dynamic_stride_dims(Type *shaped)
{
    Ints dims = {0}, strides;
    int64_t offset;
    if (!is_memref(shaped) || has_identity_layout(shaped) ||
        !memref_strides(shaped, &strides, &offset))
        return dims;
    for (int i = 0; i < strides.count; i++)
        if (strides.at[i] == DYNAMIC)
            PUSH(dims, i);
    return dims;
}

static const char *pointer_to(Type *type, bool is_const)
{
    return formatted("%s%s *", is_const ? "const " : "",
                     c_scalar_type(element_of(element_of(type))));
}

static void add_argument(Parameters *list, Type *type, int position)
{
    if (is_scalar(type)) {
        PUSH(*list, (Parameter){PARAMETER_VALUE, false, position, 0, c_scalar_type(type)});
        return;
    }
    PUSH(*list,
         (Parameter){PARAMETER_DATA, false, position, 0, pointer_to(type, !is_memref(type))});
    for (int i = 0; i < type->rank; i++)
        if (type->shape[i] == DYNAMIC)
            PUSH(*list, (Parameter){PARAMETER_SIZE, false, position, i, "int64_t"});
    Ints dims = dynamic_stride_dims(type);
    for (int i = 0; i < dims.count; i++)
        PUSH(*list, (Parameter){PARAMETER_STRIDE, false, position, (int)dims.at[i], "int64_t"});
}

Parameters public_parameters(Type *signature)
{
    Parameters list = {0};
    Types inputs = function_inputs(signature), results = function_results(signature);
    for (int i = 0; i < inputs.count; i++)
        add_argument(&list, inputs.at[i], i);
    for (int i = 0; i < results.count; i++)
        PUSH(list, (Parameter){PARAMETER_DATA, true, i, 0, pointer_to(results.at[i], false)});
    return list;
}

bool is_c_main(const char *name, Type *signature)
{
    return !strcmp(name, "main") && !signature->num_inputs && !signature->num_results;
}

const char *public_c_name(const char *name, Type *signature, const char *prefix)
{
    if (is_c_main(name, signature))
        return formatted("main");
    return global_identifier(formatted("%s%s", prefix ? prefix : "", name));
}
