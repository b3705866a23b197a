/*
 * One file for several targets. Each target's code is printed as if it were alone and then given
 * names of its own; the public functions call the first variant that the processor can run.
 */
#include <string.h>

#include "emit/names.h"
#include "emit/unit.h"
#include "support/intern.h"
#include "target/description.h"

static bool is_intrinsic_helper(const Unit *unit, const char *name)
{
    return !strcmp(name, "IR_TARGET") || map_get(&unit->target->intrinsics->helpers, name);
}

/* A global is shared, unless the variants disagree on it. */
static bool is_own_name(const Unit *unit, const char *name)
{
    const char *definition = map_get(&unit->definitions, name);
    if (!definition)
        return map_get(&unit->taken, name) || !strcmp(name, "main");
    for (const Unit *other = unit->earlier; other; other = other->earlier) {
        const char *rival = map_get(&other->definitions, name);
        if (rival && strcmp(rival, definition) != 0)
            return true;
    }
    return false;
}

static const char *variant_name(const Unit *unit, const char *name)
{
    if (is_intrinsic_helper(unit, name))
        return formatted("%s_%s", name, unit->target->name);
    return is_own_name(unit, name) ? formatted("ir_%s_%s", unit->target->name, name) : name;
}

/* The words of a directive, and members, are not names at file scope. */
static bool may_be_renamed(const char *code, const char *word)
{
    const char *line = word;
    while (line > code && line[-1] != '\n')
        line--;
    return strncmp(line + strspn(line, " "), "#pragma", 7) != 0 &&
           (word - code < 2 || strncmp(word - 2, "->", 2) != 0);
}

const char *as_variant(const Unit *unit, const char *code, const char *defined)
{
    if (!unit->is_variant)
        return code;
    Text out = {0};
    const char *copied = code, *rest = code;
    for (const char *name; (name = next_identifier(&rest));) {
        const char *word = rest - strlen(name);
        bool is_local = defined && name != defined && !is_intrinsic_helper(unit, name);
        if (is_local || variant_name(unit, name) == name || !may_be_renamed(code, word))
            continue;
        text_bytes(&out, copied, (size_t)(word - copied));
        text_add(&out, variant_name(unit, name));
        copied = rest;
    }
    text_add(&out, copied);
    return text_finish(&out);
}

static const PublicFunction *counterpart(const Unit *unit, const PublicFunction *function)
{
    return map_get(&unit->public_by_name, function->name);
}

static const char *call_in(const Unit *unit, const PublicFunction *function)
{
    return formatted("%s(%s)", variant_name(unit, function->name), comma_list(function->names));
}

static const char *detection(const Unit *unit)
{
    return formatted("IR_RUNS_%s", unit->target->name);
}

static void print_choice(Code *code, Units units, const PublicFunction *function)
{
    for (int i = 0; i < units.count; i++) {
        bool is_last = i + 1 == units.count;
        if (!is_last)
            code_open(code, formatted("if (%s)", detection(units.at[i])));
        code_statement(code, formatted("return %s;", call_in(units.at[i], function)));
        if (!is_last)
            code_close(code);
    }
}

/* The most that any variant needs, so that the answer does not depend on the processor. */
static void print_largest(Code *code, Units units, const PublicFunction *function)
{
    const char *most = code_name(code, "most");
    code_declaration(code, NULL, formatted("size_t %s = 0;", most));
    for (int i = 0; i < units.count; i++) {
        const char *call = call_in(units.at[i], function), *bytes = code_name(code, "bytes");
        if (counterpart(units.at[i], function)->needs_target && i + 1 < units.count)
            call = FILL("$0 ? $1 : 0", detection(units.at[i]), call);
        code_declaration(code, NULL, formatted("const size_t %s = %s;", bytes, call));
        code_statement(code, FILL("$0 = $1 > $0 ? $1 : $0;", most, bytes));
    }
    code_statement(code, formatted("return %s;", most));
}

static bool check_agreement(Units units, const PublicFunction *function, Diagnostic *error)
{
    for (int i = 1; i < units.count; i++) {
        const PublicFunction *other = counterpart(units.at[i], function);
        if (!other || other->types != function->types)
            return fail(error, function->location,
                        "%s would take other arguments on %s than on %s; compile each target "
                        "to a file of its own",
                        function->name, units.at[i]->target->name, units.at[0]->target->name);
    }
    return true;
}

bool write_dispatchers(Units units, Text *out, Diagnostic *error)
{
    const Unit *first = units.at[0];
    for (int i = 0; i + 1 < units.count; i++)
        text_printf(out, "%s#define %s (%s)\n", i ? "" : "\n", detection(units.at[i]),
                    units.at[i]->target->intrinsics->detect);
    for (int i = 0; i < first->public_functions.count; i++) {
        const PublicFunction *function = first->public_functions.at[i];
        if (!check_agreement(units, function, error))
            return false;
        Code code = {.globals = &first->taken};
        for (int j = 0; j < function->names.count; j++)
            code_name(&code, function->names.at[j]);
        (function->gives_size ? print_largest : print_choice)(&code, units, function);
        text_char(out, '\n');
        code_write(&code, function->signature, (Strings){0}, out);
    }
    return true;
}
