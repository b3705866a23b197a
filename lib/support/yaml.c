/* Builds the tree from libyaml's events, which, unlike its loader, lets limits apply early. */
#include "support/yaml.h"

#include <string.h>
#include <yaml.h>

#include "support/intern.h"
#include "support/map.h"

enum { MAX_DEPTH = 64, MAX_ALIASED_NODES = 1 << 20 };

typedef struct {
    Yaml *node;
    int64_t size; /* in nodes, with its own aliases expanded */
    int height;
} Anchor;

typedef struct {
    const Source *source;
    Diagnostic *error;
    yaml_parser_t parser;
    yaml_event_t event;
    Map anchors;
    int64_t nodes, aliased_nodes;
    int depth, deepest;
    size_t cursor_character, cursor_byte;
} Reader;

static Yaml *read_node(Reader *reader);

/* libyaml counts characters, and a Location counts bytes. */
static Location location_of(Reader *reader, yaml_mark_t mark)
{
    const char *text = reader->source->text;
    if (mark.index < reader->cursor_character)
        reader->cursor_character = reader->cursor_byte = 0;
    while (reader->cursor_character < mark.index && reader->cursor_byte < reader->source->length) {
        do
            reader->cursor_byte++;
        while (((unsigned char)text[reader->cursor_byte] & 0xC0) == 0x80);
        reader->cursor_character++;
    }
    return text + reader->cursor_byte;
}

static bool report_syntax_error(Reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        checked_memory(NULL);
    if (parser->error == YAML_READER_ERROR)
        return fail(reader->error, reader->source->text + parser->problem_offset,
                    "invalid YAML: %s; save the file as UTF-8 text", parser->problem);
    Location at = location_of(reader, parser->problem_mark);
    if (*at == '\t')
        return fail(reader->error, at, "invalid YAML: a tab cannot indent; use spaces");
    const char *space = strstr(reader->source->text, "\xC2\xA0");
    if (space && space <= at + 1)
        return fail(reader->error, at,
                    "invalid YAML: %s; the file has no-break spaces, use plain ones",
                    parser->problem);
    if (*at == '`')
        return fail(reader->error, at, "invalid YAML: remove the backticks");
    if (*at == '%' || *at == '@')
        return fail(reader->error, at, "invalid YAML: put a value that starts with %c in quotes",
                    *at);
    if (!parser->context)
        return fail(reader->error, at, "invalid YAML: %s", parser->problem);
    if (!*at)
        at = location_of(reader, parser->context_mark);
    return fail(reader->error, at, "invalid YAML: %s %s", parser->problem, parser->context);
}

static bool advance(Reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || report_syntax_error(reader);
}

static const char *interned_name(const yaml_char_t *name)
{
    return name ? intern_string((const char *)name) : NULL;
}

static bool reach_depth(Reader *reader, int depth, Location at)
{
    if (depth > reader->deepest)
        reader->deepest = depth;
    return depth <= MAX_DEPTH ||
           fail(reader->error, at, "YAML is nested more than %d levels deep", MAX_DEPTH);
}

static bool read_alias(Reader *reader, Yaml *node)
{
    const char *name = interned_name(reader->event.data.alias.anchor);
    const Anchor *anchor = map_get(&reader->anchors, name);
    if (!anchor)
        return fail(reader->error, node->location, "no anchor &%s comes before this alias", name);
    reader->nodes += anchor->size;
    reader->aliased_nodes += anchor->size;
    if (reader->aliased_nodes > MAX_ALIASED_NODES)
        return fail(reader->error, node->location, "YAML aliases expand to more than %d values",
                    MAX_ALIASED_NODES);
    node->kind = anchor->node->kind;
    node->text = anchor->node->text;
    node->items = anchor->node->items;
    return reach_depth(reader, reader->depth + anchor->height, node->location);
}

static bool read_scalar(Reader *reader, Yaml *node)
{
    const char *text = (const char *)reader->event.data.scalar.value;
    if (strlen(text) != reader->event.data.scalar.length)
        return fail(reader->error, node->location, "a YAML value cannot hold a NUL character");
    bool is_null = !*text || !strcmp(text, "~") || !strcmp(text, "null") || !strcmp(text, "Null") ||
                   !strcmp(text, "NULL");
    if (!is_null || !reader->event.data.scalar.plain_implicit) {
        node->kind = YAML_TEXT;
        node->text = intern_string(text);
    }
    return true;
}

static bool read_list(Reader *reader, Yaml *list)
{
    list->kind = YAML_LIST;
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        Yaml *item = read_node(reader);
        if (!item)
            return false;
        PUSH(list->items, item);
    }
    return false;
}

/* `<<: *defaults` supplies the keys that the map lacks; of several maps, the first wins. */
static bool merge_into(Reader *reader, Yaml *map, Map *seen, const Yaml *from)
{
    if (from->kind != YAML_MAP && from->kind != YAML_LIST)
        return fail(reader->error, from->location, "<< takes a map or a list of maps");
    for (int i = 0; i < from->items.count; i++) {
        Yaml *item = from->items.at[i];
        if (from->kind == YAML_LIST) {
            if (!merge_into(reader, map, seen, item))
                return false;
        } else if (!map_get(seen, item->key)) {
            map_put(seen, item->key, item);
            PUSH(map->items, item);
        }
    }
    return true;
}

