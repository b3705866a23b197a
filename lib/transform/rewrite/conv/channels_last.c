/*
 * Gives convolutions their channels last. Each rewritten op is followed by a transpose back to the
 * layout that it had, which the next op takes in and passes on, until one cannot.
 */
#include "analysis/effects.h"
#include "analysis/groups.h"
#include "ir/rewriter.h"
#include "support/integer.h"
#include "target/cost.h"
#include "transform/common/constants.h"
#include "transform/common/padding.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
#include "transform/interchange/interchange.h"
#include "transform/rewrite/conv/parts.h"
#include "transform/rewrite/remake.h"
#include "transform/rewrite/rewrite.h"

enum {
    MAX_SEARCH = 24,     /* ops between two convolutions of a chain */
    MIN_LONE_DEPTH = 64, /* products per output that pay for two conversions */
};

/* A tensor in another layout: dim i of `value` is its dim `order[i]`. */
typedef struct {
    Value *value;
    Ints order;
} Twin;

typedef struct {
    const Context *context;
    Map moved;  /* the Twin of each result that a rewritten op stands for */
    Map copies; /* the last Twin that was made of any other tensor */
} Layouts;

static bool is_plain_tensor(const Type *type)
{
    return type->kind == TYPE_TENSOR && type->rank != UNRANKED && !type->layout;
}

static bool is_unchanged(Ints order)
{
    return ints_equal(order, ints_iota(order.count));
}

static Exprs permuted(Exprs list, Ints order)
{
    return map_apply(projection_map(order.count, order), list);
}

static void set_twin(Map *twins, Value *of, Twin twin)
{
    map_put(twins, of, arena_copy(&twin, sizeof twin));
}

static Value *arranged(Layouts *self, Op *user, Value *value, Ints order);

/* NULL unless the op pads with one value. */
static Value *build_arranged_pad(Layouts *self, Op *user, Op *pad, Ints order)
{
    Value *padding = uniform_padding(pad);
    if (!padding || op_attr(pad, "nofold"))
        return NULL;
    Builder *at = builder_before(user);
    Value *source = arranged(self, user, operand(pad, 0), order);
    if (is_defined_inside(padding, pad))
        padding = build_constant(at, constant_of(padding));
    Op *made = build_pad(at, source, permuted(mixed_exprs(pad_low(pad)), order),
                         permuted(mixed_exprs(pad_high(pad)), order),
                         permuted(extents_of(result(pad, 0)), order), padding);
    set_tag(made, tag_of(pad));
    return result(made, 0);
}

/* A fill or a broadcast is made again instead of being copied. NULL for any other op. */
static Value *build_arranged_broadcast(Op *op, Ints order)
{
    Structured s = structured_of(op);
    if (!is_broadcast(&s) || s.num_inits != 1 || !map_is_identity(LAST(s.maps)) ||
        index_ops_of(&s).count || !is_pure(op))
        return NULL;
    build_size_checks(op);
    Values operands = op_operands(op);
    LAST(operands) = build_empty(builder_before(op), permuted(extents_of(LAST(operands)), order),
                                 LAST(operands)->type->element);
    AffineMaps maps = {0};
    for (int i = 0; i < s.num_inputs; i++)
        PUSH(maps, map_compose(s.maps.at[i], projection_map(order.count, ints_inverse(order))));
    PUSH(maps, LAST(s.maps));
    return result(build_remade(&s, operands, maps, 0), 0);
}

/* Makes the tensor in that layout, if that takes no copy. */
static Value *build_without_copy(Layouts *self, Op *user, Value *value, Ints order)
{
    Builder *at = builder_before(user);
    if (constant_of(value) && constant_of(value)->count == 1 && is_float(value->type->element))
        return build_fill_like(at, value, permuted(extents_of(value), order));
    if (defined_by(value, TENSOR_EMPTY))
        return build_empty(at, permuted(extents_of(value), order), value->type->element);
    if (defined_by(value, TENSOR_PAD) && !defined_by(operand(value->op, 0), TENSOR_PAD))
        return build_arranged_pad(self, user, value->op, order);
    if (defined_by(value, LINALG_TRANSPOSE) &&
        is_unchanged(ints_permuted(attr_ints(op_attr(value->op, "permutation")), order)))
        return operand(value->op, 0);
    return value->op && has_trait(value->op, STRUCTURED)
               ? build_arranged_broadcast(value->op, order)
               : NULL;
}

