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

static bool add_register(const Target *target, const Yaml *entry, const Yaml *tables,
                         Diagnostic *error)
{
    Intrinsics *intrinsics = (Intrinsics *)target->intrinsics;
    size_t split = strcspn(entry->key, "x");
    Type *element = element_named(entry->key, split);
    long lanes = entry->key[split] ? strtol(entry->key + split + 1, NULL, 10) : 0;
    if (!element || lanes < 1 || lanes > MAX_LANES || entry->kind != YAML_LIST)
        return fail(error, entry->key_location,
                    "expected a register type and its tables, such as 'f32x8: [float, any]'");
    Rows *rows = NEW(Rows);
    *rows = (Rows){.element = element,
                   .lanes = (int)lanes,
                   .helpers = &intrinsics->helpers,
                   .related = related_register,
                   .owner = (void *)target};
    for (int i = 0; i < entry->items.count; i++)
        if (entry->items.at[i]->kind == YAML_TEXT)
            PUSH(rows->tables, yaml_get(tables, entry->items.at[i]->text));
    rows_define(rows, "name", formatted("%sx%ld", type_text(element), lanes));
    rows_define(rows, "lanes", formatted("%ld", lanes));
    rows_define(rows, "bits", formatted("%ld", lanes * element->width));
    rows_define(rows, "positions", ints_text(ints_iota((int)lanes)));
    if (lanes * element->width <= target->vector_bits)
        PUSH(intrinsics->registers, rows);
    return true;
}

/* A mask is of no use with more lanes than any vector that it could go with. */
static void drop_long_masks(Intrinsics *intrinsics)
{
    int64_t most_lanes = 0;
    for (int i = 0; i < intrinsics->registers.count; i++)
        if (intrinsics->registers.at[i]->element->width > 1)
            most_lanes = max_int(most_lanes, intrinsics->registers.at[i]->lanes);
    int kept = 0;
    for (int i = 0; i < intrinsics->registers.count; i++)
        if (intrinsics->registers.at[i]->lanes <= most_lanes)
            intrinsics->registers.at[kept++] = intrinsics->registers.at[i];
    intrinsics->registers.count = kept;
}

static bool load_registers(const Target *target, Diagnostic *error)
{
    Intrinsics *intrinsics = (Intrinsics *)target->intrinsics;
    const Yaml *included = NULL;
    intrinsics->is_loaded = true;
    for (int i = 0; i < intrinsics->include.count; i++) {
        const char *name = intrinsics->include.at[i];
        const Source *source = share_source(formatted("targets/tables/%s.yaml", name));
        if (!source)
            return fail(error, yaml_get(intrinsics->changes, "include")->location,
                        "there are no built-in tables '%s'", name);
        included = merged_yaml(included, yaml_read(source, error));
    }
    const Yaml *vectors = merged_yaml(yaml_get(included, "vectors"), intrinsics->vectors);
    const Yaml *tables = merged_yaml(yaml_get(included, "tables"), intrinsics->tables);
    if (vectors && vectors->kind != YAML_MAP)
        return fail(error, vectors->location, "'vectors' maps register types to lists of tables");
    if (tables && tables->kind != YAML_MAP)
        return fail(error, tables->location, "'tables' maps names to tables of rows");
    for (int i = 0; vectors && i < vectors->items.count; i++)
        if (!add_register(target, vectors->items.at[i], tables, error))
            return false;
    drop_long_masks(intrinsics);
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
        Rows *rows = target->intrinsics->registers.at[i];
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

static bool holds(const Rows *rows, Type *element)
{
    return rows->element == (is_index(element) ? integer_type(64) : element);
}

Rows *register_for(const Target *target, Type *element, int64_t lanes)
{
    const Intrinsics *intrinsics = loaded(target);
    Rows *best = NULL;
    for (int i = 0; i < intrinsics->registers.count; i++) {
        Rows *rows = intrinsics->registers.at[i];
        if (holds(rows, element) && rows->lanes >= lanes && (!best || rows->lanes < best->lanes))
            best = rows;
    }
    return best;
}

Rows *register_of(const Target *target, Type *type)
{
    bool is_flat = is_vector(type) && type->rank == 1 && !type->scalable;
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
    for (int i = 0; i < intrinsics->registers.count; i++)
        if (holds(intrinsics->registers.at[i], element))
            lanes = max_int(lanes, intrinsics->registers.at[i]->lanes);
    return lanes;
}
