#include "schedule/explain/footprint.h"

#include <math.h>

#include "analysis/slice.h"
#include "dialect/affine/parts.h"
#include "dialect/scf/build.h"
#include "transform/common/transfers.h"

/* One dim of a box. What is not known is NaN. */
typedef struct {
    double start, size, whole;
    double *moves; /* per counter: how far its last trip is from its first */
} Side;

struct Access {
    Value *root;
    VEC(Side) sides;
    int depth;
    double *trips; /* per counter */
};

static double number_or_nan(const Footprints *self, Expr *expr)
{
    int64_t number;
    return number_of_expr(self->numbers, expr, &number) ? (double)number : NAN;
}

static double bind_counter(const Footprints *self, Counter counter, bool to_last)
{
    Trips trips;
    if (!number_of_trips(self->numbers, counter.range, &trips)) {
        bind_number(self->numbers, expr_value(counter.index), to_last);
        return NAN;
    }
    bind_number(self->numbers, expr_value(counter.index),
                trips.first + (to_last && trips.count ? (trips.count - 1) * trips.step : 0));
    return (double)trips.count;
}

void open_counter(Footprints *self, Counter counter)
{
    PUSH(self->counters, counter);
    bind_counter(self, counter, false);
}

void close_counter(Footprints *self)
{
    self->counters.count--;
}

/* Remembered, since each write of a long chain would otherwise walk all of it. */
static Value *first_version(Footprints *self, Value *value)
{
    Value *first = value;
    for (Value *earlier; (earlier = earlier_version(first));) {
        Value *known = map_get(&self->first_versions, first);
        first = known ? known : earlier;
    }
    map_put(&self->first_versions, value, first);
    return first;
}

static Slice within_source(const Op *slicing, Slice box)
{
    Slice outer = slice_of(slicing);
    int rank = outer.sizes.count;
    Slice inner =
        slice_at(constant_exprs(ints_filled(rank, 0)), constant_exprs(ints_filled(rank, 1)));
    Ints kept = kept_dims(slicing);
    for (int i = 0; i < kept.count; i++) {
        inner.offsets.at[kept.at[i]] = box.offsets.at[i];
        inner.sizes.at[kept.at[i]] = box.sizes.at[i];
    }
    return slice_compose(outer, inner);
}

static Value *trace_to_root(Footprints *self, Value *value, Slice *box)
{
    value = first_version(self, value);
    while (defined_by(value, TENSOR_EXTRACT_SLICE) || defined_by(value, MEMREF_SUBVIEW)) {
        *box = within_source(value->op, *box);
        value = first_version(self, operand(value->op, 0));
    }
    return value;
}

/* Inner loops start anew, since their bounds may follow the counter that moves. */
static void measure_moves(const Footprints *self, Access *access, Slice box, int moving)
{
    access->trips[moving] = bind_counter(self, self->counters.at[moving], true);
    for (int i = moving + 1; i < self->counters.count; i++)
        bind_counter(self, self->counters.at[i], false);
    for (int dim = 0; dim < access->sides.count; dim++) {
        Side *side = &access->sides.at[dim];
        side->moves[moving] = number_or_nan(self, box.offsets.at[dim]) - side->start;
    }
    for (int i = moving; i < self->counters.count; i++)
        bind_counter(self, self->counters.at[i], false);
}

static void add_box(Footprints *self, Value *value, Slice box)
{
    Access *access = NEW(Access);
    access->root = trace_to_root(self, value, &box);
    access->depth = self->counters.count;
    access->trips = NEW_ARRAY(double, access->depth);
    for (int dim = 0; dim < box.sizes.count; dim++)
        PUSH(access->sides, (Side){number_or_nan(self, box.offsets.at[dim]),
                                   number_or_nan(self, box.sizes.at[dim]),
                                   number_or_nan(self, extent_of(access->root, dim)),
                                   NEW_ARRAY(double, access->depth)});
    for (int i = 0; i < access->depth; i++)
        measure_moves(self, access, box, i);
    PUSH(self->accesses, access);
}

static bool is_memory(const Value *value)
{
    return (is_tensor(value->type) || is_memref(value->type)) && value->type->rank != UNRANKED;
}

static Type *vector_moved_by(const Op *op)
{
    if (op->num_results)
        return result(op, 0)->type;
    return operand(op, is_memory(operand(op, 0)) ? op->num_operands - 1 : 0)->type;
}

/* An element at these indices, or a vector that starts there. */
static void add_indexed(Footprints *self, const Op *op, Value *base, Exprs offsets)
{
    Ints sizes = ints_filled(offsets.count, 1);
    Type *moved = vector_moved_by(op);
    for (int i = 1;
         is_vector(moved) && moved != base->type->element && i <= moved->rank && i <= sizes.count;
         i++)
        sizes.at[sizes.count - i] = moved->shape[moved->rank - i];
    add_box(self, base, slice_at(offsets, constant_exprs(sizes)));
}

