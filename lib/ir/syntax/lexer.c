/* Tokens, and the errors that name them. */
#include <string.h>

#include "ir/syntax/parser_state.h"
#include "ir/syntax/scripts.h"

void syntax_error(Parser *p, Location location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfail(p->error, location, format, arguments);
    va_end(arguments);
    longjmp(p->on_error, 1);
}

bool at_end(const Parser *p)
{
    return p->at == p->source->text + p->source->length;
}

void expected(Parser *p, const char *what)
{
    enum { LONGEST_SHOWN = 40 };
    unsigned char first = (unsigned char)*p->at;
    if (at_end(p))
        syntax_error(p, p->at, "expected %s, but the input ends here", what);
    if (first == 0xC2 && p->at[1] == '\xA0')
        syntax_error(p, p->at, "expected %s, found a no-break space; use a plain one", what);
    if (first < ' ' || first > '~')
        syntax_error(
            p, p->at,
            "expected %s, found the byte 0x%02X; only ASCII may stand outside strings and comments",
            what, first);
    int length = 1;
    bool is_word = continues_keyword(*p->at) || strchr("%^#!@", first);
    while (is_word && length < LONGEST_SHOWN && continues_keyword(p->at[length]))
        length++;
    syntax_error(p, p->at, "expected %s, found '%.*s'", what, length, p->at);
}

void advance(Parser *p, const char *to)
{
    for (;;) {
        while (*to == ' ' || *to == '\n' || *to == '\t' || *to == '\r')
            to++;
        if (to[0] != '/' || to[1] != '/')
            break;
        to += strcspn(to, "\n\r");
    }
    p->at = to;
}

void descend(Parser *p)
{
    if (++p->depth > p->deepest)
        p->deepest = p->depth;
    if (p->depth > MAX_NESTING)
        syntax_error(p, p->at, "this is nested more than %d deep, which is the limit", MAX_NESTING);
}

void ascend(Parser *p)
{
    p->depth--;
}

Location here(Parser *p)
{
    return p->at;
}

/* Where `token` ends if it is next and is not the start of a longer one, else NULL. */
static inline const char *match(const char *at, const char *token)
{
    if (*at != *token)
        return NULL;
    for (at++, token++; *token; at++, token++)
        if (*at != *token)
            return NULL;
    char last = at[-1];
    if (last == '-'   ? *at == '>'
        : last == '{' ? at[0] == '-' && at[1] == '#'
                      : continues_keyword(last) && continues_keyword(*at))
        return NULL;
    return at;
}

bool peek(Parser *p, const char *token)
{
    return match(p->at, token) != NULL;
}

bool accept(Parser *p, const char *token)
{
    const char *end = match(p->at, token);
    if (end)
        advance(p, end);
    return end != NULL;
}

void expect(Parser *p, const char *token)
{
    if (!accept(p, token))
        expected(p, formatted("'%s'", token));
}

bool list_begin(Parser *p, const char *open, const char *close)
{
    expect(p, open);
    return !accept(p, close);
}

bool list_next(Parser *p, const char *close)
{
    if (accept(p, ","))
        return true;
    if (!accept(p, close))
        expected(p, formatted("',' or '%s'", close));
    return false;
}

size_t keyword_length(const char *at)
{
    size_t length = starts_keyword(*at);
    while (length && continues_keyword(at[length]))
        length++;
    return length;
}

size_t name_length(const char *at)
{
    size_t length = 1;
    if (is_digit(at[1]))
        while (is_digit(at[length]))
            length++;
    else
        while (continues_name(at[length]))
            length++;
    return length;
}

const char *parse_keyword(Parser *p)
{
    size_t length = keyword_length(p->at);
    if (!length)
        expected(p, "a name");
    const char *word = intern(p->at, length);
    advance(p, p->at + length);
    return word;
}

const char *parse_sigil_name(Parser *p, const char *sigil)
{
    size_t length = *p->at == *sigil ? name_length(p->at) : 0;
    if (length < 2)
        expected(p, formatted("a name such as %sx", sigil));
    const char *name = intern(p->at, length);
    advance(p, p->at + length);
    return name;
}

const char *string_end(Parser *p, const char *at)
{
    for (const char *end = at + 1;; end += 2) {
        end += strcspn(end, "\"\\\n");
        if (*end == '"')
            return end + 1;
        if (*end != '\\' || !end[1])
            syntax_error(p, at, "this string has no closing quote on its line");
    }
}

