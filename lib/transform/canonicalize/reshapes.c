/* Reshapes, pads, and tensors whose elements are known. */
#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/linalg/structured.h"
#include "dialect/memref/layout.h"
#include "transform/canonicalize/patterns.h"
#include "transform/common/build_index.h"

static bool is_collapse(const Op *op)
{
    return op->kind == TENSOR_COLLAPSE_SHAPE || op->kind == MEMREF_COLLAPSE_SHAPE;
}

static bool is_reshape(const Op *op)
{
    return op &&
           (is_collapse(op) || op->kind == TENSOR_EXPAND_SHAPE || op->kind == MEMREF_EXPAND_SHAPE);
}

/* Reshapes keep the elements in order, so between equal sizes they do nothing. */
static bool is_same_view(Value *source, Value *reshaped)
{
    return source->type == reshaped->type &&
           slices_equal(whole_slice(source), whole_slice(reshaped));
}

static DimGroups composed(DimGroups coarse, DimGroups fine)
{
    DimGroups groups = ZEROED(DimGroups, coarse.count);
    for (int i = 0; i < coarse.count; i++)
        for (int j = 0; j < coarse.at[i].count; j++)
            PUSH_ALL(groups.at[i], fine.at[coarse.at[i].at[j]]);
    return groups;
}

/* The op on another source, and with this result type and these attributes, if that is valid. */
static bool replace_if_valid(Op *op, Values operands, Type *type, Attr *attrs)
{
    Op *other = build_clone_with(builder_before(op), op, operands, TYPES(type));
    other->attrs = attrs;
    if (op->info->verify(other, &(Diagnostic){0}))
        return replace_by_refined(op, op_results(other));
    erase_op(other);
    return false;
}

static bool merge_reshapes(Op *op, const Op *inner)
{
    DimGroups own = reassociation_of(op), other = reassociation_of(inner);
    Values operands = op_operands(op);
    operands.at[0] = operand(inner, 0);
    DimGroups groups = is_collapse(op) ? composed(own, other) : composed(other, own);
    return replace_if_valid(
        op, operands, result(op, 0)->type,
        dictionary_with(op->attrs, "reassociation", reassociation_attr(groups)));
}

static bool collapse_before_cast(Op *op)
{
    Value *source = without_cast(operand(op, 0));
    if (source == operand(op, 0) || is_memref(source->type))
        return false;
    return replace_if_valid(op, VALUES(source), collapsed_type(source->type, reassociation_of(op)),
                            op->attrs);
}

bool fold_reshape(Op *op)
{
    Value *source = operand(op, 0);
    Op *inner = is_reshape(source->op) ? source->op : NULL;
    if (is_same_view(source, result(op, 0)))
        return replace_by_refined(op, VALUES(source));
    bool undoes = inner && is_collapse(op) && !is_collapse(inner) &&
                  operand(inner, 0)->type == result(op, 0)->type &&
                  op_attr(op, "reassociation") == op_attr(inner, "reassociation");
    if (undoes || (inner && is_same_view(operand(inner, 0), result(op, 0))))
        return replace_by_refined(op, VALUES(operand(inner, 0)));
    if (inner && inner->kind == op->kind)
        return merge_reshapes(op, inner);
    return fold_view_of_known(op) || (is_collapse(op) && collapse_before_cast(op));
}

bool replace_by_empty(Op *op)
{
    Value *tensor = result(op, 0);
    Exprs sizes = extents_of(tensor);
    for (int i = 0; i < sizes.count; i++)
        if (sizes.at[i]->value == tensor ||
            (expr_is_constant(sizes.at[i]) && sizes.at[i]->number < 0))
            return false;
    return !tensor->type->layout &&
           replace_by_refined(
               op, VALUES(build_empty(builder_before(op), sizes, tensor->type->element)));
}

bool fold_view_of_known(Op *op)
{
    Value *source = operand(op, 0), *view = result(op, 0);
    Type *type = view->type;
    if (!is_tensor(type) || type->layout)
        return false;
    Builder *at = builder_before(op);
    Attr *constant = has_static_shape(type) ? constant_of(source) : NULL;
    Bits bits;
    if (constant && attr_is_splat(constant, &bits))
        return replace_by_refined(op, VALUES(build_constant(at, splat_attr(type, bits))));
    if (constant && constant->data && is_reshape(op) && has_one_use(source))
        return replace_by_refined(op,
                                  VALUES(build_constant(at, elements_attr(type, constant->data))));
    return defined_by(source, TENSOR_EMPTY) && has_one_use(source) && replace_by_empty(op);
}

typedef struct {
    Value *source;
    Exprs low, high;
} Padded;

static Padded padded_of(const Op *pad)
{
    return (Padded){operand(pad, 0), mixed_list(pad, "static_low", 1),
                    mixed_list(pad, "static_high", segment_start(pad, 2))};
}

static bool only_grows(Padded padded)
{
    for (int i = 0; i < padded.low.count; i++)
        if (!is_at_most(expr_constant(0), expr_min(padded.low.at[i], padded.high.at[i])))
            return false;
    return true;
}

