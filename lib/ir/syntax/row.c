/* Finds an op's row by name, and compiles its declarations the first time that it is used. */
#include "ir/syntax/row.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/intern.h"
#include "support/map.h"

void row_mistake(const RowText *text, const char *what)
{
    fprintf(stderr, "bug in the row of %s: expected %s at \"%s\"\n", text->info->name, what,
            text->at);
    abort();
}

bool row_accept(RowText *text, const char *token)
{
    text->at += strspn(text->at, " ");
    if (strncmp(text->at, token, strlen(token)) != 0)
        return false;
    text->at += strlen(token);
    return true;
}

void row_expect(RowText *text, const char *token)
{
    row_require(text, row_accept(text, token), token);
}

const char *row_word(RowText *text)
{
    const char *start = text->at += strspn(text->at, " ");
    while (isalnum((unsigned char)*text->at) || (*text->at && strchr("_.-", *text->at)))
        text->at++;
    row_require(text, text->at > start, "a word");
    return intern(start, (size_t)(text->at - start));
}

int find_group(const Row *row, const char *name)
{
    for (int i = 0; i < row->num_groups; i++)
        if (!strcmp(row->groups[i].name, name))
            return i;
    return NO_INDEX;
}

const AttrSpec *find_attr_spec(const Row *row, const char *name)
{
    for (int i = 0; i < row->attributes.count; i++)
        if (!strcmp(row->attributes.at[i].name, name))
            return &row->attributes.at[i];
    return NULL;
}

static void compile_relation(RowText *text, Group *group)
{
    static const char *const functions[] = {[RELATION_ELEMENT] = "element(",
                                            [RELATION_BOOL] = "bool(",
                                            [RELATION_TENSORS] = "tensors("};
    group->relation = RELATION_SAME;
    for (int i = RELATION_ELEMENT; i < COUNT_OF(functions); i++)
        if (row_accept(text, functions[i]))
            group->relation = (Relation)i;
    group->source_name = row_word(text);
    if (group->relation != RELATION_SAME)
        row_expect(text, ")");
}

static void compile_groups(Row *row, const char *declarations)
{
    RowText text = {row->info, declarations ? declarations : ""};
    while (*text.at) {
        row_require(&text, row->num_groups < MAX_GROUPS, "fewer groups");
        Group *group = &row->groups[row->num_groups++];
        group->name = row_word(&text);
        group->arity = row_accept(&text, "?")   ? OPTIONAL
                       : row_accept(&text, "*") ? VARIADIC
                                                : SINGLE;
        if (row_accept(&text, ":"))
            compile_class(&text, group);
        if (row_accept(&text, "="))
            compile_relation(&text, group);
        row_require(&text, row_accept(&text, ",") || !*text.at, "a comma");
    }
}

static void compile_attributes(Row *row)
{
    RowText text = {row->info, row->info->attributes ? row->info->attributes : ""};
    while (*text.at) {
        AttrSpec spec = {0};
        compile_attr_spec(&text, &spec);
        PUSH(row->attributes, spec);
        row->has_defaults |= spec.fallback != NULL;
        row_require(&text, row_accept(&text, ",") || !*text.at, "a comma");
    }
}

static Type *fixed_type(const char *name)
{
    if (!strcmp(name, "index"))
        return index_type();
    bool is_integer_name = name[0] == 'i' && isdigit((unsigned char)name[1]);
    return is_integer_name ? integer_type((int)strtol(name + 1, NULL, 10)) : NULL;
}

static void link_relation(const Row *row, Group *group)
{
    group->source = find_group(row, group->source_name);
    const AttrSpec *spec = find_attr_spec(row, group->source_name);
    if (group->relation == RELATION_SAME && (group->fixed = fixed_type(group->source_name))) {
        group->relation = RELATION_FIXED;
    } else if (group->relation == RELATION_SAME && spec && group->source == NO_INDEX) {
        group->relation = RELATION_ATTRIBUTE;
        group->source = (int)(spec - row->attributes.at);
    } else {
        row_require(&(RowText){row->info, group->source_name}, group->source != NO_INDEX,
                    "a group");
    }
}

static Row *compile_row(const OpInfo *info)
{
    Row *row = NEW(Row);
    row->info = info;
    compile_groups(row, info->operands);
    row->num_operand_groups = row->num_groups;
    int flexible = 0;
    for (int i = 0; i < row->num_groups; i++)
        flexible += row->groups[i].arity != SINGLE;
    row->has_segments = flexible > 1 && !info->equal_groups;
    compile_groups(row, info->results);
    compile_attributes(row);
    for (int i = 0; i < row->num_groups; i++)
        if (row->groups[i].relation != RELATION_NONE)
            link_relation(row, &row->groups[i]);
    if (info->format)
        compile_format(row);
    for (const OpInfo *old = old_spellings; old->name; old++)
        if (old != info && !strcmp(old->name, info->name))
            row->patch = old;
    return row;
}

const Row *row_of(const OpInfo *info)
{
    static Map rows;
    Row *row = map_get(&rows, info);
    if (!row) {
        row = compile_row(info);
        map_put(&rows, info, row);
    }
    return row;
}

/* Rows that stand for many ops are entered last, and only if needed: their names come from data. */
static Map by_name;

static void enter_plain_names(void)
{
    for (const OpInfo *old = old_spellings; old->name; old++)
        map_put(&by_name, intern_string(old->name), old->results ? old : op_table[old->kind]);
    for (int i = 0; i < op_table_size; i++)
        if (!op_table[i]->names)
            map_put(&by_name, intern_string(op_table[i]->name), op_table[i]);
}

static void enter_family_names(void)
{
    for (int i = 0; i < op_table_size; i++) {
        Strings names = op_table[i]->names ? op_table[i]->names() : (Strings){0};
        for (int j = 0; j < names.count; j++)
            map_put(&by_name, intern_string(names.at[j]), op_table[i]);
    }
}

const OpInfo *find_op(const char *name)
{
    static bool has_families;
    if (!by_name.count)
        enter_plain_names();
    const OpInfo *info = map_get(&by_name, name);
    if (info || has_families)
        return info;
    has_families = true;
    enter_family_names();
    return map_get(&by_name, name);
}

const OpInfo *builtin_op(const char *name)
{
    return find_op(formatted("builtin.%s", name));
}

Strings all_op_names(void)
{
    Strings names = {0};
    for (int i = 0; i < op_table_size; i++) {
        if (op_table[i]->names) {
            Strings family = op_table[i]->names();
            PUSH_ALL(names, family);
        } else if (!op_table[i]->verbatim) {
            PUSH(names, op_table[i]->name);
        }
    }
    return names;
}

bool is_known_dialect(const char *name)
{
    static Map dialects;
    if (!dialects.count)
        for (int i = 0; i < op_table_size; i++)
            map_put_int(&dialects, intern(op_table[i]->name, strcspn(op_table[i]->name, ".")), 1);
    return map_get_int(&dialects, intern(name, strcspn(name, ".")));
}
