#include "schedule/schedule.h"

#include <string.h>

#include "schedule/registry.h"

static const Step *find_step(const char *name, Location location, Diagnostic *error)
{
    Strings names = {0};
    for (const Step *const *step = all_steps; *step; step++) {
        if (!strcmp((*step)->name, name))
            return *step;
        PUSH(names, (*step)->name);
    }
    fail(error, location, "unknown step '%s'%s", name,
         suggestion(strncmp(name, "ir-", 3) ? name : name + 3, names, "",
                    "; a step is a filter's name without ir-"));
    return NULL;
}

/* A bare name, as in `- vectorize`, is a step without options. */
static bool split_entry(const Yaml *entry, const char **name, ScheduledStep *step,
                        Diagnostic *error)
{
    if (entry->kind == YAML_TEXT) {
        *name = entry->text;
        *step = (ScheduledStep){.options = NEW(Yaml), .location = entry->location};
        return true;
    }
    if (entry->kind != YAML_MAP || !entry->items.count)
        return fail(error, entry->location, "expected a step, as in '- tile: {sizes: [6, 16]}'");
    const Yaml *options = entry->items.at[0];
    if (entry->items.count > 1)
        return fail(error, entry->items.at[1]->key_location,
                    "indent '%s' further if it is an option of %s, or start a new step with '-'",
                    entry->items.at[1]->key, options->key);
    *name = options->key;
    *step = (ScheduledStep){.options = options, .location = options->key_location};
    return true;
}

static bool read_step(const Yaml *entry, ScheduledStep *scheduled, Diagnostic *error)
{
    const char *name = "";
    if (!split_entry(entry, &name, scheduled, error))
        return false;
    const Step *step = find_step(name, scheduled->location, error);
    if (!step)
        return false;
    OptionGroups groups = {0};
    PUSH(groups, option_group(NULL, step_options(step), step_options_size(step)));
    PUSH(groups, option_group(NULL, match_options, sizeof(Match)));
    PUSH(groups, option_group(NULL, context_options, sizeof(ContextOptions)));
    scheduled->call =
        (StepCall){.step = step, .options = groups.at[0].values, .match = groups.at[1].values};
    scheduled->context_options = groups.at[2].values;
    scheduled->groups = groups;
    if (!options_from_yaml(groups, scheduled->options, error))
        return false;
    const char *target = scheduled->context_options->target;
    return ((!target || target_find(target, error)) && check_step(&scheduled->call, error)) ||
           locate_error(error, scheduled->location);
}

bool read_schedule(const Yaml *list, Schedule *schedule, Diagnostic *error)
{
    if (list->kind != YAML_LIST)
        return fail(error, list->location,
                    "expected a list of steps, as in '- tile: {sizes: [6, 16]}', or [] for none");
    *schedule = ZEROED(Schedule, list->items.count);
    for (int i = 0; i < schedule->count; i++)
        if (!read_step(list->items.at[i], &schedule->at[i], error))
            return false;
    return true;
}

bool run_scheduled_step(Schedule schedule, int index, Op *module, Diagnostic *error)
{
    ScheduledStep *step = &schedule.at[index];
    return (apply_context_options(step->context_options, module, error) &&
            run_step(&step->call, module, error)) ||
           fail(error, error->location ? error->location : step->location, "step %d (%s): %s",
                index + 1, step->call.step->name, error->message);
}

bool run_schedule(Schedule schedule, Op *module, Diagnostic *error)
{
    for (int i = 0; i < schedule.count; i++)
        if (!run_scheduled_step(schedule, i, module, error))
            return false;
    return true;
}
