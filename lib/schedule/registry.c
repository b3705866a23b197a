#include "schedule/registry.h"

const Step *const all_steps[] = {
#define STEP(name) &name##_step,
#include "transform/steps.def"
    NULL,
};
