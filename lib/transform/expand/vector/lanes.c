#include "transform/expand/vector/lanes.h"

#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "dialect/vector/build.h"

/* Bounds the index expressions, and the time, that a long chain of cheap ops would take. */
enum { MAX_LOOK_THROUGH = 3 };

const VectorRule *vector_rule(const Op *op)
{
    static const VectorRule *const tables[] = {movement_rules, arithmetic_rules, memory_rules};
    for (int i = 0; i < COUNT_OF(tables); i++)
        if (tables[i][op->kind].lane || tables[i][op->kind].whole)
            return &tables[i][op->kind];
    if (op->kind == VECTOR_PRINT)
        return &print_rule;
    return has_trait(op, ELEMENTWISE) ? &elementwise_rule : NULL;
}

Value *build_empty_like(Lanes *lanes, Type *vector)
{
    return build_empty(lanes->outside, constant_exprs(shape_of(vector)), vector->element);
}

Value *as_tensor(Lanes *lanes, Value *vector)
{
    if (is_tensor(vector->type))
        return vector;
    Value *spill = map_get(&lanes->spills, vector);
    if (spill)
        return spill;
    Value *empty = build_empty_like(lanes, vector->type);
    Value *zero = build_index_constant(lanes->outside, 0);
    spill = build_transfer_write(
        lanes->outside, (Transfer){.base = empty, .indices = VALUES(zero), .vector = vector});
    map_put(&lanes->spills, vector, spill);
    return name_after(spill, vector, "_lanes", "lanes");
}

/* Poison is given zeros. */
static bool is_uniform(const Value *vector, Bits *bits)
{
    *bits = 0;
    return defined_by(vector, UB_POISON) ||
           (constant_of(vector) && attr_is_splat(constant_of(vector), bits));
}

Value *lane(Lanes *lanes, Value *vector, Exprs position)
{
    Bits bits;
    if (!is_shaped(vector->type))
        return vector;
    if (is_uniform(vector, &bits))
        return build_any_constant(lanes->at, vector->type->element, bits);
    const VectorRule *rule = vector->op ? vector_rule(vector->op) : NULL;
    if (rule && rule->is_cheap && lanes->depth < MAX_LOOK_THROUGH) {
        lanes->depth++;
        Value *element = rule->lane(lanes, vector, position);
        lanes->depth--;
        return element;
    }
    Value *tensor = as_tensor(lanes, vector);
    return build_load(lanes->at, tensor, build_indices(lanes->at, position));
}

Value *store_lane(Lanes *lanes, Value *element, Value *into, Exprs position)
{
    return build_store(lanes->at, element, into, build_indices(lanes->at, position));
}

Value *build_all_lanes(Lanes *lanes, const VectorRule *rule, Value *of)
{
    Type *type = of->type;
    if (!is_shaped(type))
        return rule->lane(lanes, of, (Exprs){0});
    Value *empty = named(build_empty_like(lanes, type), of->name);
    LaneLoops loops = open_lanes(lanes, shape_of(type), VALUES(empty));
    Value *element = rule->lane(lanes, of, loops.nest.position);
    Value *filled = store_lane(lanes, element, loops.nest.carried.at[0], loops.nest.position);
    return close_lanes(lanes, &loops, VALUES(filled)).at[0];
}

LaneLoops open_lanes(Lanes *lanes, Ints shape, Values inits)
{
    Ints letters = ints_iota(shape.count);
    for (Op *op = block_owner(lanes->at->block); op; op = op_parent(op))
        for (int i = 0; op->kind == SCF_FOR && i < letters.count; i++)
            letters.at[i]++;
    LaneLoops loops = {open_nest(lanes->at, constant_exprs(shape), letters, inits), lanes->at};
    lanes->at = loops.nest.at;
    return loops;
}

Values close_lanes(Lanes *lanes, const LaneLoops *loops, Values yielded)
{
    lanes->at = loops->resume;
    return close_nest(&loops->nest, yielded);
}

Guard open_guard(Lanes *lanes, Value *condition, Types results)
{
    Guard guard = {.resume = lanes->at};
    if (!condition)
        return guard;
    guard.branch = build(lanes->at, SCF_IF, VALUES(condition), results, NULL);
    Block *taken = region_add_block(&guard.branch->regions[0], NO_TYPES);
    lanes->at = builder_at_end(taken, guard.branch->location);
    return guard;
}

Values close_guard(Lanes *lanes, Guard guard, Values taken, Values otherwise)
{
    if (!guard.branch)
        return taken;
    build_yield(lanes->at, taken);
    lanes->at = guard.resume;
    if (otherwise.count) {
        Block *skipped = region_add_block(&guard.branch->regions[1], NO_TYPES);
        build_yield(builder_at_end(skipped, guard.branch->location), otherwise);
    }
    return op_results(guard.branch);
}

Value *compare_indices(Lanes *lanes, int predicate, Expr *a, Expr *b)
{
    Values sides = build_indices(lanes->at, EXPRS(a, b));
    return build_cmpi(lanes->at, (IntPredicate)predicate, sides.at[0], sides.at[1]);
}

Attr *retyped_elements(Attr *elements, Type *type)
{
    struct AttrData retyped = *elements;
    retyped.type = type;
    return attr_intern(retyped);
}

Exprs last_of(Exprs position, int count)
{
    return count ? (Exprs){position.at + position.count - count, count, 0} : (Exprs){0};
}

Expr *linearized(Exprs position, Exprs sizes)
{
    Expr *linear = expr_constant(0);
    for (int i = 0; i < position.count; i++)
        linear = expr_add(expr_mul(linear, sizes.at[i]), position.at[i]);
    return linear;
}

Exprs delinearized(Expr *linear, Exprs sizes)
{
    Exprs position = ZEROED(Exprs, sizes.count);
    Expr *stride = expr_constant(1);
    for (int i = sizes.count - 1; i >= 0; i--) {
        Expr *quotient = expr_binary(EXPR_FLOORDIV, linear, stride);
        position.at[i] =
            index_simplify(i ? expr_binary(EXPR_MOD, quotient, sizes.at[i]) : quotient);
        stride = expr_mul(stride, sizes.at[i]);
    }
    return position;
}
