/* One table per program describes its options, and drives flags, YAML and --help alike. */
#pragma once

#include <stddef.h>

#include "support/yaml.h"

/* An OPTION_INT that was not given and has no default. */
#define UNSET INT64_MIN

typedef enum {
    OPTION_FLAG,    /* bool */
    OPTION_SWITCH,  /* int: a flag that is -1 unless it is given */
    OPTION_INT,     /* int64_t, not negative */
    OPTION_STRING,  /* const char *, or NULL */
    OPTION_CHOICE,  /* int: the position in `choices`, or -1 */
    OPTION_INTS,    /* Ints, none negative */
    OPTION_FLAGS,   /* Ints, each 0 or 1 */
    OPTION_ORDER,   /* Ints that form a permutation */
    OPTION_STRINGS, /* Strings */
    OPTION_SIZES,   /* Strings, each a number that is not negative or a value's name */
    OPTION_PATHS,   /* Strings; on the command line one per flag, commas and all */
    OPTION_YAML,    /* const Yaml *, or NULL; on the command line written as YAML */
    OPTION_MATCHER, /* the same, as the first field of a step's Matcher */
} OptionKind;

typedef struct {
    const char *field; /* the key and the flag are this with - for _, less a trailing _ */
    OptionKind kind;
    size_t offset;
    const char *help;
    const char *fallback;       /* the default, written as on the command line */
    const char *const *choices; /* ended by NULL */
    const char *value_name;     /* for --help, if the kind's own does not say enough */
    char letter;                /* of a short flag */
} Option;

/* A table is an array of these, ended by {0}. Further fields follow the help: `.fallback = "1"`. */
#define OPTION(Struct, member, KIND, ...)                                                          \
    {                                                                                              \
        .field = #member, .kind = OPTION_##KIND, .offset = offsetof(Struct, member),               \
        .help = __VA_ARGS__                                                                        \
    }
#define CHOICES(...)                                                                               \
    .choices = (const char *const[])                                                               \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

/* A table and the struct that it fills. A program or a step reads several at once. */
typedef struct {
    const char *title;   /* for --help */
    const Option *table; /* may be NULL */
    void *values;
} OptionGroup;
typedef VEC(OptionGroup) OptionGroups;

/* The group with every value at its default. */
OptionGroup option_group(const char *title, const Option *table, size_t values_size);
/* Sets the options that `map` has a key for. An empty document sets none. */
bool options_from_yaml(OptionGroups groups, const Yaml *map, Diagnostic *error);

/* The flags as the map that an option file would hold, or NULL. Other arguments go to `operands`.
 */
Yaml *options_read_flags(OptionGroups groups, int argc, char **argv, Strings *operands,
                         Diagnostic *error);
/* The reverse: the arguments that say what `map`, which `options_from_yaml` accepts, says. */
Strings options_as_flags(OptionGroups groups, const Yaml *map);
void options_help(Text *out, OptionGroups groups);

/* "set-tag" */
const char *option_key(const Option *option);
/* NULL if no group has the key. `values` may be NULL; it receives the group's struct. */
const Option *option_find(OptionGroups groups, const char *key, void **values);
/* It takes no value, and has a --no- form. */
bool option_is_flag(const Option *option);
bool option_is_list(const Option *option);
/* Its value in the struct `values` is not its default. */
bool option_is_set(const Option *option, const void *values);
/* "; did you mean 'sizes'?", with `prefix` before the word; `otherwise` if no candidate is close.
 */
const char *suggestion(const char *word, Strings candidates, const char *prefix,
                       const char *otherwise);
/* What the value of a flag stands for, or NULL. */
Yaml *option_read_value(const Option *option, const char *text, Diagnostic *error);
