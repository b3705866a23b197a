#include "target/rows/outline.h"

#include <assert.h>
#include <string.h>

#include "support/intern.h"

typedef struct {
    const char *start, *end;
    const Yaml *parsed;
} OutlineEntry;

Outline *outline_section(const Source *file, const char *section)
{
    Outline *outline = NEW(Outline);
    outline->file = file->name;
    const char *line = strstr(file->text, formatted("\n%s:\n", section));
    OutlineEntry *entry = NULL;
    for (line = line ? strchr(line + 1, '\n') + 1 : ""; *line == ' ' || *line == '\n';) {
        if (line[0] == ' ' && line[2] != ' ' && line[2] != '#') {
            PUSH(outline->keys, intern(line + 2, strcspn(line + 2, ":")));
            map_put(&outline->entries, LAST(outline->keys), entry = NEW(OutlineEntry));
            entry->start = line;
        }
        line = strchr(line, '\n') + 1;
        if (entry)
            entry->end = line;
    }
    return outline;
}

const Yaml *outline_get(const Outline *outline, const char *key)
{
    OutlineEntry *entry = map_get(&outline->entries, intern_string(key));
    if (entry && !entry->parsed) {
        Diagnostic error;
        size_t length = (size_t)(entry->end - entry->start);
        const Yaml *map = yaml_read(
            source_from_text(outline->file, intern(entry->start, length), length), &error);
        assert(map);
        entry->parsed = map->items.at[0];
    }
    return entry ? entry->parsed : NULL;
}
