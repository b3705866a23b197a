/*
 * Short rows that follow each other in memory, and are turned to lie across the lanes, move as
 * whole registers. Sorting those takes fewer shuffles than a square that is mostly padding.
 *
 *   transpose (read %a[%i, 0] : 16x2)   =>   %lo = read %flat[2 * %i]      : 16
 *                                            %hi = read %flat[2 * %i + 16] : 16
 *                                            the even lanes of both, then the odd ones
 */
#include "dialect/arith/build.h"
#include "dialect/memref/layout.h"
#include "transform/common/build_index.h"
#include "transform/common/reshapes.h"
#include "transform/common/transfers.h"
#include "transform/lower_vector/pieces.h"

static bool keeps_rows_adjacent(const Op *slice)
{
    Slice cut = slice_of(slice);
    Ints kept = kept_dims(slice);
    int rows = cut.sizes.count - 2;
    return kept.at[kept.count - 2] == rows && expr_is(cut.strides.at[rows], 1) &&
           LAST(cut.sizes) == extent_of(operand(slice, 0), rows + 1);
}

/* Otherwise the flat view of a tensor would be a copy of it. */
static bool has_adjacent_rows(Value *base)
{
    enum { MAX_HOLDERS = 64 };
    for (int i = 0; i < MAX_HOLDERS && is_tensor(base->type) && !base->type->layout; i++) {
        bool is_slice = defined_by(base, TENSOR_EXTRACT_SLICE);
        if (is_slice && !keeps_rows_adjacent(base->op))
            return false;
        Value *holder = is_slice || defined_by(base, BUFFERIZATION_TO_TENSOR)
                            ? operand(base->op, 0)
                            : earlier_version(base);
        if (!holder)
            return !base->op || base->op->kind == TENSOR_EMPTY || constant_of(base);
        base = holder;
    }
    Layout layout;
    int rank = base->type->rank;
    return is_memref(base->type) && rank >= 2 && find_layout(base->type, &layout) &&
           LAST(layout.strides) == 1 && layout.strides.at[rank - 2] == base->type->shape[rank - 1];
}

/* Each halving takes a shuffle for each register, and an odd rest one for each pair of them. */
static bool beats_square(int64_t width, int64_t lanes)
{
    int64_t rounds = 0, square = 0, odd = width;
    for (; odd % 2 == 0; odd /= 2)
        rounds++;
    for (int64_t side = lanes; side > 1; side /= 2)
        square += lanes;
    return width * (rounds + odd - 1) <= square;
}

/* It covers a whole short row for each lane. */
static bool is_block_of_short_rows(const Target *target, const Transfer *block)
{
    Type *type = block->type, *base = block->base->type;
    if (type->rank < 2 || type->scalable || block->mask || base->element != type->element ||
        !map_is_minor_identity(block->map) || !is_in_bounds(block) ||
        storage_bytes(type->element) < 4)
        return false;
    int64_t width = type->shape[type->rank - 1], lanes = target_lanes(target, type->element);
    return width > 1 && width < lanes && type->shape[type->rank - 2] == lanes &&
           element_count(type) == width * lanes && base->shape[base->rank - 1] == width &&
           beats_square(width, lanes) && has_adjacent_rows(block->base);
}

/* Its source and its result, apart from dims of 1, are a matrix and its transpose. */
static bool turns_rows(const Op *op)
{
    if (!op || op->kind != VECTOR_TRANSPOSE)
        return false;
    Type *from = operand(op, 0)->type, *to = result(op, 0)->type;
    return from->shape[from->rank - 1] * to->shape[to->rank - 1] == element_count(to) &&
           LAST(attr_ints(op_attr(op, "permutation"))) != to->rank - 1;
}

static Values every_other(Values all, int first)
{
    Values some = {0};
    for (int i = first; i < all.count; i += 2)
        PUSH(some, all.at[i]);
    return some;
}

/* Lane i of the result is element `first + i * stride` of the registers, laid end to end. */
static Value *build_every(Builder *at, Values registers, int64_t first, int64_t stride)
{
    int64_t lanes = registers.at[0]->type->shape[0];
    Origins origins = {0};
    for (int64_t element = first; origins.count < lanes; element += stride)
        PUSH(origins, (Origin){registers.at[element / lanes], element % lanes});
    return shuffle_registers(at, origins);
}

/* Register `index` of the sequence that takes one lane of each column in turn. */
static Value *build_woven(Builder *at, Values columns, int64_t index)
{
    int64_t lanes = columns.at[0]->type->shape[0];
    Origins origins = {0};
    for (int64_t element = index * lanes; origins.count < lanes; element++)
        PUSH(origins, (Origin){columns.at[element % columns.count], element / columns.count});
    return shuffle_registers(at, origins);
}

