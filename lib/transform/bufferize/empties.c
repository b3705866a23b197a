/*
 * A tensor.empty only asks for room. Each op that writes one gets its own, and one whose contents
 * end up in another tensor becomes a view of that tensor. The walk treats such a view like any
 * other, so a poor choice here costs a copy and never a wrong result.
 */
#include "analysis/effects.h"
#include "dialect/linalg/structured.h"
#include "dialect/scf/build.h"
#include "transform/bufferize/bufferizer.h"
#include "transform/step.h"

enum { MAX_HOISTED = 32, MAX_SKIPPED_INSERTIONS = 200 };

static void give_own_copy(Use *use, const Op *op)
{
    set_operand(use->user, use_index(use),
                result(build_clone(builder_before(use->user), op, NULL), 0));
}

/* Its slices are probably filled and put back, which is in place as it stands. */
static bool is_tiled(const Value *tensor)
{
    Block *block = value_block(tensor);
    bool is_sliced = false, is_inserted_into = false;
    FOR_USES (use, tensor) {
        if (use->user->block != block)
            continue;
        is_sliced |= use->user->kind == TENSOR_EXTRACT_SLICE;
        is_inserted_into |= use->user->kind == TENSOR_INSERT_SLICE && is_destination(use);
    }
    return is_sliced && is_inserted_into;
}

/* NULL if the view's sizes are not known without it. */
static Op *replace_view_by_empty(Op *view)
{
    Value *value = result(view, 0);
    for (int i = 0; i < value->type->rank; i++)
        if (extent_of(value, i)->value == value)
            return NULL;
    if (value->type->rank == UNRANKED)
        return NULL;
    Builder *at = builder_before(view);
    Values sizes = {0};
    for (int i = 0; i < value->type->rank; i++)
        if (value->type->shape[i] == DYNAMIC)
            PUSH(sizes, build_index(at, extent_of(value, i)));
    Op *empty = build(at, TENSOR_EMPTY, sizes, TYPES(value->type), NULL);
    replace_op(view, op_results(empty));
    return empty;
}

static bool is_fill(const Op *op)
{
    return op->kind == LINALG_NAMED && op->num_operands == 2 && is_scalar(operand(op, 0)->type);
}

/* Filling again is cheaper than copying, and the buffer need not live in between. */
static void separate_fills(Op *function)
{
    Ops ops = ops_of_kind(function, LINALG_NAMED);
    for (int i = 0; i < ops.count; i++) {
        Op *fill = ops.at[i];
        if (!is_fill(fill) || !defined_by(operand(fill, 1), TENSOR_EMPTY) ||
            is_tiled(result(fill, 0)))
            continue;
        FOR_USES (use, result(fill, 0))
            if (is_destination(use))
                give_own_copy(use,
                              access_of(use) == ACCESS_OVERWRITE ? operand(fill, 1)->op : fill);
        if (!op_has_uses(fill))
            erase_op(fill);
    }
}

static void separate_writers(Op *function)
{
    Ops empties = ops_of_kind(function, TENSOR_EMPTY);
    for (int i = 0; i < empties.count; i++) {
        Value *empty = result(empties.at[i], 0);
        bool keeps_slices = is_tiled(empty);
        FOR_USES (use, empty) {
            Op *user = use->user, *smaller;
            if (keeps_slices && user->block == empty->op->block &&
                (user->kind == TENSOR_EXTRACT_SLICE || user->kind == TENSOR_INSERT_SLICE))
                continue;
            if (is_destination(use))
                give_own_copy(use, empty->op);
            else if (is_tensor_view(user) && (smaller = replace_view_by_empty(user)))
                PUSH(empties, smaller);
        }
        if (!empty->uses)
            erase_op(empty->op);
    }
}

/* Moves what `value` needs up to just before `point`, if that is little and only computes. */
static bool make_available(Value *value, Op *point, int *budget)
{
    if (is_available_at(value, point))
        return true;
    Op *op = value->op;
    if (!op || op == point || op->block != point->block || op->num_regions || --*budget < 0)
        return false;
    bool is_cheap = is_tensor(value->type)
                        ? op->kind == TENSOR_EMPTY || is_tensor_view(op) || is_fill(op)
                        : is_speculatable(op) || (has_trait(op, VIEW) && is_pure(op));
    for (int i = 0; is_cheap && i < op->num_operands; i++)
        is_cheap = make_available(operand(op, i), point, budget);
    if (is_cheap)
        move_op(op, builder_before(point));
    return is_cheap;
}

