/* The data files of share/, which the build puts into the library. */
#pragma once

#include "support/diagnostic.h"

typedef struct {
    const char *path; /* below share/, such as "targets/avx2.yaml" */
    const char *text;
    size_t length;
} SharedFile;

/* Generated; sorted by path and ended by a row of zeros. */
extern const SharedFile shared_files[];

/* NULL if there is no such file. */
const Source *share_source(const char *path);
