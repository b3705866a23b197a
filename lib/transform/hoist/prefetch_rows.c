/*
 * Fetches large arguments ahead of the loops that stream through them. Of several passes over a
 * block of rows only the first waits for memory, so the busiest of the others fetches the next
 * block.
 */
#include "analysis/bounds.h"
#include "dialect/scf/build.h"
#include "support/integer.h"
#include "transform/hoist/sweep.h"

/* The nest from `pass` down to the first read in its innermost loop. False if there is none. */
static bool find_pass(Op *pass, Sweep *sweep)
{
    Ops reads = pass->kind == SCF_FOR ? ops_of_kind(pass, VECTOR_TRANSFER_READ) : (Ops){0};
    for (int i = 0; i < reads.count; i++) {
        if (!has_static_shape(operand(reads.at[i], 0)->type) ||
            ops_of_kind(op_parent(reads.at[i]), SCF_FOR).count)
            continue;
        *sweep = sweep_of(reads.at[i]);
        for (Op *loop = op_parent(reads.at[i]); sweep->outermost != pass; loop = op_parent(loop)) {
            if (!static_trips(loop) || sweep->trips >= INT32_MAX)
                return false;
            sweep->start =
                expr_replace(sweep->start, expr_value(for_index(loop)), index_of(for_lower(loop)));
            add_loop(sweep, loop);
        }
        return true;
    }
    return false;
}

static bool is_argument_over(const Value *tensor, int64_t bytes)
{
    Type *type = tensor->type;
    return is_tensor(type) && !type->layout && has_static_shape(type) && !tensor->op &&
           block_owner(tensor->block)->kind == FUNC_FUNC &&
           element_count(type) > bytes / storage_bytes(type->element);
}

/* How far the position moves on each trip of the loop, whatever the loops inside it do; or 0. */
static int64_t shift_in(const Op *loop, Expr *position)
{
    Expr *index = expr_value(for_index(loop));
    Expr *shift = expr_sub(expr_replace(position, index, expr_add(index, index_of(for_step(loop)))),
                           position);
    return expr_is_constant(shift) ? shift->number : 0;
}

/* The same, if nothing else in the loop moves it. */
static int64_t stride_in(const Op *loop, Expr *position)
{
    Expr *rest = expr_replace(position, expr_value(for_index(loop)), expr_constant(0));
    return is_invariant_in(rest, loop) ? shift_in(loop, position) : 0;
}

/* The pass reads an argument that is too large for the cache, a block further on each trip. */
static bool streams_argument(const Target *target, const Op *loop, Sweep *pass)
{
    if (!is_argument_over(pass->tensor, 2 * target->l1_bytes))
        return false;
    pass->size = stride_in(loop, pass->start);
    return pass->size > 0 &&
           shift_in(op_parent(pass->read), sweep_of(pass->read).start) <= pass->size &&
           pass->size <= target->l1_bytes / storage_bytes(pass->tensor->type->element);
}

/* What a pass computes beyond its stores, which want the bus themselves. */
static int64_t idle_time(const Sweep *pass)
{
    enum { STORE_WEIGHT = 4 };
    int64_t ops = 0;
    FOR_OPS (op, pass->read->block)
        ops += op->kind == VECTOR_TRANSFER_WRITE ? -STORE_WEIGHT : has_trait(op, ELEMENTWISE);
    return ops * pass->trips;
}

static bool prefetch_next_rows(const Target *target, Op *loop, Map *buffers)
{
    Sweep first = {0}, busiest = {0}, pass;
    FOR_OPS (op, op_body(loop)) {
        if (!find_pass(op, &pass))
            continue;
        if (first.read && (!busiest.read || idle_time(&pass) > idle_time(&busiest)))
            busiest = pass;
        if (!first.read && !streams_argument(target, loop, &pass))
            return false;
        first = first.read ? first : pass;
    }
    if (busiest.read)
        prefetch_block(buffers, &busiest, &first, expr_plus(first.start, first.size),
                       PREFETCH_TO_L1);
    return busiest.read != NULL;
}

/* No loop round the read comes back to its position. */
static bool is_read_once(const Sweep *read)
{
    for (Op *loop = enclosing(read->read, SCF_FOR); loop; loop = enclosing(loop, SCF_FOR))
        if (is_invariant_in(read->start, loop) ||
            !expr_contains(read->start, expr_value(for_index(loop))))
            return false;
    return true;
}

/*
 * Of the reads of one large argument in a loop, the last in memory is the one that meets new lines.
 * Its size is that of them all.
 */
