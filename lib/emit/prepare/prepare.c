/* The order of the stages. */
#include "emit/prepare/preparer.h"
#include "ir/syntax.h"
#include "transform/canonicalize/simplify.h"
#include "transform/expand/expand.h"
#include "transform/expand/lanes.h"
#include "transform/lower_loops/lower_loops.h"
#include "transform/lower_vector/lower_vector.h"

static bool is_definition(const Op *op)
{
    return op->kind == FUNC_FUNC && op_body(op);
}

static bool is_entry_point(const Op *op)
{
    return is_definition(op) && is_public(op);
}

static Ops defined_functions(const Op *module)
{
    Ops functions = {0};
    FOR_OPS (op, op_body(module))
        if (is_definition(op))
            PUSH(functions, op);
    return functions;
}

static bool lower_to_memrefs(Op *module, const Context *context, Diagnostic *error)
{
    Ops functions = defined_functions(module);
    for (int i = 0; i < functions.count; i++) {
        expand_composite_ops(functions.at[i]);
        if (!expand_lanes(functions.at[i], error))
            return false;
        add_size_checks(functions.at[i]);
        simplify(functions.at[i]);
        lower_vectors(context, functions.at[i]);
    }
    if (!can_expand_vectors(module, error))
        return false;
    /* Only on memrefs does it show that a transfer is strided, which may rule out a register. */
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < functions.count; i++)
            simplify(functions.at[i]);
        if (settle_vscale(context->target, module))
            for (int i = 0; i < functions.count; i++) {
                simplify(functions.at[i]);
                lower_vectors(context, functions.at[i]);
            }
        expand_vectors(context->target, module);
        if (!bufferize_module(module, error))
            return false;
    }
    return true;
}

static bool views_bytes_as_several_types(const Op *module)
{
    Ops views = ops_of_kind(module, MEMREF_VIEW);
    for (int i = 1; i < views.count; i++)
        if (result(views.at[i], 0)->type->element != result(views.at[0], 0)->type->element)
            return true;
    return false;
}

static bool returns_memrefs(const Op *function)
{
    return has_memref(function_results(op_attr(function, "function_type")->type));
}

/* The module's own calls must not get a copy where the function returns a view. */
static Function *add_forwarder(Preparer *self, const Function *function)
{
    Op *callee = function->prepared.op;
    Type *type = op_attr(callee, "function_type")->type;
    Function *forwarder = add_companion(self, function, "entry", function_inputs(type));
    Op *op = forwarder->prepared.op;
    Builder *at = builder_at_end(op_body(op), op->location);
    Op *call = build(at, FUNC_CALL, op_body(op)->arguments, function_results(type),
                     ATTRS({"callee", symbol_attr(symbol_name(callee))}));
    build(at, FUNC_RETURN, op_results(call), NO_TYPES, NULL);
    update_signature(op, function_results(type));
    forwarder->written_type = function->written_type;
    return forwarder;
}

static Entry *new_entry(const Function *function)
{
    Entry *entry = NEW(Entry);
    *entry = (Entry){.name = symbol_name(function->prepared.op),
                     .signature = function->written_type,
                     .location = function->prepared.op->location,
                     .result_arguments = ints_filled(function->written_type->num_results, -1)};
    return entry;
}

static void add_entries(Preparer *self)
{
    Ops calls = ops_of_kind(self->module, FUNC_CALL), functions = defined_functions(self->module);
    Map is_called = {0};
    for (int i = 0; i < calls.count; i++)
        map_put_int(&is_called, callee_of(self, calls.at[i]), true);
    for (int i = 0; i < functions.count; i++) {
        if (!is_public(functions.at[i]))
            continue;
        Function *function = map_get(&self->functions, functions.at[i]);
        Entry *entry = new_entry(function);
        if (map_get_int(&is_called, function) && returns_memrefs(functions.at[i]))
            function = add_forwarder(self, function);
        function->entry = entry;
        entry->function = &function->prepared;
    }
}

static bool settle_memory(Preparer *self, Function *function);

static bool settle_query(Preparer *self, Query query)
{
    return !query.function || settle_memory(self, map_get(&self->functions, query.function->op));
}

