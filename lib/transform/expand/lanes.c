#include "transform/expand/lanes.h"

#include "analysis/effects.h"
#include "analysis/index.h"
#include "dialect/gpu/lanes.h"
#include "dialect/scf/build.h"
#include "dialect/vector/build.h"
#include "support/integer.h"
#include "transform/common/build_index.h"

typedef struct {
    Op *start, *scope; /* shared buffers live from before the one until after the other */
    Ints lower, steps, trips;
    int64_t count;
    Expr *number; /* of the lane, in row-major order */
} Lanes;

static bool lanes_of(Op *forall, Lanes *lanes, Diagnostic *why)
{
    Ints upper = attr_ints(op_attr(forall, "staticUpperBound"));
    *lanes = (Lanes){.start = forall, .scope = forall, .number = expr_constant(0)};
    for (int i = 0; i < upper.count; i++) {
        Value *index = op_body(forall)->arguments.at[i];
        IndexRange range;
        range_of_index(index, &range);
        Expr *span = expr_sub(range.upper, range.lower);
        if (!expr_is_constant(span) || !expr_is_constant(range.lower) ||
            !expr_is_constant(range.step) || range.step->number < 1)
            return fail(why, forall->location, "lanes that meet need constant bounds and steps");
        int64_t trips = span->number > 0 ? (span->number - 1) / range.step->number + 1 : 0;
        PUSH(lanes->lower, range.lower->number);
        PUSH(lanes->steps, range.step->number);
        PUSH(lanes->trips, trips);
        Expr *trip =
            expr_binary(EXPR_FLOORDIV, expr_sub(expr_value(index), range.lower), range.step);
        lanes->number = expr_add(expr_times(lanes->number, trips), trip);
    }
    lanes->count = ints_product(lanes->trips);
    return true;
}

static Value *shared_buffer(const Lanes *lanes, Ints shape, Type *element)
{
    Op *alloc = build(builder_before(lanes->start), MEMREF_ALLOC, NO_VALUES,
                      TYPES(memref_type(shape, element)), ATTRS(SEGMENTS(0, 0)));
    build(builder_after(lanes->scope), MEMREF_DEALLOC, op_results(alloc), NO_TYPES, NULL);
    return named(result(alloc, 0), "shared");
}

static void build_barrier(Builder *at)
{
    build(at, GPU_BARRIER, NO_VALUES, NO_TYPES, NULL);
}

static bool fits_buffer(Type *type)
{
    return is_scalar(type) || (is_vector(type) && !type->scalable);
}

/* A warp's value in shared memory. */
typedef struct {
    Value *buffer;
    Type *whole;
    Expr *warp, *lane;
} Exchange;

static Exchange new_exchange(const Lanes *lanes, const Op *warp, Type *whole)
{
    Ints shape = INTS(lanes->count / warp_size(warp));
    PUSH_ALL(shape, shape_of(whole));
    return (Exchange){shared_buffer(lanes, shape, element_of(whole)), whole,
                      expr_binary(EXPR_FLOORDIV, lanes->number, expr_constant(warp_size(warp))),
                      expr_value(operand(warp, 0))};
}

static Values exchange_indices(Builder *at, Exchange exchange, Type *piece)
{
    Exprs indices = EXPRS(exchange.warp);
    Exprs offsets = piece_offsets(shape_of(exchange.whole), shape_of(piece), exchange.lane);
    PUSH_ALL(indices, offsets);
    return build_indices(at, indices);
}

static void send(Builder *at, Exchange exchange, Value *value)
{
    Values indices = exchange_indices(at, exchange, value->type);
    if (is_vector(value->type))
        build_transfer_write(
            at, (Transfer){.base = exchange.buffer, .indices = indices, .vector = value});
    else
        build_store(at, value, exchange.buffer, indices);
}

static Value *receive(Builder *at, Exchange exchange, Type *type)
{
    Values indices = exchange_indices(at, exchange, type);
    if (!is_vector(type))
        return build_load(at, exchange.buffer, indices);
    return build_transfer_read(
        at, (Transfer){.base = exchange.buffer, .indices = indices, .type = type});
}

