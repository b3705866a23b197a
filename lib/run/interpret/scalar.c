/* Constants, casts between equal representations, and the ops that have an `evaluate` hook. */
#include "dialect/affine/parts.h"
#include "ir/syntax.h"
#include "run/interpret/machine.h"

enum { MAX_OPERANDS = 3, MAX_RESULTS = 2 };

static _Noreturn void trap_undefined(Machine *m, const Op *op, const Bits *operands)
{
    Text list = {0};
    for (int i = 0; i < op->num_operands; i++) {
        text_add(&list, i ? " and " : "");
        write_exact_scalar(&list, element_of(operand(op, i)->type), operands[i]);
    }
    trap(m, "%s%s is undefined for %s",
         op->num_operands == 2 && !operands[1] ? "division by zero: " : "", op->name,
         text_finish(&list));
}

void run_scalar(Machine *m, Instruction *in)
{
    const Op *op = in->op;
    Bits operands[MAX_OPERANDS] = {0}, results[MAX_RESULTS];
    for (int i = 0; i < op->num_operands; i++)
        operands[i] = bits_operand(m, in, i);
    if (!op->info->evaluate(op, operands, results))
        trap_undefined(m, op, operands);
    for (int i = 0; i < op->num_results; i++)
        set_bits_result(m, in, i, results[i]);
}

/* The last operand is always shaped; the condition of a select need not be. */
void run_elementwise(Machine *m, Instruction *in)
{
    const Op *op = in->op;
    const Array *model = array_operand(m, in, op->num_operands - 1);
    Slot inputs[MAX_OPERANDS] = {{0}};
    for (int i = 0; i < op->num_operands; i++) {
        inputs[i] = *operand_slot(m, in, i);
        if (inputs[i].array)
            check_same_sizes(m, inputs[i].array, model);
    }
    for (int i = 0; i < op->num_results; i++)
        new_array(m, slot_at(m, in->results + i), result(op, i)->type, array_sizes(model));

    for (int64_t lane = 0, count = array_count(model); lane < count; lane++) {
        Bits operands[MAX_OPERANDS] = {0}, results[MAX_RESULTS] = {0};
        for (int i = 0; i < op->num_operands; i++)
            operands[i] = inputs[i].array ? array_get(inputs[i].array, lane) : inputs[i].bits;
        if ((!m->mask || array_get(m->mask, lane)) && !op->info->evaluate(op, operands, results))
            trap_undefined(m, op, operands);
        for (int i = 0; i < op->num_results; i++)
            array_set(slot_at(m, in->results + i)->array, lane, results[i]);
    }
}

const Op *scalar_op(Machine *m, OpKind kind, Type *type)
{
    Op **by_kind = map_get(&m->scalar_ops, type);
    if (!by_kind) {
        by_kind = NEW_ARRAY(Op *, OP_KIND_COUNT);
        map_put(&m->scalar_ops, type, by_kind);
    }
    if (!by_kind[kind]) {
        Value *x = block_add_argument(block_create(), type);
        Values operands = VALUES(x, x, x);
        operands.count = kind == MATH_FMA ? 3 : kind == MATH_EXP ? 1 : 2;
        by_kind[kind] = op_create(kind, NULL, operands, TYPES(type), NULL);
    }
    return by_kind[kind];
}

Bits apply_binary(const Op *op, Bits a, Bits b)
{
    Bits outcome;
    op->info->evaluate(op, (Bits[]){a, b}, &outcome);
    return outcome;
}

const Op *atomic_combiner(Machine *m, Attr *kind, Type *type)
{
    OpKind combiner = atomic_kinds[attr_int(kind)].combiner;
    return combiner == ATOMIC_ASSIGN ? NULL : scalar_op(m, combiner, type);
}

static void run_constant(Machine *m, Instruction *in)
{
    if (!in->cache) {
        in->cache = new_kept_slot(m);
        set_constant(m, in->cache, result_type(in),
                     in->op->kind == UB_POISON ? NULL : op_attr(in->op, "value"));
    }
    assign(slot_at(m, in->results), share(*(Slot *)in->cache));
}

static void run_sizeof(Machine *m, Instruction *in)
{
    set_bits_result(m, in, 0, (Bits)result_type(in)->width);
}

static void run_select(Machine *m, Instruction *in)
{
    if (array_operand(m, in, 0))
        run_elementwise(m, in);
    else
        assign(slot_at(m, in->results), take_operand(m, in, bits_operand(m, in, 0) ? 1 : 2));
}

/* Producers use it to add or drop the signedness of integers. */
static void run_conversion_cast(Machine *m, Instruction *in)
{
    if (in->op->num_operands != 1 || in->op->num_results != 1)
        trap(m, "only a cast of one value to one value can be run; reconcile the casts first");
    Type *from = operand(in->op, 0)->type, *to = result_type(in);
    if (!is_scalar(element_of(to)) || element_of(from)->width != element_of(to)->width ||
        ((is_shaped(from) || is_shaped(to)) && (from->kind != to->kind || from->rank != to->rank)))
        trap(m, "a cast from %s to %s has no meaning; reconcile the casts first", type_text(from),
             type_text(to));
    if (is_shaped(to))
        run_cast(m, in);
    else
        set_bits_result(m, in, 0, bits_operand(m, in, 0));
}

const Rule scalar_rules[] = {
    {ARITH_CONSTANT, run_constant},
    {INDEX_CONSTANT, run_constant},
    {INDEX_BOOL_CONSTANT, run_constant},
    {UB_POISON, run_constant},
    {INDEX_SIZEOF, run_sizeof},
    {ARITH_SELECT, run_select},
    {BUILTIN_UNREALIZED_CONVERSION_CAST, run_conversion_cast},
    {0},
};
