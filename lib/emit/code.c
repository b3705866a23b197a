#include "emit/code.h"

#include <string.h>

#include "emit/names.h"
#include "support/intern.h"

enum { INDENT = 4 };

typedef enum { DECLARATION, STATEMENT, OPENING, MIDDLE, CLOSING, LABEL } LineKind;

typedef struct Line {
    const char *text;
    struct Variable **reads;
    struct Line *unless; /* a line that does the same and more, and replaces this one if kept */
    struct Line *earlier_assignment; /* to the same variable */
    int num_reads, depth;
    LineKind kind;
    bool is_kept;
} Line;
typedef VEC(Line *) Lines;

typedef struct Variable {
    const char *name, *base;
    int64_t earlier_suffix; /* of `base`, to restore when the scope ends */
    Line *last_assignment;
    bool is_read;
} Variable;

const char *code_name(Code *code, const char *wanted)
{
    Variable *variable = NEW(Variable);
    const char *name = variable->base = local_identifier(wanted);
    int64_t suffix = variable->earlier_suffix = map_get_int(&code->last_suffix, name);
    const char *joint = variable->base[strlen(name) - 1] == '_' ? "" : "_";
    while (map_get(&code->by_name, name) || map_get(code->globals, name))
        name = formatted("%s%s%lld", variable->base, joint, (long long)++suffix);
    map_put_int(&code->last_suffix, variable->base, suffix);
    map_put(&code->by_name, name, variable);
    PUSH(code->visible, variable);
    return variable->name = name;
}

static void add_line(Code *code, LineKind kind, const char *assigned, const char *text)
{
    static VEC(Variable *) reads;
    Variable *variable = assigned ? map_get(&code->by_name, assigned) : NULL;
    reads.count = 0;
    for (const char *rest = text, *name; (name = next_identifier(&rest));) {
        Variable *read = map_get(&code->by_name, name);
        if (read && read != variable)
            PUSH(reads, read);
    }
    Line *line = NEW(Line);
    *line = (Line){.text = text,
                   .reads = arena_copy(reads.at, (size_t)reads.count * sizeof(Variable *)),
                   .num_reads = reads.count,
                   .depth = code->scope_starts.count + (kind <= STATEMENT || kind == CLOSING),
                   .kind = kind,
                   .is_kept = !variable};
    if (variable) {
        line->earlier_assignment = variable->last_assignment;
        variable->last_assignment = line;
    }
    PUSH(code->lines, line);
}

void code_statement(Code *code, const char *text)
{
    add_line(code, STATEMENT, NULL, text);
}

void code_declaration(Code *code, const char *name, const char *text)
{
    add_line(code, DECLARATION, name, text);
}

void code_assignment(Code *code, const char *name, const char *text)
{
    add_line(code, STATEMENT, name, text);
}

void code_call(Code *code, const char *declared, const char *name, const char *call)
{
    code_declaration(code, name, formatted("%s = %s;", declared, call));
    Line *declaration = LAST(code->lines);
    code_statement(code, formatted("%s;", call));
    LAST(code->lines)->unless = declaration;
}

void code_label(Code *code, const char *text)
{
    add_line(code, LABEL, NULL, text);
}

void code_enter_scope(Code *code)
{
    PUSH(code->scope_starts, code->visible.count);
}

static void leave_scope(Code *code)
{
    while (code->visible.count > LAST(code->scope_starts)) {
        const Variable *variable = code->visible.at[--code->visible.count];
        map_put(&code->by_name, variable->name, NULL);
        map_put_int(&code->last_suffix, variable->base, variable->earlier_suffix);
    }
    code->scope_starts.count--;
}

void code_head(Code *code, const char *head)
{
    add_line(code, OPENING, NULL, *head ? formatted("%s {", head) : "{");
}

void code_open(Code *code, const char *head)
{
    code_enter_scope(code);
    code_head(code, head);
}

void code_reopen(Code *code, const char *head)
{
    leave_scope(code);
    code_enter_scope(code);
    add_line(code, MIDDLE, NULL, formatted("} %s {", head));
}

void code_close(Code *code)
{
    leave_scope(code);
    add_line(code, CLOSING, NULL, "}");
}

