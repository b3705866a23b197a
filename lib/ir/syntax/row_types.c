/* What a row says about operands and results: where its groups lie, their classes and relations. */
#include <string.h>

#include "ir/syntax/row.h"
#include "support/intern.h"

enum {
    IS_INDEX = 1 << 0,
    IS_I1 = 1 << 1,
    IS_I8 = 1 << 2,
    IS_I32 = 1 << 3,
    IS_I64 = 1 << 4,
    IS_OTHER_INTEGER = 1 << 5,
    IS_FLOAT = 1 << 6,
    IS_OTHER = 1 << 7,
    IS_WITH_SIGN = 1 << 8,
    IS_SIGNLESS = IS_I1 | IS_I8 | IS_I32 | IS_I64 | IS_OTHER_INTEGER,
    IS_INTEGER = IS_SIGNLESS | IS_WITH_SIGN,
    IS_SCALAR = IS_INDEX | IS_INTEGER | IS_FLOAT,
    IS_ANYTHING = IS_SCALAR | IS_OTHER,
};

enum {
    IN_NOTHING = 1 << 0,
    IN_VECTOR = 1 << 1,
    IN_TENSOR = 1 << 2,
    IN_UNRANKED_TENSOR = 1 << 3,
    IN_MEMREF = 1 << 4,
    IN_UNRANKED_MEMREF = 1 << 5,
};

static const struct {
    const char *name;
    TypePattern pattern;
} classes[] = {
    {"index", {IN_NOTHING, IS_INDEX}},
    {"int", {IN_NOTHING, IS_INTEGER}},
    {"signless", {IN_NOTHING, IS_SIGNLESS}},
    {"i1", {IN_NOTHING, IS_I1}},
    {"i8", {IN_NOTHING, IS_I8}},
    {"i32", {IN_NOTHING, IS_I32}},
    {"i64", {IN_NOTHING, IS_I64}},
    {"float", {IN_NOTHING, IS_FLOAT}},
    {"scalar", {IN_NOTHING, IS_SCALAR}},
    {"vector", {IN_VECTOR, IS_ANYTHING}},
    {"tensor", {IN_TENSOR, IS_ANYTHING}},
    {"memref", {IN_MEMREF, IS_ANYTHING}},
    {"any_tensor", {IN_TENSOR | IN_UNRANKED_TENSOR, IS_ANYTHING}},
    {"any_memref", {IN_MEMREF | IN_UNRANKED_MEMREF, IS_ANYTHING}},
    {"like", {IN_NOTHING | IN_VECTOR | IN_TENSOR | IN_UNRANKED_TENSOR, IS_SCALAR}},
};

static TypePattern compile_pattern(RowText *text)
{
    const char *word = row_word(text);
    int i = 0;
    while (i < COUNT_OF(classes) && strcmp(classes[i].name, word) != 0)
        i++;
    row_require(text, i < COUNT_OF(classes), "a class before this");
    TypePattern pattern = classes[i].pattern;
    if (row_accept(text, "<")) {
        pattern.elements = 0;
        do
            pattern.elements |= compile_pattern(text).elements;
        while (row_accept(text, "|"));
        row_expect(text, ">");
    }
    return pattern;
}

void compile_class(RowText *text, Group *group)
{
    const char *start = text->at;
    do
        PUSH(group->patterns, compile_pattern(text));
    while (row_accept(text, "|"));
    group->class_text = intern(start, (size_t)(text->at - start));
}

static unsigned element_bit(Type *type)
{
    if (!is_integer(type))
        return is_float(type) ? IS_FLOAT : is_index(type) ? IS_INDEX : IS_OTHER;
    if (type->signedness != SIGNLESS)
        return IS_WITH_SIGN;
    switch (type->width) {
    case 1:
        return IS_I1;
    case 8:
        return IS_I8;
    case 32:
        return IS_I32;
    case 64:
        return IS_I64;
    default:
        return IS_OTHER_INTEGER;
    }
}

static unsigned container_bit(Type *type)
{
    if (is_tensor(type))
        return type->rank == UNRANKED ? IN_UNRANKED_TENSOR : IN_TENSOR;
    if (is_memref(type))
        return type->rank == UNRANKED ? IN_UNRANKED_MEMREF : IN_MEMREF;
    return is_vector(type) ? IN_VECTOR : IN_NOTHING;
}

bool class_accepts(const Group *group, Type *type)
{
    for (int i = 0; i < group->patterns.count; i++) {
        TypePattern pattern = group->patterns.at[i];
        if ((pattern.containers & container_bit(type)) &&
            (pattern.elements & element_bit(element_of(type))))
            return true;
    }
    return !group->patterns.count;
}

Type *related_type(const Group *group, Type *source)
{
    switch (group->relation) {
    case RELATION_ELEMENT:
        return element_of(source);
    case RELATION_BOOL:
        return with_element(source, integer_type(1));
    default:
        return source;
    }
}

bool split_evenly(const Group *groups, int count, int total, Span *spans)
{
    int flexible = 0, start = 0;
    for (int i = 0; i < count; i++)
        flexible += groups[i].arity != SINGLE;
    int share = flexible ? (total - (count - flexible)) / flexible : 0;
    for (int i = 0; i < count; i++) {
        spans[i] = (Span){start, groups[i].arity == SINGLE ? 1 : share};
        if (spans[i].count < 0 || (groups[i].arity == OPTIONAL && share > 1))
            return false;
        start += spans[i].count;
    }
    return start == total;
}

static bool split_by_segments(const Row *row, const Op *op, Span *spans)
{
    Attr *sizes = op_attr(op, "operandSegmentSizes");
    if (!sizes || sizes->kind != ATTR_DENSE_ARRAY || sizes->count != row->num_operand_groups ||
        !is_integer(sizes->type) || sizes->type->width != 32)
        return false;
    int start = 0;
    for (int i = 0; i < sizes->count; i++) {
        Arity arity = row->groups[i].arity;
        int64_t size = sizes->ints[i];
        if (size < (arity == SINGLE) || size > op->num_operands - start ||
            (arity != VARIADIC && size > 1))
            return false;
        spans[i] = (Span){start, (int)size};
        start += (int)size;
    }
    return start == op->num_operands;
}

bool locate_groups(const Row *row, const Op *op, Span *spans)
{
    int first_result = row->num_operand_groups;
    return (row->has_segments ? split_by_segments(row, op, spans)
                              : split_evenly(row->groups, first_result, op->num_operands, spans)) &&
           split_evenly(row->groups + first_result, row->num_groups - first_result, op->num_results,
                        spans + first_result);
}
