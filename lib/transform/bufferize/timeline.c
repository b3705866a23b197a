#include "transform/bufferize/timeline.h"

static void number(Timeline *timeline, const Op *op, int *next)
{
    int64_t start = (*next)++;
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            FOR_OPS (inner, block)
                number(timeline, inner, next);
    map_put_int(&timeline->spans, op, start << 32 | (*next - 1));
}

Timeline timeline_of(const Op *function)
{
    Timeline timeline = {0};
    number(&timeline, function, &(int){0});
    return timeline;
}

Span span_of(const Timeline *timeline, const Op *op)
{
    int64_t packed = map_get_int(&timeline->spans, op);
    return (Span){(int)(packed >> 32), (int)(packed & INT32_MAX)};
}

Op *repeating_op(const Block *home, const Op *user)
{
    Op *outermost = NULL;
    for (; user->block != home; user = op_parent(user)) {
        Region *region = user->block->region;
        if (has_trait(region->op, LOOP | STRUCTURED) || region->first != region->last)
            outermost = region->op;
        if (region == home->region)
            break;
    }
    return outermost;
}
