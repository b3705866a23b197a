/* A read whose lanes lie a few elements apart loads all between them too, and shuffles. */
#include "support/integer.h"
#include "transform/common/build_index.h"
#include "transform/common/reshapes.h"
#include "transform/common/transfers.h"
#include "transform/lower_vector/pieces.h"

enum { MAX_STRIDE = 4 };

/* The base as a slice of what lies in memory. */
static Value *unsliced(Value *base, Slice *slice)
{
    Op *cut = defined_by(base, is_tensor(base->type) ? TENSOR_EXTRACT_SLICE : MEMREF_SUBVIEW);
    bool is_sliced = cut && operand(cut, 0)->type->rank == base->type->rank;
    *slice = is_sliced ? slice_of(cut) : whole_slice(base);
    return is_sliced ? operand(cut, 0) : base;
}

/* In elements, or 0 if it is not known to be small. */
static int64_t stride_along(Value *base, int dim)
{
    Slice slice;
    Value *whole = unsliced(base, &slice);
    Type *type = whole->type;
    bool can_collapse =
        is_tensor(type) && !type->layout && !defined_by(whole, TENSOR_EXTRACT_SLICE);
    if (!has_dense_rows(whole) || (dim < type->rank - 1 && !can_collapse))
        return 0;
    Ints factors = ints_copy((Ints){shape_of(type).at + dim, type->rank - dim, 0});
    factors.at[0] = static_values(slice.strides).at[dim];
    for (int i = 0; i < factors.count; i++)
        if (factors.at[i] < 1)
            return 0;
    return ints_product(factors) <= MAX_STRIDE ? ints_product(factors) : 0;
}

bool has_short_stride(const Transfer *read, int64_t count)
{
    int64_t stride = stride_along(read->base, lane_dim(read));
    return stride && count >= 2 * stride;
}

/* Makes one dim of those from `dim` on, in the tensor and in a position in it. */
static Value *build_flat_rows(Builder *at, Value *whole, int dim, Exprs *position)
{
    for (int i = dim + 1; i < position->count; i++)
        position->at[dim] =
            expr_add(expr_times(position->at[dim], whole->type->shape[i]), position->at[i]);
    position->count = dim + 1;
    return build_collapse_shape(at, whole, groups_from(dim, whole));
}

Value *build_strided_read(Builder *at, Transfer row, int dim)
{
    int64_t count = row.type->shape[0], stride = stride_along(row.base, dim);
    int64_t span = (count - 1) * stride + 1;
    Slice slice;
    Value *whole = unsliced(row.base, &slice), *run = NULL;
    Exprs origin =
        exprs_copy(slice_compose(slice, slice_at(indices_of(row.indices), slice.sizes)).offsets);
    row.base = build_flat_rows(at, whole, dim, &origin);
    Origins origins = {0};
    for (int64_t lane = 0, start = 0; lane < span; lane += stride) {
        if (!run || lane >= start + count) {
            start = min_int(lane - lane % count, span - count);
            Exprs first = exprs_copy(origin);
            LAST(first) = expr_plus(LAST(first), start);
            row.indices = build_indices(at, first);
            run = build_transfer_read(at, row);
        }
        PUSH(origins, (Origin){run, lane - start});
    }
    return shuffle_registers(at, origins);
}
