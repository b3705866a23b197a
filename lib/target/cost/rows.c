/*
 * Chains that pass over the same rows several times, such as a softmax, a normalisation or an
 * attention, are cut into blocks of rows. What one pass leaves for the next then stays in cache.
 */
#include "analysis/convolution.h"
#include "analysis/groups.h"
#include "support/integer.h"
#include "target/cost.h"

enum {
    MAX_MEMBERS = 32,
    SHORT_ROW_BYTES = 512,

    MAX_LONG_ROWS = 4,
    MAX_PRODUCT_ROWS = 64
};

typedef struct {
    const Target *target;
    FpMode fp;
    Ops members;
    Map row_loops;     /* from a member to the Ints of its loops that count rows, outermost first */
    int64_t row_bytes; /* that the members write, per row */
    bool has_product, has_second_pass;
} Chain;

/* The bytes of an operand for one point of the row loops. */
static int64_t bytes_per_row(const Structured *s, int index, Ints rows)
{
    Value *value = operand(s->op, index);
    Ints sizes = ints_filled(1, storage_bytes(element_of(value->type)));
    Ints loops = map_dims(s->maps.at[index]);
    for (int dim = 0; dim < loops.count; dim++)
        if (ints_find(rows, loops.at[dim]) < 0)
            PUSH(sizes, assumed_size(extent_of(value, dim)));
    return min_int(ints_product(sizes), INT32_MAX);
}

/* A product joins only if what every row needs of it, its weights, stays in cache. */
static bool try_adding(Chain *chain, Op *op, Ints rows)
{
    Structured s = structured_of(op);
    LoopSet sequential = sequential_loops(&s), row_set = 0;
    for (int i = 0; i < rows.count; i++)
        row_set |= loop_bit(rows.at[i]);
    int64_t shared_bytes = 0;
    for (int i = 0; i < s.maps.count; i++) {
        for (int dim = 0; dim < s.maps.at[i]->count; dim++)
            if (s.maps.at[i]->results[dim]->lhs)
                return false;
        if (!has_loop(loops_of_operand(&s, i), LAST(rows)))
            shared_bytes += bytes_per_row(&s, i, rows);
    }
    VectorPlan plan = plan_vectors(chain->target, chain->fp, op);
    if ((row_set & sequential) ||
        (plan.has_reuse &&
         (has_loop(row_set, plan.lane_loop) || shared_bytes > packing_budget(chain->target) / 2)))
        return false;
    chain->has_product |= plan.has_reuse;
    chain->has_second_pass |= sequential && !plan.has_reuse && chain->members.count;
    chain->row_bytes +=
        s.num_inputs && reads_operand(&s, 0) ? bytes_per_row(&s, s.num_inputs, rows) : 0;
    PUSH(chain->members, op);
    map_put(&chain->row_loops, op, arena_copy(&rows, sizeof rows));
    return true;
}

static bool can_be_member(const Op *op)
{
    return op && has_trait(op, STRUCTURED) && op->num_results == 1;
}

/* The producer's row loops, if only members read it and all agree on which dims are rows. */
static bool find_row_loops(const Chain *chain, Op *producer, Ints *rows)
{
    Structured s = structured_of(producer);
    Ints written = map_dims(s.maps.at[s.num_inputs]);
    *rows = (Ints){0};
    FOR_USES (use, result(producer, 0)) {
        const Ints *theirs = map_get(&chain->row_loops, use->user);
        if (use->user->kind == TENSOR_DIM)
            continue;
        if (!theirs)
            return false;
        Ints ours = {0};
        for (int i = 0; i < theirs->count; i++) {
            int dim =
                map_find_dim(structured_of(use->user).maps.at[use_index(use)], (int)theirs->at[i]);
            if (dim < 0 || written.at[dim] < 0)
                return false;
            PUSH(ours, written.at[dim]);
        }
        if (rows->count && !ints_equal(*rows, ours))
            return false;
        *rows = ours;
    }
    return rows->count > 0;
}

/* The last producer of a member that comes before `limit`: its users have all been judged. */
static Op *next_producer(const Chain *chain, const Op *limit)
{
    Op *latest = NULL;
    for (int i = 0; i < chain->members.count; i++)
        for (int j = 0; j < chain->members.at[i]->num_operands; j++) {
            Op *op = operand(chain->members.at[i], j)->op;
            if (can_be_member(op) && op->block == limit->block && op->order < limit->order &&
                (!latest || op->order > latest->order))
                latest = op;
        }
    return latest;
}

