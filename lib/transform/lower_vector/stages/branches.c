/* Transfers as control flow: a fast and a slow path, or a loop of guarded rows. */
#include "dialect/linalg/structured.h"
#include "dialect/scf/build.h"
#include "transform/common/build_index.h"
#include "transform/common/size_checks.h"
#include "transform/lower_vector/stages/parts.h"

static Builder *inside(const Op *op, int region)
{
    return builder_at_end(op->regions[region].first, op->location);
}

static void yield_any(Builder *at, Value *value)
{
    build_yield(at, value ? VALUES(value) : NO_VALUES);
}

static Value *result_if_any(const Op *op)
{
    return op->num_results ? result(op, 0) : NULL;
}

static Value *build_both(Builder *at, Value *condition, Value *other)
{
    return condition ? build_binary(at, ARITH_ANDI, condition, other) : other;
}

/* Writes all of a buffer, or reads it if `vector` is NULL. */
static Value *build_buffer_transfer(Builder *at, Value *buffer, Value *vector)
{
    Ints shape = shape_of(buffer->type);
    Values zeros = build_indices(at, constant_exprs(ints_filled(shape.count, 0)));
    return build_transfer(at, (Transfer){.base = buffer,
                                         .indices = zeros,
                                         .type = vector_type(shape, buffer->type->element),
                                         .vector = vector});
}

/* Copies what is in bounds between the base and the buffer, in the transfer's direction. */
static void build_partial_copy(Builder *at, const Transfer *transfer, Value *buffer)
{
    Slice box = transfer_footprint(transfer);
    Ints dims = map_dims(transfer->map);
    Exprs sizes = {0};
    for (int i = 0; i < dims.count; i++) {
        int dim = (int)dims.at[i];
        if (!stays_inside(transfer, i)) {
            Expr *extent = extent_of(transfer->base, dim);
            Expr *room = expr_max(expr_sub(extent, box.offsets.at[dim]), expr_constant(0));
            box.sizes.at[dim] = expr_min(box.sizes.at[dim], room);
            /* Even an empty view must start inside the base. */
            box.offsets.at[dim] =
                expr_min(box.offsets.at[dim], expr_max(expr_plus(extent, -1), expr_constant(0)));
        }
        PUSH(sizes, box.sizes.at[dim]);
    }
    Value *far = build_reduced_slice(at, transfer->base, box, dims);
    Value *near =
        build_slice(at, buffer, slice_at(constant_exprs(ints_filled(dims.count, 0)), sizes));
    build_copy(at, transfer->vector ? near : far, transfer->vector ? far : near);
}

static Value *build_slow_path(Builder *at, Transfer transfer, Value *buffer, bool copies)
{
    if (transfer.vector)
        build_buffer_transfer(at, buffer, transfer.vector);
    else if (copies)
        build_fill(at, transfer.padding, buffer);
    else
        build_buffer_transfer(at, buffer, build_transfer(at, transfer));
    if (copies)
        build_partial_copy(at, &transfer, buffer);
    if (!transfer.vector)
        return build_buffer_transfer(at, buffer, NULL);
    if (copies)
        return NULL;
    transfer.vector = build_buffer_transfer(at, buffer, NULL);
    return build_transfer(at, transfer);
}

static bool is_on_stack(const Op *op)
{
    return op && is_transfer(op) && defined_by(transfer_of(op).base, MEMREF_ALLOCA);
}

/* What an earlier split left behind: it only fills or empties the buffer. */
static bool is_slow_path(const Op *op)
{
    Value *vector = transfer_of(op).vector;
    if (op_parent(op)->kind != SCF_IF || op->block == op_body(op_parent(op)))
        return false;
    return vector ? is_on_stack(vector->op)
                  : has_one_use(result(op, 0)) && is_on_stack(result(op, 0)->uses->user);
}

static bool may_overrun(const Op *op)
{
    return is_transfer(op) && ints_find(transfer_of(op).in_bounds, false) >= 0 && !is_slow_path(op);
}

