/* Which of a step's rows its options ask for. */
#pragma once

#include "transform/step.h"

/* The step's own options, after a `do` that lists its rows. */
const Option *step_options(const Step *step);
size_t step_options_size(const Step *step);
/* NULL if the options fit no row, or not the one that `do` names. */
const Row *choose_row(const Step *step, const void *options, bool sets_tag, Diagnostic *error);
/* Some option other than `do` is given. */
bool has_options(const Step *step, const void *options);
