/*
 * Fuzzes the readers of YAML, option files, schedules and flags. A document is offered as a
 * schedule and as the option file of every step. What a step accepts, it must accept as flags too.
 */
#include <getopt.h>

#include "mutator.h"
#include "schedule/registry.h"
#include "schedule/schedule.h"

static void check_rewriting(const Yaml *document)
{
    Diagnostic error = {0};
    Text first = {0}, second = {0};
    yaml_write(&first, document);
    document = yaml_read(lasting_source("written", first.bytes, first.length), &error);
    require(document, "written YAML can be read", error.message);
    yaml_write(&second, document);
    require_same(&first, &second, "written YAML is a fixed point");
}

static void check_flags(const ScheduledStep *step)
{
    Strings words = {0}, flags = options_as_flags(step->groups, step->options), operands = {0};
    PUSH(words, "fuzz");
    PUSH_ALL(words, flags);
    Diagnostic error = {0};
    optind = 1;
    Yaml *map = options_read_flags(step->groups, words.count, (char **)words.at, &operands, &error);
    require(map && options_from_yaml(step->groups, map, &error), "options can be given as flags",
            error.message);
    require(!operands.count, "no value is taken for a file", "");
}

static void try_schedule(const Yaml *list)
{
    Schedule schedule;
    Diagnostic error = {0};
    if (!read_schedule(list, &schedule, &error)) {
        render_refusal(&error);
        return;
    }
    for (int i = 0; i < schedule.count; i++)
        check_flags(&schedule.at[i]);
}

/* Such a target would be opened, and a fuzzer has no business with this machine's files. */
static bool names_a_file(const Yaml *node)
{
    const Yaml *target = yaml_get(node, "target");
    bool is_named = target && target->kind == YAML_TEXT && strpbrk(target->text, "/.");
    for (int i = 0; !is_named && i < node->items.count; i++)
        is_named = names_a_file(node->items.at[i]);
    return is_named;
}

static Yaml *holding(YamlKind kind, Yaml *item)
{
    Yaml *node = NEW(Yaml);
    node->kind = kind;
    PUSH(node->items, item);
    return node;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    retire_when_large();
    Diagnostic error = {0};
    Yaml *document = yaml_read(lasting_source("input", bytes, size), &error);
    if (!document) {
        render_refusal(&error);
        return 0;
    }
    check_rewriting(document);
    if (names_a_file(document))
        return 0;
    try_schedule(document);
    for (const Step *const *step = all_steps; *step && document->kind == YAML_MAP; step++) {
        document->key = (*step)->name;
        try_schedule(holding(YAML_LIST, holding(YAML_MAP, document)));
    }
    return 0;
}
