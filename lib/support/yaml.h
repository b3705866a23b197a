/* A YAML document as a tree with locations: options, schedules and the data in share/. */
#pragma once

#include "support/diagnostic.h"

typedef enum { YAML_NOTHING, YAML_TEXT, YAML_LIST, YAML_MAP } YamlKind;

typedef struct Yaml {
    YamlKind kind;
    Location location;
    const char *text; /* of a YAML_TEXT; interned */
    const char *key;  /* of an item of a YAML_MAP; interned */
    Location key_location;
    VEC(struct Yaml *) items; /* of a YAML_LIST or YAML_MAP, in file order */
} Yaml;

/* NULL on failure. An empty document, `~` and `null` are YAML_NOTHING; a repeated key is an error.
 */
Yaml *yaml_read(const Source *source, Diagnostic *error);
/* NULL if `map` is NULL, is not a map or lacks the key. */
Yaml *yaml_get(const Yaml *map, const char *key);
/* On one line, in a form that reads back as the same tree. */
void yaml_write(Text *out, const Yaml *node);
