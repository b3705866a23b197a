/* The ops that make handles from handles: lists, parameters, and steps through the payload. */
#include <string.h>

#include "ir/syntax.h"
#include "schedule/script/positions.h"

static void give_items(Call *call, int result, Items items)
{
    for (int i = 0; i < items.count; i++)
        give(call, result, items.at[i]);
}

static bool check_same_kind(Call *call, const Handle *from, const Handle *to)
{
    return from->kind == to->kind ||
           definite(call, "%s and %s are different kinds of handle", from->name, to->name);
}

static void deduplicate_if_asked(Call *call)
{
    Items *items = &call->results[0];
    Map seen = {0};
    int kept = 0;
    for (int i = 0; i < items->count; i++) {
        if (!script_flag(call->op, "deduplicate") || !map_get(&seen, items->at[i]))
            items->at[kept++] = items->at[i];
        map_put(&seen, items->at[i], items);
    }
    items->count = kept;
    map_clear(&seen);
}

static bool apply_merge(Call *call)
{
    for (int i = 0; i < call->op->operands.count; i++) {
        if (!check_same_kind(call, call->op->operands.at[i], call->op->results.at[0]))
            return false;
        give_items(call, 0, call->op->operands.at[i]->items);
    }
    deduplicate_if_asked(call);
    return true;
}

static bool apply_split(Call *call)
{
    const ScriptOp *op = call->op;
    const Handle *handle = op->operands.at[0];
    int count = handle->items.count, parts = op->results.count;
    int64_t overflow = script_int(op, "overflow_result", -1);
    bool may_be_short = !script_int(op, "fail_on_payload_too_small", true) ||
                        (!count && script_int(op, "pass_through_empty_handle", true));
    if (count < parts ? !may_be_short : count > parts && (overflow < 0 || overflow >= parts))
        return silenceable(call, "%s holds %d items, and cannot be split into %d", handle->name,
                           count, parts);
    for (int i = 0; i < count; i++) {
        int part = i < parts ? i : (int)overflow;
        if (!check_same_kind(call, handle, op->results.at[part]))
            return false;
        give(call, part, handle->items.at[i]);
    }
    return true;
}

static bool apply_replicate(Call *call)
{
    Handles handles = handles_of(call->op, "handles");
    if (handles.count != call->op->results.count)
        return definite(call, "it needs a result for each of its %d handles", handles.count);
    for (int i = 0; i < handles.count; i++) {
        if (!check_same_kind(call, handles.at[i], call->op->results.at[i]))
            return false;
        for (int copy = 0; copy < call->op->operands.at[0]->items.count; copy++)
            give_items(call, i, handles.at[i]->items);
    }
    return true;
}

static bool apply_count(Call *call)
{
    give(call, 0, i64_attr(call->op->operands.at[0]->items.count));
    return true;
}

static bool apply_constant(Call *call)
{
    give(call, 0, script_attr(call->op, "value"));
    return true;
}

static bool apply_knob(Call *call)
{
    Attr *selected = script_attr(call->op, "selected");
    give(call, 0, selected);
    return selected || definite(call, "no option of this knob is selected");
}

static bool select_op(Call *call, Op *op)
{
    const char *name = script_string(call->op, "op_name");
    if (!name || !strcmp(op->name, name))
        give(call, 0, op);
    return true;
}

static Op *find_parent(const ScriptOp *how, Op *op)
{
    const char *name = script_string(how, "op_name");
    for (int64_t left = script_int(how, "nth_parent", 1); op && left > 0;) {
        op = op_parent(op);
        left -= op && (!name || !strcmp(op->name, name)) &&
                (!script_flag(how, "isolated_from_above") || has_trait(op, ISOLATED));
    }
    return op;
}

static bool apply_get_parent(Call *call)
{
    Ops ops = payload_ops(call, "target");
    for (int i = 0; i < ops.count; i++) {
        Op *parent = find_parent(call->op, call->target = ops.at[i]);
        if (!parent && !script_flag(call->op, "allow_empty_results"))
            return refuse(call->why, ops.at[i], "no op round it meets all the conditions");
        give(call, 0, parent);
    }
    deduplicate_if_asked(call);
    return true;
}

