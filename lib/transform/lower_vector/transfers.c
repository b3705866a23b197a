/* An n-D transfer as 1-D ones along the base's last dim, or as scalar accesses along any other. */
#include "transform/common/transfers.h"
#include <string.h>

#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "transform/common/build_index.h"
#include "transform/lower_vector/pieces.h"

/* Elements that are neighbours in the last dim are neighbours in memory, as far as can be seen. */
static bool has_dense_rows(const Value *base)
{
    Ints strides;
    int64_t offset;
    if (is_memref(base->type))
        return memref_strides(base->type, &strides, &offset) && LAST(strides) == 1;
    Op *cut = defined_by(base, TENSOR_EXTRACT_SLICE);
    if (!cut)
        return true;
    Exprs steps = slice_of(cut).strides;
    return expr_is(LAST(steps), 1) && kept_dims(cut).at[base->type->rank - 1] == steps.count - 1 &&
           has_dense_rows(operand(cut, 0));
}

/* The base's dim that the lanes run along, or -1 if they all hold one element. */
static int lane_dim(const Transfer *transfer)
{
    return transfer->type->rank ? (int)map_dims(transfer->map).at[transfer->type->rank - 1] : -1;
}

static bool is_contiguous(const Transfer *transfer)
{
    return transfer->indices.count && lane_dim(transfer) == transfer->indices.count - 1 &&
           has_dense_rows(transfer->base);
}

static bool stays_inside(const Transfer *transfer, int vector_dim)
{
    int dim = (int)map_dims(transfer->map).at[vector_dim];
    return transfer->in_bounds.at[vector_dim] || dim < 0 ||
           is_at_most(
               expr_plus(index_of(transfer->indices.at[dim]), transfer->type->shape[vector_dim]),
               extent_of(transfer->base, dim));
}

/* Lanes may be masked or run off the end, but not both, and only in a contiguous row. */
bool can_split_transfer(const Op *op)
{
    Transfer transfer = transfer_of(op);
    int rank = transfer.type->rank;
    for (int dim = 0; dim < rank - 1; dim++)
        if (!stays_inside(&transfer, dim))
            return false;
    bool runs_off = rank && !stays_inside(&transfer, rank - 1);
    if (!is_scalar(transfer.base->type->element) || (runs_off && transfer.mask))
        return false;
    return !(runs_off || transfer.mask) ||
           (is_contiguous(&transfer) && keeps_dim_order(transfer.map));
}

static Values build_piece_indices(Builder *at, const Transfer *transfer, Ints position)
{
    Exprs indices = indices_of(transfer->indices);
    Ints dims = map_dims(transfer->map);
    for (int i = 0; i < dims.count; i++)
        if (dims.at[i] >= 0)
            indices.at[dims.at[i]] = expr_plus(indices.at[dims.at[i]], position.at[i]);
    return build_indices(at, indices);
}

/* One row of the transfer, in bounds; its mask is NULL if every lane is on. */
static Transfer build_row(Lowering *self, Builder *at, const Transfer *whole, Ints position,
                          int64_t count)
{
    Transfer row = {.base = whole->base,
                    .padding = whole->padding,
                    .type = vector_type(INTS(count), whole->type->element)};
    if (whole->mask) {
        Value *lanes = piece(self, whole->mask, position, count);
        row.mask = build_broadcast(at, lanes, vector_type(INTS(count), integer_type(1)));
    }
    row.indices = build_piece_indices(at, whole, position);
    if (position.count && !stays_inside(whole, position.count - 1)) {
        Value *room = build_index(at, expr_sub(extent_of(whole->base, row.indices.count - 1),
                                               index_of(LAST(row.indices))));
        row.mask = build_create_mask(at, INTS(count), VALUES(room));
    }
    return row;
}

/* What is read from %weights, or from its copy %weights_packed_2, is weights_v. */
static const char *name_for_contents(const Value *base)
{
    while (!base->name && base->op &&
           (base->op->kind == TENSOR_EXTRACT_SLICE || base->op->kind == MEMREF_SUBVIEW))
        base = operand(base->op, 0);
    if (!base->name)
        return NULL;
    const char *suffix = strstr(base->name, "_packed");
    return formatted("%.*s_v", (int)(suffix ? (size_t)(suffix - base->name) : strlen(base->name)),
                     base->name);
}

Value *derive_read(Lowering *self, Op *op, Ints position, int64_t count)
{
    Transfer whole = transfer_of(op);
    Builder *at = place_for(self, result(op, 0));
    if (count > 1 && lane_dim(&whole) < 0) {
        Value *element =
            piece(self, result(op, 0), moved(position, position.count - 1, -LAST(position)), 1);
        return build_broadcast(at, element, piece_type(element->type, count));
    }
    if (count > 1 && !is_contiguous(&whole))
        return NULL;
    Transfer row = build_row(self, at, &whole, position, count);
    Value *value = count == 1 && !row.mask ? build_load(at, row.base, row.indices)
                                           : build_transfer_read(at, row);
    if (count == 1 && row.mask)
        value = build_vector_extract(at, value, INTS(0));
    Cursor place = cursor_at(self, result(op, 0), position, count);
    const char *name = result(op, 0)->name;
    return name_piece(value, name ? name : name_for_contents(whole.base), &place);
}

static Value *write_piece(Lowering *self, Builder *at, const Transfer *whole, Ints position,
                          int64_t count)
{
    Value *value = piece(self, whole->vector, position, count);
    Transfer row = build_row(self, at, whole, position, count);
    if (count == 1 && !row.mask)
        return build_store(at, value, row.base, row.indices);
    row.vector = build_broadcast(at, value, row.type);
    return build_transfer_write(at, row);
}

void lower_write(Lowering *self, Op *op)
{
    Transfer whole = transfer_of(op);
    Builder *at = builder_before(op);
    bool by_lane = !is_contiguous(&whole);
    FOR_PIECES(cursor, self, whole.vector)
    for (int64_t lane = 0; lane < (by_lane ? cursor.count : 1); lane++) {
        Value *written =
            write_piece(self, at, &whole, moved(cursor.position, cursor.position.count - 1, lane),
                        by_lane ? 1 : cursor.count);
        whole.base = written ? written : whole.base;
    }
    replace_op(op, op->num_results ? VALUES(whole.base) : NO_VALUES);
}
