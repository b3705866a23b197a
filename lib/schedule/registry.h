/* The steps that a schedule can name. */
#pragma once

#include "transform/step.h"

/* Ended by NULL. Each is also the filter ir-NAME. */
extern const Step *const all_steps[];