static bool grow_chain(Chain *chain, Op *last, Ints rows)
{
    if (!try_adding(chain, last, rows))
        return false;
    for (Op *op = last; chain->members.count < MAX_MEMBERS && (op = next_producer(chain, op));)
        if (find_row_loops(chain, op, &rows))
            try_adding(chain, op, rows);
    return chain->has_second_pass;
}

/* False if the chain is no larger than one block. */
static bool size_blocks(const Chain *chain, Ints rows, Level *level)
{
    Structured s = structured_of(chain->members.at[0]);
    Exprs extents = loop_extents(&s);
    int64_t room = chain->has_product ? chain->target->l2_bytes / 2 : chain->target->l1_bytes;
    int64_t limit = min_int(room / max_int(chain->row_bytes, 1),
                            chain->has_product ? MAX_PRODUCT_ROWS : MAX_LONG_ROWS);
    /* Short rows come a lane each, or give a register of totals. */
    bool is_short = !chain->has_product && chain->row_bytes < SHORT_ROW_BYTES;
    if (is_short)
        limit = max_int(plan_vectors(chain->target, chain->fp, s.op).lanes, MAX_LONG_ROWS);
    *level = (Level){ints_filled(s.num_loops, 0), ints_iota(s.num_loops)};
    for (int i = 0; i < rows.count; i++) {
        int64_t extent = assumed_size(extents.at[rows.at[i]]);
        int64_t size = i + 1 < rows.count ? 1
                       : is_short         ? limit
                                          : even_block(extent, limit, limit >= 4 ? 4 : 1);
        level->sizes.at[rows.at[i]] =
            extent > size && (i + 1 < rows.count || extent > limit) ? size : 0;
    }
    return !ints_equal(level->sizes, ints_filled(s.num_loops, 0));
}

/*
 * The output's loops. A product may write its rows in any order, so they go as the factor that
 * comes down the chain has them: each head has its own keys.
 */
static Ints loops_in_chain_order(const Structured *s)
{
    Ints written = map_dims(s->maps.at[s->num_inputs]);
    for (int i = 0; i < s->num_inputs && written.count && is_product(s); i++) {
        Ints read = map_dims(s->maps.at[i]), order = {0};
        for (int dim = 0; dim < read.count; dim++)
            if (ints_find(written, read.at[dim]) >= 0 && ints_find(order, read.at[dim]) < 0)
                PUSH(order, read.at[dim]);
        if (order.count + 1 == written.count && ints_find(order, LAST(written)) < 0) {
            PUSH(order, written.at[written.count - 1]);
            return order;
        }
    }
    return written;
}

bool plan_row_blocks(const Target *target, FpMode fp, Op *last, Level *level, Ops *members)
{
    if (!can_be_member(last))
        return false;
    Structured s = structured_of(last);
    Ints rows = loops_in_chain_order(&s);
    for (rows.count -= !sequential_loops(&s) || plan_vectors(target, fp, last).has_reuse;
         rows.count > 0 && ints_find(rows, -1) < 0; rows.count--) {
        Chain chain = {.target = target, .fp = fp};
        if (!grow_chain(&chain, last, rows))
            continue;
        *members = chain.members;
        return size_blocks(&chain, rows, level);
    }
    return false;
}

enum { STANDS_ALONE, LEADS_ROWS, FOLLOWS_ROWS };

/* The memo holds the role of each op of a block that has been searched for chains. */
bool is_tiled_by_plan(const Target *target, FpMode fp, Op *op, Map *memo)
{
    if (!map_get_int(memo, op->block)) {
        map_put_int(memo, op->block, true);
        for (Op *last = op->block->last; last; last = last->previous) {
            Ops members;
            if (map_get_int(memo, last) ||
                !plan_row_blocks(target, fp, last, &(Level){0}, &members))
                continue;
            for (int i = 0; i < members.count; i++)
                map_put_int(memo, members.at[i], i ? FOLLOWS_ROWS : LEADS_ROWS);
        }
    }
    int64_t role = map_get_int(memo, op);
    if (role != STANDS_ALONE)
        return role == LEADS_ROWS;
    /* In a loop it is a tile already, and only a product or a window gains from a second level. */
    return is_anchor(op) &&
           (!has_trait(op_parent(op), LOOP) || plan_vectors(target, fp, op).has_reuse ||
            match_convolution(op, &(Convolution){0}, &(Diagnostic){0}));
}
