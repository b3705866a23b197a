/*
 * Moves work out of a gpu.warp_execute_on_lane_0. Each move builds what the lanes do after the op,
 * on stand-ins for what they need from its region; `finish_move` makes those its results.
 */
#include "analysis/effects.h"
#include "analysis/index.h"
#include "dialect/arith/combiner.h"
#include "dialect/gpu/lanes.h"
#include "dialect/scf/build.h"
#include "support/integer.h"
#include "transform/common/build_index.h"
#include "transform/common/legality.h"
#include "transform/common/parallel.h"
#include "transform/distribute/distribute.h"
#include "transform/distribute/pieces.h"

enum { MAX_UNIFORM_SEARCH = 200 };

typedef struct {
    Cutter cutter;
    Op *warp;
    bool follows;           /* ops are moved, and not only their results handed out */
    const Context *reduces; /* NULL if reductions stay */
    Values yielded, stand_ins;
    Values read; /* the memrefs that the lanes now read */
    int moved;
} Move;

static Op *build_warp(Builder *at, Value *lane, int64_t size, Values pieces, Types wholes,
                      Types results)
{
    Values operands = VALUES(lane);
    PUSH_ALL(operands, pieces);
    Op *warp = build(at, GPU_WARP, operands, results, ATTRS({"warp_size", i64_attr(size)}));
    region_add_block(&warp->regions[0], wholes);
    return warp;
}

static Builder *end_warp(Op *warp, Values yielded)
{
    Builder *at = builder_at_end(op_body(warp), warp->location);
    return builder_before(build(at, GPU_YIELD, yielded, NO_TYPES, NULL));
}

static bool is_plain(Type *type)
{
    return is_scalar(type) || (is_vector(type) && !type->scalable);
}

/* Whether a value from outside the region is the same in all lanes. */
static bool is_uniform_within(const Value *value, Op *warp, int *budget)
{
    Op *lanes = enclosing(warp, SCF_FORALL);
    if (value == operand(warp, 0) || --*budget < 0)
        return false;
    if (lanes ? !is_defined_inside(value, lanes)
              : !value->op && block_owner(value->block)->kind == FUNC_FUNC)
        return true;
    if (value->op && value->op->kind == GPU_WARP)
        return operand(op_body(value->op)->last, value->index)->type == value->type;
    Op *op = value->op ? value->op : loop_of_index(value);
    if (!op || (value->op && (op->num_regions || !is_pure(op))))
        return false;
    for (int i = 0; i < (value->op ? op->num_operands : FOR_BOUNDS); i++)
        if (!is_uniform_within(operand(op, i), warp, budget))
            return false;
    return true;
}

static bool is_uniform(const Value *value, Op *warp)
{
    return !is_defined_inside(value, warp) &&
           is_uniform_within(value, warp, &(int){MAX_UNIFORM_SEARCH});
}

static Box lane_box(const Op *warp, const Value *value, Ints sizes)
{
    Expr *lane = expr_value(operand(warp, 0));
    return (Box){piece_offsets(whole_box(value).sizes, sizes, lane), sizes};
}

/* Deals the outer dims first. All of the value if the lanes do not divide it. */
static Box dealt_box(const Op *warp, const Value *value)
{
    Ints sizes = ints_copy(whole_box(value).sizes);
    int64_t left = warp_size(warp);
    for (int dim = 0; dim < sizes.count; dim++) {
        int64_t count = greatest_common_divisor(sizes.at[dim], left);
        sizes.at[dim] /= count;
        left /= count;
    }
    return left == 1 ? lane_box(warp, value, sizes) : whole_box(value);
}

static Box result_box(const Op *warp, int index)
{
    return lane_box(warp, operand(op_body(warp)->last, index),
                    whole_box(result(warp, index)).sizes);
}

static bool may_follow(Cutter *cutter, Op *op, Box box)
{
    Move *self = (Move *)cutter;
    Block *body = op_body(self->warp);
    if (op->block != body)
        return op->kind == ARITH_CONSTANT && !is_whole(result(op, 0), box);
    if (!self->follows)
        return false;
    if (op->kind == VECTOR_TRANSFER_READ) {
        if (!is_uniform(operand(op, 0), self->warp) || !reads_same_at(op, body->last))
            return false;
        if (is_memref(operand(op, 0)->type))
            PUSH(self->read, operand(op, 0));
    }
    self->moved++;
    return true;
}

static bool can_shuffle(const Move *self, Op *op)
{
    Type *type = operand(op, 0)->type;
    int64_t size = warp_size(self->warp);
    return self->reduces && op->block == op_body(self->warp) && type->rank == 1 &&
           !type->scalable && !is_index(type->element) && type->shape[0] % size == 0 &&
           !(size & (size - 1)) &&
           !is_order_sensitive(self->reduces, combiner_for(op_attr(op, "kind"), type->element));
}

