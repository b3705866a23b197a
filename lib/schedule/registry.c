#include "schedule/registry.h"

const Step *const all_steps[] = {
    &tile_step, &fuse_step, &pad_step, &vectorize_step, &lower_vector_step, NULL,
};