static void add_load_or_store(Footprints *self, const Op *op)
{
    int position = !is_memory(operand(op, 0));
    Value *base = operand(op, position);
    add_indexed(self, op, base, indices_of(operand_range(op, position + 1, base->type->rank)));
}

static void add_whole_operands(Footprints *self, const Op *op)
{
    for (int i = 0; i < op->num_operands; i++)
        if (is_memory(operand(op, i)))
            add_box(self, operand(op, i), whole_slice(operand(op, i)));
}

void add_accesses(Footprints *self, Op *op)
{
    switch (op->kind) {
    case VECTOR_TRANSFER_READ:
    case VECTOR_TRANSFER_WRITE: {
        Transfer transfer = transfer_of(op);
        add_box(self, transfer.base, transfer_footprint(&transfer));
        break;
    }
    case AFFINE_LOAD:
    case AFFINE_STORE:
    case AFFINE_VECTOR_LOAD:
    case AFFINE_VECTOR_STORE: {
        AffineAccess access = affine_access(op);
        add_indexed(self, op, access.memref,
                    map_apply(access.indices.map, indices_of(access.indices.operands)));
        break;
    }
    case TENSOR_EXTRACT:
    case TENSOR_INSERT:
    case MEMREF_LOAD:
    case MEMREF_STORE:
    case VECTOR_LOAD:
    case VECTOR_STORE:
    case VECTOR_MASKEDLOAD:
    case VECTOR_MASKEDSTORE:
        add_load_or_store(self, op);
        break;
    case TENSOR_PAD:
        add_box(self, result(op, 0), whole_slice(result(op, 0)));
        add_whole_operands(self, op);
        break;
    default:
        if (has_trait(op, STRUCTURED) || op->kind == MEMREF_COPY || op->kind == FUNC_CALL ||
            op->kind == VECTOR_GATHER || op->kind == VECTOR_SCATTER ||
            (op->num_results && op->kind != TENSOR_INSERT_SLICE && !has_trait(op, LOOP) &&
             destination_of(result(op, 0))))
            add_whole_operands(self, op);
    }
}

typedef struct {
    double low, high, count;
} Sweep;

/* A box whose place depends on data may land anywhere on each trip. */
static Sweep sweep_of(const Access *access, Side side, int depth)
{
    Sweep sweep = {side.start, side.start + side.size, side.size};
    for (int i = depth; i < access->depth; i++) {
        sweep.low += fmin(side.moves[i], 0);
        sweep.high += fmax(side.moves[i], 0);
        sweep.count *= side.moves[i] != 0 ? access->trips[i] : 1;
    }
    if (isnan(side.start))
        sweep = (Sweep){0, side.whole, sweep.count};
    if (sweep.high > side.whole)
        sweep.high = side.whole;
    if (sweep.count > sweep.high - sweep.low)
        sweep.count = fmax(sweep.high - sweep.low, 0);
    return sweep;
}

/* The accesses to one buffer take no more than their sum, or than the box round them all. */
typedef struct {
    const Value *root;
    double sum;
    Sweep *hull;
} Union;

static void add_to_union(Union *all, const Access *access, int depth)
{
    double volume = 1;
    bool is_first = !all->hull;
    if (is_first)
        all->hull = NEW_ARRAY(Sweep, access->sides.count + 1);
    for (int dim = 0; dim < access->sides.count; dim++) {
        Sweep sweep = sweep_of(access, access->sides.at[dim], depth), *hull = &all->hull[dim];
        volume *= sweep.count;
        hull->low = is_first ? sweep.low : fmin(hull->low, sweep.low);
        hull->high = is_first ? sweep.high : fmax(hull->high, sweep.high);
    }
    all->sum += volume;
}

double footprint_bytes(const Footprints *self, int first, int depth)
{
    VEC(Union *) unions = {0};
    Map by_root = {0};
    for (int i = first; i < self->accesses.count; i++) {
        const Access *access = self->accesses.at[i];
        if (!map_get(&by_root, access->root)) {
            PUSH(unions, arena_copy(&(Union){.root = access->root}, sizeof(Union)));
            map_put(&by_root, access->root, LAST(unions));
        }
        add_to_union(map_get(&by_root, access->root), access, depth);
    }
    double bytes = 0;
    for (int i = 0; i < unions.count; i++) {
        const Union *all = unions.at[i];
        double hull = 1;
        for (int dim = 0; dim < all->root->type->rank; dim++)
            hull *= fmax(all->hull[dim].high - all->hull[dim].low, 0);
        bytes +=
            (hull < all->sum ? hull : all->sum) * (double)storage_bytes(all->root->type->element);
    }
    map_clear(&by_root);
    return isnan(bytes) ? -1 : bytes;
}
