/*
 * The gpu dialect. The lanes of an scf.forall advance together from one meeting to the next. Each
 * has its own copy of the body's slots on the stack, which is swapped into the frame while it runs.
 */
#include "dialect/gpu/lanes.h"
#include "dialect/scf/build.h"
#include "run/interpret/machine.h"

enum { MAX_LANE_SLOTS = 1 << 26 };

typedef struct {
    Machine *m;
    int count;
    int first, slots; /* the part of the frame that each lane has a copy of */
    int base;         /* where the copies start on the stack */
} Lanes;

static Slot *lane_slot(const Lanes *lanes, int lane, int slot)
{
    return slot < lanes->first
               ? slot_at(lanes->m, slot)
               : &lanes->m->stack[lanes->base + lane * lanes->slots + slot - lanes->first];
}

static void swap_lane(const Lanes *lanes, int lane)
{
    for (int i = lanes->first; i < lanes->first + lanes->slots; i++) {
        Slot own = *lane_slot(lanes, lane, i);
        *lane_slot(lanes, lane, i) = *slot_at(lanes->m, i);
        *slot_at(lanes->m, i) = own;
    }
}

/* Copies values within every lane, all at once, to consecutive slots. */
static void pass_values(const Lanes *lanes, const int *from, int count, int to)
{
    Machine *m = lanes->m;
    for (int lane = 0; lane < lanes->count; lane++) {
        for (int i = 0; i < count; i++)
            push(m, share(*lane_slot(lanes, lane, from[i])));
        for (int i = count - 1; i >= 0; i--)
            assign(lane_slot(lanes, lane, to + i), m->stack[--m->stack_count]);
    }
}

static Bits agreed_operand(const Lanes *lanes, const Instruction *in, int index)
{
    Bits first = lane_slot(lanes, 0, in->operands[index])->bits;
    for (int lane = 1; lane < lanes->count; lane++)
        if (lane_slot(lanes, lane, in->operands[index])->bits != first)
            trap(lanes->m, "the lanes take different paths to where they meet");
    return first;
}

static void run_shuffle(const Lanes *lanes, const Instruction *in)
{
    ShuffleMode mode = shuffle_mode(in->op);
    for (int lane = 0; lane < lanes->count; lane++) {
        int64_t offset = (int32_t)lane_slot(lanes, lane, in->operands[1])->bits;
        int64_t width = (int32_t)lane_slot(lanes, lane, in->operands[2])->bits;
        if (width < 1)
            trap(lanes->m, "the width of gpu.shuffle must be positive");
        int64_t place = lane % width;
        int64_t wanted = mode == SHUFFLE_XOR    ? place ^ offset
                         : mode == SHUFFLE_UP   ? place - offset
                         : mode == SHUFFLE_DOWN ? place + offset
                                                : offset;
        int64_t source = lane - place + wanted;
        bool valid = wanted >= 0 && wanted < width && source < lanes->count;
        Slot value = share(*lane_slot(lanes, valid ? (int)source : lane, in->operands[0]));
        assign(lane_slot(lanes, lane, in->results), value);
        lane_slot(lanes, lane, in->results + 1)->bits = valid;
    }
}

/* Copies a lane's piece into the whole vector, or out of it. */
static void exchange(Machine *m, const Array *whole, const Array *piece, int64_t place, bool joins)
{
    int64_t start[MAX_RANK], sizes[MAX_RANK], within[MAX_RANK] = {0}, position[MAX_RANK];
    for (int dim = whole->rank - 1; dim >= 0; dim--) {
        int64_t pieces = whole->sizes[dim] / piece->sizes[dim];
        sizes[dim] = piece->sizes[dim];
        start[dim] = place % pieces * sizes[dim];
        place /= pieces;
    }
    do {
        for (int dim = 0; dim < whole->rank; dim++)
            position[dim] = start[dim] + within[dim];
        int64_t there = checked_distance(m, whole, position);
        int64_t here = checked_distance(m, piece, within);
        if (joins)
            array_set(whole, there, array_get(piece, here));
        else
            array_set(piece, here, array_get(whole, there));
    } while (ints_advance((Ints){within, whole->rank, 0}, (Ints){sizes, whole->rank, 0}));
}

static void join_argument(const Lanes *lanes, const Instruction *in, int leader, int index)
{
    Type *type = op_body(in->op)->arguments.at[index]->type;
    Slot *slot = lane_slot(lanes, leader, in->regions[0]->arguments + index);
    int source = in->operands[1 + index];
    if (type == operand(in->op, 1 + index)->type) {
        assign(slot, share(*lane_slot(lanes, leader, source)));
        return;
    }
    Array *whole = new_array(lanes->m, slot, type, shape_of(type));
    for (int place = 0; place < warp_size(in->op); place++)
        exchange(lanes->m, whole, lane_slot(lanes, leader + place, source)->array, place, true);
}

static void deal_result(const Lanes *lanes, const Instruction *in, int leader, int index)
{
    Machine *m = lanes->m;
    Type *type = result(in->op, index)->type;
    Slot whole = m->stack[m->stack_count - 1];
    for (int place = 0; place < warp_size(in->op); place++) {
        Slot *slot = lane_slot(lanes, leader + place, in->results + index);
        if (type == operand(op_body(in->op)->last, index)->type)
            assign(slot, share(whole));
        else
            exchange(m, whole.array, new_array(m, slot, type, shape_of(type)), place, false);
    }
    array_release(m->stack[--m->stack_count].array);
}

