/* What the machine that we run on says about itself. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "target/description.h"

/* The first processor's features, each between spaces. */
static const char *read_flags(void)
{
    const char *flags = "";
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (!file)
        return flags;
    char *line = NULL;
    size_t capacity = 0;
    while (!*flags && getline(&line, &capacity, file) > 0)
        if (!strncmp(line, "flags", 5) || !strncmp(line, "Features", 8))
            flags = formatted("%.*s ", (int)strcspn(line, "\n"), line);
    free(line);
    fclose(file);
    return flags;
}

bool host_has_flags(Strings flags)
{
    static const char *present;
    present = present ? present : read_flags();
    for (int i = 0; i < flags.count; i++)
        if (!strstr(present, formatted(" %s ", flags.at[i])))
            return false;
    return true;
}

const char *host_caches(void)
{
    Text text = {0};
#ifdef _SC_LEVEL1_DCACHE_SIZE
    static const struct {
        const char *key;
        int query;
    } caches[] = {
        {"l1-bytes", _SC_LEVEL1_DCACHE_SIZE},
        {"l2-bytes", _SC_LEVEL2_CACHE_SIZE},
        {"l3-bytes", _SC_LEVEL3_CACHE_SIZE},
        {"line-bytes", _SC_LEVEL1_DCACHE_LINESIZE},
    };
    for (int i = 0; i < COUNT_OF(caches); i++) {
        long bytes = sysconf(caches[i].query);
        if (bytes > 0)
            text_printf(&text, "%s: %ld\n", caches[i].key, bytes);
    }
#endif
    return text_finish(&text);
}
