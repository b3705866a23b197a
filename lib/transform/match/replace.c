#include "transform/match/replace.h"

#include "ir/syntax.h"
#include "transform/common/tags.h"

static bool captures(const Op *op)
{
    Ops inside = ops_within(op);
    for (int i = 0; i < inside.count; i++)
        for (int j = 0; j < inside.at[i]->num_operands; j++)
            if (!is_defined_inside(operand(inside.at[i], j), op))
                return true;
    return false;
}

bool can_replace_by_copy(const Op *op, const Op *pattern, Diagnostic *why)
{
    if (op->num_operands || captures(op))
        return refuse(why, op, "only an op that uses no value from outside can be replaced");
    if (op->num_results != pattern->num_results)
        return refuse(why, op, "it has %d results, but its replacement has %d", op->num_results,
                      pattern->num_results);
    for (int i = 0; i < op->num_results; i++)
        if (result(op, i)->type != result(pattern, i)->type)
            return refuse(why, op, "it gives %s, but its replacement gives %s",
                          type_text(result(op, i)->type), type_text(result(pattern, i)->type));
    return true;
}

Op *replace_by_copy(Op *op, const Op *pattern)
{
    Op *copy = build_clone(builder_before(op), pattern, NULL);
    if (tag_of(op))
        set_tag(copy, tag_of(op));
    for (int i = 0; i < op->num_results; i++)
        result(copy, i)->name = NULL;
    replace_op(op, op_results(copy));
    return copy;
}

bool check_replacements(Ops ops, const Op *pattern, Diagnostic *why)
{
    if (!ops.count)
        return true;
    uint64_t mark = fresh_mark();
    for (int i = 0; i < ops.count; i++) {
        if (!can_replace_by_copy(ops.at[i], pattern, why))
            return false;
        ops.at[i]->mark = mark;
    }
    Op *module = outermost(ops.at[0]), *trial = clone_module(module);
    Ops originals = ops_within(module), copies = ops_within(trial);
    for (int i = 0; i < originals.count; i++)
        if (originals.at[i]->mark == mark && !is_erased(copies.at[i]))
            replace_by_copy(copies.at[i], pattern);
    return verify_module(trial, why) ||
           fail(why, why->location, "the replacement does not fit: %s", why->message);
}