/* The tensor with its dims in this order, for `user`. */
static Value *arranged(Layouts *self, Op *user, Value *value, Ints order)
{
    const Twin *moved = map_get(&self->moved, value), *copy = map_get(&self->copies, value);
    if (is_unchanged(order))
        return value;
    if (moved)
        return arranged(self, user, moved->value, ints_permuted(ints_inverse(moved->order), order));
    if (copy && ints_equal(copy->order, order) && is_available_at(copy->value, user))
        return copy->value;
    Value *made = build_without_copy(self, user, value, order);
    if (!made)
        made = name_after(build_transposed_tensor(builder_before(user), value, order), value, "_t",
                          NULL);
    Type *type = with_shape(value->type, ints_permuted(shape_of(value->type), order));
    made = build_shaped_cast(builder_before(user), made, type);
    set_twin(&self->copies, value, (Twin){made, order});
    return made;
}

static void replace_result(Layouts *self, Value *old, Twin twin)
{
    Builder *at = builder_before(old->op);
    Value *back = twin.value;
    if (!is_unchanged(twin.order))
        back = build_transposed_tensor(at, twin.value, ints_inverse(twin.order));
    back = build_shaped_cast(at, back, old->type);
    if (!is_unchanged(twin.order))
        set_twin(&self->moved, back, twin);
    twin.value->name = old->name;
    replace_uses(old, back);
}

static Ints long_dims(Type *type, Ints order)
{
    Ints dims = {0};
    for (int i = 0; i < order.count; i++)
        if (type->shape[order.at[i]] != 1)
            PUSH(dims, order.at[i]);
    return dims;
}

/* The dims of an operand as `loops` lists theirs. The others, and lone dims of size 1, stay. */
static Ints order_by_loops(const Structured *s, int index, Ints loops)
{
    AffineMap *map = s->maps.at[index];
    Ints sorted = {0}, order = ints_iota(map->count);
    for (int i = 0; i < loops.count; i++)
        for (int dim = 0; dim < map->count; dim++)
            if (has_loop(loops_in(map->results[dim]), loops.at[i]) && ints_find(sorted, dim) < 0)
                PUSH(sorted, dim);
    for (int dim = 0, next = 0; next < sorted.count; dim++)
        if (ints_find(sorted, dim) >= 0)
            order.at[dim] = sorted.at[next++];
    Type *type = operand(s->op, index)->type;
    Ints same = ints_iota(map->count);
    return ints_equal(long_dims(type, order), long_dims(type, same)) ? same : order;
}

/* Those of each set in turn, in the order in which `map` has them. */
static void add_loops(Ints *loops, AffineMap *map, LoopSet set)
{
    for (int dim = 0; dim < map->count; dim++)
        for (int loop = 0; loop < map->num_dims; loop++)
            if (has_loop(set & loops_in(map->results[dim]), loop) && ints_find(*loops, loop) < 0)
                PUSH(*loops, loop);
}

static AffineMap *moved_map(const Layouts *self, const Structured *s, int index)
{
    const Twin *twin = map_get(&self->moved, operand(s->op, index));
    return twin ? map_compose(projection_map(twin->order.count, twin->order), s->maps.at[index])
                : s->maps.at[index];
}

/* How a structured op is to be laid out. */
typedef struct {
    Ints loops;        /* as they are to be nested, which is the order of most operands' dims too */
    int filter;        /* the operand, or -1, */
    Ints filter_loops; /* that has this order instead */
    LoopSet streamed;  /* inputs that lack one of these loops are small, and stay as they are */
} Arrangement;

static Ints order_of_operand(const Layouts *self, const Structured *s, int index,
                             const Arrangement *plan)
{
    const Twin *twin = map_get(&self->moved, operand(s->op, index));
    Ints order = order_by_loops(s, index, index == plan->filter ? plan->filter_loops : plan->loops);
    if (index >= s->num_inputs || index == plan->filter)
        return order;
    if (plan->streamed & ~loops_of_operand(s, index))
        return twin ? twin->order : ints_iota(order.count);
    /* Where only dims of size 1 lie elsewhere, the twin serves as it is. */
    Type *type = operand(s->op, index)->type;
    return twin && ints_equal(long_dims(type, twin->order), long_dims(type, order)) ? twin->order
                                                                                    : order;
}

