/* Whether copying a block of an operand into a dense buffer pays. */
#include <math.h>

#include "support/integer.h"
#include "target/cost.h"

int64_t packing_budget(const Target *target)
{
    return target->l2_bytes / 2;
}

/* Its runs fall into so few sets of the L2 cache that they evict each other. */
static bool crowds_cache(const Target *target, Reuse block)
{
    /* Above the page, address bits are the system's choice and spread evenly. */
    enum { PAGE_BYTES = 4096 };
    int64_t period = PAGE_BYTES;
    while (block.stride_bytes % period)
        period /= 2;
    double share = (double)max_int(block.run_bytes, target->line_bytes) / (double)period;
    double lines = (double)block.bytes *
                   fmax(1, (double)target->line_bytes / (double)max_int(block.run_bytes, 1));
    return share < 1 && lines > share * (double)target->l2_bytes;
}

bool packing_pays(const Target *target, Reuse block)
{
    /* A copy costs about one pass, and rows that sit well in cache gain little from it. */
    enum { CROWDED_PASSES = 24, PASSES = 128 };
    return block.bytes > target->l1_bytes &&
           block.count >= (crowds_cache(target, block) ? CROWDED_PASSES : PASSES);
}