static bool get_producer(Call *call, Op *op)
{
    int64_t index = script_int(call->op, "operand_number", 0);
    Op *producer = index >= 0 && index < op->num_operands ? operand(op, (int)index)->op : NULL;
    give(call, 0, producer);
    return producer || refuse(call->why, op, "no op produces its operand %lld", (long long)index);
}

/* Use lists have no order of their own, so the users come as in the text. */
static bool get_consumers(Call *call, Op *op)
{
    int64_t index = script_int(call->op, "result_number", 0);
    if (index < 0 || index >= op->num_results)
        return definite(call, "%s has no result %lld", op->name, (long long)index);
    give_ops(call, 0, users_in_order(result(op, (int)index)));
    return true;
}

static bool apply_get_defining_op(Call *call)
{
    Values values = payload_values(call, "target");
    for (int i = 0; i < values.count; i++) {
        if (!values.at[i]->op)
            return silenceable(call, "%s holds an argument of a block, which no op defines",
                               call->op->operands.at[0]->name);
        give(call, 0, values.at[i]->op);
    }
    return true;
}

static bool give_listed(Call *call, Values values)
{
    Ints positions;
    if (!listed_positions(call, values.count, &positions))
        return false;
    for (int i = 0; i < positions.count; i++)
        give(call, 0, values.at[positions.at[i]]);
    return true;
}

static bool get_operands(Call *call, Op *op)
{
    return give_listed(call, op_operands(op));
}

static bool get_results(Call *call, Op *op)
{
    return give_listed(call, op_results(op));
}

static bool apply_get_type(Call *call)
{
    Values values = payload_values(call, "target");
    for (int i = 0; i < values.count; i++) {
        Type *type = values.at[i]->type;
        give(call, 0, type_attr(script_flag(call->op, "elemental") ? element_of(type) : type));
    }
    return true;
}

const Binding handle_bindings[] = {
    {"cast", .results = "op", .only_reads = true, .apply = apply_merge},
    {"merge_handles", .operands = "handles:any*", .results = "any",
     .attributes = "deduplicate:flag", .format = "($deduplicate)? $handles", .only_reads = true,
     .apply = apply_merge},
    {"split_handle", .operands = "target:any", .results = "any*",
     .attributes = "pass_through_empty_handle:flag fail_on_payload_too_small:flag "
                   "overflow_result:int",
     .only_reads = true, .apply = apply_split},
    {"replicate", .operands = "pattern:op handles:any*", .results = "any*",
     .format = "`num` `(` $pattern `)` $handles", .only_reads = true, .apply = apply_replicate},
    {"num_associations", .operands = "target:any", .results = "param", .only_reads = true,
     .apply = apply_count},
    {"param.constant", .operands = "", .results = "param", .attributes = "value:any!",
     .format = "$value", .only_reads = true, .apply = apply_constant},
    {"tune.knob", .operands = "", .results = "param",
     .attributes = "name:string! options:any! selected:any",
     .format = "`<` $name `>` (`=` $selected `from`)? `options` `=` $options", .only_reads = true,
     .apply = apply_knob},
    {"select", .results = "op", .attributes = "op_name:string!", .format = "$op_name `in` $target",
     .only_reads = true, .each = select_op},
    {"get_parent_op", .results = "op",
     .attributes = "isolated_from_above:flag allow_empty_results:flag op_name:string "
                   "deduplicate:flag nth_parent:int",
     .only_reads = true, .apply = apply_get_parent},
    {"get_producer_of_operand", .results = "op", .attributes = "operand_number:int!",
     .format = "$target `[` $operand_number `]`", .only_reads = true, .each = get_producer},
    {"get_consumers_of_result", .results = "op", .attributes = "result_number:int!",
     .format = "$target `[` $result_number `]`", .only_reads = true, .each = get_consumers},
    {"get_defining_op", .operands = "target:value", .results = "op", .only_reads = true,
     .apply = apply_get_defining_op},
    {"get_operand", .results = "value", .attributes = POSITIONS, .format = "$target custom",
     .read = read_positions, .only_reads = true, .each = get_operands},
    {"get_result", .results = "value", .attributes = POSITIONS, .format = "$target custom",
     .read = read_positions, .only_reads = true, .each = get_results},
    {"get_type", .operands = "target:value", .results = "param", .attributes = "elemental:flag",
     .format = "($elemental)? $target", .only_reads = true, .apply = apply_get_type},
    {0},
};
