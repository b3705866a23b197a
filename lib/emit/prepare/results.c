/* A function computes its results in buffers that the caller provides. */
#include "dialect/memref/layout.h"
#include "emit/prepare/preparer.h"

Value *build_dense_view(Builder *at, Value *memref, Type *type, Values sizes)
{
    if (memref->type == type && !sizes.count)
        return memref;
    Values operands = VALUES(memref), strides = ZEROED(Values, type->rank);
    PUSH_ALL(operands, sizes);
    Ints static_strides = dense_strides(shape_of(type));
    Expr *stride = expr_constant(1);
    for (int i = type->rank - 1, left = sizes.count; i >= 0; i--) {
        if (static_strides.at[i] == DYNAMIC)
            strides.at[i] = build_index(at, stride);
        stride = expr_mul(stride, type->shape[i] == DYNAMIC ? expr_value(sizes.at[--left])
                                                            : expr_constant(type->shape[i]));
    }
    for (int i = 0; i < type->rank; i++)
        if (strides.at[i])
            PUSH(operands, strides.at[i]);
    Attr *attrs = ATTRS(SEGMENTS(1, 0, sizes.count, dynamic_count(static_strides)),
                        {"static_offsets", dense_array_attr(64, INTS(0))},
                        {"static_sizes", dense_array_attr(64, shape_of(type))},
                        {"static_strides", dense_array_attr(64, static_strides)});
    return result(build(at, MEMREF_REINTERPRET_CAST, operands, TYPES(type), attrs), 0);
}

static Type *dense_type(Type *memref)
{
    return memref_type(shape_of(memref), memref->element);
}

static Type *buffer_type(Type *memref)
{
    return has_static_shape(memref) ? dense_type(memref) : memref_type((Ints){0}, memref->element);
}

/* The allocation that `returned` is all of, if nothing else becomes of it. */
static Op *returned_allocation(const Preparer *self, const Op *function, Value *returned)
{
    while (defined_by(returned, MEMREF_CAST) || defined_by(returned, MEMREF_EXPAND_SHAPE) ||
           defined_by(returned, MEMREF_COLLAPSE_SHAPE))
        returned = operand(returned->op, 0);
    Op *alloc = defined_by(returned, MEMREF_ALLOC);
    if (!alloc || alloc->block != op_body(function) || returned->type != dense_type(returned->type))
        return NULL;
    Usage usage = usage_of(self, returned);
    return usage.escapes == 1 && !usage.deallocs.count ? alloc : NULL;
}

static bool is_over_arguments(Expr *expr, const Op *function)
{
    if (expr->lhs)
        return is_over_arguments(expr->lhs, function) && is_over_arguments(expr->rhs, function);
    return !expr->value || expr->value->block == op_body(function);
}

/* False if a caller could not work them out. */
static bool find_sizes(const Op *function, Value *returned, Exprs *sizes)
{
    for (int i = 0; i < returned->type->rank; i++) {
        if (returned->type->shape[i] != DYNAMIC)
            continue;
        PUSH(*sizes, extent_of(returned, i));
        if (!is_over_arguments(LAST(*sizes), function))
            return false;
    }
    return true;
}

static void copy_at_returns(Ops returns, int index, Value *buffer)
{
    for (int i = 0; i < returns.count; i++) {
        Builder *at = builder_before(returns.at[i]);
        Value *returned = operand(returns.at[i], index);
        Values sizes = build_dynamic_sizes(at, returned);
        Value *view = build_dense_view(at, buffer, dense_type(returned->type), sizes);
        note(at->location, "copied result %d: it cannot be computed in the caller's buffer", index);
        build(at, MEMREF_COPY, VALUES(returned, view), NO_TYPES, NULL);
    }
}

static void convert_result(const Preparer *self, Function *function, Ops returns, int index,
                           Type *type)
{
    Op *op = function->prepared.op;
    BufferResult *converted = &function->results.at[index];
    Value *returned = returns.count == 1 ? operand(returns.at[0], index) : NULL;
    Op *alloc = returned ? returned_allocation(self, op, returned) : NULL;
    if (!function->entry && !(alloc && find_sizes(op, returned, &converted->sizes)))
        return;
    converted->type = type;
    Value *buffer = block_add_argument(op_body(op), buffer_type(type));
    named(buffer, function->results.count == 1 ? "result" : formatted("result%d", index));
    if (function->entry)
        function->entry->result_arguments.at[index] = buffer->index;
    if (alloc)
        replace_op(alloc, VALUES(build_dense_view(builder_before(alloc), buffer,
                                                  result(alloc, 0)->type, op_operands(alloc))));
    else
        copy_at_returns(returns, index, buffer);
}

