/* Takes each function of a module through the stages of bufferization. */
#include "transform/bufferize/bufferizer.h"

static Types memref_types_for(Types types)
{
    Types converted = ZEROED(Types, types.count);
    for (int i = 0; i < types.count; i++)
        converted.at[i] = memref_type_for(types.at[i]);
    return converted;
}

static void convert_signature(Op *function)
{
    Type *type = op_attr(function, "function_type")->type;
    type = function_type(memref_types_for(function_inputs(type)),
                         memref_types_for(function_results(type)));
    set_attr(function, "function_type", type_attr(type));
}

static Ops ops_with_tensors(const Op *function)
{
    Ops all = ops_within(function), ops = {0};
    for (int i = 0; i < all.count; i++)
        if (touches_tensors(all.at[i]))
            PUSH(ops, all.at[i]);
    return ops;
}

static void bufferize_function(ModuleState *module, Op *function)
{
    Bufferizer self = {.module = module};
    reduce_to_core(module, function);
    place_empties(&self, function);
    Ops ops = ops_with_tensors(function);
    if (module->failed || (!ops.count && !touches_tensors(function)))
        return;
    self.timeline = timeline_of(function);
    bufferize_regions(&self, function);
    if (!module->failed)
        finish_function(&self, function, ops);
}

bool bufferize_module(Op *module, Diagnostic *error)
{
    ModuleState state = {.module = module, .symbols = symbols_of(module), .error = error};
    FOR_OPS (op, op_body(module))
        if (op->kind == ML_PROGRAM_GLOBAL)
            convert_global(&state, op);
    FOR_OPS (op, op_body(module)) {
        if (state.failed || (op->kind == BUILTIN_MODULE && !bufferize_module(op, error)))
            return false;
        if (op->kind != FUNC_FUNC)
            continue;
        if (op_body(op))
            bufferize_function(&state, op);
        convert_signature(op);
    }
    return !state.failed;
}