static Value *build_lane_reduction(Move *self, Op *op)
{
    Builder *at = self->cutter.at;
    Type *type = result(op, 0)->type, *i32 = integer_type(32);
    OpKind combiner = combiner_for(op_attr(op, "kind"), type);
    Value *piece = cut_piece(&self->cutter, operand(op, 0), dealt_box(self->warp, operand(op, 0)));
    Value *total = result(build_clone_with(at, op, VALUES(piece), TYPES(type)), 0);
    Value *width = build_constant(at, int_attr(i32, warp_size(self->warp)));
    for (int64_t distance = 1; distance < warp_size(self->warp); distance *= 2) {
        Value *offset = build_constant(at, int_attr(i32, distance));
        Op *other =
            build(at, GPU_SHUFFLE, VALUES(total, offset, width), TYPES(type, integer_type(1)),
                  ATTRS({"mode", shuffle_mode_attr(SHUFFLE_XOR)}));
        total = build_binary(at, combiner, total, result(other, 0));
    }
    self->moved++;
    if (op->num_operands == 1)
        return total;
    return build_binary(at, combiner, cut_whole(&self->cutter, operand(op, 1)), total);
}

static Value *fetch(Cutter *cutter, Value *value, Box box)
{
    Move *self = (Move *)cutter;
    Op *warp = self->warp;
    bool whole = is_whole(value, box);
    if (whole && is_uniform(value, warp))
        return value;
    if (defined_by(value, VECTOR_REDUCTION) && can_shuffle(self, value->op))
        return build_lane_reduction(self, value->op);
    if (!whole && (element_count(value->type) / ints_product(box.sizes) != warp_size(warp) ||
                   !same_box(box, lane_box(warp, value, box.sizes))))
        return build_box_read(cutter->at, build_spill(cutter->at, cut_whole(cutter, value)), box);
    Type *type = whole ? value->type : with_shape(value->type, box.sizes);
    if (!whole && value->block == op_body(warp) && operand(warp, 1 + value->index)->type == type)
        return operand(warp, 1 + value->index);
    Op *stand_in = build(builder_before(warp), UB_POISON, NO_VALUES, TYPES(type), NULL);
    PUSH(self->yielded, value);
    PUSH(self->stand_ins, result(stand_in, 0));
    return result(stand_in, 0);
}

static Move start_move(Op *warp, bool follows)
{
    return (Move){{.at = builder_after(warp), .may_follow = may_follow, .fetch = fetch},
                  .warp = warp,
                  .follows = follows};
}

static bool runs_once(const Op *op)
{
    return op_parent(op)->kind == SCF_FORALL || op_parent(op)->kind == FUNC_FUNC;
}

/* Makes the lanes wait at `at` if what follows may clash with their access to `memref`. */
static void keep_order(Builder *at, Value *memref, bool is_written)
{
    bool clashes = !runs_once(at->before);
    for (Op *op = at->before; op; op = op->next) {
        if (op->kind == GPU_BARRIER || op->kind == GPU_WARP || op->kind == GPU_SHUFFLE)
            return;
        if (is_written ? may_access(op, memref) : may_write_to(op, memref)) {
            clashes = true;
            break;
        }
    }
    if (clashes)
        at->before = build(at, GPU_BARRIER, NO_VALUES, NO_TYPES, NULL);
}

/* The lanes met at the op, and must still do so if it matters to what came before. */
static void erase_empty_warp(Op *warp)
{
    Op *effect = warp->previous;
    while (effect && is_pure(effect))
        effect = effect->previous;
    if (effect ? effect->kind != GPU_BARRIER && effect->kind != GPU_WARP : !runs_once(warp))
        build(builder_before(warp), GPU_BARRIER, NO_VALUES, NO_TYPES, NULL);
    erase_op(warp);
}

static void keep_results(Move *self, const Op *except)
{
    Op *warp = self->warp;
    for (int i = 0; i < warp->num_results; i++) {
        Value *yielded = operand(op_body(warp)->last, i);
        if (result(warp, i)->uses && (!except || yielded->op != except))
            replace_uses(result(warp, i), cut_piece(&self->cutter, yielded, result_box(warp, i)));
    }
}

