/* What is known about a name of values. It hangs on the interned name, so finding it costs nothing.
 */
#pragma once

#include "ir/op.h"
#include "support/intern.h"

typedef struct Forward Forward;

/* What the name means at this point of the text that is being read. */
typedef struct {
    Value *first; /* NULL while undefined */
    Forward *waiting;
    int count;
} Binding;

typedef struct {
    Binding binding;
    /* For `normalize_module`, which counts the functions that it visits. */
    bool taken;
    int wanted_in;  /* a function with a value that asks for this name */
    int counted_in; /* the function that `suffix` counts in */
    int suffix;
} ValueName;

static inline ValueName *value_name(const char *interned)
{
    void **note = intern_note(interned);
    if (!*note)
        *note = NEW(ValueName);
    return *note;
}
