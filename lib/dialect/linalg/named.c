/* Reads the tables of share/linalg, and turns their index notation into affine maps. */
#include "dialect/linalg/named.h"

#include <string.h>

#include "support/intern.h"
#include "support/share.h"

static const char prefix[] = "linalg.";
enum { PREFIX_LENGTH = sizeof prefix - 1 };

static const char *next_line(const char *line)
{
    return strchr(line, '\n') + 1;
}

/* The text up to one of `separators`. The cursor moves past all that follow it. */
static const char *take_field(const char **cursor, const char *separators)
{
    size_t length = strcspn(*cursor, separators);
    const char *field = intern(*cursor, length);
    *cursor += length + strspn(*cursor + length, separators);
    return field;
}

/* What follows `key` on the line that starts with it, or NULL. */
static const char *find_row(const char *table, const char *key)
{
    size_t length = strlen(key);
    for (const char *line = table; *line; line = next_line(line)) {
        if (*line != '#' && !strncmp(line, key, length) && line[length] == ' ') {
            line += length + strspn(line + length, " ");
            return intern(line, strcspn(line, "\n"));
        }
    }
    return NULL;
}

static const char *op_rows(void)
{
    static const Source *source;
    if (!source)
        source = share_source("linalg/ops.txt");
    return source->text;
}

const char *find_formula(const char *name)
{
    static const Source *source;
    if (!source)
        source = share_source("linalg/bodies.txt");
    return find_row(source->text, name);
}

static NamedOp *read_named_op(const char *name, const char *row)
{
    NamedOp *named = NEW(NamedOp);
    named->name = name;
    named->loops = take_field(&row, " ");
    const char *operands = take_field(&row, " ");
    named->formula = take_field(&row, " ");
    named->is_remappable = *row != '\0';

    for (const char *c = operands; *c; c++)
        named->num_windows += *c == '[';
    const char *inputs = take_field(&operands, "->");
    while (*inputs)
        PUSH(named->operands, take_field(&inputs, ","));
    PUSH(named->operands, operands);
    return named;
}

const NamedOp *find_named_op(const char *name)
{
    static Map known;
    if (strncmp(name, prefix, PREFIX_LENGTH) != 0)
        return NULL;
    name = intern_string(name);
    if (!map_get(&known, name)) {
        const char *row = find_row(op_rows(), name + PREFIX_LENGTH);
        if (row)
            map_put(&known, name, read_named_op(name, row));
    }
    return map_get(&known, name);
}

Strings named_op_names(void)
{
    Strings names = {0};
    for (const char *line = op_rows(); *line; line = next_line(line))
        if (*line != '#' && *line != '\n')
            PUSH(names, formatted("%s%.*s", prefix, (int)strcspn(line, " "), line));
    return names;
}

static Expr *loop_named(const NamedOp *named, char letter)
{
    return expr_dim((int)(strchr(named->loops, letter) - named->loops));
}

static int64_t window_step(const Op *op, const char *name, int window)
{
    Attr *steps = op_attr(op, name);
    return steps ? attr_ints(steps).at[window] : 1;
}

static AffineMap *map_of_indices(const NamedOp *named, const Op *op, const char *indices)
{
    Exprs results = {0};
    int window = 0;
    for (const char *c = indices; *c && *c != '_'; c++) {
        if (*c != '[' && *c != '(') {
            PUSH(results, loop_named(named, *c));
            continue;
        }
        Expr *position = loop_named(named, c[1]), *tap = loop_named(named, c[2]);
        if (*c == '[') {
            position = expr_times(position, window_step(op, "strides", window));
            tap = expr_times(tap, window_step(op, "dilations", window++));
        }
        PUSH(results, expr_add(position, tap));
        c += 3;
    }
    return affine_map((int)strlen(named->loops), 0, results);
}

static AffineMap *map_of_any_rank(const Op *op, int index, const char *indices)
{
    int rank = operand(op, op->num_operands - 1)->type->rank;
    bool is_single = *indices == '_' || operand(op, index)->type->rank == 0;
    return minor_identity_map(rank, is_single ? 0 : rank);
}

AffineMaps default_maps(const NamedOp *named, const Op *op)
{
    AffineMaps maps = ZEROED(AffineMaps, named->operands.count);
    for (int i = 0; i < maps.count; i++)
        maps.at[i] = *named->loops == '*' ? map_of_any_rank(op, i, named->operands.at[i])
                                          : map_of_indices(named, op, named->operands.at[i]);
    return maps;
}
