#include "transform/common/sizes.h"

#include <ctype.h>
#include <stdlib.h>

#include "support/intern.h"

static bool defines(const Op *op, const char *name)
{
    return op->num_results && result(op, 0)->name == name;
}

/* A size is usually an argument, or is computed at the top or just before its use. */
static Value *find_visible(Op *op, const char *name)
{
    for (const Op *inner = op; inner->block; inner = op_parent(inner))
        for (int i = 0; i < inner->block->arguments.count; i++)
            if (inner->block->arguments.at[i]->name == name)
                return inner->block->arguments.at[i];
    for (; op->block; op = op_parent(op))
        for (Op *top = op->block->first, *near = op->previous; near && top->order <= near->order;
             top = top->next, near = near->previous)
            if (defines(near, name) || defines(top, name))
                return result(defines(near, name) ? near : top, 0);
    return NULL;
}

bool resolve_sizes(Op *op, Strings written, int count, int64_t missing, Exprs *sizes,
                   Diagnostic *why)
{
    *sizes = constant_exprs(ints_filled(count, missing));
    for (int i = 0; i < count && i < written.count; i++) {
        const char *text = written.at[i], *name = text + (text[0] == '%');
        if (isdigit((unsigned char)text[0])) {
            sizes->at[i] = expr_constant(strtoll(text, NULL, 10));
        } else {
            Value *value = find_visible(op, intern_string(name));
            if (!value || !is_index(value->type))
                return fail(why, op->location,
                            "the size `%s` is not a number, and no index value %%%s is defined "
                            "before this op",
                            text, name);
            sizes->at[i] = index_of(value);
        }
        Expr *size = sizes->at[i];
        if (expr_is_constant(size) && (size->number < 0 || size->number > INT32_MAX))
            return fail(why, op->location, "the size `%s` is not between 0 and %d", text,
                        INT32_MAX);
    }
    return true;
}

Ints complete_order(Ints order, int count)
{
    Ints complete = {0};
    for (int i = 0; i < order.count; i++)
        if (order.at[i] < count)
            PUSH(complete, order.at[i]);
    for (int i = 0; i < count; i++)
        if (ints_find(complete, i) < 0)
            PUSH(complete, i);
    return complete;
}

uint64_t listed_loops(Ints loops, int count)
{
    uint64_t set = 0;
    for (int i = 0; i < loops.count; i++)
        if (loops.at[i] < count)
            set |= (uint64_t)1 << loops.at[i];
    return set;
}