static bool is_used_after(const Value *value, const Op *point)
{
    FOR_USES (use, value) {
        const Op *user = ancestor_in(point->block, use->user);
        if (use->user->kind != TENSOR_DIM && (!user || user->order > point->order))
            return true;
    }
    return false;
}

/* The tensor.empty that `source` is computed in, if `point` is the last to need any stage of it. */
static Op *find_origin(Value *source, const Op *point, uint64_t seen)
{
    for (Value *value = source; value && value->op && value->op->block == point->block;) {
        Op *op = value->op;
        if ((op->num_results == 1 && op->mark == seen) || is_used_after(value, point))
            return NULL;
        op->mark = seen;
        if (op->kind == TENSOR_EMPTY)
            return value != source && has_extents_of(value, source) ? op : NULL;
        value = op->kind == SCF_FOR       ? for_init(op, value->index)
                : op->kind == TENSOR_CAST ? operand(op, 0)
                                          : destination_of(value);
    }
    return NULL;
}

static void replace_by_view(Bufferizer *self, Op *empty, Value *view)
{
    map_put(&self->undefined, view, empty);
    view->name = result(empty, 0)->name;
    replace_op(empty,
               VALUES(build_shaped_cast(builder_before(empty), view, result(empty, 0)->type)));
}

/* The destination as it was before the insertions, elsewhere, that come after `point`. */
static Value *earlier_destination(const Op *insertion, Op *point)
{
    Value *whole = operand(insertion, 1);
    Slice slice = slice_of(insertion);
    for (int i = 0; i < MAX_SKIPPED_INSERTIONS && !is_available_at(whole, point); i++) {
        Op *earlier = defined_by(whole, TENSOR_INSERT_SLICE);
        if (!earlier || !slices_disjoint(slice_of(earlier), slice))
            break;
        whole = operand(earlier, 1);
    }
    return whole;
}

static void compute_in_slice(Bufferizer *self, Op *insertion, uint64_t seen)
{
    Op *point = insertion->kind == TENSOR_INSERT_SLICE ? insertion : op_parent(insertion);
    Op *empty = find_origin(operand(insertion, 0), point, seen);
    if (!empty)
        return;
    Values operands = operand_range(insertion, 1, insertion->num_operands - 1);
    operands.at[0] = earlier_destination(insertion, empty);
    int budget = MAX_HOISTED;
    for (int i = operands.count - 1; i >= 0; i--)
        if (!make_available(operands.at[i], empty, &budget))
            return;
    Ints segments =
        INTS(1, segment_size(insertion, 2), segment_size(insertion, 3), segment_size(insertion, 4));
    Attr *attrs =
        dictionary_with(insertion->attrs, "operandSegmentSizes", dense_array_attr(32, segments));
    Op *view = build(builder_before(empty), TENSOR_EXTRACT_SLICE, operands,
                     TYPES(operand(insertion, 0)->type), attrs);
    replace_by_view(self, empty, result(view, 0));
}

static void compute_in_carried(Bufferizer *self, Op *loop, uint64_t seen)
{
    for (int i = 0; i < loop->num_results; i++) {
        Value *carried = for_carried(loop, i), *next = for_yielded(loop, i);
        if (!is_tensor(carried->type) || !has_extents_of(carried, next))
            continue;
        Op *empty = find_origin(next, op_body(loop)->last, seen);
        if (!empty)
            continue;
        Op *view =
            build(builder_before(empty), TENSOR_CAST, VALUES(carried), TYPES(carried->type), NULL);
        replace_by_view(self, empty, result(view, 0));
    }
}

/* The loan is writable only if nothing else touches the memref before the result is stored. */
static void compute_in_memref(Bufferizer *self, Op *materialize, uint64_t seen)
{
    Value *source = operand(materialize, 0), *memref = operand(materialize, 1);
    Op *empty = find_origin(source, materialize, seen);
    if (!empty || !ints_equal(shape_of(memref->type), shape_of(source->type)) ||
        !make_available(memref, empty, &(int){MAX_HOISTED}))
        return;
    Op *view =
        build(builder_before(empty), BUFFERIZATION_TO_TENSOR, VALUES(memref), TYPES(source->type),
              ATTRS({"restrict", unit_attr()}, {"writable", unit_attr()}));
    replace_by_view(self, empty, result(view, 0));
}