static bool is_rewritable(const Structured *s)
{
    for (int i = 0; i < s->maps.count; i++)
        if (!is_scalar(operand(s->op, i)->type) && !is_plain_tensor(operand(s->op, i)->type))
            return false;
    return s->op->num_results && is_pure(s->op);
}

static void rewrite_structured(Layouts *self, const Structured *s, const Arrangement *plan)
{
    Op *op = s->op;
    build_size_checks(op);
    Values operands = op_operands(op);
    AffineMaps maps = {0};
    Ints *orders = NEW_ARRAY(Ints, operands.count);
    for (int i = 0; i < operands.count; i++) {
        orders[i] = order_of_operand(self, s, i, plan);
        operands.at[i] = arranged(self, op, operands.at[i], orders[i]);
        PUSH(maps, map_compose(projection_map(orders[i].count, orders[i]), s->maps.at[i]));
    }
    Op *made = build_remade(s, operands, maps, s->reductions);
    Ints loops = plan->loops, parallel = {0};
    for (int i = 0; i < loops.count; i++)
        if (!has_loop(sequential_loops(s), loops.at[i]))
            PUSH(parallel, loops.at[i]);
    if (!interchange_op(self->context, made, loops, &made, &(Diagnostic){0}))
        interchange_op(self->context, made, parallel, &made, &(Diagnostic){0});
    made = named_if(self->context, op->kind != LINALG_GENERIC, made);
    for (int i = 0; i < op->num_results; i++)
        replace_result(self, result(op, i), (Twin){result(made, i), orders[s->num_inputs + i]});
    erase_op(op);
}

static Arrangement arrange_convolution(const Layouts *self, const Convolution *conv)
{
    AffineMap *image = moved_map(self, &conv->s, conv->image),
              *filter = conv->s.maps.at[conv->filter];
    Arrangement plan = {.filter = conv->filter, .streamed = conv->spatial};
    LoopSet outer[] = {conv->batch,   conv->spatial, conv->depth,
                       conv->filters, conv->window,  conv->channels};
    for (int i = 0; i < COUNT_OF(outer); i++)
        add_loops(&plan.loops, outer[i] == conv->filters ? filter : image, outer[i]);
    /* The filters of one group lie together. */
    LoopSet inner[] = {conv->channels ? conv->depth : 0, conv->window, conv->channels, conv->depth};
    for (int i = 0; i < COUNT_OF(inner); i++)
        add_loops(&plan.filter_loops, image, inner[i]);
    add_loops(&plan.filter_loops, filter, conv->filters);
    return plan;
}

/* The input with the most loops among those that have moved, or -1. */
static int find_leader(const Layouts *self, const Structured *s)
{
    int leader = -1;
    for (int i = 0; i < s->maps.count; i++)
        if (map_get(&self->moved, operand(s->op, i)) && reads_operand(s, i) &&
            (leader < 0 || __builtin_popcountll(loops_of_operand(s, i)) >
                               __builtin_popcountll(loops_of_operand(s, leader))))
            leader = i;
    return leader;
}

/* The loops follow the leader's new layout. A product over its channels is a convolution of 1x1. */
static Arrangement arrange_follower(const Layouts *self, const Structured *s, int leader)
{
    AffineMap *map = moved_map(self, s, leader);
    LoopSet sequential = sequential_loops(s), output = loops_of_operand(s, s->num_inputs);
    Arrangement plan = {.filter = -1};
    add_loops(&plan.loops, map, ~sequential);
    Ints extents = static_values(loop_extents(s));
    for (int loop = 0; loop < s->num_loops; loop++)
        if (extents.at[loop] != 1)
            plan.streamed |= loop_bit(loop) & loops_of_operand(s, leader);
    if (is_product(s) && s->num_inputs == 2 && leader < 2 &&
        (loops_in(map->results[map->count - 1]) & sequential)) {
        plan.filter = !leader;
        add_loops(&plan.filter_loops, s->maps.at[plan.filter],
                  loops_of_operand(s, leader) & output);
        add_loops(&plan.filter_loops, map, sequential);
        add_loops(&plan.filter_loops, s->maps.at[plan.filter], output);
        add_loops(&plan.loops, LAST(s->maps), output);
    }
    return plan;
}

