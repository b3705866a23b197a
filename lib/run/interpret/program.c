#include "run/interpret/program.h"

typedef struct {
    Map slots;        /* Value -> slot + 1 */
    Map instructions; /* Op -> Instruction, for the ops that an array may die at */
    Map sequences;    /* Block -> Sequence */
    Values arrays;    /* the values that are not scalars */
    int num_slots;
} Layout;

/* The blocks of a region may come in any order, so a use can precede its definition. */
static int slot_of(Layout *layout, Value *value)
{
    int64_t known = map_get_int(&layout->slots, value);
    if (known)
        return (int)known - 1;
    int first = layout->num_slots;
    int count = value->op ? value->op->num_results : value->block->arguments.count;
    for (int i = 0; i < count; i++) {
        Value *sibling = value->op ? result(value->op, i) : value->block->arguments.at[i];
        map_put_int(&layout->slots, sibling, ++layout->num_slots);
        if (is_shaped(sibling->type))
            PUSH(layout->arrays, sibling);
    }
    return first + value->index;
}

static Sequence *sequence_of(Layout *layout, const Block *block)
{
    Sequence *sequence = map_get(&layout->sequences, block);
    if (!sequence) {
        sequence = NEW(Sequence);
        map_put(&layout->sequences, block, sequence);
    }
    return sequence;
}

static Sequence *lay_out_block(Layout *layout, const Block *block);

static void lay_out_regions(Layout *layout, Op *op, Instruction *in)
{
    if (has_trait(op, STRUCTURED)) {
        in->regions = NEW(Sequence *);
        in->regions[0] = lay_out_block(layout, structured_of(op).body);
        return;
    }
    in->regions = NEW_ARRAY(Sequence *, op->num_regions);
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i]) {
            Sequence *sequence = lay_out_block(layout, block);
            if (block == op->regions[i].first)
                in->regions[i] = sequence;
        }
}

static void lay_out_op(Layout *layout, Op *op, Instruction *in)
{
    *in = (Instruction){.op = op,
                        .execute = execute_for(op),
                        .operands = NEW_ARRAY(int, op->num_operands),
                        .is_last_use = NEW_ARRAY(bool, op->num_operands),
                        .successors = NEW_ARRAY(Sequence *, op->num_successors)};
    bool touches_arrays = op->num_regions > 0;
    for (int i = 0; i < op->num_operands; i++) {
        in->operands[i] = slot_of(layout, operand(op, i));
        touches_arrays |= is_shaped(operand(op, i)->type);
    }
    for (int i = 0; i < op->num_results; i++)
        touches_arrays |= is_shaped(result(op, i)->type);
    if (touches_arrays)
        map_put(&layout->instructions, op, in);
    if (op->num_results)
        in->results = slot_of(layout, result(op, 0));
    for (int i = 0; i < op->num_successors; i++)
        in->successors[i] = sequence_of(layout, op->successors[i]);
    lay_out_regions(layout, op, in);
}

static Sequence *lay_out_block(Layout *layout, const Block *block)
{
    Sequence *sequence = sequence_of(layout, block);
    if (sequence->instructions)
        return sequence; /* named ops share their bodies */
    sequence->num_arguments = block->arguments.count;
    if (block->arguments.count)
        sequence->arguments = slot_of(layout, block->arguments.at[0]);
    for (Op *op = block->first; op; op = op->next)
        sequence->count++;
    Instruction *in = sequence->instructions = NEW_ARRAY(Instruction, sequence->count);
    for (Op *op = block->first; op; op = op->next)
        lay_out_op(layout, op, in++);
    return sequence;
}

static bool runs_regions_once(const Op *op)
{
    return op->kind == SCF_IF || op->kind == AFFINE_IF || op->kind == SCF_INDEX_SWITCH ||
           op->kind == SCF_EXECUTE_REGION || op->kind == VECTOR_MASK ||
           op->kind == MEMREF_ALLOCA_SCOPE;
}

/* Marks where `value` dies in `block`, past whose end nothing reads it. */
static void mark_death(Layout *layout, Value *value, const Block *block)
{
    Op *last = NULL;
    Use *only_use = NULL;
    FOR_USES (use, value) {
        Op *user = ancestor_in(block, use->user);
        if (user && user == last) {
            only_use = NULL;
        } else if (user && (!last || user->order > last->order)) {
            last = user;
            only_use = use;
        }
    }
    if (!last)
        return;
    Instruction *in = map_get(&layout->instructions, last);
    PUSH(in->dying, slot_of(layout, value));
    if (only_use && only_use->user == last)
        in->is_last_use[use_index(only_use)] = true;
    for (int i = 0; runs_regions_once(last) && i < last->num_regions; i++)
        if (last->regions[i].first && !last->regions[i].first->next)
            mark_death(layout, value, last->regions[i].first);
}

/* A value that another block of its region reads stays until it is defined anew. */
static void find_death(Layout *layout, Value *value)
{
    FOR_USES (use, value)
        if (!ancestor_in(value_block(value), use->user))
            return;
    if (value->uses) {
        mark_death(layout, value, value_block(value));
    } else if (value->op) {
        Instruction *in = map_get(&layout->instructions, value->op);
        PUSH(in->dying, slot_of(layout, value));
    }
}

Routine *prepare_routine(Op *function)
{
    Layout layout = {0};
    Instruction whole;
    lay_out_regions(&layout, function, &whole);
    for (int i = 0; i < layout.arrays.count; i++)
        find_death(&layout, layout.arrays.at[i]);
    Routine *routine = NEW(Routine);
    *routine = (Routine){whole.regions[0], layout.num_slots};
    return routine;
}
