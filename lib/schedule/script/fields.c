#include "schedule/script/fields.h"

#include <string.h>

#include "support/intern.h"

static const Binding *const families[] = {
#define FAMILY(name) name##_bindings,
#include "schedule/script/families.def"
#undef FAMILY
};

static Strings split_at(const char *text, const char *separator)
{
    Strings parts = {0};
    while (*text) {
        size_t length = strcspn(text, separator);
        PUSH(parts, intern(text, length));
        text += length + (text[length] != '\0');
    }
    return parts;
}

static Field field_of(const char *word)
{
    const char *colon = strchr(word, ':'), *kind = colon ? colon + 1 : word;
    size_t length = strcspn(kind, "?*!");
    return (Field){intern(word, strcspn(word, ":")), intern(kind, length), kind[length]};
}

static Fields fields_of(const char *list)
{
    static Map known;
    Fields *fields = map_get(&known, list);
    if (fields)
        return *fields;
    map_put(&known, list, fields = NEW(Fields));
    Strings words = split_at(list, " ");
    for (int i = 0; i < words.count; i++)
        PUSH(*fields, field_of(words.at[i]));
    return *fields;
}

Fields operand_fields(const Binding *binding)
{
    return fields_of(binding->operands ? binding->operands : "target:op");
}

Fields result_fields(const Binding *binding)
{
    return fields_of(binding->results ? binding->results : "");
}

Fields attribute_fields(const Binding *binding)
{
    return fields_of(binding->attributes ? binding->attributes : "");
}

int find_field(Fields fields, const char *name)
{
    for (int i = 0; i < fields.count; i++)
        if (!strcmp(fields.at[i].name, name))
            return i;
    return -1;
}

bool has_kind(Field field, const char *kind)
{
    return !strcmp(field.kind, kind);
}

Strings field_choices(Field field)
{
    return split_at(strchr(field.kind, '|') ? field.kind : "", "|");
}

Strings script_op_names(void)
{
    Strings names = {0};
    for (int i = 0; i < COUNT_OF(families); i++)
        for (const Binding *binding = families[i]; binding->name; binding++)
            PUSH(names, formatted("transform.%s", binding->name));
    return names;
}

const Binding *find_binding(const char *name)
{
    static Map by_name;
    if (!by_name.count)
        for (int i = 0; i < COUNT_OF(families); i++)
            for (const Binding *binding = families[i]; binding->name; binding++)
                map_put(&by_name, formatted("transform.%s", binding->name), binding);
    return map_get(&by_name, intern_string(name));
}
