/* Chooses how many threads go along each dim of a copy. */
#include <inttypes.h>
#include <string.h>

#include "dialect/tensor/shape.h"
#include "ir/syntax.h"
#include "support/integer.h"
#include "transform/tile/tile.h"

enum { MAX_COPY_RANK = 3, MAX_TRANSFER_BITS = 128 };

bool is_copy_or_pad(Op *op)
{
    if (!has_trait(op, STRUCTURED))
        return op->kind == TENSOR_PAD;
    Structured s = structured_of(op);
    return s.num_inputs == 1 && s.num_inits == 1 && map_is_identity(s.maps.at[0]) &&
           map_is_identity(s.maps.at[1]) && operand(s.body->last, 0) == s.body->arguments.at[0];
}

/* Per dim from `dim` on, a divisor of its size, and all of the last; none if `most` is too few. */
static Ints most_threads(Ints sizes, int dim, int64_t most)
{
    Ints best = {0};
    if (dim == sizes.count - 1)
        return sizes.at[dim] <= most ? ints_filled(1, sizes.at[dim]) : best;
    for (int64_t factor = 1; factor <= min_int(sizes.at[dim], most); factor++) {
        if (sizes.at[dim] % factor)
            continue;
        Ints counts = ints_filled(1, factor), inner = most_threads(sizes, dim + 1, most / factor);
        PUSH_ALL(counts, inner);
        if (inner.count && (!best.count || ints_product(counts) > ints_product(best)))
            best = counts;
    }
    return best;
}

static Ints threads_for_run(Ints shape, int64_t run, int64_t threads)
{
    Ints runs = ints_copy(shape);
    LAST(runs) /= run;
    return most_threads(runs, 0, threads);
}

/* The longest run that employs every thread, or else the longest of all. */
static Ints choose_threads(Ints shape, int64_t longest_run, int64_t threads)
{
    Ints counts = threads_for_run(shape, longest_run, threads), shorter = counts;
    for (int64_t run = longest_run; run > 1 && run % 2 == 0 && ints_product(shorter) != threads;
         run /= 2)
        shorter = threads_for_run(shape, run / 2, threads);
    return shorter.count && ints_product(shorter) == threads ? shorter : counts;
}

/* Neighbouring threads move neighbouring runs. */
static Attr *linear_mapping(int rank)
{
    Attrs items = {0};
    for (int dim = rank - 1; dim >= 0; dim--) {
        const char *text = formatted("#gpu.thread<linear_dim_%d>", dim);
        PUSH(items,
             read_attribute(source_from_text("mapping", text, strlen(text)), &(Diagnostic){0}));
    }
    return array_attr(items);
}

static bool check_copy(Op *op, int64_t bit_alignment, Diagnostic *why)
{
    if (!is_copy_or_pad(op))
        return refuse(why, op, "expected a copy or a tensor.pad, found %s", op->name);
    Type *type = op->num_results ? result(op, 0)->type : operand(op, 1)->type;
    if (!has_static_shape(type) || !element_count(type) || type->rank < 1 ||
        type->rank > MAX_COPY_RANK || !is_scalar(type->element))
        return refuse(why, op, "needs a static shape of 1 to %d dims that holds scalars, not %s",
                      MAX_COPY_RANK, type_text(type));
    if (op->kind == TENSOR_PAD &&
        !ints_equal(static_values(mixed_list(op, "static_low", 1)), ints_filled(type->rank, 0)))
        return refuse(why, op, "low padding would put the source's runs out of alignment");
    return bit_alignment % type->element->width == 0 ||
           refuse(why, op, "the alignment is not a multiple of the %d bits of an element",
                  type->element->width);
}

bool copy_tiling(Op *op, int64_t threads, int64_t bit_alignment, Tiling *tiling, Diagnostic *why)
{
    if (!check_copy(op, bit_alignment, why))
        return false;
    Type *type = op->num_results ? result(op, 0)->type : operand(op, 1)->type;
    Ints shape = shape_of(type);
    int64_t bits = greatest_common_divisor(bit_alignment, MAX_TRANSFER_BITS);
    int64_t run = greatest_common_divisor(max_int(bits / type->element->width, 1), LAST(shape));
    Ints counts = choose_threads(shape, run, threads);
    if (!counts.count)
        return refuse(why, op, "the inner dim needs at least %" PRId64 " threads",
                      LAST(shape) / run);
    *tiling = (Tiling){.sizes = constant_exprs(ints_filled(shape.count, 0)),
                       .mapping = linear_mapping(shape.count)};
    share_among_threads(op, constant_exprs(counts), tiling);
    return true;
}
