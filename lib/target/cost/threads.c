/* Chooses the one loop along which threads share an op. */
#include <math.h>

#include "support/integer.h"
#include "target/cost.h"

/* Waking threads takes about as long as a tenth of this many vector operations. */
enum { MIN_VECTOR_OPS = 1 << 15 };

static double elements_of(const Structured *s, int index)
{
    double elements = 1;
    Value *value = operand(s->op, index);
    for (int dim = 0; dim < value->type->rank; dim++)
        elements *= (double)assumed_size(extent_of(value, dim));
    return elements;
}

/* The share of the data that every thread would read, and perhaps pack, for itself. */
static double repeated_share(const Structured *s, int loop)
{
    double repeated = 0, all = 1;
    for (int i = 0; i < s->maps.count; i++) {
        all += elements_of(s, i);
        repeated += has_loop(loops_of_operand(s, i), loop) ? 0 : elements_of(s, i);
    }
    return repeated / all;
}

/* Shares that lie within a page of each other pull each other's lines into their caches. */
static bool interleaves_output(const Structured *s, int loop, int64_t threads)
{
    enum { PAGE_BYTES = 4096 };
    Ints written = map_dims(s->maps.at[s->num_inputs]), extents = assumed_extents(s);
    int64_t run = storage_bytes(LAST(s->body->arguments)->type), runs = 1;
    for (int dim = 0, own = ints_find(written, loop); dim < written.count; dim++) {
        int64_t *product = dim < own ? &runs : &run;
        *product =
            ints_product(INTS(*product, written.at[dim] < 0 ? 1 : extents.at[written.at[dim]]));
    }
    return runs > 1 && run / threads < PAGE_BYTES;
}

Ints plan_threads(const Target *target, FpMode fp, Op *op, int64_t threads)
{
    const double repeat_cost = 0.2, ragged_cost = 0.1, interleaving_cost = 0.5;
    Structured s = structured_of(op);
    VectorPlan plan = plan_vectors(target, fp, op);
    Exprs extents = loop_extents(&s);
    Level rows;
    Ops members = {0};
    bool is_chain = plan_row_blocks(target, fp, op, &rows, &members);
    double work = (is_chain ? members.count : 1) / (double)plan.lanes, best = INFINITY;
    for (int loop = 0; loop < s.num_loops; loop++)
        work *= (double)assumed_size(extents.at[loop]);
    Ints counts = {0};
    for (int i = 0; i < s.num_loops && work * (plan.has_reuse ? 1 : 8) >= MIN_VECTOR_OPS; i++) {
        int loop = (int)plan.tile.order.at[i];
        int64_t extent = assumed_size(extents.at[loop]),
                unit = loop == plan.lane_loop ? plan.lanes : 1;
        if (has_loop(sequential_loops(&s), loop) || extent < 2 * unit ||
            (is_chain && !rows.sizes.at[loop]))
            continue;
        double busiest = (double)round_up(ceil_div(extent, threads), unit) / (double)extent;
        double cost = busiest * (1 + repeat_cost * repeated_share(&s, loop) +
                                 (extent % threads ? ragged_cost : 0));
        if (!plan.has_reuse && interleaves_output(&s, loop, threads))
            cost *= 1 + interleaving_cost;
        if (cost < best) {
            best = cost;
            counts = ints_filled(s.num_loops, 0);
            counts.at[loop] = min_int(threads, extent / unit);
        }
    }
    return counts;
}
