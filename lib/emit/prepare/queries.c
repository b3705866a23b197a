/* Makes the functions that tell a caller how large the results and the workspace are. */
#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "emit/prepare/preparer.h"
#include "support/intern.h"
#include "transform/canonicalize/simplify.h"

static Ops with_nested(Op *op)
{
    Ops ops = ops_within(op);
    PUSH(ops, op);
    return ops;
}

/* The ops of the entry block that `sizes` depend on, in order. */
static Ops needed_ops(const Op *function, Values sizes)
{
    Block *entry = op_body(function);
    uint64_t needed = fresh_mark();
    Values pending = {0};
    PUSH_ALL(pending, sizes);
    while (pending.count) {
        Op *op = pending.at[--pending.count]->op;
        if (!op || op->block != entry || op->mark == needed)
            continue;
        op->mark = needed;
        Ops ops = with_nested(op);
        for (int i = 0; i < ops.count; i++)
            for (int j = 0; j < ops.at[i]->num_operands; j++)
                PUSH(pending, operand(ops.at[i], j));
    }
    Ops ops = {0};
    FOR_OPS (op, entry)
        if (op->mark == needed)
            PUSH(ops, op);
    return ops;
}

static bool is_only_measured(const Value *argument)
{
    int64_t dim;
    FOR_USES (use, argument)
        if (use->user->kind != MEMREF_DIM || use_index(use) || argument->type->rank == UNRANKED ||
            !is_constant_int(operand(use->user, 1), &dim) || dim < 0 ||
            dim >= argument->type->rank || argument->type->shape[dim] != DYNAMIC)
            return false;
    return true;
}

static void take_sizes_instead(Block *body, Value *argument, Query *query)
{
    Values sizes = ZEROED(Values, argument->type->rank > 0 ? argument->type->rank : 0);
    for (int dim = 0; dim < sizes.count; dim++) {
        if (argument->type->shape[dim] != DYNAMIC)
            continue;
        sizes.at[dim] = block_add_argument(body, index_type());
        name_after(sizes.at[dim], argument, formatted("_dim%d", dim), NULL);
        PUSH(query->inputs, (QueryInput){argument->index, dim});
    }
    FOR_USES (use, argument)
        replace_op(use->user, VALUES(sizes.at[attr_int(constant_of(operand(use->user, 1)))]));
}

/* From a function that still takes all the arguments. */
static Query finish_query(Function *function, int result_count)
{
    Op *op = function->prepared.op;
    Query query = {.function = &function->prepared};
    function->is_query = true;
    simplify(op);
    Block *body = op_body(op);
    int count = body->arguments.count;
    Types results = {0};
    for (int i = 0; i < count; i++) {
        Value *argument = body->arguments.at[i];
        if (is_only_measured(argument)) {
            take_sizes_instead(body, argument, &query);
            continue;
        }
        replace_uses(argument, named(block_add_argument(body, argument->type), argument->name));
        PUSH(query.inputs, (QueryInput){i, -1});
    }
    for (int i = count - 1; i >= 0; i--)
        block_erase_argument(body, i);
    while (results.count < result_count)
        PUSH(results, index_type());
    update_signature(op, results);
    function->written_type = op_attr(op, "function_type")->type;
    return query;
}

static Function *add_query(Preparer *self, const Function *function, const char *suffix)
{
    Types inputs = types_of(op_body(function->prepared.op)->arguments);
    inputs.count = function->written_type->num_inputs;
    return add_companion(self, function, suffix, inputs);
}

Query make_size_query(Preparer *self, const Function *function, const char *suffix, Values sizes)
{
    Op *original = function->prepared.op;
    Function *query = add_query(self, function, suffix);
    Block *body = op_body(query->prepared.op);
    Builder *at = builder_at_end(body, original->location);
    Map mapping = {0};
    for (int i = 0; i < body->arguments.count; i++)
        map_put(&mapping, op_body(original)->arguments.at[i], body->arguments.at[i]);
    Ops ops = needed_ops(original, sizes);
    for (int i = 0; i < ops.count; i++)
        build_clone(at, ops.at[i], &mapping);
    Values returned = {0};
    for (int i = 0; i < sizes.count; i++)
        PUSH(returned, mapped(&mapping, sizes.at[i]));
    build(at, FUNC_RETURN, returned, NO_TYPES, NULL);
    return finish_query(query, sizes.count);
}

