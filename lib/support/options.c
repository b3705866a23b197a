/* Checks option values, which arrive as YAML trees from files and flags alike, and stores them. */
#include "support/options.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *option_key(const Option *option)
{
    Text key = {0};
    for (const char *c = option->field; *c; c++)
        if (*c != '_' || c[1])
            text_char(&key, *c == '_' ? (char)'-' : *c);
    return text_finish(&key);
}

const Option *option_find(OptionGroups groups, const char *key, void **values)
{
    for (int i = 0; i < groups.count; i++) {
        for (const Option *option = groups.at[i].table; option && option->field; option++) {
            if (strcmp(option_key(option), key) != 0)
                continue;
            if (values)
                *values = groups.at[i].values;
            return option;
        }
    }
    return NULL;
}

bool option_is_flag(const Option *option)
{
    return option->kind == OPTION_FLAG || option->kind == OPTION_SWITCH;
}

bool option_is_list(const Option *option)
{
    return option->kind >= OPTION_INTS && option->kind <= OPTION_PATHS;
}

const char *suggestion(const char *word, Strings candidates, const char *prefix,
                       const char *otherwise)
{
    const char *nearest = nearest_word(word, candidates);
    for (int i = 0; !nearest && *word && i < candidates.count; i++)
        if (strstr(candidates.at[i], word))
            nearest = candidates.at[i];
    return nearest ? formatted("; did you mean '%s%s'?", prefix, nearest) : otherwise;
}

static const char *joined(Strings words)
{
    Text text = {0};
    for (int i = 0; i < words.count; i++)
        text_printf(&text, "%s%s", i ? ", " : "", words.at[i]);
    return text_finish(&text);
}

static bool expected(const Option *option, const Yaml *node, const char *what, Diagnostic *error)
{
    static const char *const kinds[] = {
        [YAML_NOTHING] = "nothing", [YAML_LIST] = "a list", [YAML_MAP] = "a map"};
    return fail(error, node->location, "'%s' takes %s, not %s", option_key(option), what,
                node->kind == YAML_TEXT ? formatted("'%s'", node->text) : kinds[node->kind]);
}

static bool read_bool(const Option *option, const Yaml *node, bool *value, Diagnostic *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (int i = 0; node->kind == YAML_TEXT && i < COUNT_OF(words); i++) {
        if (!strcasecmp(node->text, words[i])) {
            *value = i % 2;
            return true;
        }
    }
    return expected(option, node, "true or false", error);
}

static bool read_int(const Option *option, const Yaml *node, int64_t *value, Diagnostic *error)
{
    const char *digits = node->kind == YAML_TEXT ? node->text + (*node->text == '+') : "";
    char *end;
    errno = 0;
    *value = strtoll(digits, &end, strncmp(digits, "0x", 2) ? 10 : 16);
    if (!isdigit((unsigned char)*digits) || *end)
        return expected(option, node,
                        option_is_list(option) ? "a list of whole numbers, each 0 or more"
                                               : "a whole number, 0 or more",
                        error);
    return !errno || expected(option, node, "numbers below 2^63", error);
}

static bool read_string(const Option *option, const Yaml *node, const char **value,
                        Diagnostic *error)
{
    *value = node->text;
    return (node->kind == YAML_TEXT && *node->text) || expected(option, node, "a word", error);
}

/* A number comes out in plain decimal, whatever its spelling. */
static bool read_size(const Option *option, const Yaml *node, const char **value, Diagnostic *error)
{
    int64_t number;
    if (node->kind == YAML_TEXT && *node->text && !strchr("0123456789+-.", *node->text))
        return read_string(option, node, value, error);
    if (!read_int(option, node, &number, error))
        return false;
    *value = ints_text(INTS(number));
    return true;
}

static bool read_choice(const Option *option, const Yaml *node, int *value, Diagnostic *error)
{
    Strings choices = {0};
    for (*value = 0; option->choices[*value]; ++*value) {
        if (node->kind == YAML_TEXT && !strcmp(node->text, option->choices[*value]))
            return true;
        PUSH(choices, option->choices[*value]);
    }
    expected(option, node, formatted("one of %s", joined(choices)), error);
    return fail(error, node->location, "%s%s", error->message,
                suggestion(node->text ? node->text : "", choices, "", ""));
}

/* A lone value stands for a list of one. */
static int item_count(const Yaml *node)
{
    return node->kind == YAML_LIST ? node->items.count : 1;
}

static const Yaml *item_at(const Yaml *node, int index)
{
    return node->kind == YAML_LIST ? node->items.at[index] : node;
}

