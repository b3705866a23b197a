#include <string.h>

#include "ir/syntax.h"
#include "transform/common/symbols.h"
#include "transform/match/replace.h"

typedef struct {
    const char *with;
} MatchOptions;

static const Option options[] = {
    OPTION(MatchOptions, with, STRING, "replace each op by this one", .value_name = "IR"),
    {0},
};

static Op *read_pattern(const MatchOptions *chosen, Diagnostic *error)
{
    return read_lone_op(source_from_text("with", chosen->with, strlen(chosen->with)), error);
}

static bool check(const void *given, Diagnostic *error)
{
    const MatchOptions *chosen = given;
    return !chosen->with || read_pattern(chosen, error);
}

/* Read once for the whole step. `check` has shown that it can be. */
static const Op *pattern_of(const Context *context, const MatchOptions *chosen)
{
    if (!map_get(context->shared, chosen))
        map_put(context->shared, chosen, read_pattern(chosen, &(Diagnostic){0}));
    return map_get(context->shared, chosen);
}

/* The driver has set the tag. */
static bool leave_alone(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    (void)op;
    (void)given;
    (void)why;
    return true;
}

static bool wants_alike(const Context *context, Op *op, const void *given)
{
    const Op *pattern = pattern_of(context, given);
    return !strcmp(op->name, pattern->name) && symbol_name(op) == symbol_name(pattern) &&
           can_replace_by_copy(op, pattern, &(Diagnostic){0});
}

static bool prepare_replace(const Context *context, Ops *ops, const void *given, Diagnostic *why)
{
    return check_replacements(*ops, pattern_of(context, given), why);
}

static bool replace(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)why;
    return replace_by_copy(op, pattern_of(context, given));
}

static const Row rows[] = {
    {"list", .wants = wants_structured},
    {"tag", "set-tag!", .wants = wants_structured, .apply = leave_alone, .skips_cleanup = true},
    {"replace", "with!", .wants = wants_alike, .prepare = prepare_replace, .apply = replace,
     .skips_cleanup = true},
    {0},
};

const Step match_step = {
    .name = "match",
    .summary = "list, tag or replace the chosen ops",
    .options = options,
    .options_size = sizeof(MatchOptions),
    .rows = rows,
    .check = check,
};
