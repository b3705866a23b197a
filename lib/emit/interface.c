/* The names of the public functions and of their parameters. */
#include <string.h>

#include "emit/names.h"
#include "emit/unit.h"
#include "ir/syntax.h"

static const char *const companions[] = {"_shape", "_workspace_size", "_with_workspace",
                                         "_check_weights"};

static bool is_free(const Unit *unit, const char *name)
{
    for (int i = 0; i < COUNT_OF(companions); i++)
        if (map_get(&unit->taken, formatted("%s%s", name, companions[i])))
            return false;
    return !map_get(&unit->taken, name);
}

static const char *take_public_name(Unit *unit, const char *wanted)
{
    const char *name = wanted;
    while (!is_free(unit, name))
        name = formatted("%s_%d", wanted, ++unit->renamed);
    map_put(&unit->taken, name, name);
    for (int i = 0; i < COUNT_OF(companions); i++)
        map_put(&unit->taken, formatted("%s%s", name, companions[i]), name);
    return name;
}

Interfaces name_interfaces(Unit *unit, const char *prefix)
{
    Interfaces interfaces = ZEROED(Interfaces, unit->module.entries.count);
    /* Names that need no change choose first. */
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < interfaces.count; i++) {
            const Entry *entry = interfaces.at[i].entry = &unit->module.entries.at[i];
            const char *wanted = public_c_name(entry->name, entry->signature, prefix);
            bool is_unchanged = wanted == formatted("%s%s", prefix ? prefix : "", entry->name);
            if (is_unchanged == !pass)
                interfaces.at[i].name = take_public_name(unit, wanted);
        }
    }
    return interfaces;
}

const char *result_name(const Entry *entry, int position)
{
    return entry->signature->num_results > 1 ? formatted("result%d", position) : "result";
}

static const char *operand_name(const Entry *entry, Parameter parameter)
{
    if (parameter.is_result)
        return result_name(entry, parameter.position);
    const char *name = op_body(entry->function->op)->arguments.at[parameter.position]->name;
    return name ? name : formatted("arg%d", parameter.position);
}

void name_parameters(const Unit *unit, Interface *interface)
{
    Code scope = {.globals = &unit->taken};
    interface->parameters = public_parameters(interface->entry->signature);
    for (int i = 0; i < interface->parameters.count; i++) {
        Parameter parameter = interface->parameters.at[i];
        const char *name = operand_name(interface->entry, parameter);
        if (parameter.kind == PARAMETER_SIZE || parameter.kind == PARAMETER_STRIDE)
            name = formatted("%s_%s%d", name, parameter.kind == PARAMETER_SIZE ? "dim" : "stride",
                             parameter.dim);
        PUSH(interface->names, code_name(&scope, name));
    }
    interface->weights = code_name(&scope, "weights");
    interface->weights_size = code_name(&scope, "weights_size");
}

void describe_interface(const Interface *interface, Text *out)
{
    const Entry *entry = interface->entry;
    Text text = {0};
    write_wrapped(&text, 0,
                  comment_text(formatted("@%s%s", entry->name, type_text(entry->signature))));
    for (const char *line = text.bytes, *end; (end = strchr(line, '\n')); line = end + 1)
        text_printf(out, " * %.*s\n", (int)(end - line), line);
    text_free(&text);
}
