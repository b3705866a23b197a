/* Results that took long to find, kept in a folder that many processes may share. */
#pragma once

#include "support/diagnostic.h"

typedef struct {
    const char *path;
    int lock;
} CacheEntry;

/* Under $XDG_CACHE_HOME or ~/.cache; NULL if neither is known. */
const char *default_cache_folder(const char *name);

/* Waits while another process has the entry open, so that the same work is not done twice. */
bool open_cache_entry(CacheEntry *entry, const char *folder, const Text *key, Diagnostic *error);
/* NULL if it is empty or damaged. */
const char *read_cache_entry(const CacheEntry *entry);
bool write_cache_entry(const CacheEntry *entry, const char *content, Diagnostic *error);
void close_cache_entry(const CacheEntry *entry);
