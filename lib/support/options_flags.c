/* The command-line spelling of options: flags to a YAML map and back, and --help. */
#include "support/options.h"

#include <getopt.h>
#include <string.h>

#include "support/intern.h"

static Yaml *text_node(const char *text, size_t length)
{
    Yaml *node = NEW(Yaml);
    *node = (Yaml){.kind = YAML_TEXT, .text = intern(text, length)};
    return node;
}

/* Commas inside brackets, as in memref<4xf32, 1>, do not end an item. */
static size_t item_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (text[length] != ',' || depth > 0); length++) {
        bool is_arrow = length && text[length - 1] == '-' && text[length] == '>';
        depth += strchr("<([{", text[length]) != NULL;
        depth -= strchr(">)]}", text[length]) != NULL && !is_arrow;
    }
    return length;
}

static Yaml *split_at_commas(const char *text)
{
    Yaml *list = NEW(Yaml);
    list->kind = YAML_LIST;
    for (bool has_more = *text; has_more;) {
        text += strspn(text, " ");
        size_t length = item_length(text);
        PUSH(list->items, text_node(text, length));
        has_more = text[length];
        text += length + has_more;
    }
    return list;
}

Yaml *option_read_value(const Option *option, const char *text, Diagnostic *error)
{
    bool splits = option_is_list(option) && option->kind != OPTION_PATHS;
    if (option->kind >= OPTION_YAML || (splits && *text == '['))
        return yaml_read(
            source_from_text(formatted("--%s", option_key(option)), text, strlen(text)), error);
    if (splits)
        return split_at_commas(text);
    Yaml *node = text_node(text, strlen(text));
    if (option->kind != OPTION_PATHS)
        return node;
    Yaml *list = split_at_commas("");
    PUSH(list->items, node);
    return list;
}

/* getopt_long's tables. A long flag gives FIRST_LONG plus its position. */
enum { OPERAND = 1, FIRST_LONG = 256 };
typedef struct {
    VEC(struct option) longs;
    VEC(const Option *) options;
    Strings names;
    Text letters;
} Flags;

static void add_flag(Flags *flags, const Option *option, const char *name, int argument)
{
    PUSH(flags->longs, (struct option){name, argument, NULL, FIRST_LONG + flags->names.count});
    PUSH(flags->options, option);
    PUSH(flags->names, name);
}

static Flags flags_of(OptionGroups groups)
{
    Flags flags = {0};
    text_add(&flags.letters, "-:");
    for (int i = 0; i < groups.count; i++) {
        for (const Option *option = groups.at[i].table; option && option->field; option++) {
            bool is_flag = option_is_flag(option);
            add_flag(&flags, option, option_key(option),
                     is_flag ? optional_argument : required_argument);
            if (is_flag)
                add_flag(&flags, option, formatted("no-%s", option_key(option)), no_argument);
            if (option->letter)
                text_printf(&flags.letters, "%c%s", option->letter, is_flag ? "" : ":");
        }
    }
    PUSH(flags.longs, (struct option){0});
    return flags;
}

/* Lists of words grow with each use of their flag; otherwise the last use wins. */
static bool record(Yaml *map, const Option *option, const char *text, Diagnostic *error)
{
    Yaml *value = option_read_value(option, text, error);
    if (!value)
        return false;
    value->key = option_key(option);
    Yaml *earlier = yaml_get(map, value->key);
    if (!earlier)
        PUSH(map->items, value);
    else if (option->kind == OPTION_STRINGS || option->kind == OPTION_PATHS)
        PUSH_ALL(earlier->items, value->items);
    else
        *earlier = *value;
    return true;
}

/* Abbreviations are refused, so that a new option never breaks a script. */
static bool read_long_flag(const Flags *flags, Yaml *map, const char *word, int code,
                           Diagnostic *error)
{
    const char *name = intern(word + 2, strcspn(word + 2, "="));
    int at = 0;
    while (at < flags->names.count && flags->names.at[at] != name)
        at++;
    if (at == flags->names.count)
        return fail(error, NULL, "unknown flag '--%s'%s", name,
                    suggestion(name, flags->names, "--", ""));
    if (code < FIRST_LONG)
        return fail(error, NULL, "--%s %s value", name, code == ':' ? "needs a" : "takes no");
    const char *implied = flags->longs.at[at].has_arg == no_argument ? "false" : "true";
    return record(map, flags->options.at[at], optarg ? optarg : implied, error);
}

static bool read_short_flag(const Flags *flags, Yaml *map, const char *word, int code,
                            Diagnostic *error)
{
    if (code == ':')
        return fail(error, NULL, "-%c needs a value", optopt);
    for (int i = 0; i < flags->options.count; i++) {
        const Option *option = flags->options.at[i];
        if (option->letter == code)
            return record(map, option, option_is_flag(option) ? "true" : optarg, error);
    }
    return fail(error, NULL, "unknown flag '%s'%s", word,
                word[2] ? suggestion(word + 1, flags->names, "--", "") : "");
}

