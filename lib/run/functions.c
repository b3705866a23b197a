#include "run/functions.h"

#include <string.h>

#include "support/options.h"

const char *argument_label(const Op *function, int index)
{
    const char *name = op_body(function)->arguments.at[index]->name;
    return name ? formatted("argument %d (%%%s)", index, name) : formatted("argument %d", index);
}

static void collect_functions(const Op *module, bool only_public, Ops *functions)
{
    FOR_OPS (op, op_body(module)) {
        if (op->kind == BUILTIN_MODULE)
            collect_functions(op, only_public, functions);
        else if (op->kind == FUNC_FUNC && op_body(op) && (!only_public || is_public(op)))
            PUSH(*functions, op);
    }
}

Ops defined_functions(const Op *module)
{
    Ops functions = {0};
    collect_functions(module, false, &functions);
    return functions;
}

Ops public_functions(const Op *module)
{
    Ops functions = {0};
    collect_functions(module, true, &functions);
    return functions;
}

static Op *function_named(Ops functions, const char *name)
{
    for (int i = 0; i < functions.count; i++)
        if (!strcmp(symbol_name(functions.at[i]), name))
            return functions.at[i];
    return NULL;
}

static const char *choices_text(Ops functions)
{
    enum { MOST_LISTED = 8 };
    Text text = {0};
    text_add(&text, "; choose with --entry from");
    for (int i = 0; i < functions.count && i < MOST_LISTED; i++)
        text_printf(&text, "%s @%s", i ? "," : "", symbol_name(functions.at[i]));
    text_add(&text, functions.count > MOST_LISTED ? "..." : "");
    return text_finish(&text);
}

static Op *find_named_entry(const Op *module, Ops functions, const char *name, Diagnostic *error)
{
    Op *found = function_named(functions, name);
    if (found)
        return found;
    Strings names = {0};
    for (int i = 0; i < functions.count; i++)
        PUSH(names, symbol_name(functions.at[i]));
    fail(error, module->location, "no function @%s is defined%s", name,
         suggestion(name, names, "", choices_text(functions)));
    return NULL;
}

Op *find_entry(const Op *module, const char *name, Diagnostic *error)
{
    Ops functions = defined_functions(module), exported = public_functions(module);
    if (!functions.count) {
        fail(error, module->location, "there is nothing to run: no function has a body");
        return NULL;
    }
    if (name)
        return find_named_entry(module, functions, name + (name[0] == '@'), error);
    Ops candidates = exported.count ? exported : functions;
    Op *found = function_named(functions, "main");
    if (!found)
        found = candidates.count == 1 ? candidates.at[0] : function_named(candidates, "entry");
    if (!found)
        fail(error, module->location, "there is no @main%s", choices_text(candidates));
    return found;
}