/* Returns the op that replaces the warp, or NULL if nothing is left of it. */
static Op *finish_move(Move *self)
{
    Op *old = self->warp;
    Block *body = op_body(old);
    for (int i = 0; i < self->read.count; i++)
        keep_order(self->cutter.at, self->read.at[i], false);
    set_operands(body->last, self->yielded);
    for (Op *op = body->last->previous, *previous; op; op = previous) {
        previous = op->previous;
        if (!op_has_uses(op) && !may_write_memory(op))
            erase_op(op);
    }
    Values operands = VALUES(operand(old, 0));
    for (int i = 1, argument = 0; i < old->num_operands; i++)
        if (body->arguments.at[argument]->uses) {
            PUSH(operands, operand(old, i));
            argument++;
        } else {
            block_erase_argument(body, argument);
        }
    Op *warp =
        build(builder_before(old), GPU_WARP, operands, types_of(self->stand_ins), old->attrs);
    move_region(&old->regions[0], &warp->regions[0]);
    erase_op(old);
    for (int i = 0; i < warp->num_results; i++)
        replace_op(self->stand_ins.at[i]->op, VALUES(result(warp, i)));
    if (warp->num_results || body->first != body->last)
        return warp;
    erase_empty_warp(warp);
    return NULL;
}

bool hoist_uniform(Op *warp, Diagnostic *why)
{
    bool changed = false;
    FOR_OPS (op, op_body(warp)) {
        bool moves = !has_trait(op, TERMINATOR) && !op->num_regions && is_speculatable(op);
        for (int i = 0; i < op->num_results; i++)
            moves &= !is_vector(result(op, i)->type);
        for (int i = 0; i < op->num_operands; i++)
            moves &= !is_defined_inside(operand(op, i), warp);
        if (moves)
            move_op(op, builder_before(warp));
        changed |= moves;
    }
    return changed || refuse(why, warp, "it has no pure scalar op on values from outside");
}

/* Why the last effect of the region cannot leave it, or NULL. */
static const char *write_obstacle(Op *warp, Op *write)
{
    if (!write || write->kind != VECTOR_TRANSFER_WRITE)
        return "its last effect is not a vector.transfer_write to a memref; run ir-bufferize first";
    if (!is_uniform(operand(write, 1), warp))
        return "the memref that it writes is not the same for all lanes, or is made in the region; "
               "try --do hoist-uniform first";
    if (!can_cut_transfer(write))
        return "its write is scalable, has a permuted mask or is to a memref of vectors";
    Value *vector = operand(write, 0);
    if (element_count(vector->type) == 1)
        return write->previous ? NULL : "its write has one element, and stays on lane 0";
    return is_whole(vector, dealt_box(warp, vector))
               ? "the lanes do not divide the vector that it writes; choose another warp size"
               : NULL;
}

static Op *last_effect(const Op *warp)
{
    Op *op = op_body(warp)->last->previous;
    while (op && is_pure(op))
        op = op->previous;
    return op;
}

static Op *move_write(Op *warp, Op *write)
{
    Move self = start_move(warp, false);
    Builder *at = self.cutter.at;
    Value *vector = operand(write, 0);
    Box box = dealt_box(warp, vector);
    keep_results(&self, NULL);
    Transfer piece = cut_transfer(&self.cutter, write, box);
    piece.vector = cut_piece(&self.cutter, vector, box);
    if (is_whole(vector, box)) {
        Op *own = build_warp(at, operand(warp, 0), warp_size(warp), NO_VALUES, NO_TYPES, NO_TYPES);
        build_transfer_write(end_warp(own, NO_VALUES), piece);
    } else {
        build_transfer_write(at, piece);
        keep_order(at, piece.base, true);
    }
    erase_op(write);
    return finish_move(&self);
}

bool distribute_writes(Op *warp, Diagnostic *why)
{
    const char *obstacle = write_obstacle(warp, last_effect(warp));
    if (obstacle)
        return refuse(why, warp, "%s", obstacle);
    while (warp && !write_obstacle(warp, last_effect(warp)))
        warp = move_write(warp, last_effect(warp));
    return true;
}

/* What the body of `loop` takes from the region round it. */
static Values captured_by(Op *loop, const Op *warp)
{
    Values captured = {0};
    Map seen = {0};
    Ops ops = ops_within(loop);
    for (int i = 0; i < ops.count; i++)
        for (int j = 0; j < ops.at[i]->num_operands; j++) {
            Value *value = operand(ops.at[i], j);
            if (value_block(value) == op_body(warp) && !map_get(&seen, value)) {
                map_put(&seen, value, value);
                PUSH(captured, value);
            }
        }
    return captured;
}

static bool all_plain(Values values)
{
    for (int i = 0; i < values.count; i++)
        if (!is_plain(values.at[i]->type))
            return false;
    return true;
}

static Op *movable_loop(const Op *warp)
{
    Op *loop = op_body(warp)->last->previous;
    bool fits = loop && loop->kind == SCF_FOR && all_plain(op_operands(loop)) &&
                all_plain(captured_by(loop, warp));
    return fits ? loop : NULL;
}

/* A carried value is dealt like the result that it becomes; false if there are two ways. */
static bool carried_box(const Op *warp, Value *final, Box *box)
{
    *box = final->uses ? result_box(warp, use_index(final->uses)) : dealt_box(warp, final);
    FOR_USES (use, final)
        if (!same_box(*box, result_box(warp, use_index(use))))
            return false;
    return true;
}

