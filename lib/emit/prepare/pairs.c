/* Finds the sums of products of half words that a target computes in one instruction. */
#include "dialect/arith/build.h"
#include "dialect/vector/build.h"
#include "emit/prepare/preparer.h"
#include "target/cost.h"
#include "transform/canonicalize/patterns.h"

/* The word that `value` shifts by half its width, or NULL. */
static Value *shifted_by_half(const Value *value, OpKind shift)
{
    Op *op = value ? defined_by(value, shift) : NULL;
    Bits bits;
    return op && is_uniform_constant(operand(op, 1), &bits) && bits == 16 ? operand(op, 0) : NULL;
}

/* The word, or the scalar that all lanes repeat, of which `factor` is a half; or NULL. */
static Value *word_of(Value *factor, bool is_low)
{
    if (defined_by(factor, VECTOR_BROADCAST))
        factor = operand(factor->op, 0);
    Value *word = shifted_by_half(factor, ARITH_SHRSI);
    return is_low ? shifted_by_half(word, ARITH_SHLI) : word;
}

static bool join_pair(const Target *target, Op *sum, Map *repeated)
{
    Type *type = result(sum, 0)->type;
    Op *low = defined_by(operand(sum, 0), ARITH_MULI),
       *high = defined_by(operand(sum, 1), ARITH_MULI);
    if (!low || !high || !is_vector(type) || type->element != integer_type(32) ||
        !target_has_row(target, type, PAIR_PRODUCTS_ROW))
        return false;
    Values words = op_operands(low);
    for (int i = 0; i < words.count; i++) {
        words.at[i] = word_of(operand(low, i), true);
        if (!words.at[i] || words.at[i] != word_of(operand(high, i), false))
            return false;
    }
    /* A scalar is repeated where its low half was, which all the products that need it can see. */
    for (int i = 0; i < words.count; i++) {
        Value *half = operand(low, i);
        if (!map_get(repeated, half))
            map_put(repeated, half, build_broadcast(builder_before(half->op), words.at[i], type));
        words.at[i] = map_get(repeated, half);
    }
    set_operands(sum, words);
    sum->name = PAIR_PRODUCTS_ROW;
    return true;
}

void join_pair_products(const Target *target, Op *function)
{
    Ops sums = ops_of_kind(function, ARITH_ADDI);
    Map repeated = {0};
    bool has_joined = false;
    for (int i = 0; i < sums.count; i++)
        has_joined |= join_pair(target, sums.at[i], &repeated);
    if (has_joined)
        erase_dead_code(function);
}
