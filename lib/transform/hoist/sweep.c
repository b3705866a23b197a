#include "transform/hoist/sweep.h"

#include "analysis/bounds.h"
#include "dialect/scf/build.h"
#include "support/integer.h"
#include "transform/common/build_index.h"
#include "transform/common/reshapes.h"

enum { MAX_LINES = 8 }; /* per trip */

static Expr *flat_position(const Op *read)
{
    Ints strides = dense_strides(shape_of(operand(read, 0)->type));
    Expr *position = expr_constant(0);
    for (int dim = 0; dim < strides.count; dim++)
        position =
            expr_add(position, expr_times(index_of(operand(read, 1 + dim)), strides.at[dim]));
    return position;
}

int64_t static_trips(const Op *loop)
{
    if (!loop || loop->kind != SCF_FOR || !is_index(for_index(loop)->type) ||
        ints_find(static_values(indices_of(operand_range(loop, 0, FOR_BOUNDS))), DYNAMIC) >= 0)
        return 0;
    Expr *trips = trip_count(loop);
    return expr_is_constant(trips) && trips->number < INT32_MAX ? max_int(trips->number, 0) : 0;
}

void add_loop(Sweep *sweep, Op *loop)
{
    Expr *done = expr_sub(expr_value(for_index(loop)), index_of(for_lower(loop)));
    Expr *trip = expr_binary(EXPR_FLOORDIV, done, index_of(for_step(loop)));
    sweep->progress = expr_add(sweep->progress, expr_times(trip, sweep->trips));
    sweep->trips = ints_product(INTS(sweep->trips, static_trips(loop)));
    sweep->outermost = loop;
}

Sweep sweep_of(Op *read)
{
    return (Sweep){read, operand(read, 0), flat_position(read), .progress = expr_constant(0),
                   .trips = 1};
}

Value *flat_buffer(Map *buffers, Value *tensor)
{
    Value *flat = map_get(buffers, tensor);
    if (flat)
        return flat;
    Builder *at = tensor->op
                      ? builder_after(tensor->op)
                      : builder_at_start(tensor->block, block_owner(tensor->block)->location);
    Type *type = tensor->type;
    Value *buffer =
        build_value(at, BUFFERIZATION_TO_BUFFER, VALUES(tensor),
                    memref_type(shape_of(type), type->element), ATTRS({"read_only", unit_attr()}));
    flat = build_collapse_shape(at, buffer, LIST(DimGroups, Ints, ints_iota(type->rank)));
    map_put(buffers, tensor, name_after(flat, tensor, "_flat", "flat"));
    return flat;
}

void prefetch_block(Map *buffers, const Sweep *now, const Sweep *next, Expr *start,
                    Locality locality)
{
    Type *type = next->tensor->type;
    int64_t per_line = LINE_BYTES / storage_bytes(type->element);
    int64_t per_trip = min_int(ceil_div(next->size, now->trips), MAX_LINES * per_line);
    Value *flat = flat_buffer(buffers, next->tensor);
    start = expr_min(start, expr_constant(element_count(type) - next->size));
    start = expr_value(named(build_index(builder_before(now->outermost), start), "next_block"));
    for (int64_t offset = 0; offset < per_trip; offset += per_line) {
        Expr *position = expr_add(start, expr_plus(expr_times(now->progress, per_trip), offset));
        build_prefetch(builder_before(now->read), flat, EXPRS(position), locality);
    }
}
