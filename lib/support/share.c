#include "support/share.h"

#include <string.h>

const Source *share_source(const char *path)
{
    for (const SharedFile *file = shared_files; file->path; file++)
        if (!strcmp(file->path, path))
            return source_from_text(formatted("share/%s", path), file->text, file->length);
    return NULL;
}