static bool read_ints(const Option *option, const Yaml *node, Ints *list, Diagnostic *error)
{
    *list = ZEROED(Ints, item_count(node));
    for (int i = 0; i < list->count; i++) {
        bool flag = false;
        if (option->kind == OPTION_FLAGS ? !read_bool(option, item_at(node, i), &flag, error)
                                         : !read_int(option, item_at(node, i), &list->at[i], error))
            return false;
        list->at[i] += flag;
    }
    if (option->kind == OPTION_ORDER && !ints_is_permutation(*list))
        return fail(error, node->location, "'%s' takes each of 0 to %d once, not [%s]",
                    option_key(option), list->count - 1, ints_text(*list));
    return true;
}

static bool read_strings(const Option *option, const Yaml *node, Strings *list, Diagnostic *error)
{
    *list = ZEROED(Strings, item_count(node));
    for (int i = 0; i < list->count; i++)
        if (!(option->kind == OPTION_SIZES ? read_size : read_string)(option, item_at(node, i),
                                                                      &list->at[i], error))
            return false;
    return true;
}

static bool store(const Option *option, void *values, const Yaml *node, Diagnostic *error)
{
    void *field = (char *)values + option->offset;
    switch (option->kind) {
    case OPTION_FLAG:
        return read_bool(option, node, field, error);
    case OPTION_SWITCH: {
        bool is_on = false, is_valid = read_bool(option, node, &is_on, error);
        *(int *)field = is_on;
        return is_valid;
    }
    case OPTION_INT:
        return read_int(option, node, field, error);
    case OPTION_STRING:
        return read_string(option, node, field, error);
    case OPTION_CHOICE:
        return read_choice(option, node, field, error);
    case OPTION_INTS:
    case OPTION_FLAGS:
    case OPTION_ORDER:
        return read_ints(option, node, field, error);
    case OPTION_STRINGS:
    case OPTION_SIZES:
    case OPTION_PATHS:
        return read_strings(option, node, field, error);
    case OPTION_YAML:
    case OPTION_MATCHER:
        *(const Yaml **)field = node;
        break;
    }
    return true;
}

static void set_default(const Option *option, void *values)
{
    void *field = (char *)values + option->offset;
    if (option->fallback) {
        Diagnostic error;
        const Yaml *node = option_read_value(option, option->fallback, &error);
        bool is_valid = node && store(option, values, node, &error);
        assert(is_valid);
        (void)is_valid;
    } else if (option->kind == OPTION_INT) {
        *(int64_t *)field = UNSET;
    } else if (option->kind == OPTION_CHOICE || option->kind == OPTION_SWITCH) {
        *(int *)field = -1;
    }
}

OptionGroup option_group(const char *title, const Option *table, size_t values_size)
{
    void *values = arena_alloc(values_size);
    for (const Option *option = table; option && option->field; option++)
        set_default(option, values);
    return (OptionGroup){title, table, values};
}

static bool unknown_key(OptionGroups groups, const Yaml *entry, Diagnostic *error)
{
    Strings keys = {0};
    for (int i = 0; i < groups.count; i++)
        for (const Option *option = groups.at[i].table; option && option->field; option++)
            PUSH(keys, option_key(option));
    return fail(error, entry->key_location, "unknown key '%s'%s", entry->key,
                suggestion(entry->key, keys, "", formatted("; the keys are %s", joined(keys))));
}

bool options_from_yaml(OptionGroups groups, const Yaml *map, Diagnostic *error)
{
    if (map->kind != YAML_MAP && map->kind != YAML_NOTHING)
        return fail(error, map->location, "expected options, written as 'key: value'");
    for (int i = 0; i < map->items.count; i++) {
        const Yaml *entry = map->items.at[i];
        void *values;
        const Option *option = option_find(groups, entry->key, &values);
        if (!option)
            return unknown_key(groups, entry, error);
        if (!store(option, values, entry, error))
            return false;
    }
    return true;
}

bool option_is_set(const Option *option, const void *values)
{
    const void *value = (const char *)values + option->offset;
    if (option_is_list(option))
        return ((const Ints *)value)->count > 0;
    union {
        bool flag;
        int choice;
        int64_t number;
        const void *pointer;
    } unset = {.number = 0};
    Option alone = *option;
    alone.offset = 0;
    set_default(&alone, &unset);
    size_t size = option->kind == OPTION_FLAG     ? sizeof unset.flag
                  : option->kind == OPTION_CHOICE ? sizeof unset.choice
                  : option->kind == OPTION_SWITCH ? sizeof unset.choice
                  : option->kind == OPTION_INT    ? sizeof unset.number
                                                  : sizeof unset.pointer;
    return memcmp(value, &unset, size) != 0;
}
