/* Walks a function once. Ops that must happen ask for their operands' pieces; the rest die. */
#include "transform/lower_vector/lower_vector.h"

#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "transform/canonicalize/simplify.h"
#include "transform/hoist/hoist.h"
#include "transform/lower_vector/inline_math.h"
#include "transform/lower_vector/pieces.h"

/* Pieces are asked for recursively, so a long chain is built in parts. */
enum { MAX_DEPTH = 64 };

static bool is_split(Lowering *self, const Value *value)
{
    const Split *split = is_vector(value->type) ? map_get(&self->splits, value) : NULL;
    return split && (split->is_derived || split->is_stored);
}

/* Puts a vector together again for an op that is not lowered. */
static Value *assemble(Lowering *self, Value *vector)
{
    Builder *at = builder_before(self->user);
    if (constant_of(vector))
        return vector;
    Value *whole = NULL;
    FOR_PIECES (cursor, self, vector) {
        Value *part = piece(self, vector, cursor.position, cursor.count);
        if (part->type == vector->type)
            return part;
        whole = whole ? whole : build_zero(at, vector->type);
        whole = cursor.count == 1 ? build_vector_insert(at, part, whole, cursor.position)
                                  : build_strided_insert(at, part, whole, cursor.position);
    }
    return whole;
}

static void store_pieces(Lowering *self, Value *vector)
{
    FOR_PIECES (cursor, self, vector)
        piece(self, vector, cursor.position, cursor.count);
    split_of(self, vector)->is_stored = true;
    split_of(self, vector)->depth = 0;
}

static void defer(Lowering *self, Op *op)
{
    int depth = 0;
    for (int i = 0; i < op->num_operands; i++)
        if (is_split(self, operand(op, i)) && split_of(self, operand(op, i))->depth > depth)
            depth = split_of(self, operand(op, i))->depth;
    bool is_joint = is_totalled_in_registers(self, op);
    for (int i = 0; i < op->num_operands && has_trait(op, ELEMENTWISE); i++)
        is_joint |= is_split(self, operand(op, i)) && split_of(self, operand(op, i))->is_joint;
    for (int i = 0; i < op->num_results; i++) {
        *split_of(self, result(op, i)) =
            (Split){.is_derived = true, .is_joint = is_joint, .depth = depth + 1};
        /* One outer product after another, so that each loaded register is soon dead. */
        if (depth >= MAX_DEPTH || op->kind == VECTOR_OUTERPRODUCT)
            store_pieces(self, result(op, i));
    }
}

static void lower_block(Lowering *self, Block *block);

static void adopt_pieces(Lowering *self, Value *vector, Value *const *pieces)
{
    FOR_PIECES (cursor, self, vector)
        set_piece(self, vector, cursor.position, cursor.count,
                  name_piece(named(*pieces++, NULL), vector->name ? vector->name : "acc", &cursor));
    split_of(self, vector)->is_stored = true;
}

/* Carries every piece as a value of its own; the whole vector is then carried for nothing. */
static void lower_loop(Lowering *self, Op *loop)
{
    int count = loop->num_results;
    Values inits = {0};
    Ints firsts = ints_filled(count, -1);
    for (int i = 0; i < count; i++) {
        if (!lanes_for(self, result(loop, i)))
            continue;
        firsts.at[i] = count + inits.count;
        FOR_PIECES (cursor, self, result(loop, i))
            PUSH(inits, piece(self, for_init(loop, i), cursor.position, cursor.count));
    }
    Op *wider = inits.count ? for_with_more(loop, inits) : loop;
    for (int i = 0; i < count; i++) {
        if (firsts.at[i] < 0)
            continue;
        join_group(self, result(wider, i), result(loop, i));
        adopt_pieces(self, for_carried(wider, i), for_carried_values(wider).at + firsts.at[i]);
        adopt_pieces(self, result(wider, i), op_results(wider).at + firsts.at[i]);
    }
    Op *yield = op_body(wider)->last;
    lower_block(self, op_body(wider));
    self->user = yield;
    for (int i = 0; i < count; i++) {
        int slot = (int)firsts.at[i];
        if (slot >= 0)
            FOR_PIECES (cursor, self, result(wider, i))
                set_operand(yield, slot++,
                            piece(self, operand(yield, i), cursor.position, cursor.count));
    }
}

static bool has_lowered_vector(const Lowering *self, const Op *op)
{
    for (int i = 0; i < op->num_operands + op->num_results; i++)
        if (lanes_for(self,
                      i < op->num_operands ? operand(op, i) : result(op, i - op->num_operands)))
            return true;
    return false;
}