Yaml *options_read_flags(OptionGroups groups, int argc, char **argv, Strings *operands,
                         Diagnostic *error)
{
    Flags flags = flags_of(groups);
    const char *letters = text_finish(&flags.letters);
    Yaml *map = NEW(Yaml);
    map->kind = YAML_MAP;
    while (optind < argc) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, letters, flags.longs.at, NULL);
        if (code == -1)
            break;
        if (code == OPERAND)
            PUSH(*operands, optarg);
        else if (!(word[1] == '-' ? read_long_flag : read_short_flag)(&flags, map, word, code,
                                                                      error))
            return NULL;
    }
    for (; optind < argc; optind++)
        PUSH(*operands, argv[optind]);
    return map;
}

static const char *value_text(const Option *option, const Yaml *value)
{
    if (!option_is_list(option) && option->kind < OPTION_YAML)
        return value->text;
    Text text = {0};
    bool is_plain = option->kind < OPTION_YAML;
    int count = value->kind == YAML_LIST ? value->items.count : 1;
    for (int i = 0; is_plain && i < count; i++) {
        const char *item = (value->kind == YAML_LIST ? value->items.at[i] : value)->text;
        is_plain = !strpbrk(item, ", <>()[]{}");
        text_printf(&text, "%s%s", i ? "," : "", item);
    }
    if (!is_plain) {
        bool needs_brackets = option_is_list(option) && value->kind != YAML_LIST;
        text_free(&text);
        text_add(&text, needs_brackets ? "[" : "");
        yaml_write(&text, value);
        text_add(&text, needs_brackets ? "]" : "");
    }
    return text_finish(&text);
}

static void add_arguments(Strings *arguments, const Option *option, const Yaml *value)
{
    if (option->kind == OPTION_PATHS && value->kind == YAML_LIST) {
        for (int i = 0; i < value->items.count; i++)
            add_arguments(arguments, option, value->items.at[i]);
    } else if (!option_is_flag(option)) {
        PUSH(*arguments, formatted("--%s", option_key(option)));
        PUSH(*arguments, option->kind == OPTION_PATHS ? value->text : value_text(option, value));
    } else if (!strcmp(value->text, "true") || !strcmp(value->text, "false")) {
        PUSH(*arguments, formatted("--%s%s", *value->text == 'f' ? "no-" : "", option_key(option)));
    } else {
        PUSH(*arguments, formatted("--%s=%s", option_key(option), value->text));
    }
}

Strings options_as_flags(OptionGroups groups, const Yaml *map)
{
    Strings arguments = {0};
    for (int i = 0; i < map->items.count; i++)
        add_arguments(&arguments, option_find(groups, map->items.at[i]->key, NULL),
                      map->items.at[i]);
    return arguments;
}

enum { HELP_COLUMN = 30, HELP_WIDTH = 80 };

static void add_wrapped(Text *out, const char *words)
{
    for (size_t column = HELP_COLUMN; *words; words += strspn(words, " ")) {
        size_t length = strcspn(words, " ");
        if (column > HELP_COLUMN && column + 1 + length > HELP_WIDTH) {
            text_printf(out, "\n%*s", HELP_COLUMN, "");
            column = HELP_COLUMN;
        }
        text_printf(out, " %.*s", (int)length, words);
        column += 1 + length;
        words += length;
    }
    text_char(out, '\n');
}

static const char *help_synopsis(const Option *option)
{
    static const char *const value_names[] = {
        [OPTION_FLAG] = "",          [OPTION_SWITCH] = "",     [OPTION_INT] = "N",
        [OPTION_STRING] = "NAME",    [OPTION_CHOICE] = "WORD", [OPTION_INTS] = "N,...",
        [OPTION_FLAGS] = "0|1,...",  [OPTION_ORDER] = "N,...", [OPTION_STRINGS] = "NAME,...",
        [OPTION_SIZES] = "N,...",    [OPTION_PATHS] = "FILE",  [OPTION_YAML] = "YAML",
        [OPTION_MATCHER] = "MATCHER"};
    bool is_on = option_is_flag(option) && (option->fallback || option->kind != OPTION_FLAG);
    return formatted("  %s--%s%s %s", option->letter ? formatted("-%c, ", option->letter) : "",
                     is_on ? "[no-]" : "", option_key(option),
                     option->value_name ? option->value_name : value_names[option->kind]);
}

static void add_help(Text *out, const Option *option)
{
    const char *synopsis = help_synopsis(option);
    text_printf(out, "%-*s", HELP_COLUMN, synopsis);
    if (strlen(synopsis) > HELP_COLUMN)
        text_printf(out, "\n%*s", HELP_COLUMN, "");
    Text words = {0};
    text_add(&words, option->help);
    for (int i = 0; option->choices && option->choices[i]; i++)
        text_printf(&words, "%s %s", i ? "," : ":", option->choices[i]);
    if (option->fallback)
        text_printf(&words, " (default: %s)", option->fallback);
    add_wrapped(out, text_finish(&words));
}

void options_help(Text *out, OptionGroups groups)
{
    for (int i = 0; i < groups.count; i++) {
        const Option *option = groups.at[i].table;
        if (option && option->field && groups.at[i].title)
            text_printf(out, "\n%s:\n", groups.at[i].title);
        for (; option && option->field; option++)
            add_help(out, option);
    }
}
