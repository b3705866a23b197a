/* Breaks a long statement where a person would: in the outermost brackets, after a comma or sign.
 */
#include <string.h>

#include "emit/code.h"
#include "support/integer.h"
#include "target/rows/template.h"

enum { COLUMNS = 100, LEAST_ROOM = 40, CONTINUATION = 4, MAX_OPEN = 64 };

/* Where the text stands after some of its characters. */
typedef struct {
    int depth;
    int open_columns[MAX_OPEN]; /* just inside each bracket that is open */
    char quote;                 /* that ends the literal or (as '/') the comment, or 0 */
    bool is_escaped;
} Position;

static void advance(Position *at, const char *c, int column)
{
    if (at->is_escaped)
        at->is_escaped = false;
    else if (at->quote == '/')
        at->quote = c[0] == '*' && c[1] == '/' ? 0 : '/';
    else if (at->quote && *c == '\\')
        at->is_escaped = true;
    else if (at->quote)
        at->quote = *c == at->quote ? 0 : at->quote;
    else if (*c == '"' || *c == '\'' || (c[0] == '/' && c[1] == '*'))
        at->quote = *c;
    else if (bracket_step(*c) > 0)
        at->open_columns[min_int(at->depth++, MAX_OPEN - 1)] = column + 1;
    else if (bracket_step(*c) < 0 && at->depth)
        at->depth--;
}

/* How bad a break at this space is; -1 where there can be none. */
static int cost_of_break(const Position *at, const char *space)
{
    if (at->quote || *space != ' ' || !strchr(",;=+-*/%?:&|^<>", space[-1]))
        return -1;
    bool is_assignment = space[-1] == '=' && !at->depth;
    return 4 * at->depth + (is_assignment             ? 6
                            : strchr(",;", space[-1]) ? 0
                            : space[-1] == '*'        ? 3
                                                      : 2);
}

/* The length of the next line. If no break fits, the first that there is. */
static int line_length(Position at, const char *text, int column)
{
    int best = 0, best_cost = 0, i = 0;
    for (; text[i] && (column + i <= COLUMNS || !best); i++) {
        int cost = i ? cost_of_break(&at, text + i) : -1;
        /* A break that leaves the line nearly empty gains little. */
        cost += cost >= 0 && i < LEAST_ROOM / 3 ? 8 : 0;
        if (cost >= 0 && (!best || cost <= best_cost)) {
            best = i;
            best_cost = cost;
        }
        advance(&at, text + i, column + i);
    }
    return !best || column + i <= COLUMNS ? i : best;
}

/* Lines up continuations with their brackets, or hangs them all. False if the room runs out. */
static bool write_lines(Text *out, int indent, const char *text, bool lines_up)
{
    Position at = {0};
    for (int column = indent; *text;) {
        if (lines_up && column > indent + CONTINUATION && column > COLUMNS - LEAST_ROOM)
            return false;
        int length = line_length(at, text, column);
        text_printf(out, "%*s%.*s\n", column, "", length, text);
        for (int i = 0; text[length] && i < length; i++)
            advance(&at, text + i, column + i);
        text += length + (text[length] == ' ');
        column = at.depth && lines_up ? at.open_columns[min_int(at.depth, MAX_OPEN) - 1]
                                      : indent + CONTINUATION;
    }
    return true;
}

void write_wrapped(Text *out, int indent, const char *text)
{
    size_t start = out->length;
    if (write_lines(out, indent, text, true))
        return;
    out->length = start;
    write_lines(out, indent, text, false);
}