/* Swaps the region and the loop that ends it. Returns the region that is now in the loop. */
static Op *move_loop(Op **warp, Op *loop)
{
    Op *outer = *warp;
    Box box;
    for (int i = 0; i < loop->num_results; i++)
        if (!carried_box(outer, result(loop, i), &box))
            return NULL;
    Move self = start_move(outer, false);
    Values operands = op_operands(loop), captured = captured_by(loop, outer);
    for (int i = 0; i < loop->num_operands; i++) {
        box = whole_box(operand(loop, i));
        if (i >= FOR_BOUNDS)
            carried_box(outer, result(loop, i - FOR_BOUNDS), &box);
        operands.at[i] = cut_piece(&self.cutter, operand(loop, i), box);
    }
    Values dealt = {0};
    for (int i = 0; i < captured.count; i++)
        PUSH(dealt, cut_piece(&self.cutter, captured.at[i], dealt_box(outer, captured.at[i])));
    keep_results(&self, loop);
    Values inits = {operands.at + FOR_BOUNDS, loop->num_results, 0};
    Op *moved = build_for(self.cutter.at, operands.at[0], operands.at[1], operands.at[2], inits);
    moved->attrs = loop->attrs;
    Values pieces = for_carried_values(moved), wholes = for_carried_values(loop);
    PUSH_ALL(pieces, dealt);
    PUSH_ALL(wholes, captured);
    Builder *at = builder_at_end(op_body(moved), loop->location);
    Op *inner = build_warp(at, operand(outer, 0), warp_size(outer), pieces, types_of(wholes),
                           types_of(inits));
    build_yield(at, op_results(inner));
    Values arguments = VALUES(for_index(moved));
    for (int i = 0; i < wholes.count; i++)
        if (i < inits.count)
            PUSH(arguments, op_body(inner)->arguments.at[i]);
        else
            replace_uses_within(wholes.at[i], op_body(inner)->arguments.at[i], loop);
    end_warp(inner, inline_block(op_body(loop), arguments,
                                 builder_at_end(op_body(inner), loop->location)));
    for (int i = 0; i < loop->num_results; i++)
        FOR_USES (use, result(loop, i))
            replace_uses(result(outer, use_index(use)), result(moved, i));
    set_operands(op_body(outer)->last, NO_VALUES);
    erase_op(loop);
    *warp = finish_move(&self);
    return inner;
}

static bool propagate(const Context *reduces, Op *warp)
{
    bool changed = false;
    while (warp) {
        Move self = start_move(warp, true);
        self.reduces = reduces;
        int results = warp->num_results;
        keep_results(&self, NULL);
        changed |= self.moved || self.stand_ins.count != results;
        warp = finish_move(&self);
        Op *loop = warp ? movable_loop(warp) : NULL;
        Op *inner = loop ? move_loop(&warp, loop) : NULL;
        if (!inner)
            return changed || !warp;
        propagate(reduces, inner);
        changed = true;
    }
    return changed;
}

bool propagate_distribution(const Context *context, Op *warp, bool reduces, Diagnostic *why)
{
    Location location = warp->location;
    return propagate(reduces ? context : NULL, warp) ||
           fail(why, location, "%s",
                reduces ? "it yields no reduction that can leave; that needs a 1-D multiple of a "
                          "warp size that is a power of two, and for floats no --fp strict"
                        : "it yields nothing that can leave; try --do write first");
}

Op *wrap_in_warp(Op *function, int64_t size, Diagnostic *why)
{
    Block *body = op_body(function);
    Op *first = body->last;
    Map returned = {0};
    for (int i = 0; i < first->num_operands; i++)
        if (operand(first, i)->op)
            map_put_int(&returned, operand(first, i)->op, true);
    while (first->previous && !map_get_int(&returned, first->previous))
        first = first->previous;
    const char *obstacle = joins_lanes(function) || ops_of_kind(function, SCF_FORALL).count
                               ? "it has lanes or an scf.forall already"
                           : body->next          ? "it has several blocks"
                           : first == body->last ? "it does nothing after making its results; have "
                                                   "it write to memrefs, as after ir-bufferize"
                                                 : NULL;
    if (obstacle) {
        refuse(why, function, "%s", obstacle);
        return NULL;
    }
    Op *forall = build_forall(builder_before(first), EXPRS(expr_constant(size)), NO_VALUES, NULL);
    Op *warp = build_warp(builder_at_end(op_body(forall), first->location),
                          named(op_body(forall)->arguments.at[0], "lane"), size, NO_VALUES,
                          NO_TYPES, NO_TYPES);
    Builder *inside = end_warp(warp, NO_VALUES);
    while (forall->next != body->last)
        move_op(forall->next, inside);
    return warp;
}
