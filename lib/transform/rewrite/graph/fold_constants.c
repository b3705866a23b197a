/* Finds the last tensors that constants alone decide, so that no stage before them is kept. */
#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "ir/rewriter.h"
#include "support/integer.h"
#include "transform/common/constants.h"
#include "transform/common/tags.h"
#include "transform/rewrite/graph/weights.h"

/* Per op that has only such operands: 1 + the most elements of a constant behind it. */
static Map stored_elements(Ops ops)
{
    Map stored = {0};
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        Attr *constant = op->num_results == 1 ? constant_of(result(op, 0)) : NULL;
        int64_t most =
            constant && constant->kind == ATTR_ELEMENTS ? 1 + element_count(constant->type) : 1;
        for (int j = 0; most && j < op->num_operands; j++) {
            int64_t behind = operand(op, j)->op ? map_get_int(&stored, operand(op, j)->op) : 0;
            most = behind ? max_int(most, behind) : 0;
        }
        map_put_int(&stored, op, most);
    }
    return stored;
}

static bool fold_results(Op *op, int64_t stored)
{
    bool has_folded = false;
    for (int i = 0; i < op->num_results; i++) {
        Value *value = result(op, i);
        if (value->uses && is_tensor(value->type) && has_static_shape(value->type) &&
            element_count(value->type) <= stored && !constant_of(value))
            has_folded |= fold_to_constant(value) != NULL;
    }
    return has_folded;
}

bool fold_constant_tensors(Op *function, Diagnostic *why)
{
    if (function->kind != FUNC_FUNC)
        return refuse(why, function, "expected a function, found %s", function->name);
    Ops ops = ops_within(function);
    Map stored = stored_elements(ops);
    bool has_folded = false;
    for (int i = ops.count - 1; i >= 0; i--) {
        Op *op = ops.at[i];
        int64_t elements = map_get_int(&stored, op) - 1;
        if (elements < 1 || op->kind == TENSOR_EMPTY || tag_of(op) || !op->num_results)
            continue;
        has_folded |= fold_results(op, elements);
        if (has_folded && !op_has_uses(op) && is_pure(op))
            erase_op(op);
    }
    return has_folded || refuse(why, function, "no tensor in it depends on constants alone");
}