static Values build_result_sizes(Op *exit)
{
    Builder *at = builder_before(exit);
    Values sizes = {0};
    for (int i = 0; i < exit->num_operands; i++) {
        Value *returned = operand(exit, i);
        for (int dim = 0; dim < returned->type->rank; dim++)
            if (returned->type->shape[dim] == DYNAMIC)
                PUSH(sizes, build_index(at, extent_of(returned, dim)));
    }
    return sizes;
}

/* The op gives the same values if nothing else of the function runs. */
static bool stands_alone(const Op *function, Op *op)
{
    if (may_write_memory(op))
        return false;
    Ops ops = with_nested(op);
    for (int i = 0; i < ops.count; i++)
        for (int j = 0; has_trait(ops.at[i], READS) && j < ops.at[i]->num_operands; j++) {
            Value *read = operand(ops.at[i], j);
            if (is_memref(read->type) && may_write_to(function, read))
                return false;
        }
    return true;
}

static bool can_compute_alone(const Op *function, Values sizes)
{
    Ops ops = needed_ops(function, sizes);
    for (int i = 0; i < ops.count; i++)
        if (!stands_alone(function, ops.at[i]))
            return false;
    return true;
}

/* Runs all of the function, and keeps only the sizes. */
static Query make_trial_run(Preparer *self, const Function *function, int size_count)
{
    Function *query = add_query(self, function, "result_sizes");
    Op *op = query->prepared.op;
    region_keep_blocks(&op->regions[0], NULL, 0);
    clone_region(&function->prepared.op->regions[0], &op->regions[0], &(Map){0});
    Ops returns = ops_of_kind(op, FUNC_RETURN);
    for (int i = 0; i < returns.count; i++)
        set_operands(returns.at[i], build_result_sizes(returns.at[i]));
    return finish_query(query, size_count);
}

bool make_shape_query(Preparer *self, const Function *function, Query *query)
{
    Op *op = function->prepared.op, *exit = op_body(op)->last;
    Types results = function_results(op_attr(op, "function_type")->type);
    int size_count = 0;
    for (int i = 0; i < results.count; i++) {
        if (results.at[i]->rank == UNRANKED)
            return false;
        size_count += dynamic_dim_count(results.at[i]);
    }
    if (!size_count)
        return true;
    Values sizes = exit->kind == FUNC_RETURN ? build_result_sizes(exit) : NO_VALUES;
    if (sizes.count && can_compute_alone(op, sizes))
        *query = make_size_query(self, function, "result_sizes", sizes);
    else if (!has_visible_effects(self, function))
        *query = make_trial_run(self, function, size_count);
    return query->function != NULL;
}

static const void *call_key(const Op *call)
{
    VEC(const void *) parts = {0};
    PUSH(parts, op_attr(call, "callee"));
    for (int i = 0; i < call->num_operands; i++)
        PUSH(parts, operand(call, i));
    return intern(parts.at, (size_t)parts.count * sizeof(void *));
}

void merge_query_calls(const Preparer *self, Op *function)
{
    Map by_key = {0};
    Ops calls = ops_of_kind(function, FUNC_CALL);
    for (int i = 0; i < calls.count; i++) {
        Op *call = calls.at[i];
        if (!callee_of(self, call)->is_query)
            continue;
        const void *key = call_key(call);
        Op *earlier = map_get(&by_key, key);
        if (earlier && is_available_at(result(earlier, 0), call))
            replace_op(call, op_results(earlier));
        else
            map_put(&by_key, key, call);
    }
}
