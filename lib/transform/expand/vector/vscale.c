/*
 * A program with scalable vectors must be right for any vscale. So unless the target has registers
 * and instructions for every one of them, vscale is 1 and they are all fixed vectors.
 */
#include "dialect/arith/build.h"
#include "ir/syntax.h"
#include "transform/common/symbols.h"
#include "transform/expand/expand.h"
#include "transform/expand/vector/lanes.h"

static Type *fixed_type(Type *type, const void *context)
{
    if (!type->scalable && !(type->element && type->element->scalable))
        return type;
    struct TypeData fixed = *type;
    fixed.scalable = 0;
    fixed.element = fixed_type(type->element, context);
    return type_intern(fixed);
}

static bool is_scalable(Type *type)
{
    return fixed_type(type, NULL) != type;
}

/* The types of the op's operands and results; of a function, those of its signature. */
static Types types_at(const Op *op)
{
    Types types = types_of(op_operands(op));
    PUSH_ALL(types, types_of(op_results(op)));
    if (op->kind == FUNC_FUNC) {
        PUSH_ALL(types, function_inputs(op_attr(op, "function_type")->type));
        PUSH_ALL(types, function_results(op_attr(op, "function_type")->type));
    }
    return types;
}

static bool has_scalable_type(const Op *op)
{
    for (int i = 0; i < op->num_operands; i++)
        if (is_scalable(operand(op, i)->type))
            return true;
    for (int i = 0; i < op->num_results; i++)
        if (is_scalable(result(op, i)->type))
            return true;
    Types types = op->kind == FUNC_FUNC ? types_at(op) : NO_TYPES;
    for (int i = 0; i < types.count; i++)
        if (is_scalable(types.at[i]))
            return true;
    return false;
}

static bool can_scale(const Target *target, const Op *op)
{
    Types types = types_at(op);
    for (int i = 0; i < types.count; i++)
        if (is_scalable(types.at[i]) && !target_holds_type(target, types.at[i]))
            return false;
    if (op->kind == FUNC_FUNC)
        return op_body(op) && !is_public(op);
    return op->kind != VECTOR_MASK && (!vector_rule(op) || target_can_emit(target, op));
}

static void fix_vscale(Op *module, Ops ops)
{
    convert_types(module, fixed_type, NULL);
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        Attr *constant = op->kind == ARITH_CONSTANT ? op_attr(op, "value") : NULL;
        if (constant && constant->kind == ATTR_ELEMENTS && is_scalable(constant->type))
            set_attr(op, "value", retyped_elements(constant, result(op, 0)->type));
        if (op->kind == VECTOR_VSCALE)
            replace_op(op, VALUES(build_index_constant(builder_before(op), 1)));
    }
}

bool settle_vscale(const Target *target, Op *module)
{
    Ops ops = ops_within(module);
    const Op *obstacle = NULL;
    bool has_types = false, has_vscale = false;
    for (int i = 0; i < ops.count && !obstacle; i++) {
        has_vscale |= ops.at[i]->kind == VECTOR_VSCALE;
        if (!has_scalable_type(ops.at[i]))
            continue;
        has_types = true;
        obstacle = can_scale(target, ops.at[i]) ? NULL : ops.at[i];
    }
    if (has_types ? !obstacle : !has_vscale)
        return false;
    if (obstacle)
        note(obstacle->location, "vscale is 1 throughout: %s has no scalable form of this %s",
             target->name, obstacle->name);
    fix_vscale(module, ops);
    return true;
}
