/* What a binding reads of its op, and how it gives its results. */
#include <string.h>

#include "analysis/index.h"
#include "ir/syntax.h"
#include "schedule/script/fields.h"
#include "transform/common/sizes.h"

Attr *script_attr(const ScriptOp *op, const char *name)
{
    return dictionary_get(op->attrs, name);
}

bool script_flag(const ScriptOp *op, const char *name)
{
    return script_int(op, name, 0) != 0;
}

int64_t script_int(const ScriptOp *op, const char *name, int64_t fallback)
{
    Attr *attr = script_attr(op, name);
    if (attr && attr->kind == ATTR_UNIT)
        return 1;
    return attr && attr->kind == ATTR_SCALAR ? attr_int(attr) : fallback;
}

Ints script_ints(const ScriptOp *op, const char *name)
{
    return ints_copy(attr_ints(script_attr(op, name)));
}

const char *script_string(const ScriptOp *op, const char *name)
{
    Attr *attr = script_attr(op, name);
    return attr && attr->kind == ATTR_STRING ? attr->text : NULL;
}

Handles handles_of(const ScriptOp *op, const char *group)
{
    int position = find_field(operand_fields(op->binding), group);
    return position < 0 ? (Handles){0} : op->groups[position];
}

#define DEFINE_PAYLOAD(function, List)                                                             \
    List function(const Call *call, const char *group)                                             \
    {                                                                                              \
        Handles handles = handles_of(call->op, group);                                             \
        List list = {0};                                                                           \
        for (int i = 0; i < handles.count; i++)                                                    \
            for (int j = 0; j < handles.at[i]->items.count; j++)                                   \
                PUSH(list, (void *)handles.at[i]->items.at[j]);                                    \
        return list;                                                                               \
    }

DEFINE_PAYLOAD(payload_ops, Ops)
DEFINE_PAYLOAD(payload_values, Values)
DEFINE_PAYLOAD(payload_params, Attrs)

bool single_op(Call *call, const char *group, Op **op)
{
    Ops ops = payload_ops(call, group);
    *op = ops.count == 1 ? ops.at[0] : NULL;
    return *op || definite(call, "%s needs exactly one op in %s, which holds %d", call->op->name,
                           handles_of(call->op, group).at[0]->name, ops.count);
}

static Value *value_of_item(const Handle *handle, int position)
{
    if (handle->kind == VALUE_HANDLE)
        return (Value *)handle->items.at[position];
    const Op *op = handle->items.at[position];
    return op->num_results == 1 ? result(op, 0) : NULL;
}

bool size_of_item(Call *call, const Handle *handle, int position, Op *user, Expr **size)
{
    if (handle->kind == PARAMETER) {
        Attr *attr = handle->items.at[position];
        if (attr->kind != ATTR_SCALAR || is_float(attr->type))
            return silenceable(call, "%s must hold integers, not %.80s", handle->name,
                               attr_text(attr));
        *size = expr_constant(attr_int(attr));
        return true;
    }
    Value *value = value_of_item(handle, position);
    if (!value || !is_index(value->type))
        return silenceable(call, "each op of %s must have one result, an index", handle->name);
    *size = index_of(value);
    return expr_is_constant(*size) || is_available_at(value, user) ||
           refuse(call->why, user, "the size in %s is not computed before it", handle->name);
}

/* A handle has one size for all the targets, or one for each. */
static bool add_dynamic_size(Call *call, const Handle *handle, Exprs *sizes)
{
    int targets = call->op->operands.at[0]->items.count, count = handle->items.count;
    if (count != 1 && count != targets)
        return silenceable(call, "%s holds %d sizes, for %d ops", handle->name, count, targets);
    PUSH(*sizes, NULL);
    return size_of_item(call, handle, call->target_index % count, call->target, &LAST(*sizes));
}

static bool gather_sizes(Call *call, const char *name, Exprs *sizes)
{
    const char *group = strncmp(name, "static_", strlen("static_")) ? "" : name + strlen("static_");
    Handles packed = handles_of(call->op, formatted("packed_%s", group));
    for (int i = 0; packed.count && i < packed.at[0]->items.count; i++) {
        PUSH(*sizes, NULL);
        if (!size_of_item(call, packed.at[0], i, call->target, &LAST(*sizes)))
            return false;
    }
    Handles dynamic = handles_of(call->op, group);
    Ints written = script_ints(call->op, name);
    for (int i = 0, next = 0; i < written.count; i++) {
        if (written.at[i] != DYNAMIC)
            PUSH(*sizes, expr_constant(written.at[i]));
        else if (next == dynamic.count)
            return definite(call, "'%s' has more dynamic entries than there are handles", name);
        else if (!add_dynamic_size(call, dynamic.at[next++], sizes))
            return false;
    }
    return true;
}

bool script_sizes(Call *call, const char *name, Exprs *sizes)
{
    *sizes = (Exprs){0};
    if (!gather_sizes(call, name, sizes))
        return false;
    for (int i = 0; i < sizes->count; i++)
        if (expr_is_constant(sizes->at[i]) && (uint64_t)sizes->at[i]->number > INT32_MAX)
            return definite(call, "a size must be from 0 to 2^31 - 1, and one is %s",
                            ints_text(INTS(sizes->at[i]->number)));
    return true;
}

bool is_all_zero(Exprs sizes)
{
    for (int i = 0; i < sizes.count; i++)
        if (!expr_is(sizes.at[i], 0))
            return false;
    return true;
}

bool script_order(Call *call, Ints written, int count, Ints *order)
{
    for (int i = 0; i < written.count; i++)
        if (written.at[i] < 0 || ints_find(written, written.at[i]) != i ||
            (written.at[i] >= count && written.at[i] >= written.count))
            return silenceable(call, "[%s] is no order of %d dims", ints_text(written), count);
    *order = complete_order(written, count);
    return true;
}

void give(Call *call, int result, const void *op_value_or_param)
{
    if (op_value_or_param && result < call->op->results.count)
        PUSH(call->results[result], op_value_or_param);
}

void give_ops(Call *call, int result, Ops ops)
{
    for (int i = 0; i < ops.count; i++)
        give(call, result, ops.at[i]);
}

void give_ints(Call *call, int result, Ints numbers)
{
    for (int i = 0; i < numbers.count; i++)
        give(call, result, i64_attr(numbers.at[i]));
}