static void run_warp(const Lanes *lanes, const Instruction *in)
{
    int64_t size = warp_size(in->op);
    for (int lane = 0; lane < lanes->count; lane++)
        if (lanes->count % size ||
            (int64_t)lane_slot(lanes, lane, in->operands[0])->bits != lane % size)
            trap(lanes->m, "the lanes must make whole warps, each with the ids 0 to %" PRId64,
                 size - 1);
    for (int leader = 0; leader < lanes->count; leader += (int)size) {
        for (int i = 0; i < in->regions[0]->num_arguments; i++)
            join_argument(lanes, in, leader, i);
        swap_lane(lanes, leader);
        run_and_push(lanes->m, in->regions[0]);
        swap_lane(lanes, leader);
        for (int i = in->op->num_results - 1; i >= 0; i--)
            deal_result(lanes, in, leader, i);
    }
}

static const Instruction *run_together(const Lanes *lanes, const Sequence *block);

static void run_loop(const Lanes *lanes, const Instruction *in)
{
    Type *type = for_lower(in->op)->type;
    const Sequence *body = in->regions[0];
    int64_t index = bits_to_int(type, agreed_operand(lanes, in, 0));
    int64_t upper = bits_to_int(type, agreed_operand(lanes, in, 1));
    int64_t step = bits_to_int(type, agreed_operand(lanes, in, 2));
    if (op_attr(in->op, "unsignedCmp") ? index < 0 || upper < 0 || step < 1
                                       : index < upper && step < 1)
        trap(lanes->m, "a loop in which lanes meet needs a positive step and signed bounds");
    const int *carried = in->operands + FOR_BOUNDS;
    for (bool more = index < upper; more;
         more = !__builtin_add_overflow(index, step, &index) && index < upper) {
        pass_values(lanes, carried, in->op->num_results, body->arguments + 1);
        for (int lane = 0; lane < lanes->count; lane++)
            lane_slot(lanes, lane, body->arguments)->bits = bits_from_int(type, index);
        carried = run_together(lanes, body)->operands;
    }
    pass_values(lanes, carried, in->op->num_results, in->results);
}

static void run_outside_lanes(Machine *m, Instruction *in)
{
    trap(m, "%s " NEEDS_LANES, in->op->name);
}

static void run_meeting(const Lanes *lanes, Instruction *in)
{
    lanes->m->current = in->op;
    if (in->op->kind == GPU_SHUFFLE) {
        run_shuffle(lanes, in);
    } else if (in->op->kind == GPU_WARP) {
        run_warp(lanes, in);
    } else if (in->op->kind == SCF_FOR) {
        run_loop(lanes, in);
    } else if (in->op->kind == SCF_IF) {
        const Sequence *branch = in->regions[!agreed_operand(lanes, in, 0)];
        if (branch)
            pass_values(lanes, run_together(lanes, branch)->operands, in->op->num_results,
                        in->results);
    } else if (in->op->kind != GPU_BARRIER) {
        trap(lanes->m, "a gpu op in %s " NEEDS_LANES, in->op->name);
    }
}

/* Returns the terminator. */
static const Instruction *run_together(const Lanes *lanes, const Sequence *block)
{
    Instruction *last = &block->instructions[block->count - 1];
    spend_steps(lanes->m, (int64_t)block->count * lanes->count);
    for (Instruction *start = block->instructions, *end;; start = end + 1) {
        for (end = start; end < last && !joins_lanes(end->op);)
            end++;
        for (int lane = 0; start < end && lane < lanes->count; lane++) {
            swap_lane(lanes, lane);
            run_instructions(lanes->m, start, end);
            swap_lane(lanes, lane);
        }
        if (end == last)
            return last;
        run_meeting(lanes, end);
    }
}

static int slots_end(const Sequence *block, int end)
{
    end = block->arguments + block->num_arguments > end ? block->arguments + block->num_arguments
                                                        : end;
    for (const Instruction *in = block->instructions; in < block->instructions + block->count;
         in++) {
        if (in->results + in->op->num_results > end)
            end = in->results + in->op->num_results;
        for (int i = 0; i < in->op->num_regions; i++)
            if (in->regions[i])
                end = slots_end(in->regions[i], end);
    }
    return end;
}

void run_lanes(Machine *m, Instruction *forall, Grid *grid)
{
    const Sequence *body = forall->regions[0];
    Lanes lanes = {m, 0, body->arguments, slots_end(body, 0) - body->arguments, m->stack_count};
    for (bool more = first_point(m, grid, body); more; more = next_point(m, grid, body)) {
        if ((int64_t)++lanes.count * (lanes.slots + 1) > MAX_LANE_SLOTS)
            trap(m, "too many lanes meet in this scf.forall; use fewer");
        for (int i = 0; i < forall->op->num_results; i++)
            assign(slot_at(m, body->arguments + grid->rank + i),
                   share(*slot_at(m, forall->results + i)));
        for (int i = 0; i < lanes.slots; i++)
            push(m, share(*slot_at(m, lanes.first + i)));
    }
    if (!lanes.count)
        return;
    const Instruction *in_parallel = run_together(&lanes, body);
    for (int lane = 0; lane < lanes.count; lane++) {
        swap_lane(&lanes, lane);
        run_insertions(m, in_parallel);
        swap_lane(&lanes, lane);
    }
}

const Rule gpu_rules[] = {
    {GPU_WARP, run_outside_lanes},
    {GPU_SHUFFLE, run_outside_lanes},
    {GPU_BARRIER, run_outside_lanes},
    {0},
};