/* Whether it is all in bounds, or NULL if that is proved or asserted. */
static Value *build_fits(Builder *at, const Transfer *transfer, bool asserts)
{
    Value *fits = NULL;
    Ints dims = map_dims(transfer->map);
    for (int i = 0; i < dims.count; i++) {
        if (stays_inside(transfer, i))
            continue;
        Expr *end = expr_plus(index_of(transfer->indices.at[dims.at[i]]), transfer->type->shape[i]);
        Expr *extent = extent_of(transfer->base, (int)dims.at[i]);
        if (asserts)
            build_at_most_check(at, end, extent, "a transfer that was forced in bounds is not");
        else
            fits = build_both(at, fits, build_index_comparison(at, CMPI_SLE, end, extent));
    }
    return fits;
}

static bool always_overruns(const Transfer *transfer)
{
    Ints dims = map_dims(transfer->map);
    for (int i = 0; i < dims.count; i++) {
        Expr *room = expr_sub(extent_of(transfer->base, (int)dims.at[i]),
                              index_of(transfer->indices.at[dims.at[i]]));
        int64_t size = transfer->base->type->shape[dims.at[i]];
        if ((expr_is_constant(room) && room->number < transfer->type->shape[i]) ||
            (size != DYNAMIC && size < transfer->type->shape[i]))
            return true;
    }
    return false;
}

static bool starts_before_base(const Transfer *transfer)
{
    int64_t index;
    for (int i = 0; i < transfer->indices.count; i++)
        if (is_constant_int(transfer->indices.at[i], &index) && index < 0)
            return true;
    return false;
}

static bool split_transfer(const Rewrite *self, Op *op)
{
    if (!expect_memref(self, op) || !expect_minor_identity(self, op) || !expect_unmasked(self, op))
        return false;
    Transfer slow = transfer_of(op), fast = slow;
    if (starts_before_base(&slow))
        return refuse(self->why, op, "this transfer has a negative index");
    bool forces = self->how->split == SPLIT_FORCE_IN_BOUNDS;
    bool copies = !forces && self->how->split != SPLIT_VECTOR_TRANSFER;
    if (always_overruns(&slow) && !copies)
        return refuse(self->why, op, "this transfer is never in bounds; split it by linalg-copy");
    if (always_overruns(&slow))
        return replace_by(op,
                          build_slow_path(self->at, slow, build_stack_buffer(op, slow.type), true));
    fast.in_bounds = (Ints){0};
    Value *fits = build_fits(self->at, &slow, forces);
    if (!fits)
        return replace_transfer(self, op, fast);
    Value *buffer = build_stack_buffer(op, slow.type);
    Op *branch = build_if(self->at, fits, types_of(op_results(op)));
    yield_any(inside(branch, 0), build_transfer(inside(branch, 0), fast));
    yield_any(inside(branch, 1), build_slow_path(inside(branch, 1), slow, buffer, copies));
    return replace_by(op, result_if_any(branch));
}

const Stage split_transfer_stage = {"split-transfer", may_overrun, split_transfer, 0};

/* Whether row `index` is touched, or NULL if it always is. Gives `row` its part of the mask. */
static Value *build_row_guard(Builder *at, const Transfer *whole, Transfer *row, Value *index)
{
    Value *guard = NULL;
    int dim = (int)map_dims(whole->map).at[0];
    if (!stays_inside(whole, 0))
        guard = build_index_comparison(at, CMPI_SLT, index_of(row->indices.at[dim]),
                                       extent_of(whole->base, dim));
    if (!whole->mask)
        return guard;
    if (dim >= 0) {
        Value *rows =
            build_dim_first(at, whole->mask, ints_find(dims_in_base_order(whole->map), 0));
        int64_t known;
        row->mask =
            is_constant_int(index, &known)
                ? build_vector_extract(at, rows, INTS(known))
                : build_value(at, VECTOR_EXTRACT, VALUES(rows, index), indexed_type(rows->type, 1),
                              ATTRS({"static_position", dense_array_attr(64, INTS(DYNAMIC))}));
    }
    if (dims_in_base_order(row->map).count)
        return guard;
    Value *is_on =
        is_vector(row->mask->type) ? build_vector_extract(at, row->mask, INTS(0)) : row->mask;
    row->mask = NULL;
    return build_both(at, guard, is_on);
}

static Value *build_row_access(Builder *at, Transfer row)
{
    return is_vector(row.type) ? build_transfer(at, row) : build_plain_access(at, &row);
}

