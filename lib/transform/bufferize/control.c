/*
 * Tensors that cross into and out of regions. A loop keeps each tensor of fixed shape in one place,
 * and a branch's result stays where all its cases have it. Any other tensor travels as a memref.
 */
#include "transform/bufferize/bufferizer.h"

/* An scf.while may give other values than it takes. */
static bool stays_in_place(Bufferizer *self, Op *loop, int index, const Value *init)
{
    return index < loop->num_results && result(loop, index)->type == init->type &&
           has_fixed_shape(self, loop, index);
}

/* Per value that a loop carries, where it stays; no buffer if it is not a tensor that does. */
static Storages claim_homes(Bufferizer *self, Op *loop, int first)
{
    Storages homes = ZEROED(Storages, loop->num_operands - first), claimed = {0};
    for (int i = 0; i < homes.count; i++) {
        Use *init = &loop->operands[first + i];
        if (!is_tensor(init->value->type))
            continue;
        if (stays_in_place(self, loop, i, init->value))
            homes.at[i] = claim_storage(self, init, &claimed);
        else
            map_put(&self->operands, init,
                    give_copy(self, builder_before(loop), init->value,
                              "its sizes may change from trip to trip"));
    }
    return homes;
}

static bool has_home(Storages homes, int index)
{
    return index < homes.count && homes.at[index].buffer;
}

static void receive(Bufferizer *self, Values values, Storages homes, Block *block)
{
    for (int i = 0; i < values.count; i++)
        if (is_tensor(values.at[i]->type))
            bind_tensor(self, values.at[i],
                        has_home(homes, i)
                            ? homes.at[i]
                            : owned_storage(self, stand_in_for(self, values.at[i]), block));
}

/* Nothing outside needs a claimed place during the loop, so inside it counts as a whole buffer. */
static Storages seen_from_inside(Storages homes, Block *body)
{
    Storages inside = ZEROED(Storages, homes.count);
    for (int i = 0; i < homes.count; i++)
        if (has_home(homes, i))
            inside.at[i] = writable_storage(homes.at[i].memref, body);
    return inside;
}

static void pass_on(Bufferizer *self, Op *terminator, Storages homes, const char *reason)
{
    Builder *at = builder_before(terminator);
    int first = terminator->kind == SCF_CONDITION;
    Moves moves = {0};
    for (int i = first; i < terminator->num_operands; i++) {
        Use *use = &terminator->operands[i];
        if (has_home(homes, i - first))
            PUSH(moves, (Move){use->value, homes.at[i - first]});
        else if (is_tensor(use->value->type))
            map_put(&self->operands, use, give_away(self, at, use->value, reason));
    }
    move_tensors(self, at, moves, reason);
}

static void insert_in_parallel(Bufferizer *self, Op *terminator)
{
    Builder *at = builder_before(terminator);
    Moves moves = {0};
    FOR_OPS (insertion, op_body(terminator)) {
        PUSH(moves, insertion_move(at, insertion, storage_of(self, operand(insertion, 1))));
        map_put(&self->dropped, insertion, insertion);
    }
    move_tensors(self, at, moves, "it was not computed where it is inserted");
}

static bool is_inserted_into(const Value *shared)
{
    FOR_USES (use, shared)
        if (use->user->kind == TENSOR_PARALLEL_INSERT_SLICE && is_destination(use))
            return true;
    return false;
}

static void bufferize_loop_body(Bufferizer *self, Op *loop, Block *body, Storages homes)
{
    int count = loop->kind == SCF_WHILE ? body->arguments.count : loop->num_results;
    Values carried = {body->arguments.at + body->arguments.count - count, count, 0};
    Storages inside = seen_from_inside(homes, body);
    for (int i = 0; loop->kind == SCF_FORALL && i < count; i++)
        inside.at[i].buffer->is_writable = is_inserted_into(carried.at[i]);
    receive(self, carried, inside, body);
    bufferize_block(self, body);
    if (self->module->failed)
        return;
    if (loop->kind == SCF_FORALL)
        insert_in_parallel(self, body->last);
    else
        pass_on(self, body->last, inside, "the loop did not compute it in place");
    free_owned(self, body);
}

static void bufferize_loop(Bufferizer *self, Op *loop)
{
    int first = loop->kind == SCF_WHILE ? 0 : loop->num_operands - loop->num_results;
    Storages homes = claim_homes(self, loop, first);
    for (int i = 0; i < loop->num_regions; i++)
        bufferize_loop_body(self, loop, loop->regions[i].first, homes);
    receive(self, op_results(loop), homes, loop->block);
}