static bool warp_lanes(Op *warp, Lanes *lanes, Diagnostic *why)
{
    Op *forall = enclosing(warp, SCF_FORALL);
    *lanes = (Lanes){.scope = warp, .count = warp_size(warp), .number = expr_constant(0)};
    if (forall && !lanes_of(forall, lanes, why))
        return false;
    if (lanes->count % warp_size(warp))
        return fail(why, warp->location, "%lld lanes do not make whole warps of %lld",
                    (long long)lanes->count, (long long)warp_size(warp));
    for (int i = 0; i < warp->num_results; i++)
        if (!fits_buffer(result(warp, i)->type))
            return fail(why, warp->location, "only scalars and fixed vectors can go to all lanes");
    return true;
}

bool expand_warp(Op *warp, Diagnostic *why)
{
    Lanes lanes;
    if (!warp_lanes(warp, &lanes, why))
        return false;
    Builder *at = builder_before(warp);
    Value *is_first =
        build_index_comparison(at, CMPI_EQ, expr_value(operand(warp, 0)), expr_constant(0));
    Values arguments = {0}, results = {0};
    Block *body = op_body(warp);
    Op *branch = build_if(at, is_first, NO_TYPES);
    branch->attrs = dictionary_with(warp->attrs, "warp_size", NULL);
    build_yield(builder_at_end(branch->regions[1].first, warp->location), NO_VALUES);
    Builder *inside =
        builder_before(build_yield(builder_at_end(op_body(branch), warp->location), NO_VALUES));
    Builder *before = builder_before(branch);
    Exchange *exchanges = NEW_ARRAY(Exchange, body->arguments.count + warp->num_results);
    if (!lanes.start)
        lanes.start = branch;
    for (int i = 0; i < body->arguments.count + warp->num_results; i++) {
        int yielded = i - body->arguments.count;
        Type *whole = (yielded < 0 ? body->arguments.at[i] : operand(body->last, yielded))->type;
        bool is_needed = yielded >= 0 || whole != operand(warp, 1 + i)->type;
        if (is_needed)
            exchanges[i] = new_exchange(&lanes, warp, whole);
    }
    for (int i = 0; i < body->arguments.count; i++) {
        Exchange exchange = exchanges[i];
        if (exchange.buffer)
            send(before, exchange, operand(warp, 1 + i));
        PUSH(arguments,
             exchange.buffer ? receive(inside, exchange, exchange.whole) : operand(warp, 1 + i));
    }
    build_barrier(before);
    Values yielded = inline_block(body, arguments, inside);
    build_barrier(at);
    for (int i = 0; i < yielded.count; i++) {
        send(inside, exchanges[arguments.count + i], yielded.at[i]);
        PUSH(results, receive(at, exchanges[arguments.count + i], result(warp, i)->type));
    }
    replace_op(warp, results);
    return true;
}

static void expand_shuffle(const Lanes *lanes, Op *op)
{
    static const OpKind arithmetic[] = {
        [SHUFFLE_XOR] = ARITH_XORI, [SHUFFLE_UP] = ARITH_SUBI, [SHUFFLE_DOWN] = ARITH_ADDI};
    Builder *at = builder_before(op);
    Value *buffer = shared_buffer(lanes, INTS(lanes->count), operand(op, 0)->type);
    Value *own = build_index(at, lanes->number);
    build_store(at, operand(op, 0), buffer, VALUES(own));
    build_barrier(at);
    Value *offset = build_cast(at, ARITH_INDEX_CAST, operand(op, 1), index_type());
    Value *width = build_cast(at, ARITH_INDEX_CAST, operand(op, 2), index_type());
    Value *place = build_binary(at, ARITH_REMUI, own, width);
    Value *wanted = shuffle_mode(op) == SHUFFLE_IDX
                        ? offset
                        : build_binary(at, arithmetic[shuffle_mode(op)], place, offset);
    Value *first = build_binary(at, ARITH_SUBI, own, place);
    Value *source = build_binary(at, ARITH_ADDI, first, wanted);
    Value *in_warp = build_cmpi(at, CMPI_ULT, wanted, width);
    Value *exists = build_cmpi(at, CMPI_ULT, source, build_index_constant(at, lanes->count));
    Value *valid = build_binary(at, ARITH_ANDI, in_warp, exists);
    source = build_select(at, valid, source, own);
    Value *shuffled = build_load(at, buffer, VALUES(source));
    /* In a loop, the next trip's store must wait for this load. */
    if (op_parent(op) != lanes->scope)
        build_barrier(at);
    replace_op(op, VALUES(shuffled, valid));
}

