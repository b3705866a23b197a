/* Cuts an op into copies of a native shape, which the first rule that matches it gives. */
#include <string.h>

#include "ir/syntax.h"
#include "transform/common/build_index.h"
#include "transform/common/legality.h"
#include "transform/common/sizes.h"
#include "transform/lower_vector/stages/parts.h"

typedef struct {
    Strings ops;
    const char *element_type;
    Ints shape, order;
    bool reverse;
} UnrollRule;

static const Option rule_options[] = {
    OPTION(UnrollRule, ops, STRINGS, "the ops that the rule is for"),
    OPTION(UnrollRule, element_type, STRING, "the element type of their first vector"),
    OPTION(UnrollRule, shape, INTS, "the native shape"),
    OPTION(UnrollRule, order, ORDER, "the order of the dims, outermost first"),
    OPTION(UnrollRule, reverse, FLAG, "take that order backwards"),
    {0},
};

static const UnrollRule *read_rule(const Yaml *keys, Diagnostic *error)
{
    OptionGroup group = option_group(NULL, rule_options, sizeof(UnrollRule));
    if (!options_from_yaml(LIST(OptionGroups, OptionGroup, group), keys, error))
        return NULL;
    const UnrollRule *rule = group.values;
    if (!rule->shape.count || ints_find(rule->shape, 0) >= 0) {
        fail(error, keys->location, "a rule needs a 'shape' of positive sizes");
        return NULL;
    }
    const char *type = rule->element_type;
    if (type && !read_type(source_from_text("element-type", type, strlen(type)), error))
        return NULL;
    return rule;
}

/* A lone rule stands for a list of one. */
static const Yaml *rule_at(const Yaml *rules, int index)
{
    if (rules->kind != YAML_LIST)
        return index ? NULL : rules;
    return index < rules->items.count ? rules->items.at[index] : NULL;
}

bool check_unroll_rules(const Yaml *rules, Diagnostic *error)
{
    for (int i = 0; rule_at(rules, i); i++)
        if (!read_rule(rule_at(rules, i), error))
            return false;
    return true;
}

static bool matches(const UnrollRule *rule, const Op *op)
{
    Type *element = element_of(operand(op, 0)->type);
    if (rule->element_type && strcmp(rule->element_type, type_text(element)) != 0)
        return false;
    for (int i = 0; i < rule->ops.count; i++)
        if (!strcmp(rule->ops.at[i], op->name) ||
            !strcmp(rule->ops.at[i], strchr(op->name, '.') + 1) ||
            (!strcmp(rule->ops.at[i], "elementwise") && has_trait(op, ELEMENTWISE)))
            return true;
    return !rule->ops.count;
}

/* The loops of an op, and those that the dims of its values stand for. */
typedef struct {
    Ints sizes, result;
    Ints operands[3]; /* for ops that are not elementwise */
    int acc;          /* the operand that partial results replace, or -1 */
} Space;

static Space space_of(const Op *op)
{
    if (op->kind == VECTOR_CONTRACT) {
        Contraction c = contraction_of(op);
        return (Space){c.sizes, c.loops[ACC], {c.loops[LHS], c.loops[RHS], c.loops[ACC]}, ACC};
    }
    bool reduces = op->kind == VECTOR_REDUCTION || op->kind == VECTOR_MULTI_REDUCTION;
    Ints sizes = shape_of(is_transfer(op) ? transfer_of(op).type
                          : reduces       ? operand(op, 0)->type
                                          : result(op, 0)->type);
    Ints all = ints_iota(sizes.count), kept = {0};
    if (op->kind == VECTOR_MULTI_REDUCTION)
        kept = other_dims(sizes.count, attr_ints(op_attr(op, "reduction_dims")));
    if (reduces)
        return (Space){sizes, kept, {all, kept}, 1};
    if (op->kind == VECTOR_TRANSPOSE)
        return (Space){sizes, all, {ints_inverse(attr_ints(op_attr(op, "permutation")))}, -1};
    return (Space){sizes, all, {all, all, all}, -1};
}

static Value *build_window(Builder *at, Value *value, Ints loops, Window tile)
{
    if (!is_vector(value->type))
        return value;
    return build_strided_extract(at, value, ints_permuted(tile.offsets, loops),
                                 ints_permuted(tile.sizes, loops));
}

/* `so_far` is the tensor that a write has made. */
static Value *build_transfer_tile(Builder *at, const Op *op, Window tile, Value *so_far)
{
    Transfer part = transfer_of(op);
    Ints dims = dims_in_base_order(part.map);
    part.indices = build_shifted_indices(at, &part, constant_exprs(tile.offsets));
    part.type = with_shape(part.type, tile.sizes);
    if (part.mask && dims.count)
        part.mask = build_window(at, part.mask, dims, tile);
    if (part.vector) {
        part.vector = build_window(at, part.vector, ints_iota(tile.sizes.count), tile);
        part.base = so_far ? so_far : part.base;
    }
    return build_transfer(at, part);
}

