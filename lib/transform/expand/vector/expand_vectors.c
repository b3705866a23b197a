/* Chooses the vector ops that become scalar code, and joins that code to the registers round it. */
#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "dialect/vector/build.h"
#include "ir/syntax.h"
#include "transform/expand/vector/lanes.h"

typedef Type *Conversion(Type *type, const void *context);

static Type *converted(Type *type, Conversion *convert, const void *context)
{
    if (type->kind != TYPE_FUNCTION)
        return convert(type, context);
    Types all = ZEROED(Types, type->num_inputs + type->num_results);
    for (int i = 0; i < all.count; i++)
        all.at[i] = convert(type->signature[i], context);
    struct TypeData function = *type;
    function.signature = all.at;
    return type_intern(function);
}

void convert_types(Op *op, Conversion *convert, const void *context)
{
    const char *name = op->kind == FUNC_FUNC ? "function_type" : "type";
    if (op->kind == FUNC_FUNC || op->kind == MEMREF_GLOBAL || op->kind == ML_PROGRAM_GLOBAL)
        set_attr(op, name, type_attr(converted(op_attr(op, name)->type, convert, context)));
    Attr *initial = op->kind == ML_PROGRAM_GLOBAL ? op_attr(op, "value") : NULL;
    if (initial && initial->kind == ATTR_ELEMENTS)
        set_attr(op, "value", retyped_elements(initial, convert(initial->type, context)));
    for (int i = 0; i < op->num_results; i++)
        result(op, i)->type = convert(result(op, i)->type, context);
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i]) {
            for (int j = 0; j < block->arguments.count; j++)
                block->arguments.at[j]->type = convert(block->arguments.at[j]->type, context);
            FOR_OPS (inner, block)
                convert_types(inner, convert, context);
        }
}

static Type *stored_type(Type *type, const void *target)
{
    bool is_stored = is_vector(type) && !target_holds_type(target, type);
    return is_stored ? tensor_type(shape_of(type), type->element) : type;
}

static bool must_expand(const Target *target, const Op *op)
{
    Type *vector = NULL;
    if ((op->kind != VECTOR_MASK && !vector_rule(op)) || op_parent(op)->kind == VECTOR_MASK)
        return false;
    for (int i = 0; i < op->num_operands + op->num_results; i++) {
        Type *type =
            (i < op->num_operands ? operand(op, i) : result(op, i - op->num_operands))->type;
        if (is_vector(type) && !target_holds_type(target, type)) {
            note(op->location, "%s stays scalar: %s has no register for %s", op->name, target->name,
                 type_text(type));
            return true;
        }
        vector = is_vector(type) ? type : vector;
    }
    if (!vector || (op->kind != VECTOR_MASK && target_can_emit(target, op)))
        return false;
    note(op->location, "%s stays scalar: %s has no instruction for it on %s", op->name,
         target->name, type_text(vector));
    return true;
}

/* A vector.mask round no op chooses between what it yields and its passthru. */
static Value *selected_lane(Lanes *lanes, Value *of, Exprs position)
{
    Value *is_on = lane(lanes, lanes->mask, position);
    Value *yielded = lane(lanes, operand(op_body(of->op)->last, of->index), position);
    Value *passed = lane(lanes, lanes->passthru, position);
    return build_select(lanes->at, is_on, yielded, passed);
}

static Values build_by_rule(Lanes *lanes, const VectorRule *rule, const Op *op)
{
    if (rule->whole)
        return rule->whole(lanes, op);
    Values results = op_results(op);
    for (int i = 0; i < results.count; i++)
        results.at[i] = build_all_lanes(lanes, rule, results.at[i]);
    return results;
}

static Values build_masked(Lanes *lanes, const Op *mask)
{
    static const VectorRule selection = {.lane = selected_lane};
    lanes->mask = operand(mask, 0);
    lanes->passthru = mask->num_operands > 1 ? operand(mask, 1) : NULL;
    const Op *masked = op_body(mask)->first;
    if (masked->kind != VECTOR_YIELD)
        return build_by_rule(lanes, vector_rule(masked), masked);
    return lanes->passthru ? build_by_rule(lanes, &selection, mask) : op_operands(masked);
}

static Value *build_register(Builder *at, Value *tensor, Type *type)
{
    Value *zero = build_index_constant(at, 0);
    Value *padding = build_any_constant(at, type->element, 0);
    return build_transfer_read(
        at, (Transfer){.base = tensor, .indices = VALUES(zero), .type = type, .padding = padding});
}

static void expand_op(Op *op)
{
    if (!op_has_uses(op) && !may_write_memory(op)) {
        erase_op(op);
        return;
    }
    /* Spills go before this marker, and the loops that need them after it. */
    Op *marker = build_index_constant(builder_before(op), 0)->op;
    Lanes lanes = {.outside = builder_before(marker), .at = builder_before(op)};
    Values results = op->kind == VECTOR_MASK ? build_masked(&lanes, op)
                                             : build_by_rule(&lanes, vector_rule(op), op);
    for (int i = 0; i < results.count; i++)
        if (is_vector(result(op, i)->type) && is_tensor(results.at[i]->type))
            results.at[i] = build_register(lanes.at, results.at[i], result(op, i)->type);
    replace_op(op, results);
    erase_op(marker);
}

void expand_vectors(const Target *target, Op *root)
{
    flatten_vector_elements(root);
    Ops ops = ops_within(root), chosen = {0};
    for (int i = 0; i < ops.count; i++)
        if (must_expand(target, ops.at[i]))
            PUSH(chosen, ops.at[i]);
    convert_types(root, stored_type, target);
    for (int i = chosen.count - 1; i >= 0; i--)
        expand_op(chosen.at[i]);
}
