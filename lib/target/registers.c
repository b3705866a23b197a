/* A target's register types, each with its rows. */
#include <stdlib.h>
#include <string.h>

#include "ir/syntax.h"
#include "support/integer.h"
#include "support/intern.h"
#include "support/share.h"
#include "target/description.h"
#include "target/rows/scalars.h"

enum { MAX_LANES = 64 };

/* "f32", "i8"; or NULL. */
static Type *element_named(const char *name, size_t length)
{
    Type *known[] = {float_type(TYPE_F16), float_type(TYPE_BF16), float_type(TYPE_F32),
                     float_type(TYPE_F64), integer_type(1),       integer_type(8),
                     integer_type(16),     integer_type(32),      integer_type(64)};
    for (int i = 0; i < COUNT_OF(known); i++)
        if (type_text(known[i]) == intern(name, length))
            return known[i];
    return NULL;
}

static Rows *related_register(const Rows *rows, const char *qualifier)
{
    if (!strcmp(qualifier, "scalar"))
        return scalar_rows(rows->element);
    if (!strcmp(qualifier, "half")) {
        Rows *half = register_for(rows->owner, rows->element, rows->lanes / 2);
        return half == rows ? NULL : half;
    }
    Type *element = element_named(qualifier, strlen(qualifier));
    return element ? register_for(rows->owner, element, rows->lanes) : NULL;
}

static bool add_register(const Target *target, const char *name)
{
    Intrinsics *intrinsics = (Intrinsics *)target->intrinsics;
    size_t split = strcspn(name, "x");
    Type *element = element_named(name, split);
    long lanes = name[split] ? strtol(name + split + 1, NULL, 10) : 0;
    if (!element || lanes < 1 || lanes > MAX_LANES)
        return false;
    Rows rows = {.element = element,
                 .lanes = (int)lanes,
                 .name = name,
                 .helpers = &intrinsics->helpers,
                 .related = related_register,
                 .owner = (void *)target};
    if (lanes * element->width <= target->vector_bits)
        PUSH(intrinsics->registers, arena_copy(&rows, sizeof rows));
    return true;
}

static void add_table(Rows *rows, const Yaml *table)
{
    if (table)
        PUSH(rows->tables, table);
}

/* The target's own tables come first, and then those of each included file, from the last. */
static Rows *with_tables(const Intrinsics *intrinsics, Rows *rows)
{
    if (!rows || rows->expanded.count)
        return rows;
    const Yaml *names = yaml_get(intrinsics->vectors, rows->name);
    for (int i = 0; !names; i++)
        names = outline_get(intrinsics->stock_vectors.at[i], rows->name);
    for (int file = -1; file < intrinsics->stock_tables.count; file++)
        for (int i = 0; i < names->items.count; i++) {
            const char *name = names->items.at[i]->text;
            if (name)
                add_table(rows, file < 0 ? yaml_get(intrinsics->tables, name)
                                         : outline_get(intrinsics->stock_tables.at[file], name));
        }
    rows_define(rows, "name", formatted("%sx%d", type_text(rows->element), rows->lanes));
    rows_define(rows, "lanes", formatted("%d", rows->lanes));
    rows_define(rows, "bits", formatted("%d", rows->lanes * rows->element->width));
    rows_define(rows, "positions", ints_text(ints_iota(rows->lanes)));
    return rows;
}

/* Masks and 16-bit floats are worked on through 32-bit lanes, and so have no more than those. */
static void drop_long_registers(Intrinsics *intrinsics)
{
    int64_t most_lanes = 0;
    for (int i = 0; i < intrinsics->registers.count; i++)
        if (intrinsics->registers.at[i]->element->width >= 32)
            most_lanes = max_int(most_lanes, intrinsics->registers.at[i]->lanes);
    int kept = 0;
    for (int i = 0; i < intrinsics->registers.count; i++) {
        Rows *rows = intrinsics->registers.at[i];
        if (rows->lanes <= most_lanes || (is_integer(rows->element) && rows->element->width > 1))
            intrinsics->registers.at[kept++] = rows;
    }
    intrinsics->registers.count = kept;
}

