#include "schedule/rows.h"

#include <string.h>

#include "support/integer.h"

/* `do` is stored just after the step's own struct. */
static size_t choice_offset(const Step *step)
{
    return (size_t)round_up((int64_t)step->options_size, sizeof(int));
}

size_t step_options_size(const Step *step)
{
    return choice_offset(step) + sizeof(int);
}

const Option *step_options(const Step *step)
{
    Strings names = {0};
    for (const Row *row = step->rows; row->name; row++)
        PUSH(names, row->name);
    PUSH(names, NULL);
    VEC(Option) table = {0};
    PUSH(table, (Option){.field = "do",
                         .kind = OPTION_CHOICE,
                         .offset = choice_offset(step),
                         .help = "what to do, if the other options do not say",
                         .choices = names.at});
    for (const Option *option = step->options; option && option->field; option++)
        PUSH(table, *option);
    PUSH(table, (Option){0});
    return table.at;
}

/* What follows the key in the row's `takes`, or NULL if it is not there. */
static const char *after_key(const Row *row, const char *key)
{
    size_t length = strlen(key);
    for (const char *word = row->takes ? row->takes : ""; *word; word += strcspn(word, " ")) {
        word += *word == ' ';
        if (strcspn(word, " !|") == length && !strncmp(word, key, length))
            return word + length;
    }
    return NULL;
}

static bool has_an_alternative(const Step *step, const Row *row, const void *options)
{
    for (const Option *option = step->options; option->field; option++) {
        const char *mark = after_key(row, option_key(option));
        if (mark && *mark == '|' && option_is_set(option, options))
            return true;
    }
    return false;
}

/* The first option that is given but not taken (or needed but not given), or NULL. */
static const char *misfit(const Step *step, const Row *row, const void *options, bool sets_tag,
                          bool given)
{
    for (const Option *option = step->options; option && option->field; option++) {
        const char *mark = after_key(row, option_key(option));
        bool is_needed =
            mark && (*mark == '!' || (*mark == '|' && !has_an_alternative(step, row, options)));
        if (option_is_set(option, options) == given && (given ? !mark : is_needed))
            return option_key(option);
    }
    /* Every step has this option. Any row that edits takes it, and a row may need it. */
    bool is_misfit = given ? sets_tag && !row->apply : !sets_tag && after_key(row, "set-tag");
    return is_misfit ? "set-tag" : NULL;
}

/* The first row that fits, else the first that only lacks an option, else the first of all. */
static int implied_row(const Step *step, const void *options, bool sets_tag)
{
    int lacking = -1;
    for (int i = 0; step->rows[i].name; i++) {
        if (misfit(step, &step->rows[i], options, sets_tag, true))
            continue;
        if (!misfit(step, &step->rows[i], options, sets_tag, false))
            return i;
        lacking = lacking < 0 ? i : lacking;
    }
    return lacking < 0 ? 0 : lacking;
}

const Row *choose_row(const Step *step, const void *options, bool sets_tag, Diagnostic *error)
{
    int named = *(const int *)((const char *)options + choice_offset(step));
    const Row *chosen = &step->rows[named < 0 ? implied_row(step, options, sets_tag) : named];
    const char *surplus = misfit(step, chosen, options, sets_tag, true),
               *missing = misfit(step, chosen, options, sets_tag, false);
    if (surplus)
        fail(error, NULL, "'%s' is not an option of %s's '%s'; see --help", surplus, step->name,
             chosen->name);
    else if (missing)
        fail(error, NULL, "%s's '%s' needs the option '%s'", step->name, chosen->name, missing);
    return surplus || missing ? NULL : chosen;
}

bool has_options(const Step *step, const void *options)
{
    return misfit(step, &(Row){0}, options, false, true) != NULL;
}