static bool follow_structured(Layouts *self, Op *op)
{
    Structured s = structured_of(op);
    int leader = find_leader(self, &s);
    if (leader < 0 || !is_rewritable(&s))
        return false;
    Arrangement plan = arrange_follower(self, &s, leader);
    rewrite_structured(self, &s, &plan);
    return true;
}

static Twin follow_expansion(Op *op, const Twin *source)
{
    DimGroups old = reassociation_of(op), groups = ZEROED(DimGroups, old.count);
    Ints order = {0};
    for (int i = 0; i < old.count; i++)
        for (int j = 0; j < old.at[source->order.at[i]].count; j++) {
            PUSH(groups.at[i], order.count);
            PUSH(order, old.at[source->order.at[i]].at[j]);
        }
    Exprs sizes = permuted(extents_of(result(op, 0)), order);
    return (Twin){build_expand_shape(builder_before(op), source->value, groups, sizes), order};
}

/* No value unless the dims of each group are still side by side. */
static Twin follow_collapse(Op *op, const Twin *source)
{
    DimGroups old = reassociation_of(op), groups = ZEROED(DimGroups, old.count);
    Ints order = {0};
    for (int dim = 0; dim < source->order.count;) {
        int group = 0;
        while (group < old.count && old.at[group].at[0] != source->order.at[dim])
            group++;
        if (group == old.count)
            return (Twin){0};
        for (int j = 0; j < old.at[group].count; j++, dim++) {
            if (dim == source->order.count || source->order.at[dim] != old.at[group].at[j])
                return (Twin){0};
            PUSH(groups.at[order.count], dim);
        }
        PUSH(order, group);
    }
    return (Twin){build_collapse_shape(builder_before(op), source->value, groups), order};
}

static Value *follow_slice(Layouts *self, Op *op, Ints order)
{
    Slice old = slice_of(op);
    Slice slice = {permuted(old.offsets, order), permuted(old.sizes, order),
                   permuted(old.strides, order)};
    if (kept_dims(op).count != old.sizes.count || order.count != old.sizes.count)
        return NULL;
    Value *source = arranged(self, op, operand(op, 0), order);
    if (op->kind == TENSOR_EXTRACT_SLICE)
        return build_slice(builder_before(op), source, slice);
    Value *whole = arranged(self, op, operand(op, 1), order);
    return build_insert_slice(builder_before(op), source, whole, slice);
}

/* An op whose operands and result all take the one order. */
static Value *follow_alike(Layouts *self, Op *op, Ints order)
{
    Values operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
        if (is_tensor(operands.at[i]->type))
            operands.at[i] = arranged(self, op, operands.at[i], order);
    Type *type = result(op, 0)->type;
    type = with_shape(type, ints_permuted(shape_of(type), order));
    Op *made = build_clone_with(builder_before(op), op, operands, TYPES(type));
    if (op->kind == TENSOR_CONCAT)
        set_attr(made, "dim", i64_attr(ints_find(order, attr_int(op_attr(op, "dim")))));
    return result(made, 0);
}

static Twin follow_tensor_op(Layouts *self, Op *op, const Twin *source)
{
    Ints order = source->order;
    switch (op->kind) {
    case TENSOR_EXPAND_SHAPE:
        return follow_expansion(op, source);
    case TENSOR_COLLAPSE_SHAPE:
        return follow_collapse(op, source);
    case TENSOR_PAD:
        return (Twin){build_arranged_pad(self, op, op, order), order};
    case TENSOR_EXTRACT_SLICE:
    case TENSOR_INSERT_SLICE:
        return (Twin){follow_slice(self, op, order), order};
    case TENSOR_CONCAT:
    case TENSOR_CAST:
        return (Twin){follow_alike(self, op, order), order};
    default:
        return (Twin){has_trait(op, ELEMENTWISE) ? follow_alike(self, op, order) : NULL, order};
    }
}

