/* An entry is a file named by the hash of its key, which starts with the hash of the rest. */
#include "cli/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "cli/output.h"
#include "run/process.h"

static const char *hash_text(const char *bytes, size_t length)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, length);
    return formatted("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

const char *default_cache_folder(const char *name)
{
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    return caches && *caches ? formatted("%s/%s", caches, name)
           : home && *home   ? formatted("%s/.cache/%s", home, name)
                             : NULL;
}

/* The lock goes with its process, however that ends. */
bool open_cache_entry(CacheEntry *entry, const char *folder, const Text *key, Diagnostic *error)
{
    if (!make_folders(folder, error))
        return false;
    entry->path = formatted("%s/%s", folder, hash_text(key->bytes, key->length));
    entry->lock = open(formatted("%s.lock", entry->path), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (entry->lock < 0)
        return fail(error, NULL, "cannot write in '%s': %s", folder, strerror(errno));
    while (fcntl(entry->lock, F_SETLK, &(struct flock){.l_type = F_WRLCK}) &&
           (errno == EAGAIN || errno == EACCES) && !is_interrupted())
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    return true;
}

const char *read_cache_entry(const CacheEntry *entry)
{
    Text file = {0};
    read_file(entry->path, &file, &(Diagnostic){0});
    const char *text = text_finish(&file), *newline = strchr(text, '\n');
    if (!newline)
        return NULL;
    const char *sum = hash_text(newline + 1, strlen(newline + 1));
    return formatted("%.*s", (int)(newline - text), text) == sum ? newline + 1 : NULL;
}

bool write_cache_entry(const CacheEntry *entry, const char *content, Diagnostic *error)
{
    Text file = {0};
    text_printf(&file, "%s\n%s", hash_text(content, strlen(content)), content);
    bool is_written =
        write_outputs(LIST(Outputs, Output, {.path = entry->path, .text = &file}), error);
    text_free(&file);
    return is_written;
}

void close_cache_entry(const CacheEntry *entry)
{
    close(entry->lock);
}