static void keep_what_is_read(const Code *code)
{
    Lines work = {0};
    for (int i = 0; i < code->lines.count; i++)
        if (code->lines.at[i]->is_kept)
            PUSH(work, code->lines.at[i]);
    while (work.count) {
        const Line *line = work.at[--work.count];
        for (int i = 0; i < line->num_reads; i++) {
            Variable *variable = line->reads[i];
            Line *assignment = variable->is_read ? NULL : variable->last_assignment;
            variable->is_read = true;
            for (; assignment; assignment = assignment->earlier_assignment) {
                assignment->is_kept = true;
                PUSH(work, assignment);
            }
        }
    }
}

/* Without an `else` that has nothing in it. */
static Lines kept_lines(const Code *code)
{
    keep_what_is_read(code);
    Lines lines = {0};
    for (int i = 0; i < code->lines.count; i++) {
        Line *line = code->lines.at[i];
        if (line->kind == CLOSING && lines.count && LAST(lines)->kind == MIDDLE)
            lines.count--;
        if (line->is_kept && !(line->unless && line->unless->is_kept))
            PUSH(lines, line);
    }
    return lines;
}

static bool has_kind(Lines lines, int at, LineKind kind)
{
    return at >= 0 && at < lines.count && lines.at[at]->kind == kind;
}

/* Blocks stand apart, and so do several declarations from the several statements that use them. */
static bool starts_paragraph(Lines lines, int at)
{
    LineKind kind = lines.at[at]->kind, before = at ? lines.at[at - 1]->kind : OPENING;
    if (before == OPENING || before == MIDDLE || before == LABEL || kind == CLOSING ||
        kind == MIDDLE)
        return false;
    bool is_outer_loop = lines.at[at]->depth == 1 && !strncmp(lines.at[at]->text, "for ", 4);
    if (before == CLOSING || kind == LABEL || is_outer_loop)
        return true;
    if (kind == before || !has_kind(lines, at - 2, before))
        return false;
    return kind != STATEMENT || has_kind(lines, at + 1, kind);
}

/* A block of one short statement needs no braces, unless it is all of an `if` with an `else`. */
static bool is_bare_block(Lines lines, int at)
{
    return has_kind(lines, at, OPENING) && lines.at[at]->text[1] &&
           has_kind(lines, at + 1, STATEMENT) && has_kind(lines, at + 2, CLOSING);
}

static void write_lines(Lines lines, Text *out)
{
    for (int i = 0; i < lines.count; i++) {
        const Line *line = lines.at[i];
        bool is_guard = is_bare_block(lines, i) && !strncmp(line->text, "if ", 3);
        bool is_attached =
            is_guard && (is_bare_block(lines, i - 3) || has_kind(lines, i - 1, DECLARATION));
        if (starts_paragraph(lines, i) && !is_attached)
            text_char(out, '\n');
        if (line->kind == LABEL) /* a directive would end where it is broken */
            text_printf(out, "%*s%s\n", INDENT * line->depth, "", line->text);
        else if (is_bare_block(lines, i))
            write_wrapped(out, INDENT * line->depth, intern(line->text, strlen(line->text) - 2));
        else if (!is_bare_block(lines, i - 2))
            write_wrapped(out, INDENT * line->depth, line->text);
    }
}

void code_write(Code *code, const char *signature, Strings parameters, Text *out)
{
    Lines lines = kept_lines(code);
    write_wrapped(out, 0, signature);
    text_add(out, "{\n");
    for (int i = 0; i < parameters.count; i++)
        if (!((Variable *)map_get(&code->by_name, parameters.at[i]))->is_read)
            text_printf(out, "%*s(void)%s;\n", INDENT, "", parameters.at[i]);
    write_lines(lines, out);
    text_add(out, "}\n");
}

const char *comma_list(Strings items)
{
    Text text = {0};
    for (int i = 0; i < items.count; i++) {
        text_add(&text, i ? ", " : "");
        text_add(&text, items.at[i]);
    }
    return text_finish(&text);
}

const char *declarator(const char *type, const char *name)
{
    return formatted("%s%s%s", type, type[strlen(type) - 1] == '*' ? "" : " ", name);
}
