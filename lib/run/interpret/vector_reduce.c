/*
 * The vector ops that combine lanes. Each combines into its accumulator in lexicographic order,
 * and skips the lanes that a vector.mask turns off.
 */
#include "dialect/arith/combiner.h"
#include "run/interpret/machine.h"

static const Op *combiner_of(Machine *m, Instruction *in)
{
    if (!in->cache) {
        Type *element = element_of(result_type(in));
        in->cache = (void *)scalar_op(m, combiner_for(op_attr(in->op, "kind"), element), element);
    }
    return in->cache;
}

static const Op *multiplier(Machine *m, Type *element)
{
    return scalar_op(m, is_float(element) ? ARITH_MULF : ARITH_MULI, element);
}

static bool is_active(const Machine *m, int64_t lane)
{
    return !m->mask || array_get(m->mask, lane);
}

/* A scalar accumulator becomes the result through `finish_accumulator`. */
static const Array *start_accumulator(Machine *m, const Instruction *in, int index)
{
    return is_vector(result_type(in)) ? destination(m, in, index, 0)
                                      : operand_as_array(m, in, index);
}

static void finish_accumulator(Machine *m, const Instruction *in, const Array *accumulator)
{
    if (!is_vector(result_type(in)))
        set_bits_result(m, in, 0, array_get(accumulator, 0));
}

static void accumulate(const Op *combiner, const Array *accumulator, int64_t distance, Bits term)
{
    array_set(accumulator, distance,
              apply_binary(combiner, array_get(accumulator, distance), term));
}

/* Integers extend with their sign. */
static Bits widened(const Array *vector, int64_t distance, Type *to)
{
    Type *from = vector->element;
    Bits bits = array_get(vector, distance);
    if (from == to)
        return bits;
    if (!is_float(to))
        return bits_from_int(to, bits_to_int(from, bits));
    return bits_from_double(to, is_float(from) ? bits_to_double(from, bits)
                                               : (double)bits_to_int(from, bits));
}

/* `vector` seen from the loops of `map`: it has stride 0 along those that it does not follow. */
static Array along_loops(const Array *vector, AffineMap *map, int64_t *loop_sizes)
{
    Array view = *vector;
    view.rank = map->num_dims;
    for (int loop = 0; loop < view.rank; loop++)
        view.strides[loop] = 0;
    for (int i = 0; i < map->count; i++) {
        loop_sizes[map->results[i]->number] = vector->sizes[i];
        view.strides[map->results[i]->number] = vector->strides[i];
    }
    return view;
}

static void run_contract(Machine *m, Instruction *in)
{
    Attr *const *maps = op_attr(in->op, "indexing_maps")->items;
    int64_t storage[MAX_RANK], lane = 0;
    Ints loops = {storage, maps[0]->map->num_dims, 0};
    check_loop_count(m, loops.count);
    Array lhs = along_loops(array_operand(m, in, 0), maps[0]->map, storage);
    Array rhs = along_loops(array_operand(m, in, 1), maps[1]->map, storage);
    Array total = along_loops(start_accumulator(m, in, 2), maps[2]->map, storage);
    const Op *combiner = combiner_of(m, in), *multiply = multiplier(m, total.element);
    spend_steps(m, ints_product(loops));
    FOR_POSITIONS (point, loops) {
        if (!is_active(m, lane++))
            continue;
        Bits a = widened(&lhs, array_distance(&lhs, point), total.element);
        Bits b = widened(&rhs, array_distance(&rhs, point), total.element);
        accumulate(combiner, &total, array_distance(&total, point), apply_binary(multiply, a, b));
    }
    finish_accumulator(m, in, &total);
}

