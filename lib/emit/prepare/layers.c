/*
 * A large function becomes a list of calls, one for each layer: a loop nest at its top level, or a
 * long run of other ops. Equal layers share a function, so a C compiler sees each once, in a piece
 * of a size that it handles well, and with buffers that it knows to be distinct.
 *
 *   for i ... a, w1 -> b    =>    call @f_layer(a, w1, b)
 *   for i ... b, w2 -> c          call @f_layer(b, w2, c)
 *
 * Buffers and their views stay with the caller, but for those that a layer allocates for itself.
 */
#include "analysis/effects.h"
#include "emit/prepare/preparer.h"
#include "support/intern.h"
#include "transform/canonicalize/merge.h"
#include "transform/canonicalize/simplify.h"
#include "transform/common/tags.h"

enum {
    FEWEST_LAYERS = 10,   /* in a function that is worth splitting */
    FEWEST_OPS = 1000,    /* in all its layers */
    FEWEST_LOOSE_OPS = 16 /* in a layer without a loop */
};

/* Ops of the entry block that run at the place of the last, with no others moving. */
typedef struct {
    Ops ops;
    Ops deallocs; /* that stand among them, and so must wait for the call */
    int size;     /* with the nested ops */
    bool has_loop;
    uint64_t mark;
    /* The `order` of the last op that uses one of its values, and one of its vectors. */
    uint64_t last_use, last_vector_use;
} Layer;
typedef VEC(Layer) Layers;

static uint64_t last_use_of(const Value *value)
{
    uint64_t last = 0;
    FOR_USES (use, value) {
        uint64_t order = ancestor_in(value->op->block, use->user)->order;
        last = order > last ? order : last;
    }
    return last;
}

static void add_op(Layer *layer, Op *op)
{
    PUSH(layer->ops, op);
    op->mark = layer->mark;
    layer->size += 1 + ops_within(op).count;
    layer->has_loop |= op->num_regions > 0;
    for (int i = 0; i < op->num_results; i++) {
        uint64_t last = last_use_of(result(op, i));
        layer->last_use = last > layer->last_use ? last : layer->last_use;
        if (is_vector(result(op, i)->type) && last > layer->last_vector_use)
            layer->last_vector_use = last;
    }
}

static bool is_made_by(const Layer *layer, const Value *value)
{
    return value->op && value->op->mark == layer->mark;
}

static bool uses_layer(const Op *op, const Layer *layer)
{
    for (int i = 0; i < op->num_operands; i++)
        if (is_made_by(layer, operand(op, i)))
            return true;
    return false;
}

/* A row of the target may span several vector ops, so no vector passes between functions. */
static bool takes_vector(const Op *op, const Layer *layer, const Block *entry)
{
    for (int i = 0; i < op->num_operands; i++) {
        const Value *value = operand(op, i);
        if (is_vector(value->type) && value_block(value) == entry && !is_made_by(layer, value) &&
            !can_rebuild(value))
            return true;
    }
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            FOR_OPS (inner, block)
                if (takes_vector(inner, layer, entry))
                    return true;
    return false;
}

static bool is_worth_a_call(const Layer *layer)
{
    if (!layer->has_loop && layer->size < FEWEST_LOOSE_OPS)
        return false;
    for (int i = 0; i < layer->ops.count; i++)
        if (takes_vector(layer->ops.at[i], layer, layer->ops.at[i]->block))
            return false;
    return layer->last_vector_use <= LAST(layer->ops)->order;
}

static void end_layer(Layer *layer, Layers *layers)
{
    if (is_worth_a_call(layer))
        PUSH(*layers, *layer);
    *layer = (Layer){.mark = fresh_mark()};
}

/* It does not matter whether the op comes before the layer's others or after them. */
static bool is_independent(const Op *op, const Layer *layer)
{
    bool is_new_buffer = op->kind == MEMREF_ALLOC || op->kind == MEMREF_ALLOCA;
    return !op->num_regions && !has_trait(op, TERMINATOR) && (is_new_buffer || is_pure(op)) &&
           !uses_layer(op, layer);
}

static bool stays_with_caller(const Op *op)
{
    return has_memref(types_of(op_results(op))) || has_trait(op, TERMINATOR) ||
           op->kind == FUNC_CALL || op->kind == CF_ASSERT;
}

static bool starts_new_work(const Op *op)
{
    return op->num_regions || has_trait(op, ALLOCATES) || op->kind == MEMREF_DEALLOC;
}

