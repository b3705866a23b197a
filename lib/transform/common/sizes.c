#include "transform/common/sizes.h"

#include <ctype.h>
#include <stdlib.h>

#include "support/intern.h"

static Value *find_visible(Op *op, const char *name)
{
    for (; op->block; op = op_parent(op)) {
        for (Op *earlier = op->previous; earlier; earlier = earlier->previous)
            if (earlier->num_results && result(earlier, 0)->name == name)
                return result(earlier, 0);
        for (int i = 0; i < op->block->arguments.count; i++)
            if (op->block->arguments.at[i]->name == name)
                return op->block->arguments.at[i];
    }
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
