/* Follows buffers through their views and into callees. */
#include "analysis/effects.h"
#include "emit/prepare/preparer.h"
#include "emit/runner.h"
#include "emit/weights.h"

bool has_memref(Types types)
{
    for (int i = 0; i < types.count; i++)
        if (is_memref(types.at[i]))
            return true;
    return false;
}

static bool loses_track(const Use *use)
{
    const Op *op = use->user;
    return has_trait(op, TERMINATOR | LOOP) || has_memref(types_of(op_results(op))) ||
           op->kind == MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX ||
           (op->kind == MEMREF_STORE && use_index(use) == 0);
}

static void follow_use(const Preparer *self, const Use *use, Usage *usage)
{
    Op *op = use->user;
    if (op->kind == MEMREF_DEALLOC) {
        PUSH(usage->deallocs, op);
        return;
    }
    PUSH(usage->users, op);
    if (op->kind == FUNC_CALL) {
        const Function *callee = callee_of(self, op);
        usage->escapes += !callee->is_settled || callee->keeps.at[use_index(use)];
        usage->is_written |= !callee->is_settled || callee->prepared.is_written.at[use_index(use)];
    } else if (op->kind != MEMREF_RESHAPE && loses_track(use)) {
        usage->escapes++;
        usage->is_written |= op->kind != FUNC_RETURN;
    } else if (!usage->is_written) {
        usage->is_written = may_write_to(op, use->value);
    }
}

Usage usage_of(const Preparer *self, Value *memref)
{
    Usage usage = {0};
    Values views = VALUES(memref);
    for (int i = 0; i < views.count; i++)
        FOR_USES (use, views.at[i]) {
            Op *op = use->user;
            if (has_trait(op, VIEW) && use_index(use) == 0)
                PUSH(views, result(op, 0));
            else if (op->kind != MEMREF_DIM && op->kind != MEMREF_RANK)
                follow_use(self, use, &usage);
        }
    return usage;
}

/* Of an external function only the type is known, and that the runner's only read. */
static Usage assumed_usage(const Function *function)
{
    const Op *op = function->prepared.op;
    return (Usage){.escapes = has_memref(function_results(function->written_type)),
                   .is_written = !runner_row(op)};
}

void summarize_arguments(const Preparer *self, Function *function)
{
    Op *op = function->prepared.op;
    Types inputs = function_inputs(op_attr(op, "function_type")->type);
    Types written_as = function_inputs(function->written_type);
    function->keeps = ints_filled(inputs.count, false);
    function->prepared.is_written = ints_filled(inputs.count, false);
    for (int i = 0; i < inputs.count; i++) {
        if (!is_memref(inputs.at[i]) || (i < written_as.count && !is_memref(written_as.at[i])))
            continue;
        Usage usage =
            op_body(op) ? usage_of(self, op_body(op)->arguments.at[i]) : assumed_usage(function);
        function->keeps.at[i] = usage.escapes || usage.deallocs.count;
        function->prepared.is_written.at[i] =
            usage.is_written || usage.deallocs.count || usage.escapes || i >= written_as.count;
    }
}

static bool is_constant_global(const Preparer *self, const Op *op)
{
    return op->kind == MEMREF_GET_GLOBAL &&
           op_attr(find_symbol(&self->symbols, op, "name"), "constant");
}

bool has_visible_effect(const Preparer *self, const Op *op)
{
    if (op->kind == FUNC_CALL)
        return !callee_of(self, op)->is_settled || callee_of(self, op)->has_effects;
    return op->kind == VECTOR_PRINT ||
           (op->kind == MEMREF_GET_GLOBAL && !is_constant_global(self, op) &&
            usage_of(self, result(op, 0)).is_written);
}

bool summarize_effects(const Preparer *self, Function *function)
{
    PreparedFunction *prepared = &function->prepared, before = *prepared;
    function->has_effects |= !op_body(prepared->op);
    Ops ops = ops_within(prepared->op);
    for (int i = 0; i < ops.count; i++) {
        const Op *op = ops.at[i];
        bool allocates = op->kind == MEMREF_ALLOC || op->kind == MEMREF_REALLOC;
        const PreparedFunction *callee =
            op->kind == FUNC_CALL ? &callee_of(self, op)->prepared : &before;
        prepared->uses_heap |= allocates || op->kind == MEMREF_DEALLOC || callee->uses_heap;
        prepared->uses_weights |=
            callee->uses_weights || (op->kind == MEMREF_GET_GLOBAL &&
                                     global_weight(find_symbol(&self->symbols, op, "name")));
        prepared->can_fail |= allocates || op->kind == CF_ASSERT || callee->can_fail;
        function->has_effects = function->has_effects || has_visible_effect(self, op);
    }
    return prepared->uses_heap != before.uses_heap || prepared->can_fail != before.can_fail ||
           prepared->uses_weights != before.uses_weights;
}

void summarize(const Preparer *self, Function *function)
{
    summarize_arguments(self, function);
    summarize_effects(self, function);
    function->is_settled = true;
}

bool has_visible_effects(const Preparer *self, const Function *function)
{
    Values arguments = op_body(function->prepared.op)->arguments;
    for (int i = 0; i < arguments.count; i++)
        if (is_memref(arguments.at[i]->type) && usage_of(self, arguments.at[i]).is_written)
            return true;
    Ops ops = ops_within(function->prepared.op);
    for (int i = 0; i < ops.count; i++)
        if (has_visible_effect(self, ops.at[i]))
            return true;
    return false;
}

bool is_separate(const Preparer *self, const Function *caller, const Value *root)
{
    if (root->op)
        return has_trait(root->op, ALLOCATES) || is_constant_global(self, root->op);
    const PreparedFunction *prepared = &caller->prepared;
    return root->block == op_body(prepared->op) &&
           (prepared->is_layer ? prepared->has_distinct_arguments : !caller->callers.count);
}

void check_distinct_arguments(const Preparer *self, const Function *caller, const Op *call)
{
    Function *callee = callee_of(self, call);
    bool are_distinct = callee->is_settled;
    Map first_positions = {0};
    for (int i = 0; are_distinct && i < call->num_operands; i++) {
        if (!is_memref(operand(call, i)->type))
            continue;
        Value *root = view_root(operand(call, i));
        int64_t earlier = map_get_int(&first_positions, root) - 1;
        Ints is_written = callee->prepared.is_written;
        are_distinct = is_separate(self, caller, root) &&
                       (earlier < 0 || (!is_written.at[earlier] && !is_written.at[i]));
        map_put_int(&first_positions, root, i + 1);
    }
    callee->prepared.has_distinct_arguments &= are_distinct;
}