/* One loop over the lanes. */
typedef struct {
    Builder *at;
    Value *lane;
    Map values; /* of the forall -> their copies here */
} Piece;

typedef struct {
    Lanes lanes;
    Builder *at;  /* between the pieces */
    Piece *piece; /* NULL after a cut */
    Map homes;    /* value -> the Piece that computes it */
    Map arrays;   /* value -> its per-lane array */
    Map uniform;  /* the index of a loop that was cut -> that of its copy */
    Diagnostic *error;
    bool failed;
} Cutting;

static Piece *current_piece(Cutting *self)
{
    if (self->piece)
        return self->piece;
    Values bounds = build_indices(self->at, constant_exprs(INTS(0, self->lanes.count, 1)));
    Op *loop = build_for(self->at, bounds.at[0], bounds.at[1], bounds.at[2], NO_VALUES);
    Piece *piece = self->piece = NEW(Piece);
    piece->at =
        builder_before(build_yield(builder_at_end(op_body(loop), loop->location), NO_VALUES));
    piece->lane = named(for_index(loop), "lane");
    return piece;
}

static Value *new_array(Cutting *self, Type *type)
{
    if (!fits_buffer(type) && !self->failed)
        self->failed = !fail(self->error, self->lanes.scope->location,
                             "a lane's own buffer or tensor is used on both sides of a barrier; "
                             "make it outside the scf.forall, with a part for each lane");
    return shared_buffer(&self->lanes, INTS(self->lanes.count), type);
}

static Value *forall_argument(Cutting *self, int index)
{
    const Lanes *lanes = &self->lanes;
    int inner = lanes->trips.count - 1 - index;
    if (inner < 0)
        return op_segment(lanes->scope, 3).at[-inner - 1];
    Expr *stride = expr_constant(ints_product((Ints){lanes->trips.at + index + 1, inner, 0}));
    Expr *trip = expr_binary(EXPR_FLOORDIV, expr_value(self->piece->lane), stride);
    trip = expr_binary(EXPR_MOD, trip, expr_constant(lanes->trips.at[index]));
    return build_index(self->piece->at,
                       expr_plus(expr_times(trip, lanes->steps.at[index]), lanes->lower.at[index]));
}

static Value *in_piece(Cutting *self, Value *value);

/* Brings in what `op` and its regions take from round them. */
static void bring_operands(Cutting *self, Op *op)
{
    Ops ops = ops_within(op);
    PUSH(ops, op);
    for (int i = 0; i < ops.count; i++)
        for (int j = 0; j < ops.at[i]->num_operands; j++)
            if (!is_defined_inside(operand(ops.at[i], j), op))
                in_piece(self, operand(ops.at[i], j));
}

static void copy_op(Cutting *self, Op *op)
{
    Piece *piece = current_piece(self);
    bring_operands(self, op);
    build_clone(piece->at, op, &piece->values);
}

static Value *array_of(Cutting *self, Value *value)
{
    Value *array = map_get(&self->arrays, value);
    if (!array) {
        Piece *home = map_get(&self->homes, value);
        array = new_array(self, value->type);
        build_store(home->at, mapped(&home->values, value), array, VALUES(home->lane));
        map_put(&self->arrays, value, array);
    }
    return array;
}

