/*
 * Puts arguments into a template. Binary operators are always written between spaces, and unary
 * ones never, which is all that is needed to tell where parentheses belong.
 */
#include <stdlib.h>
#include <string.h>

#include "support/intern.h"
#include "target/rows/template.h"

/* From tight to loose. Compilers want parentheses wherever a BITWISE operator meets another. */
typedef enum { OPERAND, PRODUCT, SUM, COMPARISON, BITWISE, CONDITIONAL, ANYTHING } Binding;

static Binding operator_binding(const char *word, size_t length)
{
    static const struct {
        const char *word;
        Binding binding;
    } operators[] = {
        {"*", PRODUCT},     {"/", PRODUCT},     {"%", PRODUCT},     {"+", SUM},
        {"-", SUM},         {"<", COMPARISON},  {">", COMPARISON},  {"<=", COMPARISON},
        {">=", COMPARISON}, {"==", COMPARISON}, {"!=", COMPARISON}, {"?", CONDITIONAL},
        {":", CONDITIONAL}, {"=", ANYTHING},
    };
    for (int i = 0; i < COUNT_OF(operators); i++)
        if (!strncmp(operators[i].word, word, length) && !operators[i].word[length])
            return operators[i].binding;
    return BITWISE;
}

static Binding loosest_operator(const char *text)
{
    Binding loosest = OPERAND;
    for (int depth = 0; *text; text++) {
        depth += bracket_step(*text);
        size_t length = !depth && *text == ' ' ? strspn(text + 1, "*/%+-<>=!?:&|^") : 0;
        if (length && text[length + 1] == ' ' && operator_binding(text + 1, length) > loosest)
            loosest = operator_binding(text + 1, length);
    }
    return loosest;
}

/* The loosest operator that may stand bare beside one that binds so. */
static Binding allowed_beside(Binding neighbour, bool is_left_operand)
{
    if (neighbour == BITWISE)
        return OPERAND;
    return is_left_operand && neighbour <= SUM ? neighbour : neighbour - 1;
}

static Binding allowed_after(const char *text, size_t end)
{
    if (!end || strchr("([{", text[end - 1]) ||
        (end > 1 && text[end - 2] == ',' && text[end - 1] == ' '))
        return ANYTHING;
    if (text[end - 1] != ' ')
        return OPERAND;
    size_t start = end - 1;
    while (start && text[start - 1] != ' ')
        start--;
    bool is_keyword = is_word_character(text[start]);
    return is_keyword ? ANYTHING
                      : allowed_beside(operator_binding(text + start, end - 1 - start), false);
}

static Binding allowed_before(const char *text)
{
    if (!*text || strchr(")]},;", *text))
        return ANYTHING;
    if (*text != ' ')
        return OPERAND;
    return allowed_beside(operator_binding(text + 1, strcspn(text + 1, " ")), true);
}

static void add_argument(Text *out, const char *argument, const char *rest)
{
    Binding binding = loosest_operator(argument);
    char before = out->length ? out->bytes[out->length - 1] : ' ';
    bool is_prefixed = *argument && strchr("(-!~&*", *argument);
    bool needs_parentheses =
        binding > allowed_after(out->bytes, out->length) || binding > allowed_before(rest) ||
        (before == '-' && *argument == '-') || (is_prefixed && (*rest == '[' || *rest == '.')) ||
        (*argument == '!' && allowed_before(rest) <= SUM);
    text_add(out, needs_parentheses ? "(" : "");
    text_add(out, argument);
    text_add(out, needs_parentheses ? ")" : "");
}

/* The number of the argument that `*text` starts with, which it then skips; or -1. */
static long read_placeholder(const char **text)
{
    if (**text != '$' || (*text)[1] < '0' || (*text)[1] > '9')
        return -1;
    char *end;
    long number = strtol(*text + 1, &end, 10);
    *text = end;
    return number;
}

const char *fill(const char *template, Strings arguments)
{
    for (int i = 0; i < arguments.count; i++)
        if (!arguments.at[i])
            return NULL;
    if (!template)
        return NULL;
    Text out = {0};
    while (*template) {
        long number = read_placeholder(&template);
        if (number >= arguments.count) {
            text_free(&out);
            return NULL;
        }
        if (number >= 0) {
            add_argument(&out, arguments.at[number], template);
        } else if (template[0] == '$' && template[1] == '@') {
            for (int i = 0; i < arguments.count; i++) {
                text_add(&out, i ? ", " : "");
                text_add(&out, arguments.at[i]);
            }
            template += 2;
        } else {
            size_t length = 1 + strcspn(template + 1, "$");
            text_bytes(&out, template, length);
            template += length;
        }
    }
    return text_finish(&out);
}

const char *placeholder(int argument)
{
    return formatted("$%d", argument);
}

Ints argument_uses(const char *template, int count)
{
    Ints uses = ZEROED(Ints, count);
    while (*template) {
        long number = read_placeholder(&template);
        if (number < 0)
            template ++;
        else if (number < count)
            uses.at[number]++;
    }
    return uses;
}
