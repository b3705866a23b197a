/* Reductions of several dims, and scans. Both keep the order in which terms are combined. */
#include "transform/lower_vector/stages/parts.h"

static Value *build_matrix(Builder *at, Value *source, Ints rows, Ints columns)
{
    Ints shape = shape_of(source->type), order = ints_copy(rows);
    PUSH_ALL(order, columns);
    return build_shape_cast(at, build_vector_transpose(at, source, order),
                            INTS(ints_product(ints_permuted(shape, rows)),
                                 ints_product(ints_permuted(shape, columns))));
}

static Value *combine_rows(Builder *at, OpKind combiner, Value *matrix, Value *total)
{
    for (int64_t i = 0; i < matrix->type->shape[0]; i++)
        total = build_binary(at, combiner, total, build_vector_extract(at, matrix, INTS(i)));
    return total;
}

static Value *reduce_each_row(Builder *at, OpKind combiner, Value *matrix, Value *acc)
{
    Value *total = build_zero(at, acc->type);
    for (int64_t i = 0; i < matrix->type->shape[0]; i++) {
        Value *row = build_vector_extract(at, matrix, INTS(i));
        Value *sum = build_reduction(at, combiner, row, build_vector_extract(at, acc, INTS(i)));
        total = build_vector_insert(at, sum, total, INTS(i));
    }
    return total;
}

static bool is_multi_reduction(const Op *op)
{
    return op->kind == VECTOR_MULTI_REDUCTION;
}

static bool lower_multi_reduction(const Rewrite *self, Op *op)
{
    Builder *at = self->at;
    Value *source = operand(op, 0), *acc = operand(op, 1);
    OpKind combiner = combiner_for(op_attr(op, "kind"), source->type->element);
    int64_t terms = element_count(source->type), results = element_count(acc->type);
    if (!is_vector(acc->type))
        return replace_by(
            op, build_reduction(at, combiner, build_shape_cast(at, source, INTS(terms)), acc));
    bool by_rows = self->how->multi_reduction != INNER_REDUCTION;
    if (!can_unroll(self, op, by_rows ? terms / results : results))
        return false;
    Ints kept = other_dims(source->type->rank, attr_ints(op_attr(op, "reduction_dims")));
    Ints reduced = other_dims(source->type->rank, kept);
    Value *matrix = build_matrix(at, source, by_rows ? reduced : kept, by_rows ? kept : reduced);
    Value *flat = build_shape_cast(at, acc, INTS(results));
    Value *total = (by_rows ? combine_rows : reduce_each_row)(at, combiner, matrix, flat);
    return replace_by(op, build_shape_cast(at, total, shape_of(acc->type)));
}

const Stage multi_reduction_stage = {"multi-reduction", is_multi_reduction, lower_multi_reduction,
                                     UNMASKS};

static bool is_scan(const Op *op)
{
    return op->kind == VECTOR_SCAN;
}

static bool lower_scan(const Rewrite *self, Op *op)
{
    Builder *at = self->at;
    Value *source = operand(op, 0), *initial = operand(op, 1);
    int64_t dim = attr_int(op_attr(op, "reduction_dim")), count = source->type->shape[dim];
    if (!can_unroll(self, op, count))
        return false;
    OpKind combiner = combiner_for(op_attr(op, "kind"), source->type->element);
    bool is_inclusive = attr_int(op_attr(op, "inclusive"));
    Ints sizes = ints_copy(shape_of(source->type)), offsets = ints_filled(sizes.count, 0);
    sizes.at[dim] = 1;
    Value *running = is_inclusive ? build_strided_extract(at, source, offsets, sizes)
                                  : build_shape_cast(at, initial, sizes);
    Value *scanned = build_strided_insert(at, running, build_zero(at, source->type), offsets);
    for (int64_t i = 1; i < count; i++) {
        offsets.at[dim] = is_inclusive ? i : i - 1;
        running =
            build_binary(at, combiner, running, build_strided_extract(at, source, offsets, sizes));
        offsets.at[dim] = i;
        scanned = build_strided_insert(at, running, scanned, offsets);
    }
    replace_op(op, VALUES(scanned, build_shape_cast(at, running, shape_of(initial->type))));
    return true;
}

const Stage scan_stage = {"scan", is_scan, lower_scan, 0};
