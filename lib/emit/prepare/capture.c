/* Gives a function that was made of another's ops the values that those still take from there. */
#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "dialect/vector/build.h"
#include "emit/prepare/preparer.h"

enum { MAX_REBUILT = 8 }; /* the depth of the ops that are repeated to get a vector */

static bool can_rebuild_from(const Value *value, int depth)
{
    const Op *op = value->op;
    if (!op || op->num_regions || op->num_results != 1 || depth > MAX_REBUILT ||
        !is_speculatable(op))
        return false;
    for (int i = 0; i < op->num_operands; i++)
        if (is_vector(operand(op, i)->type) && !can_rebuild_from(operand(op, i), depth + 1))
            return false;
    return true;
}

bool can_rebuild(const Value *vector)
{
    return can_rebuild_from(vector, 0);
}

static bool fits_array(const Type *type)
{
    return is_vector(type) && type->rank == 1 && type->element->width > 1 && !type->scalable;
}

/* A vector cannot be an argument: clang compiles a worker's call without the target's registers. */
bool can_capture(const Value *value)
{
    return !is_vector(value->type) || can_rebuild(value) || fits_array(value->type);
}

Captures start_captures(Op *function, Builder *outside)
{
    return (Captures){.function = function,
                      .outside = outside,
                      .inside = builder_before(op_body(function)->first)};
}

Value *pass_as_argument(Captures *self, Value *value, Value *passed)
{
    PUSH(self->passed, passed);
    Value *argument = named(block_add_argument(op_body(self->function), value->type), value->name);
    map_put(&self->captured, value, argument);
    return argument;
}

static Value *build_lanes(Builder *at, Value *vector)
{
    Type *type = memref_type(shape_of(vector->type), vector->type->element);
    Op *array = build(at, MEMREF_ALLOCA, NO_VALUES, TYPES(type), ATTRS(SEGMENTS(0, 0)));
    return name_after(result(array, 0), vector, "_lanes", NULL);
}

static void store_lanes(Builder *at, Value *vector, Value *lanes)
{
    Values start = VALUES(build_index_constant(at, 0));
    build_transfer_write(at, (Transfer){.base = lanes, .indices = start, .vector = vector});
}

static Value *load_lanes(Builder *at, Value *lanes, Type *type)
{
    Values start = VALUES(build_index_constant(at, 0));
    return build_transfer_read(at, (Transfer){.base = lanes, .indices = start, .type = type});
}

static Value *pass_through_memory(Captures *self, Value *vector)
{
    Value *lanes = build_lanes(self->outside, vector);
    store_lanes(self->outside, vector, lanes);
    return load_lanes(self->inside, pass_as_argument(self, lanes, lanes), vector->type);
}

static bool comes_from_memory(const Value *value, int depth)
{
    const Op *op = value->op;
    if (!op || !is_pure(op))
        return op != NULL;
    for (int i = 0; i < op->num_operands && depth < MAX_REBUILT; i++)
        if (comes_from_memory(operand(op, i), depth + 1))
            return true;
    return false;
}

/* `loops_before` counts the loops above each op of the block. */
static void park_vector(Value *vector, const Map *loops_before)
{
    enum { FAR = 8 };
    Block *block = vector->op->block;
    Value *lanes = NULL;
    Map loaded = {0};
    FOR_USES (use, vector) {
        Op *user = ancestor_in(block, use->user);
        if (map_get_int(loops_before, user) < map_get_int(loops_before, vector->op) + FAR)
            continue;
        lanes = lanes ? lanes : build_lanes(builder_at_start(block, vector->op->location), vector);
        if (!map_get(&loaded, user))
            map_put(&loaded, user, load_lanes(builder_before(user), lanes, vector->type));
        set_operand(use->user, use_index(use), map_get(&loaded, user));
    }
    if (lanes)
        store_lanes(builder_after(vector->op), vector, lanes);
}

void park_distant_vectors(Block *block)
{
    Map loops_before = {0};
    Values vectors = {0};
    int64_t loops = 0;
    FOR_OPS (op, block) {
        map_put_int(&loops_before, op, loops);
        loops += op->num_regions > 0;
        for (int i = 0; i < op->num_results; i++)
            if (fits_array(result(op, i)->type) && comes_from_memory(result(op, i), 0))
                PUSH(vectors, result(op, i));
    }
    for (int i = 0; i < vectors.count; i++)
        park_vector(vectors.at[i], &loops_before);
}

static Value *viewed_by(Value *memref)
{
    return view_root(memref) == memref ? NULL : operand(memref->op, 0);
}

static bool is_view_of(Value *memref, const Value *source)
{
    while (memref && memref != source)
        memref = viewed_by(memref);
    return memref != NULL;
}

static bool is_repeated_inside(const Captures *self, Value *value)
{
    if (!is_memref(value->type))
        return constant_of(value) || (is_vector(value->type) && can_rebuild(value));
    Value *shared = map_get(&self->shared_views, view_root(value));
    return shared && value != shared && is_view_of(value, shared);
}

static Value *capture(Captures *self, Value *value)
{
    Value *own = map_get(&self->captured, value);
    if (own)
        return own;
    if (is_repeated_inside(self, value)) {
        for (int i = 0; i < value->op->num_operands; i++)
            capture(self, operand(value->op, i));
        return result(build_clone(self->inside, value->op, &self->captured), 0);
    }
    own = is_vector(value->type) ? pass_through_memory(self, value)
                                 : pass_as_argument(self, value, value);
    map_put(&self->captured, value, own);
    return own;
}

typedef VEC(Use *) Uses;

static Uses uses_of_outside(const Op *function)
{
    Uses uses = {0};
    Ops ops = ops_within(function);
    for (int i = 0; i < ops.count; i++)
        for (int j = 0; j < ops.at[i]->num_operands; j++)
            if (!is_defined_inside(operand(ops.at[i], j), function))
                PUSH(uses, &ops.at[i]->operands[j]);
    return uses;
}

static void share_view(Captures *self, Value *memref)
{
    Value *root = view_root(memref), *shared = map_get(&self->shared_views, root);
    while (shared && !is_view_of(memref, shared))
        shared = viewed_by(shared);
    map_put(&self->shared_views, root, shared ? shared : memref);
}

void capture_all(Captures *self, bool passes_buffers_once)
{
    Uses uses = uses_of_outside(self->function);
    for (int i = 0; passes_buffers_once && i < uses.count; i++)
        if (is_memref(uses.at[i]->value->type))
            share_view(self, uses.at[i]->value);
    for (int i = 0; i < uses.count; i++)
        set_operand(uses.at[i]->user, use_index(uses.at[i]), capture(self, uses.at[i]->value));
    map_clear(&self->captured);
    map_clear(&self->shared_views);
}
