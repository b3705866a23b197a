/*
 * Aliases, and the text that is kept without being understood: other dialects' attributes and
 * types, and transform scripts. Such text loses its comments and locations, and has its aliases
 * expanded.
 */
#include <string.h>

#include "ir/syntax/parser_state.h"

/* Printing expands aliases, and each level of them can double the text. */
static void count_expansion(Parser *p, Location location, const Alias *alias)
{
    p->expanded += alias->size;
    if (p->expanded > MAX_ALIAS_GROWTH * p->source->length + MAX_ALIAS_BYTES)
        syntax_error(p, location,
                     "aliases expand to more than %d times the input, which is the limit",
                     MAX_ALIAS_GROWTH);
    int depth = p->depth;
    p->depth += alias->depth - 1;
    descend(p);
    p->depth = depth;
}

static const Alias *accept_defined_alias(Parser *p)
{
    size_t length = name_length(p->at);
    const Alias *alias = p->at[length] == '<' ? NULL : map_get(&p->aliases, intern(p->at, length));
    if (alias) {
        count_expansion(p, p->at, alias);
        p->at += length;
    }
    return alias;
}

const Alias *accept_alias(Parser *p)
{
    size_t length = name_length(p->at);
    if (p->at[length] == '<' || memchr(p->at, '.', length))
        return NULL;
    const Alias *alias = accept_defined_alias(p);
    if (!alias)
        syntax_error(p, p->at, "the alias '%s' is not defined; define it above this line",
                     (const char *)intern(p->at, length));
    advance(p, p->at);
    return alias;
}

void parse_alias_definition(Parser *p)
{
    Location location = p->at;
    const char *name = intern(p->at, name_length(p->at));
    if (!name[1] || strchr(name, '.'))
        syntax_error(p, location, "an alias needs a name, without a dot");
    if (map_get(&p->aliases, name))
        syntax_error(p, location, "the alias '%s' is defined twice; rename one", name);
    advance(p, p->at + strlen(name));
    expect(p, "=");
    Alias *alias = NEW(Alias);
    size_t expanded = p->expanded;
    p->deepest = 0;
    if (*name == '!')
        alias->type = parse_type(p);
    else
        alias->attr = parse_attribute(p);
    alias->size = p->expanded - expanded + (size_t)(p->at - location);
    alias->depth = p->deepest;
    p->expanded = expanded;
    map_put(&p->aliases, name, alias);
}

/* Copies a string, a name or one character to `p->text`, and stops right after it. */
static void copy_token(Parser *p)
{
    const Alias *alias = *p->at == '#' || *p->at == '!' ? accept_defined_alias(p) : NULL;
    if (alias) {
        text_add(&p->text, alias->type ? type_text(alias->type) : attr_text(alias->attr));
        return;
    }
    const char *end = p->at + 1;
    if (*p->at == '"')
        end = string_end(p, p->at);
    else if (strchr("%^#!@", *p->at))
        end = p->at + name_length(p->at);
    else if (starts_keyword(*p->at))
        end = p->at + keyword_length(p->at);
    else if (p->at[0] == '-' && p->at[1] == '>')
        end++;
    /* The #1 of %x#1 is no alias. */
    if (*p->at == '%' && *end == '#')
        end += name_length(end);
    text_bytes(&p->text, p->at, (size_t)(end - p->at));
    p->at = end;
}

static int bracket_step(char c)
{
    return (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
}

/* Within other brackets, < and > may be comparisons. */
static void copy_bracketed(Parser *p, Location start)
{
    for (int angles = 0, brackets = 0;;) {
        brackets += bracket_step(*p->at);
        if (!*p->at || brackets < 0)
            syntax_error(p, start, "the brackets of this do not balance");
        if (!brackets)
            angles += (*p->at == '<') - (*p->at == '>');
        copy_token(p);
        if (!angles && !brackets)
            return;
        Location gap = p->at;
        advance(p, gap);
        if (p->at != gap)
            text_char(&p->text, ' ');
    }
}

const char *parse_foreign(Parser *p)
{
    Location start = p->at;
    p->text.length = 0;
    copy_token(p);
    if (starts_keyword(*start) && *p->at == '[')
        copy_bracketed(p, start);
    if (*p->at == '<')
        copy_bracketed(p, start);
    advance(p, p->at);
    return intern(p->text.bytes, p->text.length);
}

/* Outside all brackets: whether what comes next is no longer part of the op that ends in `last`. */
static bool script_ends(Parser *p, const char *last, bool after_line_break)
{
    if (!*p->at || *p->at == '}' || peek(p, "{-#"))
        return true;
    if (*last == ':' || *last == ',' || (last[0] == '-' && last[1] == '>') || peek(p, "attributes"))
        return false;
    return (after_line_break || *last == '}') &&
           (starts_keyword(*p->at) || strchr("%\"#!", *p->at));
}

static void break_script_line(Parser *p, int depth)
{
    text_char(&p->text, '\n');
    for (int i = bracket_step(*p->at) < 0 || *p->at == '^'; i < depth; i++)
        text_add(&p->text, "  ");
}

Attr *parse_script(Parser *p)
{
    Location start = p->at;
    p->text.length = 0;
    for (int depth = 0;;) {
        Location token = p->at;
        depth += bracket_step(*token);
        if (!*token || depth < 0)
            syntax_error(p, start, "the brackets of this transform script do not balance");
        if (depth > MAX_NESTING)
            syntax_error(p, token, "this is nested more than %d deep, which is the limit",
                         MAX_NESTING);
        copy_token(p);
        Location gap = p->at;
        advance(p, gap);
        if (peek(p, "loc") && p->at[3] == '(' && *token != '=') {
            skip_location(p);
            gap = p->at;
            while (gap[-1] != ')' && gap[-1] != '\n')
                gap--;
            gap -= gap[-1] == '\n';
        }
        size_t width = (size_t)(p->at - gap);
        bool line_break = memchr(gap, '\n', width) || memchr(gap, '\r', width);
        if (!depth && script_ends(p, token, line_break))
            return string_attr(p->text.bytes);
        if (line_break)
            break_script_line(p, depth);
        else if (width)
            text_char(&p->text, ' ');
    }
}
