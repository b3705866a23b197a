/*
 * Keeps handles true to the payload. Rewrites and consuming ops only leave records, which a handle
 * consults when it is used, so the cost does not grow with the number of handles.
 */
#include <string.h>

#include "analysis/groups.h"
#include "ir/replacements.h"
#include "ir/rewriter.h"
#include "ir/syntax.h"
#include "schedule/script/interpreter.h"

typedef struct {
    const ScriptOp *consumer;
    const Handle *handle;
    int64_t time;
} Consumption;

static void value_replaced(void *context, Value *from, Value *to)
{
    Interpreter *self = context;
    map_put(&self->replacements, from, to);
}

/* An op without results shows no replacement, but one is built right before it, at its location. */
static void op_replaced(void *context, Op *op)
{
    Interpreter *self = context;
    Op *previous = op->previous;
    if (!op->num_results && has_trait(op, STRUCTURED) && previous &&
        has_trait(previous, STRUCTURED) && previous->location == op->location &&
        !map_get(&self->held, previous))
        map_put(&self->replacements, op, previous);
}

void track_rewrites(Interpreter *interpreter)
{
    static ReplacementListener listener = {value_replaced, op_replaced, NULL};
    listener.context = interpreter;
    on_replacement(interpreter ? &listener : NULL);
    record_insertions(interpreter ? &interpreter->inserted : NULL);
}

static bool is_gone(const Interpreter *self, const Op *op)
{
    return op != self->module && is_erased(op);
}

Op *owner_of(const Value *value)
{
    return value->op ? value->op : block_owner(value->block);
}

static bool is_value_gone(const Interpreter *self, const Value *value)
{
    Op *owner = owner_of(value);
    return !owner || is_gone(self, owner);
}

/* Uses may have gone back and forth between two values, so a chain is cut at the map's size. */
static Value *current_value(const Interpreter *self, Value *value)
{
    for (size_t steps = 0; value && is_value_gone(self, value); steps++)
        value = steps < self->replacements.count ? map_get(&self->replacements, value) : NULL;
    return value;
}

static bool is_alike(const Op *a, const Op *b)
{
    return !strcmp(a->name, b->name) || (has_trait(a, STRUCTURED) && has_trait(b, STRUCTURED));
}

/* The op of the same sort that gives one of its results now, perhaps through casts. */
static Op *op_behind_results(const Interpreter *self, const Op *op)
{
    for (int i = 0; i < op->num_results; i++) {
        Value *value = current_value(self, result(op, i));
        Op *source = value ? value->op : NULL;
        while (source && !is_alike(source, op) &&
               (source->kind == TENSOR_CAST || source->kind == MEMREF_CAST || is_reshape(source)))
            source = operand(source, 0)->op;
        if (source && is_alike(source, op))
            return source;
    }
    return NULL;
}

Op *current_op(const Call *call, Op *op)
{
    const Interpreter *self = call->interpreter;
    while (op && is_gone(self, op)) {
        Op *recorded = map_get(&self->replacements, op);
        op = recorded ? recorded : op_behind_results(self, op);
    }
    return op;
}

static bool fits_type(const Handle *handle, const void *item)
{
    const char *type = type_text(handle->type);
    if (handle->kind == OP_HANDLE)
        return !strchr(type, '<') ||
               type == formatted("!transform.op<\"%s\">", ((const Op *)item)->name);
    Attr *attr = item;
    if (handle->kind == VALUE_HANDLE || !strcmp(type, "!transform.any_param"))
        return true;
    if (strchr(type, '<'))
        return attr->kind == ATTR_SCALAR && !is_float(attr->type);
    return attr->kind == (strcmp(type, "!transform.type") ? ATTR_AFFINE_MAP : ATTR_TYPE);
}

bool bind_handle(Call *call, Handle *handle, Items items)
{
    handle->items = (Items){0};
    handle->consumer = NULL;
    handle->bound_at = ++call->interpreter->clock;
    for (int i = 0; i < items.count; i++) {
        if (!fits_type(handle, items.at[i]))
            return silenceable(call, "%s is a %s, and cannot hold %.80s", handle->name,
                               type_text(handle->type),
                               handle->kind == OP_HANDLE ? ((const Op *)items.at[i])->name
                                                         : attr_text(items.at[i]));
        if (handle->kind == OP_HANDLE)
            map_put(&call->interpreter->held, items.at[i], handle);
    }
    handle->items = (Items){items.at, items.count, 0};
    return true;
}

