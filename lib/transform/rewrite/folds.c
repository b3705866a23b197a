#include "transform/rewrite/folds.h"

#include "analysis/groups.h"
#include "dialect/linalg/pack.h"
#include "ir/rewriter.h"
#include "transform/canonicalize/patterns.h"
#include "transform/common/build_index.h"
#include "transform/common/constants.h"
#include "transform/common/legality.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
#include "transform/fuse/reshaped_slice.h"

static bool is_addition(const Op *op)
{
    return op && (op->kind == ARITH_ADDF || op->kind == ARITH_ADDI);
}

bool is_plain_sum(Op *op)
{
    if (!has_trait(op, STRUCTURED) || op->num_operands != 3 || op->num_results != 1)
        return false;
    Structured s = structured_of(op);
    const Op *sum = s.body->first;
    Value **terms = s.body->arguments.at;
    return is_addition(sum) && sum->next == s.body->last &&
           operand(s.body->last, 0) == result(sum, 0) && terms[0]->uses && terms[1]->uses &&
           map_is_permutation(s.maps.at[2]) && s.maps.at[0] == s.maps.at[2] &&
           s.maps.at[1] == s.maps.at[2];
}

static bool is_all_zero(const Value *tensor)
{
    Attr *constant = constant_of(fill_value_of(tensor) ? fill_value_of(tensor) : tensor);
    Bits bits;
    return constant && attr_is_splat(constant, &bits) && !bits;
}

static bool can_start_from(const Context *context, Value *term, Value *start, Diagnostic *why)
{
    Op *op = term->op;
    if (!op || !has_trait(op, STRUCTURED) || op->num_results != 1 || !has_one_use(term) ||
        term->type != start->type || !is_available_at(start, op))
        return false;
    Structured s = structured_of(op);
    return s.num_inits == 1 && is_addition(combiner_of(&s, 0)) &&
           is_all_zero(structured_init(&s, 0)) && can_reorder_reduction(context, &s, why);
}

bool fold_add_into_init(const Context *context, Op *add, Diagnostic *why)
{
    if (!is_plain_sum(add))
        return refuse(why, add, "expected an op that only adds two tensors, found %s", add->name);
    refuse(why, add,
           "neither term is a sum from zero that has no other use and comes after the other term");
    for (int i = 0; i < 2; i++) {
        Value *term = operand(add, i), *start = operand(add, !i);
        if (!can_start_from(context, term, start, why))
            continue;
        set_operand(term->op, term->op->num_operands - 1, start);
        return replace_by_refined(add, VALUES(term));
    }
    return false;
}

bool is_permuting_copy(Op *op, Ints *permutation)
{
    if (!op || !has_trait(op, STRUCTURED) || op->num_operands != 2 || input_count(op) != 1)
        return false;
    Structured s = structured_of(op);
    if (s.body->first != s.body->last || operand(s.body->last, 0) != s.body->arguments.at[0] ||
        operand(op, 0)->type->kind != operand(op, 1)->type->kind ||
        !map_is_permutation(s.maps.at[0]) || !map_is_permutation(s.maps.at[1]))
        return false;
    *permutation = ints_permuted(ints_inverse(map_dims(s.maps.at[0])), map_dims(s.maps.at[1]));
    return true;
}

bool copy_to_memref(Op *op, Op **copy, Diagnostic *why)
{
    Ints order;
    if (!is_permuting_copy(op, &order) || !ints_equal(order, ints_iota(order.count)))
        return refuse(why, op,
                      "this %s is not a copy that keeps the type and place of each element",
                      op->name);
    if (op->num_results)
        return refuse(why, op, "this copy is on tensors; run ir-bufferize first");
    Structured s = structured_of(op);
    if (!has_independent_points(&s, why))
        return false;
    *copy = build(builder_before(op), MEMREF_COPY, op_operands(op), NO_TYPES, NULL);
    set_tag(*copy, tag_of(op));
    erase_op(op);
    return true;
}

void copy_to_linalg(Op *copy)
{
    Type *from = operand(copy, 0)->type, *to = operand(copy, 1)->type;
    if (from->rank == UNRANKED || to->rank == UNRANKED)
        return;
    build_copy(builder_before(copy), operand(copy, 0), operand(copy, 1));
    erase_op(copy);
}

bool rearranges_empty(const Op *op)
{
    bool packs = op->kind == LINALG_PACK || op->kind == LINALG_UNPACK;
    bool fits =
        packs ? op->num_results && !packing_of(op).padding
              : is_reshape(op) || op->kind == TENSOR_EXTRACT_SLICE || op->kind == TENSOR_CONCAT;
    for (int i = 0; fits && i < (op->kind == TENSOR_CONCAT ? op->num_operands : 1); i++)
        fits = defined_by(operand(op, i), TENSOR_EMPTY) != NULL;
    return fits;
}

bool fold_empty(Op *op, Diagnostic *why)
{
    if (!rearranges_empty(op))
        return refuse(why, op, "this %s does not just rearrange a tensor.empty", op->name);
    return replace_by_empty(op) ||
           refuse(why, op, "the sizes of its result are not known before it");
}

