/*
 * Reads the built-in tables one at a time, since a program uses few of them. Those files have
 * sections at the margin, and each entry of a section starts a line after two spaces.
 */
#pragma once

#include "support/map.h"
#include "support/yaml.h"

typedef struct {
    const char *file;
    Strings keys;
    Map entries; /* by interned key */
} Outline;

Outline *outline_section(const Source *file, const char *section);
/* NULL if there is no such entry. */
const Yaml *outline_get(const Outline *outline, const char *key);
