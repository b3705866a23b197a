/* Counts the values that are live at once in a loop's body, in the order in which it is written. */
#include "dialect/vector/build.h"
#include "schedule/explain/explain.h"
#include "support/integer.h"

static int64_t registers_of(const Target *target, Type *type)
{
    if (!is_vector(type))
        return is_float(type);
    if (type->element->width == 1)
        return !target->has_mask_registers;
    return ceil_div(element_count(type), target_lanes(target, type->element));
}

/* A read's padding is not kept anywhere. */
static bool needs_register(const Op *op, int index)
{
    return op->kind != VECTOR_TRANSFER_READ || operand(op, index) != transfer_of(op).padding;
}

/* Going backward, a value is live from its last use to its definition. */
int64_t registers_in(const Target *target, const Op *loop)
{
    Map is_live = {0};
    int64_t live = 0, most = 0, invariant = 0;
    Ops ops = ops_within(loop);
    for (int i = ops.count - 1; i >= 0; i--) {
        const Op *op = ops.at[i];
        for (int j = 0; j < op->num_results; j++)
            if (map_get_int(&is_live, result(op, j)))
                live -= registers_of(target, result(op, j)->type);
        for (int j = 0; j < op->num_operands; j++) {
            const Value *value = operand(op, j);
            if (map_get_int(&is_live, value) || !needs_register(op, j))
                continue;
            map_put_int(&is_live, value, true);
            *(is_defined_inside(value, loop) ? &live : &invariant) +=
                registers_of(target, value->type);
        }
        most = max_int(most, live);
    }
    map_clear(&is_live);
    return most + invariant;
}