static Ints without_ones(Type *type)
{
    Ints sizes = {0};
    for (int dim = 0; dim < type->rank; dim++)
        if (type->shape[dim] != 1)
            PUSH(sizes, type->shape[dim]);
    return sizes;
}

/* The tensor that has the elements of `value`, with other dims of size 1; or NULL. */
static Value *before_unit_dims(const Value *value)
{
    Op *op = value->op;
    bool is_insert = defined_by(value, TENSOR_INSERT_SLICE);
    bool keeps_all = is_insert || defined_by(value, TENSOR_EXTRACT_SLICE)
                         ? slices_equal(slice_of(op), whole_slice(operand(op, is_insert)))
                         : op && is_reshape(op);
    return keeps_all && !value->type->layout && !operand(op, 0)->type->layout &&
                   ints_equal(without_ones(value->type), without_ones(operand(op, 0)->type))
               ? operand(op, 0)
               : NULL;
}

static bool can_have_type(const Op *slice, Type *type)
{
    return find_kept_dims(attr_ints(op_attr(slice, "static_sizes")), shape_of(type), &(Ints){0});
}

static bool merge_extracts(Op *op, const Op *outer)
{
    Slice inner = slice_of(op), whole = slice_of(outer);
    Ints places = kept_dims(outer);
    Exprs ones = constant_exprs(ints_filled(whole.sizes.count, 1));
    Slice spread = slice_copy(slice_at(constant_exprs(ints_filled(ones.count, 0)), ones));
    for (int i = 0; i < places.count; i++) {
        spread.offsets.at[places.at[i]] = inner.offsets.at[i];
        spread.sizes.at[places.at[i]] = inner.sizes.at[i];
        spread.strides.at[places.at[i]] = inner.strides.at[i];
    }
    return replace_by_refined(op,
                              VALUES(build_reduced_slice(builder_before(op), operand(outer, 0),
                                                         slice_compose(whole, spread),
                                                         ints_permuted(places, kept_dims(op)))));
}

bool merge_slices(Op *op, Diagnostic *why)
{
    if (op->kind == TENSOR_INSERT_SLICE || op->kind == TENSOR_PARALLEL_INSERT_SLICE) {
        Value *part = before_unit_dims(operand(op, 0));
        if (!part || !can_have_type(op, part->type))
            return refuse(why, op, "what it inserts is not another tensor with other unit dims");
        set_operand(op, 0, part);
        return true;
    }
    Value *source = op->num_results == 1 ? before_unit_dims(result(op, 0)) : NULL;
    Op *outer = op->num_operands ? defined_by(operand(op, 0), TENSOR_EXTRACT_SLICE) : NULL;
    Value *first = source ? before_unit_dims(source) : NULL;
    if (first && first->type == result(op, 0)->type)
        return replace_by_refined(op, VALUES(first));
    if (source && outer && can_have_type(outer, result(op, 0)->type))
        return replace_by_refined(
            op, op_results(build_clone_with(builder_before(op), outer, op_operands(outer),
                                            TYPES(result(op, 0)->type))));
    if (op->kind == TENSOR_EXTRACT_SLICE && outer && !result(op, 0)->type->layout)
        return merge_extracts(op, outer);
    return refuse(why, op, "this %s has no slice to merge with", op->name);
}

static Value *build_source_slice(Builder *at, Slice slice, void *source)
{
    return build_slice(at, source, slice);
}

bool slice_before_reshape(Op *slice, Diagnostic *why)
{
    Op *reshape = slice->kind == TENSOR_EXTRACT_SLICE ? operand(slice, 0)->op : NULL;
    if (!reshape || !is_reshape(reshape) ||
        result(slice, 0)->type->rank != result(reshape, 0)->type->rank)
        return refuse(why, slice, "expected a slice that keeps every dim of a reshape's result");
    bool is_exact;
    if (!has_unit_strides(slice_of(slice)) ||
        !find_source_slice(reshape, slice_of(slice), &(Slice){0}, &is_exact) || !is_exact)
        return refuse(why, slice, "its elements are not one slice of the tensor that is reshaped");
    return replace_by_refined(
        slice, VALUES(build_reshaped_slice(builder_before(slice), reshape, slice_of(slice),
                                           build_source_slice, operand(reshape, 0))));
}

bool rewrite_as_constant(Op *op, Diagnostic *why)
{
    if (op->kind != TENSOR_GENERATE && op->kind != TENSOR_PAD)
        return refuse(why, op, "expected tensor.generate or tensor.pad, found %s", op->name);
    Type *type = result(op, 0)->type;
    Attr *element = constant_of(operand(op_body(op)->last, 0));
    if (op->kind == TENSOR_GENERATE && element && has_static_shape(type) &&
        is_scalar(element->type))
        return replace_by_refined(
            op, VALUES(build_constant(builder_before(op), splat_attr(type, element->bits))));
    if (op->kind == TENSOR_GENERATE || !fold_to_constant(result(op, 0)))
        return refuse(why, op, "its sizes or its elements are not constants");
    erase_op(op);
    return true;
}