static Values build_columns(Builder *at, Values run)
{
    if (run.count == 1)
        return run;
    Values columns = ZEROED(Values, run.count);
    for (int i = 0; run.count % 2 && i < run.count; i++)
        columns.at[i] = build_every(at, run, i, run.count);
    for (int side = 0; run.count % 2 == 0 && side < 2; side++) {
        Values half = {0};
        for (int i = 0; i < run.count; i += 2)
            PUSH(half, build_every(at, VALUES(run.at[i], run.at[i + 1]), side, 2));
        half = build_columns(at, half);
        for (int i = 0; i < half.count; i++)
            columns.at[2 * i + side] = half.at[i];
    }
    return columns;
}

static Values build_run(Builder *at, Values columns)
{
    if (columns.count == 1)
        return columns;
    Values run = {0};
    if (columns.count % 2) {
        for (int i = 0; i < columns.count; i++)
            PUSH(run, build_woven(at, columns, i));
        return run;
    }
    Values even = build_run(at, every_other(columns, 0));
    Values odd = build_run(at, every_other(columns, 1));
    for (int i = 0; i < columns.count; i++)
        PUSH(run, build_woven(at, VALUES(even.at[i / 2], odd.at[i / 2]), i % 2));
    return run;
}

/* Register `index` of the block, in `flat`, which has one dim for the base's last two. */
static Transfer build_register(Builder *at, const Transfer *block, Value *flat, int index)
{
    Ints shape = shape_of(block->type);
    int64_t lanes = shape.at[shape.count - 2];
    Exprs position = indices_of(block->indices);
    position.count--;
    LAST(position) = expr_plus(expr_times(LAST(position), LAST(shape)), index * lanes);
    return (Transfer){.base = flat,
                      .indices = build_indices(at, position),
                      .type = vector_type(INTS(lanes), block->type->element)};
}

static void read_as_run(Lowering *self, Op *read)
{
    Transfer block = transfer_of(read);
    Builder *at = builder_before(read);
    Value *flat =
        build_collapse_shape(at, block.base, groups_from(block.indices.count - 2, block.base));
    keep_reads_in_place(self, flat);
    Values run = ZEROED(Values, (int)LAST(shape_of(block.type)));
    for (int i = 0; i < run.count; i++)
        run.at[i] = build_transfer_read(at, build_register(at, &block, flat, i));
    Values columns = build_columns(at, run);
    Value *turned = build_zero(
        at, vector_type(INTS(run.count, run.at[0]->type->shape[0]), block.type->element));
    for (int i = 0; i < columns.count; i++)
        turned = build_vector_insert(at, columns.at[i], turned, INTS(i));
    while (result(read, 0)->uses) {
        Op *user = result(read, 0)->uses->user;
        replace_op(user, VALUES(build_shape_cast(at, turned, shape_of(result(user, 0)->type))));
    }
    erase_op(read);
}

static void write_as_run(Op *write)
{
    Transfer block = transfer_of(write);
    Builder *at = builder_before(write);
    Values columns = ZEROED(Values, (int)LAST(shape_of(block.type)));
    Value *turned =
        build_shape_cast(at, operand(block.vector->op, 0),
                         INTS(columns.count, element_count(block.type) / columns.count));
    for (int i = 0; i < columns.count; i++)
        columns.at[i] = build_vector_extract(at, turned, INTS(i));
    Values run = build_run(at, columns);
    DimGroups groups = groups_from(block.indices.count - 2, block.base);
    Value *flat = build_collapse_shape(at, block.base, groups);
    for (int i = 0; i < run.count; i++) {
        Transfer part = build_register(at, &block, flat, i);
        part.vector = run.at[i];
        Value *written = build_transfer_write(at, part);
        flat = written ? written : flat;
    }
    if (!write->num_results) {
        erase_op(write);
        return;
    }
    Value *whole = build_expand_shape(at, flat, groups, extents_of(block.base));
    replace_op(write, VALUES(build_shaped_cast(at, whole, block.base->type)));
}

static bool is_turned(const Op *transfer)
{
    if (transfer->kind == VECTOR_TRANSFER_WRITE)
        return turns_rows(operand(transfer, 0)->op);
    FOR_USES (use, result(transfer, 0))
        if (!turns_rows(use->user))
            return false;
    return true;
}

void flatten_short_rows(Lowering *self, Op *function)
{
    Ops ops = ops_within(function), chosen = {0};
    /* All are judged first, since a rewritten write hides where its result lies. */
    for (int i = 0; i < ops.count; i++) {
        if (!is_transfer(ops.at[i]))
            continue;
        Transfer block = transfer_of(ops.at[i]);
        if (is_block_of_short_rows(self->context->target, &block) && is_turned(ops.at[i]))
            PUSH(chosen, ops.at[i]);
    }
    for (int i = 0; i < chosen.count; i++)
        if (chosen.at[i]->kind == VECTOR_TRANSFER_READ)
            read_as_run(self, chosen.at[i]);
        else
            write_as_run(chosen.at[i]);
}