static Layers find_layers(const Block *entry)
{
    Layers layers = {0};
    Layer layer = {.mark = fresh_mark()};
    FOR_OPS (op, entry) {
        if (layer.last_use < op->order && (layer.has_loop || starts_new_work(op)))
            end_layer(&layer, &layers);
        else if (layer.has_loop && op->num_regions && layer.last_vector_use < op->order)
            end_layer(&layer, &layers);
        if (op->kind == MEMREF_DEALLOC)
            PUSH(layer.deallocs, op);
        else if (is_independent(op, &layer))
            continue;
        else if (stays_with_caller(op))
            end_layer(&layer, &layers);
        else
            add_op(&layer, op);
    }
    return layers;
}

static Values values_used_later(const Layer *layer)
{
    Values values = {0};
    for (int i = 0; i < layer->ops.count; i++)
        for (int j = 0; j < layer->ops.at[i]->num_results; j++)
            if (last_use_of(result(layer->ops.at[i], j)) > LAST(layer->ops)->order)
                PUSH(values, result(layer->ops.at[i], j));
    return values;
}

/* Moves the ops into `function`, and returns a call that names no callee yet. */
static Op *move_into(const Layer *layer, Op *function)
{
    Values results = values_used_later(layer);
    Builder *outside = builder_after(LAST(layer->ops));
    outside->location = function->location = layer->ops.at[0]->location;
    Op *call = build(outside, FUNC_CALL, NO_VALUES, types_of(results), NULL);
    Builder *inside = builder_at_end(op_body(function), function->location);
    for (int i = 0; i < layer->ops.count; i++)
        move_op(layer->ops.at[i], inside);
    for (int i = 0; i < results.count; i++)
        FOR_USES (use, results.at[i])
            if (!is_within(use->user, function))
                set_operand(use->user, use_index(use), named(result(call, i), results.at[i]->name));
    build(inside, FUNC_RETURN, results, NO_TYPES, NULL);
    Captures captures = start_captures(function, builder_before(call));
    capture_all(&captures, true);
    set_operands(call, captures.passed);
    update_signature(function, types_of(results));
    for (int i = 0; i < layer->deallocs.count; i++)
        move_op(layer->deallocs.at[i], outside);
    return call;
}

static bool has_separate_operands(const Preparer *self, const Function *caller, const Op *call)
{
    Map seen = {0};
    for (int i = 0; i < call->num_operands; i++) {
        Value *root = view_root(operand(call, i));
        if (is_memref(root->type) && (map_get(&seen, root) || !is_separate(self, caller, root)))
            return false;
        map_put(&seen, root, root);
    }
    return true;
}

static void drop_tags(Op *function)
{
    Ops ops = ops_within(function);
    for (int i = 0; i < ops.count; i++)
        if (tag_of(ops.at[i]))
            set_tag(ops.at[i], NULL);
}

typedef struct {
    Preparer *preparer;
    const Function *caller;
    Map by_key;
    Functions made;
} Outliner;

/* An earlier function that does the same, in which case `op` is erased, or else a new one. */
static Function *function_for(Outliner *self, Op *op, bool is_separate)
{
    drop_tags(op);
    simplify(op);
    /* The function has no name yet, and the hash covers its type. */
    uint64_t parts[] = {hash_op(op), is_separate};
    const void *key = intern(parts, sizeof parts);
    Function *function = map_get(&self->by_key, key);
    if (function && have_equal_bodies(function->prepared.op, op)) {
        erase_op(op);
        return function;
    }
    function = name_companion(self->preparer, self->caller, "layer", op);
    function->prepared.is_layer = true;
    function->prepared.has_distinct_arguments = is_separate;
    function->results = ZEROED(BufferResults, function->written_type->num_results);
    function->has_atomics = self->caller->has_atomics;
    map_put(&self->by_key, key, function);
    PUSH(self->made, function);
    return function;
}

Functions outline_layers(Preparer *preparer, const Function *function, Ops *calls)
{
    Op *op = function->prepared.op;
    Outliner self = {.preparer = preparer, .caller = function};
    if (function->prepared.is_layer || function->is_query || function->unsettled_callees ||
        op_body(op)->next)
        return self.made;
    if (ops_within(op).count >= FEWEST_OPS)
        park_distant_vectors(op_body(op));
    Layers layers = find_layers(op_body(op));
    int size = 0;
    for (int i = 0; i < layers.count; i++)
        size += layers.at[i].size;
    for (int i = 0; layers.count >= FEWEST_LAYERS && size >= FEWEST_OPS && i < layers.count; i++) {
        Op *body = build_private_function(builder_before(op), NO_TYPES);
        Op *call = move_into(&layers.at[i], body);
        Function *callee =
            function_for(&self, body, has_separate_operands(preparer, function, call));
        set_attr(call, "callee", symbol_attr(symbol_name(callee->prepared.op)));
        PUSH(*calls, call);
    }
    return self.made;
}
