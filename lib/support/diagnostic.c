#include "support/diagnostic.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "support/mapping.h"

static Source *sources;
static void (*note_listener)(const Diagnostic *);

const Source *source_from_text(const char *name, const char *text, size_t length)
{
    size_t mark = length >= 3 && !memcmp(text, "\xEF\xBB\xBF", 3) ? 3 : 0;
    Source *source = NEW(Source);
    *source = (Source){name, text + mark, length - mark, mark, sources};
    sources = source;
    return source;
}

static Piece read_rest(FILE *file)
{
    Text *text = NEW(Text);
    char buffer[1 << 16];
    size_t count;
    do {
        count = fread(buffer, 1, sizeof buffer, file);
        text_bytes(text, buffer, count);
    } while (count == sizeof buffer);
    return (Piece){text->bytes, text->length};
}

const Source *source_read(const char *path, Diagnostic *error)
{
    bool is_stdin = !path || !strcmp(path, "-");
    const char *name = is_stdin ? "<stdin>" : path;
    FILE *file = is_stdin ? stdin : fopen(path, "rb");
    if (!file) {
        fail(error, NULL, "cannot open %s: %s", name, strerror(errno));
        return NULL;
    }
    Piece text = map_large_file(file);
    if (!text.bytes)
        text = read_rest(file);
    bool read = !ferror(file) || fail(error, NULL, "cannot read %s: %s", name, strerror(errno));
    if (!is_stdin)
        fclose(file);
    return read ? source_from_text(name, text.bytes, text.size) : NULL;
}

bool vfail(Diagnostic *error, Location location, const char *format, va_list arguments)
{
    Text message = {0};
    text_vprintf(&message, format, arguments);
    *error = (Diagnostic){location, text_finish(&message)};
    return false;
}

bool fail(Diagnostic *error, Location location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfail(error, location, format, arguments);
    va_end(arguments);
    return false;
}

bool locate_error(Diagnostic *error, Location location)
{
    if (!error->location)
        error->location = location;
    return false;
}

void on_note(void (*listener)(const Diagnostic *))
{
    note_listener = listener;
}

void note(Location location, const char *format, ...)
{
    if (!note_listener)
        return;
    Diagnostic diagnostic;
    va_list arguments;
    va_start(arguments, format);
    vfail(&diagnostic, location, format, arguments);
    va_end(arguments);
    note_listener(&diagnostic);
}

static const Source *source_holding(Location location)
{
    for (const Source *source = sources; location && source; source = source->next)
        if ((uintptr_t)location - (uintptr_t)source->text <= source->length)
            return source;
    return NULL;
}

/* Notes come mostly in source order, so counting resumes from the last one. */
static size_t line_number(const Source *source, Location location)
{
    static struct {
        const Source *source;
        Location at;
        size_t line;
    } last;
    if (last.source != source) {
        last.source = source;
        last.at = source->text;
        last.line = 1;
    }
    for (; last.at < location; last.at++)
        last.line += *last.at == '\n';
    for (; last.at > location; last.at--)
        last.line -= last.at[-1] == '\n';
    return last.line;
}

/* Input may hold anything; control characters must not reach a terminal. */
static void add_printable(Text *out, const char *start, const char *end)
{
    for (const char *c = start; c < end; c++)
        text_char(out, (unsigned char)*c < ' ' && *c != '\t' && *c != '\n' ? (char)'?' : *c);
}

static void render_excerpt(Text *out, const Source *source, const char *line, Location location)
{
    enum { CONTEXT = 100 };
    const char *start = location - line > CONTEXT ? location - CONTEXT : line;
    const char *end = location;
    while (end < source->text + source->length && end - location < CONTEXT && *end != '\n' &&
           *end != '\r')
        end++;
    add_printable(out, start, end);
    text_char(out, '\n');
    for (const char *c = start; c < location; c++)
        if (((unsigned char)*c & 0xC0) != 0x80)
            text_char(out, *c == '\t' ? '\t' : ' ');
    text_add(out, "^\n");
}

void render_diagnostic(Text *out, const Diagnostic *diagnostic, const char *severity,
                       const char *program, bool with_excerpt)
{
    Location location = diagnostic->location;
    const Source *source = source_holding(location);
    const char *line = location;
    if (source) {
        while (line > source->text && line[-1] != '\n')
            line--;
        text_printf(out, "%s:%zu:%td", source->name, line_number(source, location),
                    location - line + 1);
    } else {
        text_add(out, program);
    }
    text_printf(out, ": %s: ", severity);
    add_printable(out, diagnostic->message, strchr(diagnostic->message, '\0'));
    if (source)
        text_printf(out, " [%s]", program);
    text_char(out, '\n');
    if (source && with_excerpt)
        render_excerpt(out, source, line, location);
}