/* Adds the character that the escape at `at` stands for, and returns the escape's end. */
static const char *read_escape(Parser *p, const char *at)
{
    static const char letters[] = "nt\"\\", meanings[] = "\n\t\"\\";
    const char *letter = strchr(letters, at[1]);
    if (letter) {
        text_char(&p->text, meanings[letter - letters]);
        return at + 2;
    }
    if (hex_value(at[1]) < 0 || hex_value(at[2]) < 0)
        syntax_error(p, at, "unknown escape; write \\\\, \\\", \\n, \\t or two hexadecimal digits");
    text_char(&p->text, (char)(hex_value(at[1]) * 16 + hex_value(at[2])));
    return at + 3;
}

Attr *parse_string(Parser *p)
{
    if (*p->at != '"')
        expected(p, "a string");
    const char *end = string_end(p, p->at);
    if (end - p->at > INT32_MAX)
        syntax_error(p, p->at, "this string is longer than 2 GB, which is the limit");
    p->text.length = 0;
    for (const char *at = p->at + 1; *at != '"';) {
        size_t plain = strcspn(at, "\"\\");
        text_bytes(&p->text, at, plain);
        at = at[plain] == '\\' ? read_escape(p, at + plain) : at + plain;
    }
    advance(p, end);
    return attr_intern((struct AttrData){.kind = ATTR_STRING,
                                         .count = (int)p->text.length,
                                         .text = intern(p->text.bytes, p->text.length)});
}

const char *parse_key(Parser *p)
{
    if (*p->at != '"')
        return parse_keyword(p);
    Location location = p->at;
    Attr *string = parse_string(p);
    if (!string->count || strlen(string->text) != (size_t)string->count)
        syntax_error(p, location, "a name cannot be empty or hold a NUL");
    return string->text;
}

const char *parse_symbol_name(Parser *p)
{
    if (*p->at != '@' || !(p->at[1] == '"' || starts_keyword(p->at[1])))
        expected(p, "a symbol such as @name");
    p->at++;
    return parse_key(p);
}

bool peek_integer(Parser *p)
{
    return is_digit(*p->at) || peek(p, "-");
}

uint64_t parse_magnitude(Parser *p)
{
    const char *at = p->at;
    if (!is_digit(*at))
        expected(p, "an integer");
    bool is_hex = at[0] == '0' && at[1] == 'x' && hex_value(at[2]) >= 0;
    uint64_t value = 0;
    for (at += is_hex ? 2 : 0; is_hex ? hex_value(*at) >= 0 : is_digit(*at); at++)
        if (__builtin_mul_overflow(value, is_hex ? 16 : 10, &value) ||
            __builtin_add_overflow(value, hex_value(*at), &value))
            syntax_error(p, p->at, "this integer does not fit in 64 bits");
    advance(p, at);
    return value;
}

int64_t parse_integer(Parser *p)
{
    Location location = p->at;
    bool negative = accept(p, "-");
    uint64_t magnitude = parse_magnitude(p);
    if (magnitude > (uint64_t)INT64_MAX + negative)
        syntax_error(p, location, "this integer does not fit in 64 bits with a sign");
    return (int64_t)(negative ? -magnitude : magnitude);
}

Ints parse_integers(Parser *p)
{
    Ints values = {0};
    FOR_LIST (p, "[", "]")
        PUSH(values, parse_integer(p));
    return values;
}

const char *find_outside_strings(Parser *p, const char *at, char stop)
{
    const char stops[] = {stop, '"', '/', '\0'};
    for (;;) {
        at += strcspn(at, stops);
        if (*at == '"')
            at = string_end(p, at);
        else if (*at == '/')
            at += at[1] == '/' ? strcspn(at, "\n\r") : 1;
        else
            return at;
    }
}

void skip_location(Parser *p)
{
    if (!accept(p, "loc"))
        return;
    if (*p->at != '(')
        expected(p, "'('");
    const char *at = p->at;
    int depth = 0;
    do {
        at += strcspn(at, "()\"");
        if (!*at)
            syntax_error(p, p->at, "this location has no closing ')'");
        depth += (*at == '(') - (*at == ')');
        at = *at == '"' ? string_end(p, at) : at + 1;
    } while (depth);
    advance(p, at);
}