static void follow(Layouts *self, Op *op)
{
    if (has_trait(op, STRUCTURED)) {
        follow_structured(self, op);
        return;
    }
    const Twin *source = NULL;
    for (int i = op->num_operands - 1; i >= 0; i--) {
        const Twin *twin = map_get(&self->moved, operand(op, i));
        source = twin ? twin : source;
        if (is_tensor(operand(op, i)->type) && !is_plain_tensor(operand(op, i)->type))
            return;
    }
    if (!source || op->num_results != 1 || !is_plain_tensor(result(op, 0)->type))
        return;
    Twin twin = follow_tensor_op(self, op, source);
    if (!twin.value)
        return;
    replace_result(self, result(op, 0), twin);
    erase_op(op);
}

static bool is_convolution(Op *op, Convolution *conv)
{
    return match_tensor_convolution(op, conv, &(Diagnostic){0}) && is_rewritable(&conv->s);
}

static bool reaches_convolution(const Value *value, int *fuel)
{
    FOR_USES (use, value) {
        Op *user = use->user;
        if (--*fuel < 0)
            return false;
        if (is_convolution(user, &(Convolution){0}) ||
            (user->num_results && is_tensor(result(user, 0)->type) &&
             reaches_convolution(result(user, 0), fuel)))
            return true;
    }
    return false;
}

static double share_of_lanes(int64_t extent, int64_t lanes)
{
    return (double)extent / (double)round_up(extent, lanes);
}

/* A few channels leave most lanes empty, where a row of the image might fill them. */
static bool fills_lanes(const Layouts *self, const Convolution *conv, Ints extents)
{
    int64_t lanes = target_lanes(self->context->target, result(conv->s.op, 0)->type->element);
    Slide row = LAST(conv->slides);
    int64_t filters = points_along(extents, conv->filters);
    int64_t channels = filters > 1 ? filters : points_along(extents, conv->depth);
    /* An image that has moved already would have to move back. */
    double favour = map_get(&self->moved, operand(conv->s.op, conv->image)) ? 2 : 1.25;
    return favour * share_of_lanes(channels, lanes) * (double)row.stride >=
           share_of_lanes(extents.at[row.spatial], lanes);
}

static bool pays(const Layouts *self, const Convolution *conv, bool moves_images)
{
    Op *op = conv->s.op;
    Exprs sizes = loop_extents(&conv->s);
    Ints extents = {0};
    for (int loop = 0; loop < sizes.count; loop++)
        PUSH(extents, assumed_size(sizes.at[loop]));
    bool has_constant_filter = stems_from_constant(operand(op, conv->filter));
    if (!moves_images)
        return has_constant_filter;
    return fills_lanes(self, conv, extents) &&
           (map_get(&self->moved, operand(op, conv->image)) ||
            reaches_convolution(result(op, 0), &(int){MAX_SEARCH}) ||
            (has_constant_filter && points_along(extents, conv->s.reductions) >= MIN_LONE_DEPTH));
}

static bool rewrite_convolution(Layouts *self, const Convolution *conv, bool must_pay,
                                Diagnostic *why)
{
    Arrangement plan = arrange_convolution(self, conv);
    const Structured *s = &conv->s;
    bool moves_images = !is_unchanged(order_of_operand(self, s, conv->image, &plan)) ||
                        !is_unchanged(order_of_operand(self, s, conv->output, &plan));
    if (!moves_images && is_unchanged(order_of_operand(self, s, conv->filter, &plan)))
        return refuse(why, s->op, "its channels are last already");
    if (must_pay && !pays(self, conv, moves_images))
        return refuse(why, s->op, "changing its layout would not pay; name it to insist");
    rewrite_structured(self, s, &plan);
    return true;
}

bool put_channels_last(const Context *context, Op *root, Diagnostic *why)
{
    Layouts self = {.context = context};
    Convolution conv;
    if (root->kind != FUNC_FUNC)
        return match_tensor_convolution(root, &conv, why) &&
               (is_rewritable(&conv.s) ||
                refuse(why, root, "it has side effects, or tensors with an encoding")) &&
               rewrite_convolution(&self, &conv, false, why);
    bool has_changed = false;
    refuse(why, root, "it has no convolution on tensors");
    Ops ops = ops_within(root);
    for (int i = 0; i < ops.count; i++) {
        if (is_erased(ops.at[i]))
            continue;
        if (is_convolution(ops.at[i], &conv))
            has_changed |= rewrite_convolution(&self, &conv, true, why);
        else
            follow(&self, ops.at[i]);
    }
    return has_changed;
}