static bool settle_layers(Preparer *self, const Function *function)
{
    Ops calls = {0};
    Functions layers = outline_layers(self, function, &calls);
    for (int i = 0; i < layers.count; i++)
        if (!settle_memory(self, layers.at[i]))
            return false;
    for (int i = 0; i < calls.count; i++)
        update_call(self, calls.at[i]);
    if (calls.count)
        simplify(function->prepared.op);
    return true;
}

static bool settle_memory(Preparer *self, Function *function)
{
    Op *op = function->prepared.op;
    Ops calls = ops_of_kind(op, FUNC_CALL);
    for (int i = 0; i < calls.count; i++)
        check_distinct_arguments(self, function, calls.at[i]);
    lower_to_loops(op);
    simplify(op);
    if (!settle_layers(self, function))
        return false;
    hoist_invariants(op);
    merge_query_calls(self, op);
    choose_teams(self, function);
    if (!plan_memory(self, function))
        return false;
    outline_teams(self, function);
    simplify(op);
    summarize(self, function);
    return settle_query(self, function->entry ? function->entry->workspace_size
                                              : function->workspace_size);
}

/* A forwarder is private, and its callee is still of use to the module without it. */
static bool refuse_entry(Preparer *self, Function *function)
{
    static const char reason[] = "the sizes of its results cannot be known before it is called";
    Op *op = function->prepared.op;
    if (is_public(op))
        return fail(
            self->error, op->location,
            "cannot give this function a C interface: %s; return ranked results whose sizes "
            "need no side effects, or make it private",
            reason);
    note(op->location, "left out the C interface of @%s: %s", function->entry->name, reason);
    erase_op(op);
    return true;
}

static bool settle(Preparer *self, Function *function)
{
    Op *op = function->prepared.op;
    if (!op_body(op)) {
        summarize(self, function);
        return true;
    }
    Ops calls = ops_of_kind(op, FUNC_CALL);
    for (int i = 0; i < calls.count; i++)
        update_call(self, calls.at[i]);
    simplify(op);
    if (function->entry && !make_shape_query(self, function, &function->entry->shape))
        return refuse_entry(self, function);
    pass_results_as_buffers(self, function);
    return (!function->entry || settle_query(self, function->entry->shape)) &&
           settle_memory(self, function);
}

static PreparedModule collect(const Preparer *self)
{
    PreparedModule prepared = {0};
    FOR_OPS (op, op_body(self->module)) {
        Function *function = map_get(&self->functions, op);
        if (!function)
            continue;
        PUSH(prepared.functions, &function->prepared);
        map_put(&prepared.by_name, symbol_name(op), &function->prepared);
        if (function->entry)
            PUSH(prepared.entries, *function->entry);
    }
    return prepared;
}

/* Some of these were summarized before their callees. */
static void complete_summaries(const Preparer *self)
{
    Ops functions = defined_functions(self->module);
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < functions.count; i++)
            changed |= summarize_effects(self, map_get(&self->functions, functions.at[i]));
    }
}

static bool settle_all(Preparer *self)
{
    self->symbols = symbols_of(self->module);
    add_entries(self);
    Functions order = callees_first(self);
    for (int i = 0; i < order.count; i++)
        if (!settle(self, order.at[i]))
            return false;
    if (order.count && LAST(order)->unsettled_callees)
        complete_summaries(self);
    return true;
}

bool prepare_module(Op *module, const Target *target, FpMode fp, PreparedModule *prepared,
                    Diagnostic *error)
{
    Preparer self = {.module = module, .fp = fp, .error = error};
    flatten_modules(module);
    drop_unused_symbols(module, is_entry_point);
    FOR_OPS (op, op_body(module))
        if (op->kind == FUNC_FUNC)
            add_function(&self, op);
    if (!lower_to_memrefs(module, &(Context){.target = target, .fp = fp}, error))
        return false;
    drop_unused_symbols(module, is_entry_point);
    /* Asked before the workspace is planned: its views overlap only at different times. */
    bool may_pun_types = views_bytes_as_several_types(module);
    if (!settle_all(&self))
        return false;
    drop_unused_symbols(module, is_definition);
    Ops functions = defined_functions(module);
    for (int i = 0; i < functions.count; i++)
        join_pair_products(target, functions.at[i]);
    normalize_module(module);
    *prepared = collect(&self);
    prepared->may_pun_types = may_pun_types;
    return true;
}
