/* An n-D transfer as 1-D ones along the base's last dim, or as scalar accesses along any other. */
#include "transform/common/transfers.h"

#include <string.h>

#include "dialect/arith/build.h"
#include "transform/common/build_index.h"
#include "transform/lower_vector/pieces.h"

/* Lanes may be masked or run off the end, but only in a contiguous row. */
bool can_split_transfer(const Op *op)
{
    Transfer transfer = transfer_of(op);
    int rank = transfer.type->rank;
    for (int dim = 0; dim < rank - 1; dim++)
        if (!stays_inside(&transfer, dim))
            return false;
    bool runs_off = rank && !stays_inside(&transfer, rank - 1);
    if (!is_scalar(transfer.base->type->element))
        return false;
    return !(runs_off || transfer.mask) ||
           (is_contiguous(&transfer) && keeps_dim_order(transfer.map));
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
    row.indices = build_shifted_indices(at, whole, constant_exprs(position));
    if (position.count && !stays_inside(whole, position.count - 1)) {
        Value *room = build_index(at, expr_sub(extent_of(whole->base, row.indices.count - 1),
                                               index_of(LAST(row.indices))));
        Value *inside = build_create_mask(at, INTS(count), VALUES(room));
        row.mask = row.mask ? build_binary(at, ARITH_ANDI, row.mask, inside) : inside;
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
        return has_short_stride(&whole, count)
                   ? build_strided_read(at, build_row(self, at, &whole, position, count),
                                        lane_dim(&whole))
                   : NULL;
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
    FOR_PIECES (cursor, self, whole.vector) {
        for (int64_t lane = 0; lane < (by_lane ? cursor.count : 1); lane++) {
            Value *written = write_piece(self, at, &whole,
                                         moved(cursor.position, cursor.position.count - 1, lane),
                                         by_lane ? 1 : cursor.count);
            whole.base = written ? written : whole.base;
        }
    }
    replace_op(op, op->num_results ? VALUES(whole.base) : NO_VALUES);
}
