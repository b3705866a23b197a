/* Finds the loops that gcc would pessimize by keeping their loads for a later trip. */
#include "analysis/index.h"
#include "dialect/scf/build.h"
#include "dialect/vector/build.h"
#include "emit/unit.h"
#include "support/intern.h"

enum { MAX_DISTANCE = 4 }; /* in trips */

/* The same for equal places, `trips` later. NULL unless `op` is a read that moves with the loop. */
static const void *place_of(const Op *op, const Op *loop, int64_t trips)
{
    if (op->kind != MEMREF_LOAD && op->kind != VECTOR_TRANSFER_READ)
        return NULL;
    Expr *index = expr_value(for_index(loop));
    Expr *later = expr_add(index, expr_times(index_of(for_step(loop)), trips));
    Exprs place = indices_of(operand_range(op, 1, operand(op, 0)->type->rank));
    bool moves = false;
    for (int dim = 0; dim < place.count; dim++) {
        moves |= expr_contains(place.at[dim], index);
        place.at[dim] = expr_replace(place.at[dim], index, later);
    }
    PUSH(place, expr_extent(operand(op, 0), 0));
    return moves ? intern(place.at, (size_t)place.count * sizeof(Expr *)) : NULL;
}

static bool reads_again(const Op *loop)
{
    Map places = {0};
    FOR_OPS (op, op_body(loop))
        if (place_of(op, loop, 0))
            map_put(&places, place_of(op, loop, 0), op);
    FOR_OPS (op, op_body(loop))
        for (int trips = 1; trips <= MAX_DISTANCE && place_of(op, loop, trips); trips++)
            if (map_get(&places, place_of(op, loop, trips)))
                return true;
    return false;
}

bool has_sliding_window(const Op *module)
{
    Ops loops = ops_of_kind(module, SCF_FOR);
    for (int i = 0; i < loops.count; i++) {
        const Op *loop = loops.at[i];
        if (loop->num_results && is_vector(result(loop, loop->num_results - 1)->type) &&
            is_index(for_index(loop)->type) && reads_again(loop))
            return true;
    }
    return false;
}
