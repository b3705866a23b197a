/* One table per program describes its options, and drives flags, YAML and --help alike. */
#pragma once

#include <stddef.h>

#include "support/yaml.h"

/* An OPTION_INT that was not given and has no default. */
#define UNSET INT64_MIN

typedef enum {
    OPTION_FLAG,    /* bool */
    OPTION_INT,     /* int64_t, not negative */
    OPTION_STRING,  /* const char *, or NULL */
    OPTION_CHOICE,  /* int: the position in `choices`, or -1 */
    OPTION_INTS,    /* Ints, none negative */
    OPTION_FLAGS,   /* Ints, each 0 or 1 */
    OPTION_ORDER,   /* Ints that form a permutation */
    OPTION_STRINGS, /* Strings */
    OPTION_SIZES,   /* Strings, each a number that is not negative or a value's name */
} OptionKind;

typedef struct {
    const char *field; /* the key and the flag are this with - for _, less a trailing _ */
    OptionKind kind;
    size_t offset;
    const char *help;
    const char *fallback;       /* the default, written as on the command line */
    const char *const *choices; /* ended by NULL */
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