static Sweeps leading_reads(const Target *target, Op *loop)
{
    Sweeps leaders = {0};
    FOR_OPS (op, op_body(loop)) {
        if (op->kind != VECTOR_TRANSFER_READ || !is_argument_over(operand(op, 0), target->l2_bytes))
            continue;
        Sweep read = sweep_of(op);
        int i = 0;
        while (i < leaders.count && leaders.at[i].tensor != read.tensor)
            i++;
        if (i == leaders.count)
            PUSH(leaders, read);
        leaders.at[i].size += element_count(result(op, 0)->type);
        Expr *lead = expr_sub(read.start, leaders.at[i].start);
        if (expr_is_constant(lead) && lead->number > 0)
            leaders.at[i].start = read.start;
    }
    return leaders;
}

static void prefetch_ahead(Map *buffers, const Sweep *read, Expr *distance, Locality locality)
{
    build_prefetch(builder_before(read->read), flat_buffer(buffers, read->tensor),
                   EXPRS(expr_add(read->start, distance)), locality);
}

static bool prefetch_stream(const Sweep *read, Map *buffers)
{
    enum { BYTES_AHEAD = 2048 };
    int64_t stride = stride_in(op_parent(read->read), read->start),
            element = storage_bytes(read->tensor->type->element);
    if (stride * element < LINE_BYTES || stride != read->size || stride * element > BYTES_AHEAD ||
        !is_read_once(read))
        return false;
    for (int64_t offset = 0; offset < stride; offset += LINE_BYTES / element)
        prefetch_ahead(buffers, read, expr_constant(BYTES_AHEAD / element + offset),
                       PREFETCH_TO_L1);
    return true;
}

/*
 * A product reads a panel of a few columns once from memory, where no hardware prefetcher follows
 * it down the rows, and then again for each tile. Each pass fetches some columns of the next panel.
 */
static bool prefetch_panel(const Target *target, Sweep read, Map *buffers)
{
    enum { FEWEST_PASSES = 3, MOST_PASSES = 32 };
    Op *loop = op_parent(read.read);
    int64_t element = storage_bytes(read.tensor->type->element), bytes = read.size * element;
    if (shift_in(loop, read.start) <= read.size)
        return false;
    for (; static_trips(loop) && shift_in(loop, read.start); loop = op_parent(loop))
        bytes = ints_product(INTS(bytes, static_trips(loop)));
    for (; static_trips(loop) && read.trips <= MOST_PASSES &&
           !expr_contains(read.start, expr_value(for_index(loop)));
         loop = op_parent(loop))
        add_loop(&read, loop);
    int64_t shift = static_trips(loop) > 1 ? shift_in(loop, read.start) : 0;
    if (shift <= 0 || read.trips < FEWEST_PASSES || read.trips > MOST_PASSES ||
        bytes > target->l2_bytes / 4)
        return false;
    int64_t per_line = LINE_BYTES / element, per_pass = ceil_div(read.size, read.trips);
    int64_t first = element_count(result(read.read, 0)->type) - read.size;
    for (int64_t offset = 0; offset < per_pass; offset += per_line)
        prefetch_ahead(buffers, &read,
                       expr_plus(expr_times(read.progress, per_pass),
                                 shift + first + min_int(offset + per_line, per_pass) - 1),
                       PREFETCH_TO_L2);
    return true;
}

static bool prefetch_reads_of(const Target *target, Op *loop, Map *buffers)
{
    Sweeps reads = leading_reads(target, loop);
    bool has_prefetched = false;
    for (int i = 0; i < reads.count; i++)
        has_prefetched |=
            prefetch_stream(&reads.at[i], buffers) || prefetch_panel(target, reads.at[i], buffers);
    return has_prefetched;
}

bool prefetch_rows(const Context *context, Op *function, Diagnostic *why)
{
    if (function->kind != FUNC_FUNC)
        return refuse(why, function, "expected a function, found %s", function->name);
    Ops loops = ops_of_kind(function, SCF_FOR);
    Map buffers = {0};
    bool has_prefetched = false;
    Op *served = NULL;
    for (int i = 0; i < loops.count; i++) {
        Op *loop = loops.at[i];
        if ((served && is_within(loop, served)) || !is_index(for_index(loop)->type))
            continue;
        if (static_trips(loop) > 1 && prefetch_next_rows(context->target, loop, &buffers))
            served = loop;
        has_prefetched |= served == loop || prefetch_reads_of(context->target, loop, &buffers);
    }
    return has_prefetched || refuse(why, function, "no loop streams through a large argument");
}