static Yaml *read_entry(Reader *reader, Map *seen)
{
    const Yaml *key = read_node(reader);
    if (!key)
        return NULL;
    if (key->kind != YAML_TEXT || map_get(seen, key->text)) {
        fail(reader->error, key->location, "%s",
             key->text ? formatted("the key '%s' is repeated; keep one", key->text)
                       : "expected a word as the key");
        return NULL;
    }
    Yaml *value = advance(reader) ? read_node(reader) : NULL;
    if (value) {
        value->key = key->text;
        value->key_location = key->location;
        map_put(seen, key->text, value);
    }
    return value;
}

static bool read_map(Reader *reader, Yaml *map)
{
    map->kind = YAML_MAP;
    Map seen = {0};
    const Yaml *merged = NULL;
    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return !merged || merge_into(reader, map, &seen, merged);
        Yaml *entry = read_entry(reader, &seen);
        if (!entry)
            return false;
        if (!strcmp(entry->key, "<<"))
            merged = entry;
        else
            PUSH(map->items, entry);
    }
    return false;
}

static bool read_content(Reader *reader, Yaml *node, const char **anchor)
{
    const yaml_event_t *event = &reader->event;
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        return read_alias(reader, node);
    case YAML_SEQUENCE_START_EVENT:
        *anchor = interned_name(event->data.sequence_start.anchor);
        return read_list(reader, node);
    case YAML_MAPPING_START_EVENT:
        *anchor = interned_name(event->data.mapping_start.anchor);
        return read_map(reader, node);
    default:
        *anchor = interned_name(event->data.scalar.anchor);
        return read_scalar(reader, node);
    }
}

/* Starts at the node's first event and ends at its last. */
static Yaml *read_node(Reader *reader)
{
    Yaml *node = NEW(Yaml);
    node->location = location_of(reader, reader->event.start_mark);
    int64_t nodes_before = reader->nodes++;
    int deepest_before = reader->deepest;
    const char *name = NULL;
    reader->deepest = 0;
    if (!reach_depth(reader, ++reader->depth, node->location) || !read_content(reader, node, &name))
        return NULL;
    if (name) {
        Anchor anchor = {node, reader->nodes - nodes_before, reader->deepest - reader->depth};
        map_put(&reader->anchors, name, arena_copy(&anchor, sizeof anchor));
    }
    reader->depth--;
    reach_depth(reader, deepest_before, NULL);
    return node;
}

/* Stray `---` lines make empty documents, which do not count. */
static Yaml *read_only_document(Reader *reader)
{
    Yaml *root = NEW(Yaml);
    root->location = reader->source->text;
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        Yaml *document = advance(reader) ? read_node(reader) : NULL;
        if (!document)
            return NULL;
        if (document->kind == YAML_NOTHING)
            continue;
        if (root->kind != YAML_NOTHING) {
            fail(reader->error, document->location,
                 "expected one YAML document; remove the --- before this");
            return NULL;
        }
        root = document;
    }
    return NULL;
}

Yaml *yaml_read(const Source *source, Diagnostic *error)
{
    Reader reader = {.source = source, .error = error};
    if (!yaml_parser_initialize(&reader.parser))
        checked_memory(NULL);
    yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)source->text,
                                 source->length);
    Yaml *root = read_only_document(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}

Yaml *yaml_get(const Yaml *map, const char *key)
{
    for (int i = 0; map && map->kind == YAML_MAP && i < map->items.count; i++)
        if (!strcmp(map->items.at[i]->key, key))
            return map->items.at[i];
    return NULL;
}

/* The character at `c`, if it is past ASCII and YAML takes it for a line break or forbids it. */
static int special_character(const unsigned char *c)
{
    if (c[0] == 0xC2 && c[1] >= 0x80 && c[1] < 0xA0)
        return c[1];
    int code = (c[0] & 0xF0) == 0xE0 && c[1] && c[2]
                   ? (c[0] & 0x0F) << 12 | (c[1] & 0x3F) << 6 | (c[2] & 0x3F)
                   : 0;
    return code == 0x2028 || code == 0x2029 || code == 0xFEFF || code >= 0xFFFE ? code : 0;
}

static void write_scalar(Text *out, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789_.-";
    if (*text && *text != '-' && !text[strspn(text, plain)] && strcmp(text, "null") != 0) {
        text_add(out, text);
        return;
    }
    text_char(out, '"');
    for (const char *c = text; *c; c++) {
        int special = special_character((const unsigned char *)c);
        if (special) {
            text_printf(out, "\\u%04x", special);
            c += special > 0xFF ? 2 : 1;
        } else if ((unsigned char)*c < ' ' || *c == '\x7F') {
            text_printf(out, "\\x%02x", *c);
        } else {
            text_printf(out, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
        }
    }
    text_char(out, '"');
}

void yaml_write(Text *out, const Yaml *node)
{
    if (node->kind == YAML_NOTHING) {
        text_add(out, "null");
        return;
    }
    if (node->kind == YAML_TEXT) {
        write_scalar(out, node->text);
        return;
    }
    bool is_map = node->kind == YAML_MAP;
    text_char(out, is_map ? '{' : '[');
    for (int i = 0; i < node->items.count; i++) {
        text_add(out, i ? ", " : "");
        if (is_map) {
            /* A key without the mark may be 1024 characters as written, at up to four a byte. */
            text_add(out, strlen(node->items.at[i]->key) < 250 ? "" : "? ");
            write_scalar(out, node->items.at[i]->key);
            text_add(out, ": ");
        }
        yaml_write(out, node->items.at[i]);
    }
    text_char(out, is_map ? '}' : ']');
}
