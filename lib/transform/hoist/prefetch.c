/* Hints for the cache: what a loop will read soon, and what it writes and will not read. */
#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "dialect/memref/layout.h"
#include "dialect/scf/build.h"
#include "support/integer.h"
#include "support/intern.h"
#include "transform/common/build_index.h"
#include "transform/hoist/hoister.h"

enum {
    BYTES_AHEAD = 512, /* along a dense stream */
    TRIPS_AHEAD = 8,   /* at least, and where the stride is not known */
    MAX_DISTANCE = 1 << 20,
    MAX_LINES = 16, /* for one read */
};

/* It is a box of one memref, which moves with the loop's index and with nothing else in it. */
static bool is_stream(const Touch *touch, const Op *loop)
{
    if (!touch->whole || !is_memref(touch->whole->type) || is_defined_inside(touch->whole, loop))
        return false;
    Expr *index = expr_value(for_index(loop));
    bool moves = false;
    for (int i = 0; i < touch->box.offsets.count; i++) {
        Expr *offset = touch->box.offsets.at[i];
        if (!is_invariant_in(expr_replace(offset, index, expr_constant(1)), loop))
            return false;
        moves |= expr_contains(offset, index);
    }
    return moves;
}

static Exprs offsets_ahead(const Touch *touch, const Op *loop, int64_t trips)
{
    Expr *index = expr_value(for_index(loop));
    Expr *later = expr_add(index, expr_times(index_of(for_step(loop)), trips));
    Exprs offsets = exprs_copy(touch->box.offsets);
    for (int i = 0; i < offsets.count; i++)
        offsets.at[i] = expr_replace(offsets.at[i], index, later);
    return offsets;
}

static int64_t default_distance(const Touch *touch, const Op *loop)
{
    Exprs next = offsets_ahead(touch, loop, 1);
    Expr *stride = expr_sub(LAST(next), LAST(touch->box.offsets));
    if (!expr_is_constant(stride) || stride->number < 1 || stride->number > BYTES_AHEAD)
        return TRIPS_AHEAD;
    int64_t bytes = stride->number * storage_bytes(touch->whole->type->element);
    return max_int(BYTES_AHEAD / bytes, TRIPS_AHEAD);
}

/* Positions that differ only by a few elements along the last dim count as one line. */
static bool is_new_line(Map *lines, Value *memref, Exprs position, int64_t per_line)
{
    Exprs key = exprs_copy(position);
    LAST(key) = expr_plus(LAST(key), -floor_mod(sum_of(LAST(key)).constant, per_line));
    PUSH(key, expr_extent(memref, 0));
    const void *line = intern(key.at, (size_t)key.count * sizeof(Expr *));
    bool is_new = !map_get(lines, line);
    map_put(lines, line, line);
    return is_new;
}

void build_prefetch(Builder *at, Value *memref, Exprs position, Locality locality)
{
    Values operands = VALUES(memref), indices = build_indices(at, position);
    PUSH_ALL(operands, indices);
    build(at, MEMREF_PREFETCH, operands, NO_TYPES,
          ATTRS({"isWrite", bool_attr(false)}, {"isDataCache", bool_attr(true)},
                {"localityHint", int_attr(integer_type(32), locality)}));
}

static void prefetch_box(Builder *at, const Touch *touch, Exprs offsets, Map *lines)
{
    int64_t per_line = LINE_BYTES / storage_bytes(touch->whole->type->element);
    Ints counts = static_values(touch->box.sizes), place = ints_filled(counts.count, 0);
    for (int i = 0; i < counts.count; i++)
        counts.at[i] = ceil_div(max_int(counts.at[i], 1), i == counts.count - 1 ? per_line : 1);
    int budget = MAX_LINES;
    do {
        Exprs position = exprs_copy(offsets);
        for (int i = 0; i < position.count; i++) {
            int64_t steps = place.at[i] * (i == position.count - 1 ? per_line : 1);
            position.at[i] = expr_add(position.at[i], expr_times(touch->box.strides.at[i], steps));
        }
        if (is_new_line(lines, touch->whole, position, per_line))
            build_prefetch(at, touch->whole, position, PREFETCH_TO_L1);
    } while (--budget && ints_advance(place, counts));
}

static bool expect_index_loop(const Op *loop, Diagnostic *why)
{
    return (loop->kind == SCF_FOR && is_index(for_index(loop)->type)) ||
           refuse(why, loop, "expected an scf.for over an index, found %s", loop->name);
}

bool prefetch_reads(Op *loop, int64_t distance, Diagnostic *why)
{
    if (!expect_index_loop(loop, why))
        return false;
    if (distance > MAX_DISTANCE)
        return refuse(why, loop, "the distance is at most %d trips", MAX_DISTANCE);
    Map lines = {0};
    Touches touches = memory_touches(loop);
    for (int i = 0; i < touches.count; i++) {
        const Touch *read = &touches.at[i];
        if (read->writes || !is_stream(read, loop))
            continue;
        int64_t trips = distance == UNSET ? default_distance(read, loop) : distance;
        prefetch_box(builder_before(ancestor_in(op_body(loop), read->op)), read,
                     offsets_ahead(read, loop, trips), &lines);
    }
    return lines.count || refuse(why, loop,
                                 "no read of a memref moves with this loop; on tensors, run "
                                 "ir-bufferize first");
}

static bool is_read_in(Touches touches, Value *memref)
{
    for (int i = 0; i < touches.count; i++)
        if ((!touches.at[i].writes || !touches.at[i].base) && may_access(touches.at[i].op, memref))
            return true;
    return false;
}

/* Only a plain store can carry the mark. NULL for a transfer that is not one. */
static Op *as_plain_store(Op *op)
{
    if (op->kind != VECTOR_TRANSFER_WRITE)
        return op;
    Transfer write = transfer_of(op);
    Layout layout;
    if (write.mask || write.type->rank != 1 || !is_in_bounds(&write) ||
        !map_is_minor_identity(write.map) || !find_layout(write.base->type, &layout) ||
        LAST(layout.strides) != 1)
        return NULL;
    return build(builder_before(op), VECTOR_STORE, op_operands(op), NO_TYPES,
                 ATTRS({"ir.tag", op_attr(op, "ir.tag")}));
}

bool mark_streaming_stores(Op *loop, Diagnostic *why)
{
    enum { UNKNOWN, READ, UNREAD };
    if (!expect_index_loop(loop, why))
        return false;
    Touches touches = memory_touches(loop);
    Map verdicts = {0};
    bool has_marked = false;
    for (int i = 0; i < touches.count; i++) {
        const Touch *write = &touches.at[i];
        if (!write->writes || write->op->block != op_body(loop) || !is_stream(write, loop))
            continue;
        if (map_get_int(&verdicts, write->whole) == UNKNOWN)
            map_put_int(&verdicts, write->whole, is_read_in(touches, write->whole) ? READ : UNREAD);
        Op *store = map_get_int(&verdicts, write->whole) == READ ? NULL : as_plain_store(write->op);
        if (store && store != write->op)
            erase_op(write->op);
        if (store)
            set_attr(store, "nontemporal", bool_attr(true));
        has_marked |= store != NULL;
    }
    return has_marked ||
           refuse(why, loop, "no plain store moves along a memref that it never reads");
}