/* MLIR defines the float sum with an accumulator as a fused multiply-add. */
static void run_outerproduct(Machine *m, Instruction *in)
{
    const Array *lhs = array_operand(m, in, 0), *rhs = operand_as_array(m, in, 1);
    bool accumulates = in->op->num_operands == 3;
    const Array *total = accumulates ? destination(m, in, 2, 0) : new_static_result(m, in);
    const Op *combiner = combiner_of(m, in), *multiply = multiplier(m, total->element);
    const Op *fma = combiner->kind == ARITH_ADDF ? scalar_op(m, MATH_FMA, total->element) : NULL;
    int64_t columns = array_count(rhs), count = array_count(total);
    spend_steps(m, count);
    for (int64_t lane = 0; lane < count; lane++) {
        Bits a = array_get(lhs, lane / columns), b = array_get(rhs, lane % columns), sum;
        if (!accumulates) {
            array_set(total, lane, apply_binary(multiply, a, b));
        } else if (is_active(m, lane) && fma) {
            fma->info->evaluate(fma, (Bits[]){a, b, array_get(total, lane)}, &sum);
            array_set(total, lane, sum);
        } else if (is_active(m, lane)) {
            accumulate(combiner, total, lane, apply_binary(multiply, a, b));
        }
    }
}

static void run_reduction(Machine *m, Instruction *in)
{
    const Array *source = array_operand(m, in, 0);
    const Op *combiner = combiner_of(m, in);
    Bits total = in->op->num_operands == 2 ? bits_operand(m, in, 1)
                                           : combiner_identity(combiner->kind, source->element);
    for (int64_t lane = 0, count = array_count(source); lane < count; lane++)
        if (is_active(m, lane))
            total = apply_binary(combiner, total, array_get(source, lane));
    set_bits_result(m, in, 0, total);
}

/* `part` seen from the dims of `whole`, of which it lacks those in `missing`. */
static Array spread_over(const Array *part, const Array *whole, Ints missing)
{
    Array view = *part;
    view.rank = whole->rank;
    for (int i = 0, dim = 0; i < whole->rank; i++)
        view.strides[i] = ints_find(missing, i) < 0 ? part->strides[dim++] : 0;
    return view;
}

static void run_multi_reduction(Machine *m, Instruction *in)
{
    const Array *source = array_operand(m, in, 0);
    Ints reduced = attr_ints(op_attr(in->op, "reduction_dims"));
    Array total = spread_over(start_accumulator(m, in, 1), source, reduced);
    const Op *combiner = combiner_of(m, in);
    FOR_POSITIONS (position, array_sizes(source)) {
        int64_t lane = array_distance(source, position);
        if (is_active(m, lane))
            accumulate(combiner, &total, array_distance(&total, position), array_get(source, lane));
    }
    finish_accumulator(m, in, &total);
}

/* As MLIR lowers it: only an exclusive scan reads the initial value, and the second result is the
 * last slice of the first. */
static void run_scan(Machine *m, Instruction *in)
{
    const Array *source = array_operand(m, in, 0), *scanned = new_static_result(m, in);
    int64_t dim = attr_int(op_attr(in->op, "reduction_dim"));
    bool is_inclusive = attr_int(op_attr(in->op, "inclusive"));
    Array running = spread_over(destination(m, in, 1, 1), source, INTS(dim));
    const Op *combiner = combiner_of(m, in);
    FOR_POSITIONS (position, array_sizes(source)) {
        int64_t lane = array_distance(source, position), at = array_distance(&running, position);
        if (position[dim])
            accumulate(combiner, &running, at,
                       array_get(source, is_inclusive ? lane : lane - source->strides[dim]));
        else if (is_inclusive)
            array_set(&running, at, array_get(source, lane));
        array_set(scanned, lane, array_get(&running, at));
    }
}

const Rule vector_reduce_rules[] = {
    {VECTOR_CONTRACT, run_contract},   {VECTOR_OUTERPRODUCT, run_outerproduct},
    {VECTOR_REDUCTION, run_reduction}, {VECTOR_MULTI_REDUCTION, run_multi_reduction},
    {VECTOR_SCAN, run_scan},           {0},
};
