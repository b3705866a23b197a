/* Chooses the rows for ops that rearrange the lanes of one or two registers. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "support/integer.h"
#include "target/rows/scalars.h"
#include "target/rows/vectors.h"

/* Per lane of the result, a lane of the first operand, or past those of the second; -1 for any. */
static Ints lanes_taken(const Op *op)
{
    int length = (int)result(op, 0)->type->shape[0], first = (int)operand(op, 0)->type->shape[0];
    if (op->kind == VECTOR_SHUFFLE)
        return ints_copy(attr_ints(op_attr(op, "mask")));
    Ints lanes = ints_iota(length), offsets = attr_ints(op_attr(op, "offsets"));
    int64_t offset = offsets.count ? offsets.at[0] : 0;
    for (int i = 0; i < length; i++) {
        if (op->kind == VECTOR_EXTRACT_STRIDED_SLICE)
            lanes.at[i] = offset + i;
        else if (op->kind == VECTOR_INSERT_STRIDED_SLICE)
            lanes.at[i] = i >= offset && i < offset + first ? i - offset : first + i;
        else if (op->kind == VECTOR_INTERLEAVE)
            lanes.at[i] = i / 2 + i % 2 * first;
        else
            lanes.at[i] = i % first;
    }
    return lanes;
}

static const char *resized(const char *vector, Rows *from, Rows *to)
{
    if (from == to)
        return vector;
    Rows *half = from->related(from->lanes > to->lanes ? from : to, "half");
    if (!half)
        return NULL;
    return from->lanes > to->lanes ? resized(APPLY(from, "low half", vector), half, to)
                                   : APPLY(to, "from half", resized(vector, from, half));
}

static bool is_pattern_for(const char *key, Ints lanes)
{
    if (strncmp(key, "shuffle ", 8) != 0)
        return false;
    char *next = (char *)key + 8;
    for (int i = 0; i < lanes.count; i++)
        if (!*next || (strtol(next, &next, 10) != lanes.at[i] && lanes.at[i] >= 0))
            return false;
    return true;
}

/* A row such as "shuffle 0 4 1 5", or NULL. */
static const char *pattern_row(Rows *rows, Ints lanes)
{
    for (int i = 0; i < rows->tables.count; i++) {
        const Yaml *table = rows->tables.at[i];
        for (int j = 0; table && table->kind == YAML_MAP && j < table->items.count; j++)
            if (is_pattern_for(table->items.at[j]->key, lanes))
                return row(rows, table->items.at[j]->key);
    }
    return NULL;
}

static const char *index_vector(Rows *rows, Ints lanes)
{
    const char *element = row(rows, "indices");
    Strings indices = {0};
    for (int i = 0; i < rows->lanes; i++)
        PUSH(indices, int_literal(i < lanes.count ? max_int(lanes.at[i], 0) : 0));
    return element ? fill(row(rows->related(rows, element), "elements"), indices) : NULL;
}

/* Here the lanes of `b` count from the register's length. */
static const char *shuffled(Rows *rows, const char *a, const char *b, Ints lanes)
{
    uint64_t from_a = 0, from_b = 0;
    bool stays_in_lane = true;
    for (int i = 0; i < lanes.count; i++) {
        if (lanes.at[i] < 0)
            continue;
        *(lanes.at[i] < rows->lanes ? &from_a : &from_b) |= UINT64_C(1) << i;
        stays_in_lane &= lanes.at[i] % rows->lanes == i;
    }
    const char *only = !from_b ? a : !from_a ? b : NULL, *bits = formatted("0x%" PRIx64, from_b);
    if (only && stays_in_lane)
        return only;
    if (pattern_row(rows, lanes))
        return FILL(pattern_row(rows, lanes), a, b);
    if (stays_in_lane && row(rows, "pick"))
        return APPLY(rows, "pick", a, b, bits);
    if (only && row(rows, "permute"))
        return APPLY(rows, "permute", only, index_vector(rows, lanes));
    return APPLY(rows, "shuffle", a, b, index_vector(rows, lanes), bits);
}

const char *shuffle_template(const Target *target, const Op *op)
{
    Ints kinds = INTS(VECTOR_SHUFFLE, VECTOR_EXTRACT_STRIDED_SLICE, VECTOR_INSERT_STRIDED_SLICE,
                      VECTOR_INTERLEAVE, VECTOR_BROADCAST, VECTOR_SHAPE_CAST, VECTOR_TRANSPOSE);
    if (ints_find(kinds, op->kind) < 0)
        return NULL;
    int second = op->num_operands - 1;
    Rows *a = register_of(target, operand(op, 0)->type);
    Rows *b = register_of(target, operand(op, second)->type);
    Rows *outcome = register_of(target, result(op, 0)->type);
    Rows *widest =
        register_for(target, a->element, max_int(max_int(a->lanes, b->lanes), outcome->lanes));
    Ints lanes = lanes_taken(op);
    int64_t first_length = operand(op, 0)->type->shape[0];
    for (int i = 0; i < lanes.count; i++)
        lanes.at[i] += lanes.at[i] >= first_length ? widest->lanes - first_length : 0;
    const char *wide =
        shuffled(widest, resized("$0", a, widest), resized(placeholder(second), b, widest), lanes);
    return resized(wide, widest, outcome);
}
