/* The checks that many `.verify` hooks share. */
#include "ir/syntax/verifier.h"

#include <assert.h>

#include "ir/syntax/row.h"

bool op_error(const Op *op, Diagnostic *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfail(error, op->location, format, arguments);
    va_end(arguments);
    return fail(error, op->location, "'%s' %s", op->name, error->message);
}

static Span operand_span(const Op *op, const char *name)
{
    const Row *row = row_of(op->info);
    Span spans[MAX_GROUPS] = {0};
    int group = find_group(row, name);
    assert(group != NO_INDEX && group < row->num_operand_groups);
    locate_groups(row, op, spans);
    return spans[group];
}

Values operand_group(const Op *op, const char *name)
{
    Span span = operand_span(op, name);
    return operand_range(op, span.start, span.count);
}

Value *operand_named(const Op *op, const char *name)
{
    Span span = operand_span(op, name);
    return span.count ? operand(op, span.start) : NULL;
}

static const char *types_text(Types types)
{
    Text text = {0};
    for (int i = 0; i < types.count; i++)
        text_printf(&text, "%s%s", i ? ", " : "", type_text(types.at[i]));
    return text_finish(&text);
}

bool verify_types(const Op *op, Diagnostic *error, const char *what, Types found, Types expected)
{
    bool equal = found.count == expected.count;
    for (int i = 0; equal && i < found.count; i++)
        equal = found.at[i] == expected.at[i];
    REQUIRE(equal, "needs %s of types (%s), not (%s)", what, types_text(expected),
            types_text(found));
    return true;
}

bool verify_value_types(const Op *op, Diagnostic *error, const char *what, Values found,
                        Types expected)
{
    bool equal = found.count == expected.count;
    for (int i = 0; equal && i < found.count; i++)
        equal = found.at[i]->type == expected.at[i];
    return equal || verify_types(op, error, what, types_of(found), expected);
}

bool verify_body(const Op *op, Diagnostic *error, int region, Types arguments, int terminator)
{
    Block *block = op->regions[region].first;
    REQUIRE(block && !block->next, "needs a region of exactly one block");
    REQUIRE(block->last && block->last->kind == terminator, "needs its region to end in '%s'",
            op_table[terminator]->name);
    return verify_value_types(op, error, "block arguments", block->arguments, arguments);
}

bool verify_yielding_body(const Op *op, Diagnostic *error, int region, Types arguments,
                          int terminator, Types yielded)
{
    if (!verify_body(op, error, region, arguments, terminator))
        return false;
    Op *last = op->regions[region].first->last;
    return verify_value_types(last, error, "operands", op_operands(last), yielded);
}

bool verify_parent(const Op *op, Diagnostic *error, int kind)
{
    Op *parent = op_parent(op);
    REQUIRE(parent && parent->kind == kind, "must stand directly in a '%s'", op_table[kind]->name);
    return true;
}

bool sizes_compatible(int64_t a, int64_t b)
{
    return a == b || a == DYNAMIC || b == DYNAMIC;
}

bool shapes_compatible(Type *a, Type *b)
{
    if (a->rank == UNRANKED || b->rank == UNRANKED)
        return true;
    bool compatible = a->rank == b->rank;
    for (int i = 0; compatible && i < a->rank; i++)
        compatible = sizes_compatible(a->shape[i], b->shape[i]);
    return compatible;
}

Types repeated_type(Type *type, int count)
{
    Types types = ZEROED(Types, count);
    for (int i = 0; i < count; i++)
        types.at[i] = type;
    return types;
}