void place_empties(Bufferizer *self, Op *function)
{
    separate_fills(function);
    separate_writers(function);
    Ops ops = ops_within(function);
    uint64_t seen = fresh_mark();
    for (int i = ops.count - 1; i >= 0; i--) {
        Op *op = ops.at[i];
        if (op->kind == TENSOR_INSERT_SLICE || op->kind == TENSOR_PARALLEL_INSERT_SLICE)
            compute_in_slice(self, op, seen);
        else if (op->kind == BUFFERIZATION_MATERIALIZE_IN_DESTINATION)
            compute_in_memref(self, op, seen);
        else if (op->kind == SCF_YIELD && op_parent(op)->kind == SCF_FOR)
            compute_in_carried(self, op_parent(op), seen);
    }
}

void compute_in_destinations(Op *function)
{
    Bufferizer scratch = {0};
    Ops ops = ops_within(function);
    uint64_t seen = fresh_mark();
    for (int i = ops.count - 1; i >= 0; i--)
        if (ops.at[i]->kind == TENSOR_INSERT_SLICE ||
            ops.at[i]->kind == TENSOR_PARALLEL_INSERT_SLICE)
            compute_in_slice(&scratch, ops.at[i], seen);
    map_clear(&scratch.undefined);
}

/* The use by which a tensor.empty starts the updates that end in `value`, or NULL. */
static Use *first_update(Value *value)
{
    for (int i = 0; i < MAX_SKIPPED_INSERTIONS && value->op; i++) {
        Use *use = destination_use(value->op, value->index);
        if (!use || !has_extents_of(use->value, value))
            return NULL;
        if (defined_by(use->value, TENSOR_EMPTY))
            return use;
        value = use->value;
    }
    return NULL;
}

static bool is_input(const Structured *s, const Value *value)
{
    for (int i = 0; i < s->num_inputs; i++)
        if (operand(s->op, i) == value)
            return true;
    return false;
}

/* An init that the op overwrites unread, element for element with this input; or NULL. */
static Use *free_init_for(const Structured *s, int input)
{
    for (int i = s->num_inputs; i < s->maps.count; i++) {
        Use *use = &s->op->operands[i];
        if (use->value->type == operand(s->op, input)->type && s->maps.at[i] == s->maps.at[input] &&
            map_is_permutation(s->maps.at[i]) && !reads_operand(s, i) && !is_input(s, use->value))
            return use;
    }
    return NULL;
}

bool eliminate_empty(Op *op, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Structured s = structured_of(op);
    if (s.reductions || !op->num_results)
        return refuse(why, op, "only an op on tensors with all loops parallel can lend its init");
    bool has_changed = false;
    refuse(why, op,
           "no input starts from a tensor.empty and has an unread init of its type and map");
    for (int i = 0; i < s.num_inputs; i++) {
        Use *init = free_init_for(&s, i), *start = init ? first_update(operand(op, i)) : NULL;
        if (!start)
            continue;
        if (!make_available(init->value, start->user, &(int){MAX_HOISTED})) {
            refuse(why, op, "its init does not exist yet where input %d is computed", i);
            continue;
        }
        set_operand(start->user, use_index(start), init->value);
        set_operand(op, use_index(init), operand(op, i));
        has_changed = true;
    }
    return has_changed;
}

void eliminate_empties(Op *function)
{
    Ops ops = ops_within(function);
    Diagnostic why;
    for (int i = ops.count - 1; i >= 0; i--)
        if (has_trait(ops.at[i], STRUCTURED) && !eliminate_empty(ops.at[i], &why))
            note(why.location, "%s keeps its init: %s", ops.at[i]->name, why.message);
}

bool empty_to_alloc_tensor(Op *empty, Op **made, Diagnostic *why)
{
    if (empty->kind != TENSOR_EMPTY)
        return fail(why, empty->location, "expected tensor.empty, found %s", empty->name);
    *made = build(builder_before(empty), BUFFERIZATION_ALLOC_TENSOR, op_operands(empty),
                  TYPES(result(empty, 0)->type), ATTRS(SEGMENTS(empty->num_operands, 0, 0)));
    replace_op(empty, op_results(*made));
    return true;
}
