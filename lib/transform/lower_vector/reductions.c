/* Contractions become multiply-adds on whole registers, and reductions chains of the combiner. */
#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "dialect/linalg/structured.h"
#include "ir/capacity.h"
#include "support/integer.h"
#include "transform/common/legality.h"
#include "transform/lower_vector/pieces.h"
#include "transform/lower_vector/stages/parts.h"

Value *build_multiply_add(const Lowering *self, Builder *at, Value *a, Value *b, Value *sum)
{
    bool is_real = is_float(element_of(sum->type));
    if (is_real && is_vector(sum->type) && self->context->fp != FP_STRICT &&
        self->context->target->has_fma)
        return build_value(at, VECTOR_FMA, VALUES(a, b, sum), sum->type, NULL);
    Value *product = build_binary(at, is_real ? ARITH_MULF : ARITH_MULI, a, b);
    return build_binary(at, is_real ? ARITH_ADDF : ARITH_ADDI, sum, product);
}

/* The size of each reduction loop, and 1 for the others. */
static Ints reduction_space(const Op *op)
{
    AffineMaps maps = maps_in(op_attr(op, "indexing_maps"));
    Ints sizes = ints_filled(maps.at[0]->num_dims, 1);
    for (int i = 0; i < 2; i++) {
        Ints loops = map_dims(maps.at[i]);
        for (int dim = 0; dim < loops.count; dim++)
            if (map_find_dim(maps.at[2], (int)loops.at[dim]) < 0)
                sizes.at[loops.at[dim]] = operand(op, i)->type->shape[dim];
    }
    return sizes;
}

static bool extends_to(Type *factor, Type *sum)
{
    return factor == sum ||
           (is_float(factor) == is_float(sum) && factor->width < sum->width && !is_index(sum));
}

static Value *extended(Builder *at, Value *factor, Type *element)
{
    if (element_of(factor->type) == element)
        return factor;
    return build_cast(at, is_float(element) ? ARITH_EXTF : ARITH_EXTSI, factor, element);
}

bool can_lower_contraction(const Op *op)
{
    Type *type = result(op, 0)->type, *element = element_of(type);
    return extends_to(element_of(operand(op, 0)->type), element) &&
           extends_to(element_of(operand(op, 1)->type), element) &&
           ints_product(INTS(ints_product(reduction_space(op)), element_count(type))) <=
               MAX_UNROLLED_OPS;
}

static Value *factor_piece(Lowering *self, Op *op, int index, Ints point, int64_t count)
{
    AffineMaps maps = maps_in(op_attr(op, "indexing_maps"));
    Ints output = map_dims(maps.at[2]);
    int along = output.count ? map_find_dim(maps.at[index], (int)LAST(output)) : -1;
    return piece_along(self, operand(op, index), ints_permuted(point, map_dims(maps.at[index])),
                       along, count);
}

static Ints point_at(Ints step, Ints output, const Cursor *cursor)
{
    Ints point = ints_copy(step);
    for (int dim = 0; dim < output.count; dim++)
        point.at[output.at[dim]] = cursor->position.at[dim];
    return point;
}

/* A factor that every row of accumulators uses is loaded first, so that the rows read alike. */
static void load_shared_factors(Lowering *self, Op *op, Ints step, Ints output)
{
    AffineMaps maps = maps_in(op_attr(op, "indexing_maps"));
    for (int i = 0; i < 2 && output.count == 2; i++)
        if (!map_uses_dim(maps.at[i], (int)output.at[0]) &&
            map_uses_dim(maps.at[i], (int)output.at[1]))
            FOR_PIECES (cursor, self, result(op, 0))
                factor_piece(self, op, i, point_at(step, output, &cursor), cursor.count);
}

/* One outer product after another, so that each loaded register is soon dead. */
void lower_contraction(Lowering *self, Op *op)
{
    Value *total = result(op, 0);
    Builder *at = builder_before(op);
    Ints space = reduction_space(op), step = ints_filled(space.count, 0);
    Ints output = map_dims(maps_in(op_attr(op, "indexing_maps")).at[2]);
    Value *last = NULL;
    FOR_PIECES (cursor, self, total)
        last = piece(self, operand(op, 2), cursor.position, cursor.count);
    Value *so_far = operand(op, 2);
    do {
        load_shared_factors(self, op, step, output);
        FOR_PIECES (cursor, self, total) {
            Ints point = point_at(step, output, &cursor);
            Value *a = factor_piece(self, op, 0, point, cursor.count);
            Value *b = factor_piece(self, op, 1, point, cursor.count);
            a = extended(at, a, element_of(total->type));
            b = extended(at, b, element_of(total->type));
            Value *sum =
                is_vector(total->type) ? piece(self, so_far, cursor.position, cursor.count) : last;
            last = op_attr(op, "kind") ? build_outer_row(at, op, a, b, sum)
                                       : build_multiply_add(self, at, a, b, sum);
            set_piece(self, total, cursor.position, cursor.count, last);
        }
        so_far = total;
    } while (ints_advance(step, space));
    split_of(self, total)->is_stored = true;
    if (!is_vector(total->type))
        replace_op(op, VALUES(last));
}

Value *derive_outer_product(Lowering *self, Op *op, Ints position, int64_t count)
{
    bool has_rows = position.count == 2;
    Value *a = piece_along(self, operand(op, LHS), first_of(position, 1), has_rows ? -1 : 0, count);
    Value *b = piece(self, operand(op, RHS), all_after(position, 1), count);
    Value *acc = op->num_operands > ACC ? piece(self, operand(op, ACC), position, count) : NULL;
    Builder *at = place_for(self, result(op, 0));
    b = build_broadcast(at, b, a->type);
    if (acc && !op_attr(op, "kind") && self->context->fp != FP_STRICT)
        return build_multiply_add(self, at, a, b, acc);
    return build_outer_row(at, op, a, b, acc);
}

