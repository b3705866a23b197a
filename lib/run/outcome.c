#include "run/outcome.h"

#include <string.h>

void outcome_free(Outcome *outcome)
{
    release_arrays(outcome->results);
    release_arrays(outcome->arguments);
    text_free(&outcome->printed.text);
    text_free(&outcome->printed.float_kinds);
    *outcome = (Outcome){0};
}

bool outcome_changed(const Outcome *outcome, int index, const Array *before)
{
    const Array *after = outcome->arguments.at[index];
    return after &&
           memcmp(after->buffer->bytes, before->buffer->bytes, (size_t)before->buffer->size) != 0;
}