/* Constants, views and tensors are computed again, and other values come from their arrays. */
static Value *in_piece(Cutting *self, Value *value)
{
    Piece *piece = current_piece(self);
    if (map_get(&piece->values, value) || !is_defined_inside(value, self->lanes.scope))
        return mapped(&piece->values, value);
    if (value->op && (!fits_buffer(value->type) || constant_of(value)) && is_pure(value->op)) {
        copy_op(self, value->op);
        return mapped(&piece->values, value);
    }
    Value *copy = map_get(&self->uniform, value);
    if (value->block == op_body(self->lanes.scope))
        copy = forall_argument(self, value->index);
    if (!copy)
        copy = build_load(piece->at, array_of(self, value), VALUES(piece->lane));
    map_put(&piece->values, value, copy);
    return copy;
}

static void store_all(Cutting *self, Values values, Values arrays)
{
    Values copies = {0};
    for (int i = 0; i < values.count; i++)
        PUSH(copies, in_piece(self, values.at[i]));
    for (int i = 0; i < values.count; i++)
        build_store(self->piece->at, copies.at[i], arrays.at[i], VALUES(self->piece->lane));
}

/* A bound or a condition, checked to be the same in all lanes. */
static Value *agreed_value(Cutting *self, Value *value)
{
    if (!is_defined_inside(value, self->lanes.scope))
        return value;
    Value *array = new_array(self, value->type), *own = in_piece(self, value);
    store_all(self, VALUES(value), VALUES(array));
    Builder *at = self->piece->at;
    Value *zero = build_index_constant(builder_before(self->piece->lane->block->region->op), 0);
    Value *agrees = build_cmpi(at, CMPI_EQ, own, build_load(at, array, VALUES(zero)));
    build(at, CF_ASSERT, VALUES(agrees), NO_TYPES,
          ATTRS({"msg", string_attr("the lanes take different paths to where they meet")}));
    return build_load(self->at, array, VALUES(zero));
}

static void cut_block(Cutting *self, Block *block);

/* The op moves outside the loops over lanes, and what it carries into arrays. */
static void cut_control(Cutting *self, Op *op)
{
    bool is_loop = op->kind == SCF_FOR;
    Values arrays = {0}, agreed = {0};
    for (int i = 0; i < op->num_results; i++) {
        PUSH(arrays, new_array(self, result(op, i)->type));
        map_put(&self->arrays, result(op, i), LAST(arrays));
        if (is_loop)
            map_put(&self->arrays, for_carried(op, i), LAST(arrays));
    }
    if (is_loop)
        store_all(self, for_inits(op), arrays);
    for (int i = 0; i < (is_loop ? FOR_BOUNDS : 1); i++)
        PUSH(agreed, agreed_value(self, operand(op, i)));
    Builder *outside = self->at;
    Op *copy = is_loop ? build_for(outside, agreed.at[0], agreed.at[1], agreed.at[2], NO_VALUES)
                       : build_if(outside, agreed.at[0], NO_TYPES);
    copy->attrs = op->attrs;
    if (is_loop)
        map_put(&self->uniform, for_index(op), for_index(copy));
    for (int i = 0; i < op->num_regions; i++) {
        self->piece = NULL;
        self->at = builder_before(
            build_yield(builder_at_end(copy->regions[i].first, op->location), NO_VALUES));
        Block *block = op->regions[i].first;
        if (block) {
            cut_block(self, block);
            store_all(self, op_operands(block->last), arrays);
        }
    }
    self->piece = NULL;
    self->at = outside;
}

static void cut_block(Cutting *self, Block *block)
{
    for (Op *op = block->first; op != block->last; op = op->next)
        if (op->kind == GPU_BARRIER) {
            self->piece = NULL;
        } else if (joins_lanes(op)) {
            cut_control(self, op);
        } else {
            copy_op(self, op);
            for (int i = 0; i < op->num_results; i++)
                map_put(&self->homes, result(op, i), self->piece);
        }
}