static Value *combined(Builder *at, OpKind kind, Value *sum, Value *term)
{
    return sum ? build_binary(at, kind, sum, term) : term;
}

static Value *build_lane_total(Builder *at, OpKind kind, Value *value)
{
    return build_value(at, VECTOR_REDUCTION, VALUES(value), value->type->element,
                       ATTRS({"kind", vector_kind_attr(kind)}));
}

/* The terms that go into the element at `position` of a reduction's result. */
typedef struct {
    Value *vector;
    Ints origin, space;
    OpKind kind;
    bool crosses_lanes;
} Terms;

static Terms terms_at(const Op *op, Ints position)
{
    Value *vector = operand(op, 0);
    Ints shape = shape_of(vector->type);
    Ints reduced = op->kind == VECTOR_REDUCTION ? ints_iota(shape.count)
                                                : attr_ints(op_attr(op, "reduction_dims"));
    Terms terms = {vector, ints_filled(shape.count, 0), ints_filled(shape.count, 1),
                   combiner_for(op_attr(op, "kind"), vector->type->element),
                   ints_find(reduced, shape.count - 1) >= 0};
    for (int dim = 0, kept = 0; dim < shape.count; dim++)
        if (ints_find(reduced, dim) >= 0)
            terms.space.at[dim] = shape.at[dim];
        else
            terms.origin.at[dim] = position.at[kept++];
    return terms;
}

/* Combines the terms into `sum`, in runs of `width` lanes. Identities fill a shorter last run. */
static Value *combine_runs(Lowering *self, const Terms *terms, int64_t width, Value *sum)
{
    Type *type = piece_type(terms->vector->type->element, width);
    Ints space = ints_copy(terms->space), step = ints_filled(space.count, 0);
    LAST(space) = terms->crosses_lanes ? ceil_div(LAST(space), width) : 1;
    do {
        Ints there = ints_copy(terms->origin);
        for (int dim = 0; dim < space.count; dim++)
            there.at[dim] += step.at[dim] * (dim == space.count - 1 ? width : 1);
        int64_t lanes =
            terms->crosses_lanes ? min_int(width, LAST(terms->space) - LAST(there)) : width;
        Value *term = piece(self, terms->vector, there, lanes);
        Builder *at = builder_before(self->user);
        if (lanes < width) {
            Value *identities =
                build_splat_constant(at, type, combiner_identity(terms->kind, type->element));
            term = lanes == 1 ? build_vector_insert(at, term, identities, INTS(0))
                              : build_strided_insert(at, term, identities, INTS(0));
        }
        sum = combined(at, terms->kind, sum, term);
    } while (ints_advance(step, space));
    return sum;
}

bool is_totalled_in_registers(const Lowering *self, const Op *op)
{
    Type *type = result(op, 0)->type;
    if (op->kind != VECTOR_MULTI_REDUCTION || !is_vector(type))
        return false;
    Terms terms = terms_at(op, ints_filled(type->rank, 0));
    return terms.crosses_lanes && !is_order_sensitive(self->context, terms.kind) &&
           LAST(terms.space) > 1 && lanes_for(self, terms.vector) > 1 &&
           storage_bytes(type->element) >= 4;
}

/* The reduction of the same kind that gives only `op` its start, as a loop does its remainder. */
static Op *earlier_part(const Lowering *self, const Op *op)
{
    Op *earlier = defined_by(operand(op, 1), VECTOR_MULTI_REDUCTION);
    return earlier && earlier->block == op->block && has_one_use(operand(op, 1)) &&
                   op_attr(earlier, "kind") == op_attr(op, "kind") &&
                   is_totalled_in_registers(self, earlier)
               ? earlier
               : NULL;
}

static Value *derive_totals(Lowering *self, Op *op, Ints position, int64_t count)
{
    Op *both[] = {op, earlier_part(self, op)};
    Ops parts = {both, both[1] ? 2 : 1, 0};
    int64_t width = 2;
    for (int i = 0; i < parts.count; i++) {
        Value *terms = operand(parts.at[i], 0);
        while (width < max_int(count, min_int(LAST(shape_of(terms->type)), lanes_for(self, terms))))
            width *= 2;
    }
    Values rows = ZEROED(Values, (int)count);
    for (int i = 0; i < count; i++)
        for (int j = parts.count - 1; j >= 0; j--) {
            Terms terms = terms_at(parts.at[j], moved(position, position.count - 1, i));
            rows.at[i] = combine_runs(self, &terms, width, rows.at[i]);
        }
    Value *acc = piece(self, operand(LAST(parts), 1), position, count);
    Builder *at = builder_before(self->user);
    OpKind kind = terms_at(op, position).kind;
    return build_binary(at, kind, acc, build_row_totals(at, kind, rows));
}

Value *derive_reduced(Lowering *self, Op *op, Ints position, int64_t count)
{
    Terms terms = terms_at(op, position);
    if (terms.crosses_lanes && count > 1)
        return is_totalled_in_registers(self, op) ? derive_totals(self, op, position, count) : NULL;
    Value *acc = op->num_operands > 1 ? piece(self, operand(op, 1), position, count) : NULL;
    if (!terms.crosses_lanes || is_order_sensitive(self->context, terms.kind))
        return combine_runs(self, &terms, count, acc);
    int64_t width = min_int(lanes_for(self, terms.vector), LAST(terms.space));
    if (width == 1)
        return combine_runs(self, &terms, 1, acc);
    Value *sums = combine_runs(self, &terms, width, NULL);
    Builder *at = builder_before(self->user);
    return combined(at, terms.kind, acc, build_lane_total(at, terms.kind, sums));
}
