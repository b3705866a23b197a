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
    map_clear(&self.timeline.spans);
}

static bool is_chosen(const ModuleState *module, const Op *function)
{
    return !module->how.functions || map_get(module->how.functions, function);
}

static bool converts_all(const ModuleState *module)
{
    FOR_OPS (op, op_body(module->module))
        if (op->kind == FUNC_FUNC && op_body(op) && !is_chosen(module, op))
            return false;
    return true;
}

static void convert_function(ModuleState *module, Op *function, bool converts_declarations)
{
    if (op_body(function) ? !is_chosen(module, function) : !converts_declarations)
        return;
    if (op_body(function))
        bufferize_function(module, function);
    if (!module->how.keeps_boundaries)
        convert_signature(function);
    else if (op_body(function) && !module->failed)
        restore_boundary(function);
}

/* What stays on tensors must still fit the functions and globals that it names. */
static void adapt_references(ModuleState *module, Op *function)
{
    Ops ops = ops_within(function);
    for (int i = 0; i < ops.count && !module->failed; i++) {
        Op *op = ops.at[i];
        Op *callee = op->kind == FUNC_CALL ? find_symbol(&module->symbols, op, "callee") : NULL;
        if (callee && callee->kind == FUNC_FUNC)
            adapt_call(op, op_attr(callee, "function_type")->type);
        else if (op->kind == ML_PROGRAM_GLOBAL_LOAD || op->kind == ML_PROGRAM_GLOBAL_LOAD_CONST ||
                 op->kind == ML_PROGRAM_GLOBAL_STORE)
            convert_global_access(module, op);
    }
}

bool bufferize_with(Op *module, Bufferization how, Diagnostic *error)
{
    ModuleState state = {
        .module = module, .how = how, .symbols = symbols_of(module), .error = error};
    bool is_whole = converts_all(&state);
    FOR_OPS (op, op_body(module))
        if (op->kind == ML_PROGRAM_GLOBAL)
            convert_global(&state, op);
    FOR_OPS (op, op_body(module)) {
        if (state.failed || (op->kind == BUILTIN_MODULE && !bufferize_with(op, how, error)))
            return false;
        if (op->kind == FUNC_FUNC)
            convert_function(&state, op, is_whole);
    }
    FOR_OPS (op, op_body(module))
        if (op->kind == FUNC_FUNC && (!is_whole || how.keeps_boundaries))
            adapt_references(&state, op);
    return !state.failed;
}

bool bufferize_module(Op *module, Diagnostic *error)
{
    return bufferize_with(module, (Bufferization){0}, error);
}
