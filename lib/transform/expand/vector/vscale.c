/*
 * A program with scalable vectors must be right for any vscale. So unless the target has registers
 * and instructions for every one of them, vscale is 1 and they are all fixed vectors.
 */
#include "dialect/arith/build.h"
#include "ir/syntax.h"
#include "transform/common/symbols.h"
#include "transform/expand/expand.h"
#include "transform/expand/vector/lanes.h"

static bool is_scalable(Type *type)
{
    return type->scalable || (type->element && type->element->scalable);
}

/* Multiplies the entries that stand for scalable dims of `type`. */
static Ints scaled(Ints sizes, Type *type, int64_t vscale)
{
    sizes = ints_copy(sizes);
    for (int dim = 0; dim < sizes.count; dim++)
        sizes.at[dim] *= type->scalable >> dim & 1 ? vscale : 1;
    return sizes;
}

static Type *fixed_type(Type *type, const void *vscale)
{
    if (!is_scalable(type))
        return type;
    struct TypeData fixed = *type;
    fixed.shape = scaled(shape_of(type), type, *(const int64_t *)vscale).at;
    fixed.scalable = 0;
    fixed.element = fixed_type(type->element, vscale);
    return type_intern(fixed);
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

static void scale_attributes(Op *op, int64_t vscale)
{
    Type *type = result(op, 0)->type;
    if (op->kind == ARITH_CONSTANT && op_attr(op, "value")->kind == ATTR_ELEMENTS)
        set_attr(op, "value",
                 splat_attr(fixed_type(type, &vscale), attr_element(op_attr(op, "value"), 0)));
    if (op->kind == VECTOR_CONSTANT_MASK)
        set_attr(
            op, "mask_dim_sizes",
            dense_array_attr(64, scaled(attr_ints(op_attr(op, "mask_dim_sizes")), type, vscale)));
    if (op->kind == VECTOR_EXTRACT_STRIDED_SLICE)
        set_attr(op, "sizes",
                 int_array_attr(scaled(attr_ints(op_attr(op, "sizes")), type, vscale)));
}

bool has_scalable_vectors(const Op *root)
{
    Ops ops = ops_within(root);
    for (int i = 0; i < ops.count; i++)
        if (has_scalable_type(ops.at[i]))
            return true;
    return has_scalable_type(root);
}

void fix_vscale(Op *root, int64_t vscale)
{
    Ops ops = ops_within(root);
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        if (op->kind == VECTOR_VSCALE)
            replace_op(op, VALUES(build_index_constant(builder_before(op), vscale)));
        else if (op->num_results && is_scalable(result(op, 0)->type))
            scale_attributes(op, vscale);
    }
    convert_types(root, fixed_type, &vscale);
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
    fix_vscale(module, 1);
    return true;
}
