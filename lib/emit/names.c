#include "emit/names.h"

#include <assert.h>
#include <string.h>

#include "support/intern.h"
#include "support/share.h"
#include "target/rows/template.h"

/* Leaves room for suffixes within the 255 characters that every linker takes. */
enum { MAX_IDENTIFIER = 200 };

typedef struct {
    Strings headers;
    Map header_of, is_reserved;
    const char *library; /* names between spaces */
} KnownNames;

static void add_words(Map *map, const Yaml *words, const char *value)
{
    const char *rest = words->text;
    for (const char *word; (word = next_identifier(&rest));)
        map_put(map, word, value);
}

static const KnownNames *known_names(void)
{
    static KnownNames known;
    if (known.library)
        return &known;
    Diagnostic error;
    const Yaml *file = yaml_read(share_source("c/names.yaml"), &error);
    assert(file);
    const Yaml *headers = yaml_get(file, "headers");
    for (int i = 0; i < headers->items.count; i++) {
        PUSH(known.headers, headers->items.at[i]->key);
        add_words(&known.header_of, headers->items.at[i], LAST(known.headers));
    }
    add_words(&known.is_reserved, yaml_get(file, "keywords"), "keyword");
    add_words(&known.is_reserved, yaml_get(file, "macros"), "macro");
    known.library = formatted(" %s ", yaml_get(file, "library")->text);
    return &known;
}

Strings standard_headers(void)
{
    return known_names()->headers;
}

const char *header_declaring(const char *name)
{
    return map_get(&known_names()->header_of, name);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool has_reserved_prefix(const char *name)
{
    static const char *const prefixes[] = {"_", "ir_", "IR_", "INT", "UINT"};
    for (int i = 0; i < COUNT_OF(prefixes); i++)
        if (!strncmp(name, prefixes[i], strlen(prefixes[i])) && strchr(name, '_'))
            return true;
    return false;
}

const char *local_identifier(const char *name)
{
    Text text = {0};
    for (const char *c = name; *c && text.length < MAX_IDENTIFIER; c++)
        text_char(&text, is_word_character(*c) ? *c : '_');
    name = text_finish(&text);
    if (!*name || is_digit(*name) || has_reserved_prefix(name))
        name = formatted("v%s%s", *name == '_' || is_digit(*name) ? "" : "_", name);
    bool is_taken = map_get(&known_names()->is_reserved, name) || header_declaring(name);
    return is_taken ? formatted("%s_", name) : name;
}

const char *global_identifier(const char *name)
{
    name = local_identifier(name);
    return strstr(known_names()->library, formatted(" %s ", name)) ? formatted("%s_", name) : name;
}

bool is_identifier(const char *name)
{
    const char *rest = name;
    return next_identifier(&rest) == intern_string(name);
}

static const char *past_literal(const char *code)
{
    const char quote = *code++;
    while (*code && *code != quote)
        code += *code == '\\' && code[1] ? 2 : 1;
    return *code ? code + 1 : code;
}

const char *next_identifier(const char **code)
{
    const char *c = *code;
    while (*c) {
        const char *start = c;
        if (*c == '"' || *c == '\'') {
            c = past_literal(c);
        } else if (c[0] == '/' && c[1] == '*') {
            c = strstr(c + 2, "*/");
            c = c ? c + 2 : start + strlen(start);
        } else if (*c == '.' || is_digit(*c)) { /* a number or a member */
            for (c++; is_word_character(*c);)
                c++;
        } else if (is_word_character(*c)) {
            while (is_word_character(*c))
                c++;
            *code = c;
            return intern(start, (size_t)(c - start));
        } else {
            c++;
        }
    }
    *code = c;
    return NULL;
}

const char *comment_text(const char *text)
{
    Text out = {0};
    for (const char *c = text; *c; c++) {
        text_char(&out, *c >= ' ' && *c <= '~' && *c != '\\' ? *c : '_');
        /* The ends of a comment, and the trigraphs. */
        if (!strncmp(c, "*/", 2) || !strncmp(c, "/*", 2) || !strncmp(c, "??", 2))
            text_char(&out, ' ');
    }
    return text_finish(&out);
}

const char *string_literal(const char *bytes, size_t length)
{
    Text out = {0};
    text_char(&out, '"');
    for (size_t i = 0; i < length; i++) {
        char c = bytes[i];
        if (c == '\n')
            text_add(&out, "\\n");
        else if (c == '"' || c == '\\' || (c == '?' && i && bytes[i - 1] == '?'))
            text_printf(&out, "\\%c", c);
        else if (c < ' ' || c > '~')
            text_printf(&out, "\\%03o", (unsigned char)c);
        else
            text_char(&out, c);
    }
    text_char(&out, '"');
    return text_finish(&out);
}