/* Reads one row, or writes `stored` to it and gives any new tensor. A row may be a scalar. */
static Value *build_row(Builder *at, const Transfer *whole, Value *index, Value *stored)
{
    Transfer row = *whole;
    Exprs offsets = constant_exprs(ints_filled(whole->type->rank, 0));
    offsets.at[0] = index_of(index);
    row.indices = build_shifted_indices(at, whole, offsets);
    row.type = indexed_type(whole->type, 1);
    row.vector = stored;
    row.map = without_first_results(whole->map, 1);
    row.in_bounds = all_after(whole->in_bounds, 1);
    Value *guard = build_row_guard(at, whole, &row, index);
    if (!guard)
        return build_row_access(at, row);
    Value *otherwise = !stored                     ? build_broadcast(at, row.padding, row.type)
                       : is_tensor(row.base->type) ? row.base
                                                   : NULL;
    Op *branch = build_if(at, guard, otherwise ? TYPES(otherwise->type) : NO_TYPES);
    yield_any(inside(branch, 0), build_row_access(inside(branch, 0), row));
    yield_any(inside(branch, 1), otherwise);
    return result_if_any(branch);
}

static Value *build_unrolled_rows(Builder *at, Transfer whole)
{
    Value *total = whole.vector ? NULL : build_zero(at, whole.type);
    for (int64_t i = 0; i < whole.type->shape[0]; i++) {
        Value *stored = whole.vector ? build_vector_extract(at, whole.vector, INTS(i)) : NULL;
        Value *value = build_row(at, &whole, build_index_constant(at, i), stored);
        total = stored ? value : build_vector_insert(at, value, total, INTS(i));
        whole.base = stored && value ? value : whole.base;
    }
    return total;
}

/* A register cannot be indexed at run time, so the rows pass through a buffer. */
static Value *build_row_loop(Builder *at, Transfer whole, Value *buffer)
{
    int rank = whole.type->rank;
    Values zeros = build_indices(at, constant_exprs(ints_filled(rank, 0)));
    Transfer all = {.base = buffer, .indices = zeros, .type = whole.type, .vector = whole.vector};
    if (whole.vector)
        build_plain_access(at, &all);
    Values bounds = build_indices(at, constant_exprs(INTS(0, whole.type->shape[0], 1)));
    bool carries = whole.vector && is_tensor(whole.base->type);
    Op *loop = build_for(at, bounds.at[0], bounds.at[1], bounds.at[2],
                         carries ? VALUES(whole.base) : NO_VALUES);
    Builder *body = inside(loop, 0);
    whole.base = carries ? for_carried(loop, 0) : whole.base;
    Transfer slot = {.base = buffer, .indices = VALUES(for_index(loop))};
    slot.type = indexed_type(whole.type, 1);
    for (int dim = 1; dim < rank; dim++)
        PUSH(slot.indices, zeros.at[dim]);
    if (whole.vector) {
        Value *stored = build_plain_access(body, &slot);
        yield_any(body, build_row(body, &whole, for_index(loop), stored));
        return result_if_any(loop);
    }
    slot.vector = build_row(body, &whole, for_index(loop), NULL);
    yield_any(body, build_plain_access(body, &slot));
    return build_plain_access(at, &all);
}

static bool lower_to_loops(const Rewrite *self, Op *op)
{
    Transfer whole = transfer_of(op);
    Ints shape = shape_of(whole.type);
    if (is_tensor(whole.base->type) && !self->how->lower_tensors)
        return refuse(self->why, op, "this transfer is on a tensor; give lower-tensors");
    bool is_strided = shape.count == 1 && !is_contiguous(&whole);
    if (!is_strided && (shape.count <= 1 || shape.count <= max_rank(self)))
        return refuse(self->why, op, "this transfer is within max-rank, and not strided");
    /* MLIR packs a vector of i1 into bits, so it cannot pass through a memref of them. */
    if (!self->how->full_unroll && whole.type->element->width >= 8)
        return replace_by(op, build_row_loop(self->at, whole, build_stack_buffer(op, whole.type)));
    return can_unroll(self, op, ints_product(shape) / (is_contiguous(&whole) ? LAST(shape) : 1)) &&
           replace_by(op, build_unrolled_rows(self->at, whole));
}

const Stage to_scf_stage = {"to-scf", is_transfer, lower_to_loops, UNMASKS};
