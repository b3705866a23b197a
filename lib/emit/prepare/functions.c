/* The functions of a module and who calls whom. */
#include "emit/prepare/preparer.h"

Function *add_function(Preparer *self, Op *op)
{
    Function *function = NEW(Function);
    function->prepared = (PreparedFunction){.op = op, .has_distinct_arguments = true};
    function->written_type = op_attr(op, "function_type")->type;
    function->has_atomics = ops_of_kind(op, MEMREF_ATOMIC_RMW).count ||
                            ops_of_kind(op, MEMREF_GENERIC_ATOMIC_RMW).count;
    self->has_atomics |= function->has_atomics;
    map_put(&self->functions, op, function);
    return function;
}

Function *callee_of(const Preparer *self, const Op *call)
{
    return map_get(&self->functions, find_symbol(&self->symbols, call, "callee"));
}

Op *build_private_function(Builder *at, Types inputs)
{
    Op *op = build(at, FUNC_FUNC, NO_VALUES, NO_TYPES,
                   ATTRS({"function_type", type_attr(function_type(inputs, NO_TYPES))},
                         {"sym_visibility", string_attr("private")}));
    region_add_block(&op->regions[0], inputs);
    return op;
}

Function *name_companion(Preparer *self, const Function *function, const char *suffix, Op *op)
{
    const char *base = function->entry ? function->entry->name : symbol_name(function->prepared.op);
    add_symbol(&self->symbols, op, formatted("%s_%s", base, suffix));
    return add_function(self, op);
}

Function *add_companion(Preparer *self, const Function *function, const char *suffix, Types inputs)
{
    Op *original = function->prepared.op;
    Op *op = build_private_function(builder_after(original), inputs);
    for (int i = 0; i < inputs.count; i++)
        op_body(op)->arguments.at[i]->name = op_body(original)->arguments.at[i]->name;
    return name_companion(self, function, suffix, op);
}

void update_signature(Op *function, Types results)
{
    Type *type = function_type(types_of(op_body(function)->arguments), results);
    set_attr(function, "function_type", type_attr(type));
    set_attr(function, "arg_attrs", NULL);
    set_attr(function, "res_attrs", NULL);
}

static Functions link_calls(Preparer *self)
{
    Functions all = {0};
    FOR_OPS (op, op_body(self->module)) {
        Function *function = map_get(&self->functions, op);
        if (!function)
            continue;
        PUSH(all, function);
        Ops calls = ops_of_kind(op, FUNC_CALL);
        function->unsettled_callees = calls.count;
        for (int i = 0; i < calls.count; i++) {
            Function *callee = callee_of(self, calls.at[i]);
            PUSH(callee->callers, function);
        }
    }
    return all;
}

Functions callees_first(Preparer *self)
{
    Functions all = link_calls(self), order = {0};
    for (int i = 0; i < all.count; i++)
        if (!all.at[i]->unsettled_callees)
            PUSH(order, all.at[i]);
    for (int i = 0; i < order.count; i++) {
        Functions callers = order.at[i]->callers;
        for (int j = 0; j < callers.count; j++)
            if (!--callers.at[j]->unsettled_callees)
                PUSH(order, callers.at[j]);
    }
    for (int i = 0; i < all.count; i++)
        if (all.at[i]->unsettled_callees) {
            all.at[i]->is_recursive = all.at[i]->callers.count > 0;
            PUSH(order, all.at[i]);
        }
    return order;
}