static bool add_own_registers(const Target *target, Diagnostic *error)
{
    const Yaml *vectors = target->intrinsics->vectors, *tables = target->intrinsics->tables;
    if (vectors && vectors->kind != YAML_MAP)
        return fail(error, vectors->location, "'vectors' maps register types to lists of tables");
    if (tables && tables->kind != YAML_MAP)
        return fail(error, tables->location, "'tables' maps names to tables of rows");
    for (int i = 0; vectors && i < vectors->items.count; i++) {
        const Yaml *entry = vectors->items.at[i];
        if (entry->kind != YAML_LIST || !add_register(target, entry->key))
            return fail(error, entry->key_location,
                        "expected a register type and its tables, such as 'f32x8: [float, any]'");
    }
    return true;
}

static bool load_registers(const Target *target, Diagnostic *error)
{
    Intrinsics *intrinsics = (Intrinsics *)target->intrinsics;
    intrinsics->is_loaded = true;
    for (int i = intrinsics->include.count - 1; i >= 0; i--) {
        const char *name = intrinsics->include.at[i];
        const Source *source = share_source(formatted("targets/tables/%s.yaml", name));
        if (!source)
            return fail(error, yaml_get(intrinsics->changes, "include")->location,
                        "there are no built-in tables '%s'", name);
        PUSH(intrinsics->stock_vectors, outline_section(source, "vectors"));
        PUSH(intrinsics->stock_tables, outline_section(source, "tables"));
        Strings types = LAST(intrinsics->stock_vectors)->keys;
        for (int j = 0; j < types.count; j++)
            add_register(target, types.at[j]);
    }
    if (!add_own_registers(target, error))
        return false;
    drop_long_registers(intrinsics);
    return true;
}

static bool can_move(Rows *rows, const char *verb)
{
    return row(rows, formatted("%s first", verb)) ||
           (row(rows, verb) && row(rows, formatted("masked %s", verb)));
}

bool check_registers(const Target *target, Diagnostic *error)
{
    if (!load_registers(target, error))
        return false;
    for (int i = 0; i < target->intrinsics->registers.count; i++) {
        Rows *rows = with_tables(target->intrinsics, target->intrinsics->registers.at[i]);
        if (!row(rows, "type") || !row(rows, "zero") || !can_move(rows, "load") ||
            !can_move(rows, "store"))
            return fail(error, target->intrinsics->changes->location,
                        "%s needs the rows 'type' and 'zero', rows to load and store any number "
                        "of lanes, and every row that those refer to",
                        row(rows, "name"));
    }
    return true;
}

static const Intrinsics *loaded(const Target *target)
{
    Diagnostic unused; /* any tables but the built-in ones were checked when they were read */
    if (!target->intrinsics->is_loaded)
        load_registers(target, &unused);
    return target->intrinsics;
}

static Type *held_as(Type *element)
{
    return is_index(element) ? integer_type(64) : element;
}

Rows *register_for(const Target *target, Type *element, int64_t lanes)
{
    const Intrinsics *intrinsics = loaded(target);
    Rows *best = NULL;
    element = held_as(element);
    for (int i = 0; i < intrinsics->registers.count; i++) {
        Rows *rows = intrinsics->registers.at[i];
        if (rows->element == element && rows->lanes >= lanes &&
            (!best || rows->lanes < best->lanes))
            best = rows;
    }
    return with_tables(intrinsics, best);
}

const char *vscale_text(const Target *target)
{
    return row(register_for(target, integer_type(1), 1), "vscale");
}

Rows *register_of(const Target *target, Type *type)
{
    bool is_flat = is_vector(type) && type->rank == 1 && (!type->scalable || vscale_text(target));
    return is_flat ? register_for(target, type->element, type->shape[0]) : NULL;
}

bool target_holds_type(const Target *target, Type *type)
{
    return register_of(target, type) != NULL;
}

int64_t target_lanes(const Target *target, Type *element)
{
    const Intrinsics *intrinsics = loaded(target);
    int64_t lanes = 1;
    element = held_as(element);
    for (int i = 0; i < intrinsics->registers.count; i++)
        if (intrinsics->registers.at[i]->element == element)
            lanes = max_int(lanes, intrinsics->registers.at[i]->lanes);
    return lanes;
}
