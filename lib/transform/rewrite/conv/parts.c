#include "transform/rewrite/conv/parts.h"

#include "dialect/arith/build.h"
#include "transform/common/constants.h"
#include "transform/common/tags.h"
#include "transform/rewrite/rewrite.h"

bool match_tensor_convolution(Op *op, Convolution *conv, Diagnostic *why)
{
    if (!match_convolution(op, conv, why))
        return false;
    if (conv->is_pooling)
        return refuse(why, op, "it is a pooling, which has no filter to multiply by");
    for (int i = 0; i < op->num_operands; i++)
        if (is_memref(operand(op, i)->type))
            return refuse(why, op, "it works on memrefs; rewrite it before ir-bufferize");
    return ints_find(static_values(loop_extents(&conv->s)), 0) < 0 ||
           refuse(why, op, "it has no iterations");
}

bool ignores_loop_indices(const Structured *s, Diagnostic *why)
{
    return !index_ops_of(s).count ||
           refuse(why, s->op, "its body uses linalg.index, and its loops would change");
}

Op *build_with_body(Builder *at, const Structured *s, Values operands, AffineMaps maps,
                    LoopSet reductions)
{
    Values inputs = {operands.at, operands.count - 1, 0};
    Op *op = build_generic(at, inputs, VALUES(LAST(operands)), maps, reductions);
    Builder *inside = builder_at_end(op_body(op), at->location);
    Values yielded = build_inlined(inside, s->body, op_body(op)->arguments);
    build(inside, LINALG_YIELD, yielded, NO_TYPES, NULL);
    set_tag(op, tag_of(s->op));
    return op;
}

Value *build_gathered(Builder *at, Value *source, AffineMap *map, Exprs sizes, Type *element)
{
    Value *empty = build_empty(at, sizes, element);
    Op *copy = build_generic(at, VALUES(source), VALUES(empty),
                             AFFINE_MAPS(map, identity_map(sizes.count)), 0);
    Builder *inside = builder_at_end(op_body(copy), at->location);
    Value *value = op_body(copy)->arguments.at[0];
    if (value->type != element)
        value = build_cast(inside, conversion_kind(value->type, element, false), value, element);
    build(inside, LINALG_YIELD, VALUES(value), NO_TYPES, NULL);
    return result(copy, 0);
}

Value *build_rearranged(Builder *at, Value *source, Ints order, Type *element)
{
    bool converts = source->type->element != element;
    if (!converts && ints_equal(order, ints_iota(order.count)))
        return source;
    Exprs sizes = map_apply(projection_map(order.count, order), extents_of(source));
    Value *copy = converts
                      ? build_gathered(at, source, projection_map(order.count, ints_inverse(order)),
                                       sizes, element)
                      : build_transposed_tensor(at, source, order);
    Value *constant = fold_to_constant(copy);
    return constant ? constant : copy;
}

Value *build_fill_like(Builder *at, Value *init, Exprs sizes)
{
    Op *fill = init->op;
    Type *element = init->type->element;
    Bits bits;
    Value *scalar = NULL;
    if (constant_of(init) && attr_is_splat(constant_of(init), &bits))
        scalar = build_splat_constant(at, element, bits);
    else if (fill && has_trait(fill, STRUCTURED) && !tag_of(fill) && fill->num_operands == 2 &&
             operand(fill, 0)->type == element) {
        Structured s = structured_of(fill);
        if (is_elementwise(&s) && operand(s.body->last, 0) == s.body->arguments.at[0])
            scalar = operand(fill, 0);
    }
    return scalar ? build_fill(at, scalar, build_empty(at, sizes, element)) : NULL;
}

Op *named_if(const Context *context, bool was_named, Op *generic)
{
    Op *named;
    return was_named && specialize(context, generic, &named, &(Diagnostic){0}) ? named : generic;
}
