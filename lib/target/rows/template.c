/* Looks rows up and expands the references in them, each on first use. */
#include "target/rows/template.h"

#include <string.h>

#include "support/intern.h"

/* A user's tables may refer to each other in any way. Past these a row counts as missing. */
enum { MAX_DEPTH = 64, MAX_LENGTH = 1 << 14 };

static const char missing[] = "";
static int depth;

void rows_define(Rows *rows, const char *key, const char *text)
{
    map_put(&rows->expanded, intern_string(key), text);
}

static const char *with_wildcard(const char *text, const char *word)
{
    Text out = {0};
    for (const char *star; (star = strstr(text, "$*")); text = star + 2) {
        text_bytes(&out, text, (size_t)(star - text));
        text_add(&out, word);
    }
    text_add(&out, text);
    return text_finish(&out);
}

/* "reduce *" stands for "reduce addf" and its like. A row written as ~ hides later ones. */
static const char *written_row(const Rows *rows, const char *key)
{
    const char *space = strrchr(key, ' ');
    const char *pattern = space ? formatted("%.*s *", (int)(space - key), key) : NULL;
    for (int i = 0; i < rows->tables.count; i++) {
        const Yaml *exact = yaml_get(rows->tables.at[i], key);
        const Yaml *found = exact || !pattern ? exact : yaml_get(rows->tables.at[i], pattern);
        if (found && found->kind != YAML_TEXT)
            return NULL;
        if (found)
            return exact ? found->text : with_wildcard(found->text, space + 1);
    }
    return NULL;
}

/* Where the bracket that `text` is inside of closes, or its next comma stands. */
static const char *end_of_argument(const char *text)
{
    for (int open = 0; *text && (open || !strchr(",)}", *text)); text++)
        open += bracket_step(*text);
    return text;
}

static const char *referenced_row(Rows *rows, const char *reference)
{
    const char *colon = strchr(reference, ':');
    if (!colon)
        return row(rows, reference);
    return row(rows->related(rows, intern(reference, (size_t)(colon - reference))), colon + 1);
}

static const char *expand(Rows *rows, const char *text);

/* `*text` is at the "${". A row that has arguments takes those in the parentheses after it. */
static const char *read_reference(Rows *rows, const char **text)
{
    const char *end = strchr(*text, '}');
    const char *found =
        end ? referenced_row(rows, intern(*text + 2, (size_t)(end - *text - 2))) : NULL;
    if (!found)
        return NULL;
    *text = end + 1;
    if (!strchr(found, '$') || **text != '(')
        return found;
    Strings arguments = {0};
    while (**text == '(' || **text == ',') {
        const char *start = *text + 1 + strspn(*text + 1, " \n");
        *text = end_of_argument(start);
        if (*text != start)
            PUSH(arguments, expand(rows, intern(start, (size_t)(*text - start))));
    }
    return *(*text)++ == ')' ? fill(found, arguments) : NULL;
}

/* References are filled in like arguments, so that they too get the parentheses they need. */
static const char *expand(Rows *rows, const char *text)
{
    Text template = {0};
    Strings parts = {0};
    while (*text && (!parts.count || LAST(parts))) {
        if (*text != '$') {
            text_char(&template, *text++);
            continue;
        }
        text_printf(&template, "$%d", parts.count);
        size_t length = text[1] == '@' ? 2 : 1 + strspn(text + 1, "0123456789");
        if (text[1] == '{') {
            PUSH(parts, read_reference(rows, &text));
        } else {
            PUSH(parts, intern(text, length));
            text += length;
        }
        /* Ends the placeholder's number, in case a digit follows. */
        if (LAST(parts) && *text >= '0' && *text <= '9') {
            length = strspn(text, "0123456789");
            LAST(parts) = formatted("%s%.*s", LAST(parts), (int)length, text);
            text += length;
        }
    }
    const char *expanded = fill(text_finish(&template), parts);
    return expanded && strlen(expanded) <= MAX_LENGTH ? expanded : NULL;
}

/* A helper is a comment, if any, and a function. Its row becomes a call. */
static const char *define_helper(Rows *rows, const char *text)
{
    const char *comment_end = strncmp(text, "/*", 2) ? NULL : strstr(text, "*/\n");
    const char *function = comment_end ? comment_end + 3 : text;
    const char *end = strchr(function, '('), *start = end;
    while (start && start > function && is_word_character(start[-1]))
        start--;
    if (start == end)
        return NULL;
    const char *name = intern(start, (size_t)(end - start));
    map_put(rows->helpers, name,
            formatted("%.*s%sstatic inline %s", (int)(function - text), text,
                      rows->lanes ? "IR_TARGET " : "", function));
    return formatted("%s($@)", name);
}

const char *row(Rows *rows, const char *key)
{
    if (!rows || depth >= MAX_DEPTH)
        return NULL;
    key = intern_string(key);
    const char *found = map_get(&rows->expanded, key);
    if (found)
        return found == missing ? NULL : found;
    map_put(&rows->expanded, key, missing);
    const char *written = written_row(rows, key);
    depth++;
    found = written ? expand(rows, written) : NULL;
    depth--;
    if (found && strchr(written, '\n'))
        found = define_helper(rows, found);
    if (found)
        map_put(&rows->expanded, key, found);
    return found;
}