static Values build_tile(Builder *at, const Op *op, const Space *space, Window tile, Value *so_far)
{
    Values operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
        if (i != space->acc || !so_far)
            operands.at[i] = build_window(at, operands.at[i], space->operands[i], tile);
    if (so_far) {
        operands.count = space->acc;
        PUSH(operands, so_far);
    }
    Type *type = result(op, 0)->type;
    if (is_vector(type))
        type = with_shape(type, ints_permuted(tile.sizes, space->result));
    return build_elementwise_like(at, op, operands, type);
}

static Window tile_at(Ints step, Ints order, Ints native)
{
    Ints offsets = ints_permuted(step, ints_inverse(order));
    for (int dim = 0; dim < offsets.count; dim++)
        offsets.at[dim] *= native.at[dim];
    return (Window){offsets, native};
}

static void unroll(Builder *at, Op *op, const Space *space, Ints native, Ints order, Ints counts)
{
    Values totals = ZEROED(Values, op->num_results);
    Map partial = {0}; /* by the interned offsets of a tile of the result */
    Ints step = ints_filled(order.count, 0), reduced = other_dims(order.count, space->result);
    do {
        Window tile = tile_at(step, order, native);
        Ints offsets = ints_permuted(tile.offsets, space->result);
        const void *key =
            dense_array_attr(64, op->kind == VECTOR_TRANSFER_WRITE ? reduced : offsets);
        Value *so_far = map_get(&partial, key);
        Values parts = is_transfer(op) ? VALUES(build_transfer_tile(at, op, tile, so_far))
                                       : build_tile(at, op, space, tile, so_far);
        map_put(&partial, key, parts.at[0]);
        bool is_final = true;
        for (int i = 0; i < reduced.count; i++)
            is_final &= tile.offsets.at[reduced.at[i]] + native.at[reduced.at[i]] ==
                        space->sizes.at[reduced.at[i]];
        for (int i = 0; i < totals.count && is_final; i++) {
            Type *type = result(op, i)->type;
            if (is_vector(type) && !totals.at[i])
                totals.at[i] = build_zero(at, type);
            totals.at[i] = is_vector(type)
                               ? build_strided_insert(at, parts.at[i], totals.at[i], offsets)
                               : parts.at[i];
        }
    } while (ints_advance(step, ints_permuted(counts, order)));
    replace_op(op, totals);
}

/* The terms keep their order if only the outermost reduction loop is cut. */
static bool check_order(const Rewrite *self, const Op *op, const Space *space, Ints counts)
{
    if (space->acc < 0)
        return true;
    OpKind combiner = combiner_for(op_attr(op, "kind"), element_of(result(op, 0)->type));
    Ints reduced = other_dims(counts.count, space->result);
    bool has_outer = false;
    for (int i = 0; i < reduced.count && is_order_sensitive(self->context, combiner); i++) {
        if (has_outer && counts.at[reduced.at[i]] > 1)
            return refuse(self->why, op,
                          "this would reorder a reduction, which --fp strict forbids");
        has_outer |= space->sizes.at[reduced.at[i]] > 1;
    }
    return true;
}

static bool unroll_by(const Rewrite *self, Op *op, const UnrollRule *rule)
{
    Space space = space_of(op);
    int rank = space.sizes.count;
    Ints native = ints_filled(rank > rule->shape.count ? rank - rule->shape.count : 0, 1);
    Ints counts = {0}, order = complete_order(rule->order, rank);
    PUSH_ALL(native, rule->shape);
    while (native.count > rank && native.at[0] == 1)
        native = all_after(native, 1);
    for (int dim = 0; dim < rank && space.sizes.at[dim] % native.at[dim] == 0; dim++)
        PUSH(counts, space.sizes.at[dim] / native.at[dim]);
    if (counts.count != native.count)
        return refuse(self->why, op, "the shape [%s] does not divide this op's, [%s]",
                      ints_text(rule->shape), ints_text(space.sizes));
    if (ints_product(counts) == 1)
        return refuse(self->why, op, "this op already has the native shape");
    if (!can_unroll(self, op, ints_product(counts)) || !check_order(self, op, &space, counts))
        return false;
    Ints nesting = {0};
    for (int i = 0; i < rank; i++)
        PUSH(nesting, order.at[rule->reverse ? rank - 1 - i : i]);
    unroll(self->at, op, &space, native, nesting, counts);
    return true;
}

static bool can_be_unrolled(const Op *op)
{
    return is_vector_elementwise(op) || is_transfer(op) || op->kind == VECTOR_CONTRACT ||
           op->kind == VECTOR_REDUCTION || op->kind == VECTOR_MULTI_REDUCTION ||
           op->kind == VECTOR_TRANSPOSE;
}

static bool unroll_by_rules(const Rewrite *self, Op *op)
{
    for (int i = 0; rule_at(self->how->rules, i); i++) {
        const Yaml *keys = rule_at(self->how->rules, i);
        if (!map_get(self->context->shared, keys))
            map_put(self->context->shared, keys, (void *)read_rule(keys, self->why));
        const UnrollRule *rule = map_get(self->context->shared, keys);
        if (matches(rule, op))
            return unroll_by(self, op, rule);
    }
    return refuse(self->why, op, "no rule matches this op");
}

const Stage unroll_stage = {"unroll", can_be_unrolled, unroll_by_rules, UNMASKS};
