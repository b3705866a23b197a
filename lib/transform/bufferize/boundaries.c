/* Where a function that holds memrefs meets a signature, or a callee, that has tensors. */
#include "transform/bufferize/bufferizer.h"

static Value *build_as(Builder *at, Value *value, Type *type, const char *unit)
{
    OpKind kind = is_tensor(type) ? BUFFERIZATION_TO_TENSOR : BUFFERIZATION_TO_BUFFER;
    Op *op = build(at, kind, VALUES(value), TYPES(type), unit ? ATTRS({unit, unit_attr()}) : NULL);
    return result(op, 0);
}

/* Neither a callee nor a caller writes what it is handed as a tensor. */
static void convert_operands(Op *op, Types types)
{
    for (int i = 0; i < types.count; i++)
        if (operand(op, i)->type != types.at[i])
            set_operand(op, i,
                        build_as(builder_before(op), operand(op, i), types.at[i],
                                 is_tensor(types.at[i]) ? "restrict" : "read_only"));
}

/* Gives `value` the type, and its uses a conversion back, which is returned. */
static Value *retype(Builder *at, Value *value, Type *type, const char *unit)
{
    Value *converted = build_as(at, value, value->type, unit);
    replace_uses(value,
                 name_after(converted, value, is_tensor(type) ? "_buffer" : "_tensor", NULL));
    value->type = type;
    set_operand(converted->op, 0, value);
    return converted;
}

void restore_boundary(Op *function)
{
    Type *type = op_attr(function, "function_type")->type;
    Builder *at = builder_at_start(op_body(function), function->location);
    for (int i = 0; i < type->num_inputs; i++)
        if (is_tensor(type->signature[i]))
            retype(at, op_body(function)->arguments.at[i], type->signature[i], "read_only");
    Ops returns = ops_of_kind(function, FUNC_RETURN);
    for (int i = 0; i < returns.count; i++)
        convert_operands(returns.at[i], function_results(type));
}

/* The caller took the result for an allocation of its own, which a tensor's buffer is not. */
static void disown(Value *memref)
{
    FOR_USES (use, memref)
        if (use->user->kind == MEMREF_DEALLOC) {
            erase_op(use->user);
            return;
        }
    if (memref->type->rank == UNRANKED)
        return;
    Builder *at = builder_after(memref->op);
    Value *stand_in = block_add_argument(block_create(), memref->type);
    replace_uses(memref, stand_in);
    Value *copy = build_alloc_like(at, memref);
    build(at, MEMREF_COPY, VALUES(memref, copy), NO_TYPES, NULL);
    replace_uses(stand_in, copy);
}

void adapt_call(Op *call, Type *signature)
{
    convert_operands(call, function_inputs(signature));
    Types results = function_results(signature);
    for (int i = 0; i < results.count; i++) {
        if (result(call, i)->type == results.at[i])
            continue;
        if (is_tensor(results.at[i]))
            disown(retype(builder_after(call), result(call, i), results.at[i], NULL));
        else
            retype(builder_after(call), result(call, i), results.at[i], "restrict");
    }
}
