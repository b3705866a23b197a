#include "transform/common/partials.h"

#include "dialect/arith/combiner.h"
#include "dialect/linalg/structured.h"
#include "transform/expand/composite.h"

Value *build_identities(Builder *at, Value *init, int position, Exprs further, OpKind combiner)
{
    Type *element = init->type->element;
    Exprs own = extents_of(init), sizes = {own.at, position, 0};
    PUSH_ALL(sizes, further);
    for (int dim = position; dim < own.count; dim++)
        PUSH(sizes, own.at[dim]);
    Value *identity = build_any_constant(at, element, combiner_identity(combiner, element));
    return named(build_fill(at, identity, build_empty(at, sizes, element)), "identities");
}

Op *build_merge(Builder *at, Value *partial, int position, Value *init, OpKind combiner)
{
    Ints dims = {0}, shape = ints_copy(shape_of(partial->type));
    for (int dim = 0; dim < shape.count; dim++)
        if (dim >= position && init->type->rank + dims.count < shape.count)
            PUSH(dims, dim);
        else
            shape.at[dim] = init->type->shape[dim - dims.count];
    partial = build_shaped_cast(at, partial, with_shape(partial->type, shape));
    Op *merge = build(at, LINALG_REDUCE, VALUES(partial, init), TYPES(init->type),
                      ATTRS({"dimensions", dense_array_attr(64, dims)}));
    Block *body = region_add_block(&merge->regions[0], NO_TYPES);
    add_element_arguments(body, op_operands(merge), 1);
    Builder *inside = builder_at_end(body, at->location);
    Value *total = build_any_binary(inside, combiner, body->arguments.at[0], body->arguments.at[1]);
    build(inside, LINALG_YIELD, VALUES(total), NO_TYPES, NULL);
    return merge;
}
