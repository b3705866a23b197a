/* The automatic scheduler. It has no private powers: it only writes steps. */
#pragma once

#include "transform/step.h"

/* Appends a YAML schedule for the module, which it leaves unchanged. */
void plan_schedule(const Context *context, Op *module, Text *yaml);