static void keep_whole(Lowering *self, Op *op)
{
    for (int i = 0; i < op->num_operands; i++)
        if (is_split(self, operand(op, i)))
            set_operand(op, i, assemble(self, operand(op, i)));
}

static void lower_op(Lowering *self, Op *op);

static void lower_arm(Lowering *self, Block *arm)
{
    Op *yield = arm->last;
    FOR_OPS (op, arm)
        if (op != yield)
            lower_op(self, op);
    self->user = yield;
    Values yielded = {0};
    for (int i = 0; i < yield->num_operands; i++) {
        if (!lanes_for(self, operand(yield, i)))
            PUSH(yielded, operand(yield, i));
        else
            FOR_PIECES (cursor, self, operand(yield, i))
                PUSH(yielded, piece(self, operand(yield, i), cursor.position, cursor.count));
    }
    set_operands(yield, yielded);
}

/* Gives every piece as a result of its own. A poison stands for each vector until it is unused. */
static void lower_branch(Lowering *self, Op *branch)
{
    for (int i = 0; i < 2; i++)
        lower_arm(self, branch->regions[i].first);
    Builder *at = builder_before(branch);
    Op *wider = build(at, SCF_IF, op_operands(branch), types_of(op_operands(op_body(branch)->last)),
                      branch->attrs);
    for (int i = 0; i < 2; i++)
        move_region(&branch->regions[i], &wider->regions[i]);
    Values results = op_results(branch), parts = op_results(wider);
    for (int i = 0, slot = 0; i < results.count; i++) {
        Value *old = results.at[i];
        if (!lanes_for(self, old)) {
            results.at[i] = parts.at[slot++];
            continue;
        }
        results.at[i] = named(build_value(at, UB_POISON, NO_VALUES, old->type, NULL), old->name);
        join_group(self, results.at[i], old);
        adopt_pieces(self, results.at[i], parts.at + slot);
        FOR_PIECES (cursor, self, old)
            slot++;
    }
    replace_op(branch, results);
}

/* A vector must be cut before its uses are. */
static void lower_region(Lowering *self, const Region *region)
{
    BlockList order = reachable_blocks(region);
    for (int i = 0; i < order.count; i++)
        lower_block(self, order.at[i]);
}

static void lower_op(Lowering *self, Op *op)
{
    self->user = op;
    bool is_lowered = has_lowered_vector(self, op);
    if (op->kind == SCF_FOR) {
        lower_loop(self, op);
    } else if (is_lowered && op->kind == SCF_IF) {
        lower_branch(self, op);
    } else if (is_lowered && !op->num_results && can_split_access(op)) {
        lower_store(self, op);
    } else if (is_lowered && op->kind == VECTOR_TRANSFER_WRITE && can_split_transfer(op)) {
        lower_write(self, op);
    } else if (is_lowered && op->kind == VECTOR_CONTRACT && can_lower_contraction(op)) {
        (can_pair_rows(self, op) ? lower_paired_rows : lower_contraction)(self, op);
    } else if (is_lowered && can_derive(op) && is_vector(result(op, 0)->type)) {
        defer(self, op);
    } else if (is_lowered && can_derive(op)) {
        replace_op(op, VALUES(derive_piece(self, op, 0, (Ints){0}, 1)));
    } else if (op->kind == VECTOR_MASK) {
        keep_whole(self, op);
        FOR_OPS (masked, op_body(op))
            keep_whole(self, masked);
    } else if (op->kind != SCF_YIELD || op_parent(op)->kind != SCF_FOR) {
        keep_whole(self, op);
        for (int i = 0; i < op->num_regions; i++)
            lower_region(self, &op->regions[i]);
    }
}

static void lower_block(Lowering *self, Block *block)
{
    FOR_OPS (op, block)
        lower_op(self, op);
}

static bool uses_vectors(Ops ops)
{
    for (int i = 0; i < ops.count; i++)
        if ((ops.at[i]->num_results && is_vector(result(ops.at[i], 0)->type)) ||
            (ops.at[i]->num_operands && is_vector(operand(ops.at[i], 0)->type)))
            return true;
    return false;
}

void lower_vectors(const Context *context, Op *function)
{
    if (!uses_vectors(ops_within(function)))
        return;
    remove_odd_ops(context, function);
    hoist_accumulators(context, function);
    Lowering self = {.context = context};
    flatten_short_rows(&self, function);
    separate_splats(function);
    Ops uncut = ops_within(function);
    bool is_cut = group_vectors(&self, uncut);
    if (is_cut) {
        lower_op(&self, function);
        simplify(function);
    }
    bool has_math = inline_math(&self, function, uncut);
    if (has_math)
        simplify(function);
    if (is_cut || has_math)
        hoist_invariants(function);
}