/* A lane's own buffer becomes a view of a shared one, which can be made again after a cut. */
static void share_buffer(const Lanes *lanes, Op *allocation)
{
    Value *own = result(allocation, 0);
    if (allocation->num_operands || own->type->layout || own->type->memory_space)
        return;
    int64_t bytes = round_up(
        ints_product(INTS(element_count(own->type), storage_bytes(own->type->element))), 64);
    Value *all =
        shared_buffer(lanes, INTS(ints_product(INTS(lanes->count, bytes))), integer_type(8));
    FOR_USES (use, own)
        if (use->user->kind == MEMREF_DEALLOC)
            erase_op(use->user);
    Builder *at = builder_before(allocation);
    Value *offset = build_index(at, expr_times(lanes->number, bytes));
    replace_op(allocation,
               op_results(build(at, MEMREF_VIEW, VALUES(all, offset), TYPES(own->type), NULL)));
}

static void share_buffers(const Lanes *lanes, Block *block)
{
    Ops allocations = {0};
    FOR_OPS (op, block) {
        if (op->kind == MEMREF_ALLOC || op->kind == MEMREF_ALLOCA)
            PUSH(allocations, op);
        for (int i = 0; i < op->num_regions && joins_lanes(op); i++)
            FOR_BLOCKS (inner, &op->regions[i])
                share_buffers(lanes, inner);
    }
    for (int i = 0; i < allocations.count; i++)
        share_buffer(lanes, allocations.at[i]);
}

/* The forall itself stays as a last piece, which only inserts into its shared outputs. */
static bool cut_forall(Lanes lanes, Diagnostic *error)
{
    Op *forall = lanes.scope;
    Block *body = op_body(forall);
    share_buffers(&lanes, body);
    Op *start = build(builder_before(forall), GPU_BARRIER, NO_VALUES, NO_TYPES, NULL);
    Cutting self = {.lanes = lanes, .at = builder_before(forall), .error = error};
    self.lanes.start = start;
    if (lanes.count)
        cut_block(&self, body);
    Op *last_old = body->last->previous, *terminator = body->last;
    if (lanes.count) {
        self.piece = NEW(Piece);
        self.piece->at = builder_before(terminator);
        self.piece->lane = build_index(self.piece->at, lanes.number);
        map_values(&self.piece->values, body->arguments, body->arguments);
        copy_op(&self, terminator);
        erase_op(terminator);
        for (Op *op = last_old, *previous; op; op = previous) {
            previous = op->previous;
            erase_op(op);
        }
    } else {
        replace_op(forall, op_segment(forall, 3));
    }
    erase_op(start);
    return !self.failed;
}

static Op *forall_of(Op *op)
{
    do
        op = op_parent(op);
    while (op->kind == SCF_FOR || op->kind == SCF_IF);
    return op->kind == SCF_FORALL ? op : NULL;
}

bool expand_lanes(Op *function, Diagnostic *error)
{
    Ops ops = ops_within(function), meetings = {0};
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        if (op->kind != GPU_WARP && op->kind != GPU_SHUFFLE && op->kind != GPU_BARRIER)
            continue;
        if (!forall_of(op))
            return fail(error, op->location, "%s " NEEDS_LANES, op->name);
        PUSH(meetings, op);
    }
    Lanes lanes;
    for (int i = 0; i < meetings.count; i++) {
        Op *op = meetings.at[i];
        if (!lanes_of(forall_of(op), &lanes, error) ||
            (op->kind == GPU_WARP && !expand_warp(op, error)))
            return false;
        if (op->kind == GPU_SHUFFLE)
            expand_shuffle(&lanes, op);
    }
    for (int i = ops.count - 1; meetings.count && i >= 0; i--) {
        Op *op = ops.at[i];
        if (!is_erased(op) && op->kind == SCF_FORALL && lanes_meet_in(op_body(op)) &&
            !(lanes_of(op, &lanes, error) && cut_forall(lanes, error)))
            return false;
    }
    return true;
}
