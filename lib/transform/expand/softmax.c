/* linalg.softmax as four structured ops: the maximum, exp of the difference, the sum, a division.
 */
#include <math.h>

#include "dialect/arith/build.h"
#include "dialect/linalg/structured.h"
#include "transform/expand/composite.h"

typedef struct {
    Builder *at;
    int dim;
    AffineMap *whole, *row; /* to an element, and to the one scalar of its row */
    Exprs row_sizes;
    Type *type; /* of the output */
} Softmax;

static Value *build_row_scalars(const Softmax *softmax, double initial)
{
    Builder *at = softmax->at;
    Type *element = softmax->type->element;
    Value *scalar = build_constant(at, float_attr(element, initial));
    if (is_tensor(softmax->type))
        return build_fill(at, scalar, build_empty(at, softmax->row_sizes, element));
    Values dynamic = {0};
    Type *type = memref_type(build_mixed(at, softmax->row_sizes, &dynamic), element);
    Value *buffer = build_value(at, MEMREF_ALLOC, dynamic, type, ATTRS(SEGMENTS(dynamic.count, 0)));
    build_fill(at, scalar, buffer);
    return buffer;
}

/* The body is argument `lhs` combined with the other of the first two. Gives the updated init. */
static Value *finish_step(Op *generic, OpKind combine, int lhs, bool takes_exp)
{
    Values arguments = op_body(generic)->arguments;
    Builder *at = builder_at_end(op_body(generic), generic->location);
    Value *element = build_binary(at, combine, arguments.at[lhs], arguments.at[1 - lhs]);
    if (takes_exp)
        element = build_unary(at, MATH_EXP, element);
    build(at, LINALG_YIELD, VALUES(element), NO_TYPES, NULL);
    return generic->num_results ? result(generic, 0) : operand(generic, generic->num_operands - 1);
}

static Value *reduce_rows(const Softmax *softmax, Value *source, OpKind combine, double initial)
{
    Value *into = build_row_scalars(softmax, initial);
    Op *generic =
        build_generic(softmax->at, VALUES(source), VALUES(into),
                      AFFINE_MAPS(softmax->whole, softmax->row), (uint64_t)1 << softmax->dim);
    return finish_step(generic, combine, 1, false);
}

static Value *build_powers(const Softmax *softmax, Value *source, Value *maxima, Value *into)
{
    Op *generic = build_generic(softmax->at, VALUES(source, maxima), VALUES(into),
                                AFFINE_MAPS(softmax->whole, softmax->row, softmax->whole), 0);
    return finish_step(generic, ARITH_SUBF, 0, true);
}

static Value *divide_rows(const Softmax *softmax, Value *powers, Value *sums, Value *into)
{
    Op *generic = build_generic(softmax->at, VALUES(powers, sums), VALUES(into),
                                AFFINE_MAPS(softmax->whole, softmax->row, softmax->whole), 0);
    return finish_step(generic, ARITH_DIVF, 0, false);
}

static Softmax softmax_of(Op *op)
{
    Softmax softmax = {.at = builder_before(op),
                       .dim = (int)attr_int(op_attr(op, "dimension")),
                       .type = operand(op, 1)->type};
    Ints kept = {0};
    for (int dim = 0; dim < softmax.type->rank; dim++) {
        if (dim == softmax.dim)
            continue;
        PUSH(kept, dim);
        PUSH(softmax.row_sizes, extent_of(operand(op, 0), dim));
    }
    softmax.whole = identity_map(softmax.type->rank);
    softmax.row = projection_map(softmax.type->rank, kept);
    return softmax;
}

Value *expand_softmax(Op *op)
{
    Softmax softmax = softmax_of(op);
    Value *input = operand(op, 0), *output = operand(op, 1);
    Value *maxima = named(reduce_rows(&softmax, input, ARITH_MAXNUMF, -INFINITY), "row_max");
    /* In a tensor of their own, the powers of a block of rows need no more room than the block. */
    Value *room = is_tensor(softmax.type)
                      ? build_empty(softmax.at, extents_of(output), softmax.type->element)
                      : output;
    Value *powers = named(build_powers(&softmax, input, maxima, room),
                          room == output ? output->name : "powers");
    Value *sums = named(reduce_rows(&softmax, powers, ARITH_ADDF, 0), "row_sum");
    Value *shares = divide_rows(&softmax, powers, sums, output);
    if (op->num_results)
        return replace_with_tensor(op, shares);
    if (is_memref(softmax.type)) {
        build(softmax.at, MEMREF_DEALLOC, VALUES(maxima), NO_TYPES, NULL);
        build(softmax.at, MEMREF_DEALLOC, VALUES(sums), NO_TYPES, NULL);
    }
    erase_op(op);
    return NULL;
}