static bool check_not_consumed(Call *call, const Handle *handle, const void *item)
{
    const Op *op = handle->kind == OP_HANDLE ? item : owner_of(item);
    const Consumption *last = map_get(&call->interpreter->consumed, op);
    return !last || last->time < handle->bound_at ||
           definite(call,
                    "%s is no longer valid: its %s is, or is inside, an op of %s, which %s "
                    "consumed at %s; match it again",
                    handle->name, op->name, last->handle->name, last->consumer->name,
                    place_text(last->consumer->location));
}

bool refresh_handle(Call *call, Handle *handle)
{
    if (handle->consumer)
        return definite(call, "%s was consumed by %s at %s; use a handle that that op returns",
                        handle->name, handle->consumer->name,
                        place_text(handle->consumer->location));
    if (handle->kind == PARAMETER)
        return true;
    Items items = {0};
    for (int i = 0; i < handle->items.count; i++) {
        void *old = (void *)handle->items.at[i];
        const void *item = handle->kind == OP_HANDLE
                               ? (void *)current_op(call, old)
                               : (void *)current_value(call->interpreter, old);
        if (!check_not_consumed(call, handle, old) ||
            (item && !check_not_consumed(call, handle, item)))
            return false;
        if (item)
            PUSH(items, item);
    }
    handle->items = (Items){items.at, items.count, 0};
    return true;
}

bool consume_handle(Call *call, Handle *handle)
{
    Interpreter *self = call->interpreter;
    Consumption *now = NEW(Consumption);
    *now = (Consumption){call->op, handle, ++self->clock};
    handle->consumer = handle->kind == PARAMETER ? NULL : call->op;
    uint64_t listed = fresh_mark();
    for (int i = 0; handle->kind == OP_HANDLE && i < handle->items.count; i++) {
        Op *op = (Op *)handle->items.at[i];
        if (op->mark == listed && !call->op->binding->allows_repeats)
            return definite(call,
                            "%s holds the same %s twice, and cannot be consumed; use "
                            "transform.merge_handles deduplicate",
                            handle->name, op->name);
        op->mark = listed;
        map_put(&self->consumed, op, now);
        Ops inside = ops_within(op);
        for (int j = 0; j < inside.count; j++)
            map_put(&self->consumed, inside.at[j], now);
    }
    return true;
}

static void add_values(const Op *op, Values *values)
{
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i]) {
            PUSH_ALL(*values, block->arguments);
            FOR_OPS (inner, block) {
                Values results = op_results(inner);
                PUSH_ALL(*values, results);
                add_values(inner, values);
            }
        }
}

Snapshot take_snapshot(const Interpreter *interpreter, Op *op)
{
    Snapshot snapshot = {op, clone_module(op), ops_within(op), .time = interpreter->clock};
    add_values(op, &snapshot.values);
    return snapshot;
}

static void undo_consumption(Interpreter *self, const Op *op, int64_t since)
{
    const Consumption *last = map_get(&self->consumed, op);
    if (last && last->time > since)
        map_put(&self->consumed, op, NULL);
}

void restore_snapshot(Interpreter *interpreter, const Snapshot *snapshot)
{
    Op *op = snapshot->op;
    for (int i = 0; i < op->num_regions; i++) {
        /* The old blocks go to an op in no block, so that their arguments count as gone. */
        Op *bin = op_create(BUILTIN_MODULE, op->location, NO_VALUES, NO_TYPES, NULL);
        move_region(&op->regions[i], &bin->regions[0]);
        region_keep_blocks(&bin->regions[0], NULL, 0);
        move_region(&snapshot->copy->regions[i], &op->regions[i]);
    }
    op->attrs = snapshot->copy->attrs;
    undo_consumption(interpreter, op, snapshot->time);
    Ops contents = ops_within(op);
    Values values = {0};
    add_values(op, &values);
    for (int i = 0; i < contents.count; i++) {
        undo_consumption(interpreter, snapshot->contents.at[i], snapshot->time);
        map_put(&interpreter->replacements, snapshot->contents.at[i], contents.at[i]);
    }
    for (int i = 0; i < values.count; i++)
        map_put(&interpreter->replacements, snapshot->values.at[i], values.at[i]);
}
