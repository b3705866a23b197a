#include "schedule/registry.h"

const Step *const all_steps[] = {
    NULL,
};
