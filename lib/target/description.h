/* What the files of lib/target share about a target, and what the C emitter reads. */
#pragma once

#include "target/rows/outline.h"
#include "target/rows/template.h"
#include "target/target.h"

typedef struct Intrinsics {
    const char *stock;   /* the built-in target that this one is or extends */
    const Yaml *changes; /* how it differs from that one, or NULL */

    Strings cpu_flags;
    const char *architecture, *detect, *header, *attribute;
    Strings include;
    const Yaml *vectors, *tables;

    bool is_loaded; /* a type's tables are read when its register is first asked for */
    VEC(Outline *) stock_vectors, stock_tables; /* of `include`, from last to first */
    VEC(Rows *) registers;
    Map helpers;
} Intrinsics;

/* The narrowest register type with at least `lanes` of `element`, or NULL. */
Rows *register_for(const Target *target, Type *element, int64_t lanes);
/* How many times longer than its type each register is; NULL if they are of one length. */
const char *vscale_text(const Target *target);
/* NULL unless `type` is a vector that the target holds. */
Rows *register_of(const Target *target, Type *type);
/* Reads the tables now, and says what is wrong with them. */
bool check_registers(const Target *target, Diagnostic *error);

bool host_has_flags(Strings flags);
/* The sizes that the host reports, as the text of a target file. */
const char *host_caches(void);

/* The targets that are built in. */
Strings stock_target_names(void);