static Values still_returned(const Function *function, Values results)
{
    Values kept = {0};
    for (int i = 0; i < results.count; i++)
        if (!function->results.at[i].type)
            PUSH(kept, results.at[i]);
    return kept;
}

void pass_results_as_buffers(const Preparer *self, Function *function)
{
    Op *op = function->prepared.op;
    Types types = function_results(op_attr(op, "function_type")->type), kept = {0};
    Ops returns = ops_of_kind(op, FUNC_RETURN);
    function->results = ZEROED(BufferResults, types.count);
    for (int i = 0; i < types.count; i++) {
        if (is_memref(types.at[i]) && types.at[i]->rank != UNRANKED && !function->is_recursive)
            convert_result(self, function, returns, i, types.at[i]);
        if (!function->results.at[i].type)
            PUSH(kept, types.at[i]);
    }
    for (int i = 0; i < returns.count; i++)
        set_operands(returns.at[i], still_returned(function, op_operands(returns.at[i])));
    update_signature(op, kept);
}

static Expr *at_call(Expr *leaf, void *call)
{
    Value *passed = operand(call, leaf->value->index);
    return leaf->kind == EXPR_EXTENT ? extent_of(passed, (int)leaf->number) : index_of(passed);
}

/* Returns what to pass. */
static Value *allocate_result(Builder *at, Op *call, Value *value, BufferResult converted)
{
    Values sizes = {0};
    for (int i = 0; i < converted.sizes.count; i++)
        PUSH(sizes, build_index(at, expr_map_leaves(converted.sizes.at[i], at_call, call)));
    Value *buffer = named(build_alloc(at, dense_type(converted.type), sizes), value->name);
    replace_uses(value, build_shaped_cast(at, buffer, converted.type));
    return build_dense_view(at, buffer, buffer_type(converted.type), NO_VALUES);
}

static Value *build_query_call(Builder *at, Query query, const Op *call)
{
    Values inputs = {0};
    for (int i = 0; i < query.inputs.count; i++) {
        QueryInput input = query.inputs.at[i];
        Value *passed = operand(call, input.argument);
        PUSH(inputs, input.dim < 0 ? passed : build_index(at, extent_of(passed, input.dim)));
    }
    Attr *attrs = ATTRS({"callee", symbol_attr(symbol_name(query.function->op))});
    return result(build(at, FUNC_CALL, inputs, TYPES(index_type()), attrs), 0);
}

static Value *allocate_workspace(Builder *at, const Function *callee, const Op *call)
{
    Type *type = LAST(op_body(callee->prepared.op)->arguments)->type;
    Query query = callee->workspace_size;
    Value *memory = query.function ? build_alloc(at, with_shape(type, INTS(DYNAMIC)),
                                                 VALUES(build_query_call(at, query, call)))
                                   : build_alloc(at, type, NO_VALUES);
    set_attr(memory->op, "alignment", i64_attr(WORKSPACE_ALIGNMENT));
    return build_dense_view(at, named(memory, "scratch"), type, NO_VALUES);
}

void update_call(const Preparer *self, Op *call)
{
    const Function *callee = callee_of(self, call);
    if (!callee->is_settled || !op_body(callee->prepared.op) || callee->is_query)
        return;
    Builder *at = builder_before(call);
    Values operands = op_operands(call), kept = still_returned(callee, op_results(call));
    for (int i = 0; i < call->num_results; i++)
        if (callee->results.at[i].type)
            PUSH(operands, allocate_result(at, call, result(call, i), callee->results.at[i]));
    if (callee->prepared.has_workspace)
        PUSH(operands, allocate_workspace(at, callee, call));
    Op *updated =
        build(at, FUNC_CALL, operands, types_of(kept), ATTRS({"callee", op_attr(call, "callee")}));
    for (int i = 0; i < kept.count; i++)
        replace_uses(kept.at[i], result(updated, i));
    erase_op(call);
}