static bool pad_alike(const Op *a, const Op *b)
{
    Value *x = uniform_padding(a), *y = uniform_padding(b);
    return x && y && (x == y || (constant_of(x) && constant_of(x) == constant_of(y)));
}

/* With the pad under it merged in, where that has the same value. */
static Padded simplest_padded(const Op *pad)
{
    Padded padded = padded_of(pad);
    Op *inner = defined_by(padded.source, TENSOR_PAD);
    if (inner && !op_attr(inner, "nofold") && pad_alike(pad, inner) && only_grows(padded) &&
        only_grows(padded_of(inner))) {
        Padded more = padded_of(inner);
        padded.source = more.source;
        for (int i = 0; i < more.low.count; i++) {
            padded.low.at[i] = expr_add(padded.low.at[i], more.low.at[i]);
            padded.high.at[i] = expr_add(padded.high.at[i], more.high.at[i]);
        }
    }
    padded.source = without_cast(padded.source);
    return padded;
}

static bool rebuild_pad(Op *op, Padded padded)
{
    Type *type = result(op, 0)->type;
    Values operands = VALUES(padded.source);
    Ints low = build_mixed(builder_before(op), padded.low, &operands);
    Ints high = build_mixed(builder_before(op), padded.high, &operands);
    Ints shape = ints_copy(shape_of(type));
    for (int i = 0; i < shape.count; i++)
        if (shape.at[i] == DYNAMIC)
            shape.at[i] = size_add(padded.source->type->shape[i], size_add(low.at[i], high.at[i]));
    Attr *segments = dense_array_attr(32, INTS(1, dynamic_count(low), dynamic_count(high)));
    Attr *attrs = dictionary_with(op->attrs, "operandSegmentSizes", segments);
    attrs = dictionary_with(attrs, "static_low", dense_array_attr(64, low));
    attrs = dictionary_with(attrs, "static_high", dense_array_attr(64, high));
    return replace_if_valid(op, operands, with_shape(type, shape), attrs);
}

bool fold_pad(Op *op)
{
    Padded padded = simplest_padded(op);
    Ints low = static_values(padded.low), high = static_values(padded.high);
    Ints zeros = ints_filled(low.count, 0);
    if (result(op, 0)->type->layout || padded.source->type->layout)
        return false;
    if (ints_equal(low, zeros) && ints_equal(high, zeros) && !op_attr(op, "nofold"))
        return replace_by_refined(op, VALUES(padded.source));
    bool improves = padded.source != operand(op, 0) || !ints_equal(low, pad_low(op).constants) ||
                    !ints_equal(high, pad_high(op).constants);
    return improves && only_grows(padded) && rebuild_pad(op, padded);
}

/* The one value that every element has, or NULL. */
static Value *uniform_element(const Value *tensor)
{
    Op *op = tensor->op;
    if (op && op->kind == LINALG_NAMED && op->num_operands == 2) {
        Structured s = structured_of(op);
        return operand(op, 0)->type == tensor->type->element &&
                       operand(s.body->last, 0) == s.body->arguments.at[0]
                   ? operand(op, 0)
                   : NULL;
    }
    return op && op->kind == TENSOR_SPLAT ? operand(op, 0) : NULL;
}

/* In row-major order; -1 unless it is known to be in range. */
static int64_t flat_position(Type *type, Exprs indices)
{
    int64_t position = 0;
    for (int i = 0; i < indices.count; i++) {
        int64_t index = expr_is_constant(indices.at[i]) ? indices.at[i]->number : -1;
        if (index < 0 || index >= type->shape[i])
            return -1;
        position = position * type->shape[i] + index;
    }
    return position;
}

static Value *known_element(Op *op)
{
    Value *source = operand(op, 0);
    Exprs indices = indices_of(operand_range(op, 1, op->num_operands - 1));
    if (defined_by(source, TENSOR_INSERT)) {
        for (int i = 0; i < indices.count; i++)
            if (indices.at[i] != index_of(operand(source->op, 2 + i)))
                return NULL;
        return operand(source->op, 0);
    }
    Attr *constant = constant_of(source);
    Type *element = result(op, 0)->type;
    if (!constant && !defined_by(source, TENSOR_FROM_ELEMENTS))
        return uniform_element(source);
    int64_t position = flat_position(source->type, indices);
    if (!constant)
        return position < 0 ? NULL : operand(source->op, (int)position);
    if (position < 0 || !constant->data || !is_scalar(element) || element->signedness != SIGNLESS)
        return NULL;
    return build_splat_constant(builder_before(op), element, attr_element(constant, position));
}

bool fold_element_read(Op *op)
{
    Value *element = known_element(op);
    return element && replace_by_refined(op, VALUES(element));
}

bool fold_rank(Op *op)
{
    int rank = operand(op, 0)->type->rank;
    return rank != UNRANKED &&
           replace_by_refined(op, VALUES(build_index_constant(builder_before(op), rank)));
}

bool fold_concat(Op *op)
{
    return op->num_operands == 1 && replace_by_refined(op, op_operands(op));
}
