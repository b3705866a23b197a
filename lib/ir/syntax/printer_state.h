/* What the files of the printer share. */
#pragma once

#include <string.h>

#include "ir/syntax/row.h"
#include "support/map.h"

enum { RECENT_ITEMS = 8 };

struct Printer {
    Text *out;
    int indent;
    bool hashes_hex; /* writes a hash in place of hexadecimal elements */
    unsigned items_seen;
    Map labels;      /* from blocks to their numbers */
    Attrs resources; /* to be written at the end, one for each key */
    Map resource_keys;
    struct Written {
        const void *item;
        size_t start, length;
    } recent[RECENT_ITEMS]; /* types and maps, and where in `out` they were written */
};

/* `text_bytes` without the call or the final NUL, which whoever made the printer adds. */
static inline void put_bytes(Printer *p, const char *bytes, size_t length)
{
    Text *out = p->out;
    if (out->length + length >= out->capacity) {
        text_bytes(out, bytes, length);
        return;
    }
    memcpy(out->bytes + out->length, bytes, length);
    out->length += length;
}
static inline void put(Printer *p, const char *text)
{
    put_bytes(p, text, strlen(text));
}
static inline void put_char(Printer *p, char c)
{
    put_bytes(p, &c, 1);
}
/* Before item `index` of a list. */
static inline void put_separator(Printer *p, int64_t index)
{
    if (index)
        put(p, ", ");
}

/* printer.c. Copies the text of an interned item if it was written lately, else calls `write`. */
void print_remembered(Printer *p, const void *item, void (*write)(Printer *p, const void *item));

/* print_type.c */
void print_type(Printer *p, Type *type);
void print_types(Printer *p, Types types);
/* `T` or `(T, U)`, as after an arrow. */
void print_result_types(Printer *p, Types types);

/* print_attribute.c */
void print_attribute(Printer *p, Attr *attr);
/* As an item of a list, where an i64 or f64 goes without its type. */
void print_item(Printer *p, Attr *attr);
/* Bare if it can be, else quoted. */
void print_key(Printer *p, const char *name);
void print_entry(Printer *p, NamedAttr entry);

/* print_number.c */
void print_bits(Printer *p, Type *type, Bits bits);
void print_elements(Printer *p, Attr *elements);
void print_resources(Printer *p);

/* print_affine.c */
void print_affine_map(Printer *p, AffineMap *map);
void print_integer_set(Printer *p, Attr *set);

/* print_op.c */
void print_value(Printer *p, const Value *value);

/* print_format.c */
void print_custom_form(Printer *p, Op *op);
