#include "run/default_shape.h"

#include "dialect/linalg/structured.h"
#include "ir/capacity.h"
#include "support/integer.h"

/* Primes, so that no tile divides them; the first is over any vector register's lanes of f32. */
enum { DYNAMIC_SIZE = 19, HIGH_RANK_DYNAMIC_SIZE = 7, HIGH_RANK = 4 };

int64_t default_size(Values parameters, int64_t limit)
{
    int64_t size = DYNAMIC_SIZE;
    for (int i = 0; i < parameters.count; i++)
        if (parameters.at[i]->type->rank >= HIGH_RANK)
            size = HIGH_RANK_DYNAMIC_SIZE;
    /* One below the limit, so that a mask has something to hide. */
    return limit ? min_int(size, max_int(limit - 1, 1)) : size;
}

static int64_t static_loop_size(const Structured *s, int loop)
{
    int64_t size = DYNAMIC;
    for (int i = 0; i < s->maps.count; i++) {
        int dim = map_find_dim(s->maps.at[i], loop);
        if (dim >= 0)
            size = max_int(size, operand(s->op, i)->type->shape[dim]);
    }
    return size;
}

/* What another operand gives the same loop, or for a window what its last position needs. */
static int64_t size_in_structured(const Use *use, int dim, int64_t fallback)
{
    Structured s = structured_of(use->user);
    Expr *index = s.maps.at[use_index(use)]->results[dim];
    if (index->kind == EXPR_DIM)
        return static_loop_size(&s, (int)index->number);
    int64_t last[MAX_RANK], reached;
    for (int loop = 0; loop < s.num_loops; loop++)
        last[loop] = (static_loop_size(&s, loop) < 0 ? fallback : static_loop_size(&s, loop)) - 1;
    bool is_window = index->lhs && expr_evaluate(index, last, NULL, &reached) && reached >= 0;
    return is_window ? wrapping_add(reached, 1) : DYNAMIC;
}

/* Kernels from Triton cut blocks out of bare pointers; the second block must fit as well. */
static int64_t size_to_reinterpret(const Op *cast)
{
    Ints sizes = attr_ints(op_attr(cast, "static_sizes"));
    Ints strides = attr_ints(op_attr(cast, "static_strides"));
    int64_t reach = max_int(attr_ints(op_attr(cast, "static_offsets")).at[0], 0);
    for (int i = 0; i < sizes.count; i++) {
        if (sizes.at[i] < 0 || strides.at[i] < 0)
            return DYNAMIC;
        reach = wrapping_add(reach, wrapping_mul(sizes.at[i], strides.at[i]));
    }
    return wrapping_mul(reach, 2);
}

static int64_t size_implied_by_uses(const Value *value, int dim, int64_t fallback)
{
    int64_t size = DYNAMIC;
    FOR_USES (use, value) {
        Op *user = use->user;
        if (has_trait(user, STRUCTURED))
            size = max_int(size, size_in_structured(use, dim, fallback));
        else if (user->kind == MEMREF_REINTERPRET_CAST && value->type->rank <= 1)
            size = max_int(size, size_to_reinterpret(user));
        else if ((user->kind == TENSOR_CAST || user->kind == MEMREF_CAST) &&
                 result(user, 0)->type->rank > dim)
            size = max_int(size, result(user, 0)->type->shape[dim]);
    }
    return size < 0 ? fallback : size;
}

/* An unranked argument takes the rank that it is cast to, or 1. */
static int default_rank(const Value *value)
{
    FOR_USES (use, value)
        if ((use->user->kind == TENSOR_CAST || use->user->kind == MEMREF_CAST) &&
            result(use->user, 0)->type->rank != UNRANKED)
            return result(use->user, 0)->type->rank;
    return 1;
}

Ints default_shape(const Value *parameter, int64_t fallback)
{
    Ints sizes = parameter->type->rank == UNRANKED ? ints_filled(default_rank(parameter), DYNAMIC)
                                                   : ints_copy(shape_of(parameter->type));
    for (int i = 0; i < sizes.count; i++)
        if (sizes.at[i] == DYNAMIC)
            sizes.at[i] = size_implied_by_uses(parameter, i, fallback);
    return sizes;
}