/* A block's arguments are read-only copies, since the block may be entered again at any time. */
static void bufferize_jump(Bufferizer *self, Op *jump)
{
    for (int i = 0; i < jump->num_operands; i++)
        if (is_tensor(operand(jump, i)->type))
            map_put(&self->operands, &jump->operands[i],
                    give_copy(self, builder_before(jump), operand(jump, i),
                              "it is passed to another block"));
}

/* Returns the terminators that leave the op. */
static Ops bufferize_blocks(Bufferizer *self, Op *op)
{
    Ops exits = {0};
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i]) {
            for (int j = 0; j < block->arguments.count; j++) {
                Value *argument = block->arguments.at[j];
                if (is_tensor(argument->type))
                    bind_tensor(self, argument, read_only_storage(stand_in_for(self, argument)));
            }
            bufferize_block(self, block);
            if (self->module->failed)
                return (Ops){0};
            if (block->last->num_successors)
                bufferize_jump(self, block->last);
            else
                PUSH(exits, block->last);
        }
    return exits;
}

/* The place outside `op` where every exit has this result; no buffer if there is none. */
static Storage common_storage(Bufferizer *self, Op *op, Ops exits, int index)
{
    Storage common = {0}, first = storage_of(self, operand(exits.at[0], index));
    /* A loan ends with its block, even if the memref is from outside. */
    if (first.buffer->home && is_within(block_owner(first.buffer->home), op))
        return common;
    for (int i = 0; i < exits.count; i++) {
        Storage storage = storage_of(self, operand(exits.at[i], index));
        if (storage.buffer != first.buffer || !same_place(storage.place, first.place))
            return (Storage){0};
        Block *home = value_block(storage.memref);
        if (home->region ? !is_defined_inside(storage.memref, op)
                         : !is_defined_inside(map_get(&self->stand_ins, storage.memref), op))
            common = storage;
    }
    return common;
}

/* Makes a case compute its result right in `home`, if it has an allocation just for that. */
static void yield_into(Bufferizer *self, Op *exit, int index, Storage home)
{
    Value *tensor = operand(exit, index);
    Storage storage = storage_of(self, tensor);
    Buffer *buffer = storage.buffer;
    if (buffer->home != exit->block || buffer->allocation != storage.memref ||
        !defined_by(storage.memref, MEMREF_ALLOC)) {
        move_tensors(self, builder_before(exit), LIST(Moves, Move, {tensor, home}),
                     "the cases of a branch have it in different places");
        return;
    }
    PUSH(self->replaced, buffer->allocation);
    PUSH(self->replacements, home.memref);
    buffer->allocation = NULL;
}

static Storage branch_result(Bufferizer *self, Op *op, Ops exits, int index)
{
    Value *tensor = result(op, index);
    Storage home = exits.count ? common_storage(self, op, exits, index) : (Storage){0};
    if (home.buffer)
        return home;
    if (has_static_shape(tensor->type)) {
        Value *memref = build_alloc(builder_before(op), memref_type_for(tensor->type), NO_VALUES);
        home = owned_storage(self, memref, op->block);
        for (int i = 0; i < exits.count; i++)
            yield_into(self, exits.at[i], index, home);
        return home;
    }
    for (int i = 0; i < exits.count; i++)
        map_put(&self->operands, &exits.at[i]->operands[index],
                give_away(self, builder_before(exits.at[i]), operand(exits.at[i], index),
                          "the cases of a branch have it in different places"));
    return owned_storage(self, stand_in_for(self, tensor), op->block);
}

static bool is_branch(const Op *op)
{
    return op->kind == SCF_IF || op->kind == SCF_INDEX_SWITCH || op->kind == SCF_EXECUTE_REGION ||
           op->kind == MEMREF_ALLOCA_SCOPE;
}

void bufferize_regions(Bufferizer *self, Op *op)
{
    if (op->kind == SCF_FOR || op->kind == SCF_WHILE || op->kind == SCF_FORALL) {
        bufferize_loop(self, op);
        return;
    }
    if (touches_tensors(op) && op->kind != FUNC_FUNC && !is_branch(op) &&
        !has_trait(op, STRUCTURED))
        refuse_tensors(self, op);
    Ops exits = bufferize_blocks(self, op);
    for (int i = 0; is_branch(op) && !self->module->failed && i < op->num_results; i++)
        if (is_tensor(result(op, i)->type))
            bind_tensor(self, result(op, i), branch_result(self, op, exits, i));
    for (int i = 0; i < exits.count; i++) {
        Op *exit = exits.at[i];
        if (op->kind == FUNC_FUNC)
            pass_on(self, exit, (Storages){0}, "a result needs a buffer of its own");
        if (exit->num_regions)
            bufferize_regions(self, exit);
        free_owned(self, exit->block);
    }
}
