/* The affine dialect. */
#include "dialect/arith/combiner.h"
#include "run/interpret/machine.h"
#include "support/integer.h"

int64_t evaluate_expr(Machine *m, Expr *expr, const int64_t *dims, const int64_t *symbols)
{
    int64_t value;
    if (!expr_evaluate(expr, dims, symbols, &value))
        trap(m, "%s divides by a number that is not positive", m->current->name);
    return value;
}

/* A map applied to the operands that start at `first`. Valid until `index_operands` is called. */
typedef struct {
    AffineMap *map;
    const int64_t *operands;
} Applied;

static Applied applied(Machine *m, const Instruction *in, const char *name, int first)
{
    AffineMap *map = op_attr(in->op, name)->map;
    return (Applied){map, index_operands(m, in, first, map->num_dims + map->num_symbols)};
}

static int operand_count(Applied a)
{
    return a.map->num_dims + a.map->num_symbols;
}

static int64_t map_result(Machine *m, Applied a, int index)
{
    return evaluate_expr(m, a.map->results[index], a.operands, a.operands + a.map->num_dims);
}

/* The greatest or least of `count` results from `first` on. */
static int64_t extreme(Machine *m, Applied a, int first, int count, bool is_greatest)
{
    int64_t best = is_greatest ? INT64_MIN : INT64_MAX;
    for (int i = first; i < first + count; i++)
        best = (is_greatest ? max_int : min_int)(best, map_result(m, a, i));
    return best;
}

static void run_apply(Machine *m, Instruction *in)
{
    Applied a = applied(m, in, "map", 0);
    set_bits_result(m, in, 0, (Bits)extreme(m, a, 0, a.map->count, in->op->kind == AFFINE_MAX));
}

static void run_delinearize(Machine *m, Instruction *in)
{
    int64_t storage[MAX_RANK], rest = index_operand(m, in, 0);
    Ints basis = mixed_attribute(m, in, "static_basis", &(int){1}, storage);
    for (int i = in->op->num_results - 1; i > 0; i--) {
        int64_t size = basis.at[--basis.count];
        if (size <= 0)
            trap(m, "the basis holds %" PRId64 ", but must be positive", size);
        set_bits_result(m, in, i, (Bits)floor_mod(rest, size));
        rest = floor_div(rest, size);
    }
    set_bits_result(m, in, 0, (Bits)rest);
}

static void run_linearize(Machine *m, Instruction *in)
{
    int count = segment_size(in->op, 0);
    int64_t storage[MAX_RANK], total = index_operand(m, in, 0);
    Ints basis = mixed_attribute(m, in, "static_basis", &(int){count}, storage);
    for (int i = 1; i < count; i++)
        total = wrapping_add(wrapping_mul(total, basis.at[basis.count - count + i]),
                             index_operand(m, in, i));
    set_bits_result(m, in, 0, (Bits)total);
}

static void run_for(Machine *m, Instruction *in)
{
    Grid grid;
    grid.rank = 1;
    Applied lower = applied(m, in, "lowerBoundMap", 0);
    grid.lower[0] = extreme(m, lower, 0, lower.map->count, true);
    Applied upper = applied(m, in, "upperBoundMap", operand_count(lower));
    grid.upper[0] = extreme(m, upper, 0, upper.map->count, false);
    grid.step[0] = attr_int(op_attr(in->op, "step"));

    Sequence *body = in->regions[0];
    push_operands(m, in, operand_count(lower) + operand_count(upper), in->op->num_results);
    for (bool more = first_point(m, &grid, body); more; more = next_point(m, &grid, body)) {
        pop_arguments(m, body, 1);
        run_and_push(m, body);
    }
    pop_results(m, in);
}

static void grouped_bounds(Machine *m, Applied a, Attr *groups, int rank, bool is_lower,
                           int64_t *bounds)
{
    for (int i = 0, first = 0; i < rank; i++) {
        int count = (int)attr_item(groups, i);
        bounds[i] = extreme(m, a, first, count, is_lower);
        first += count;
    }
}

static const Op *reduction_of(Machine *m, const Instruction *in, int index)
{
    Type *type = result(in->op, index)->type;
    if (!is_scalar(type))
        trap(m, "affine.parallel can only reduce scalars; use scf.parallel");
    return atomic_combiner(m, op_attr(in->op, "reductions")->items[index], type);
}

static void run_parallel(Machine *m, Instruction *in)
{
    Sequence *body = in->regions[0];
    Grid grid = {.rank = body->num_arguments};
    check_loop_count(m, grid.rank);
    Applied lower = applied(m, in, "lowerBoundsMap", 0);
    grouped_bounds(m, lower, op_attr(in->op, "lowerBoundsGroups"), grid.rank, true, grid.lower);
    Applied upper = applied(m, in, "upperBoundsMap", operand_count(lower));
    grouped_bounds(m, upper, op_attr(in->op, "upperBoundsGroups"), grid.rank, false, grid.upper);
    for (int i = 0; i < grid.rank; i++)
        grid.step[i] = attr_item(op_attr(in->op, "steps"), i);

    for (int i = 0; i < in->op->num_results; i++) {
        const Op *combiner = reduction_of(m, in, i);
        bool is_sum = !combiner || combiner->kind == ARITH_ADDF; /* MLIR starts one from +0.0 */
        set_bits_result(m, in, i,
                        is_sum ? 0 : combiner_identity(combiner->kind, result(in->op, i)->type));
    }
    for (bool more = first_point(m, &grid, body); more; more = next_point(m, &grid, body)) {
        const Instruction *yield = run_region(m, body);
        for (int i = 0; i < in->op->num_results; i++) {
            const Op *combiner = reduction_of(m, in, i);
            Bits total = slot_at(m, in->results + i)->bits, term = bits_operand(m, yield, i);
            set_bits_result(m, in, i, combiner ? apply_binary(combiner, total, term) : term);
        }
    }
}

static void run_if(Machine *m, Instruction *in)
{
    Bits equalities = op_attr(in->op, "condition")->bits;
    Applied set = applied(m, in, "condition", 0);
    bool holds = true;
    for (int i = 0; holds && i < set.map->count; i++, equalities >>= 1)
        holds = equalities & 1 ? map_result(m, set, i) == 0 : map_result(m, set, i) >= 0;
    if (in->regions[!holds]) {
        run_and_push(m, in->regions[!holds]);
        pop_results(m, in);
    }
}

static void run_access(Machine *m, Instruction *in)
{
    int memref_index = !in->op->num_results;
    Array *memref = array_operand(m, in, memref_index);
    Applied a = applied(m, in, "map", memref_index + 1);
    int64_t position[MAX_RANK] = {0};
    for (int i = 0; i < a.map->count; i++)
        position[i] = map_result(m, a, i);

    if (in->op->kind == AFFINE_VECTOR_LOAD)
        load_vector(m, in, memref, position);
    else if (in->op->kind == AFFINE_VECTOR_STORE)
        store_vector(m, array_operand(m, in, 0), memref, position);
    else if (in->op->kind == AFFINE_LOAD)
        load_element(m, memref, checked_distance(m, readable(m, memref), position),
                     slot_at(m, in->results));
    else
        store_element(memref, checked_distance(m, writable(m, memref), position),
                      *operand_slot(m, in, 0));
}

const Rule affine_rules[] = {
    {AFFINE_APPLY, run_apply},
    {AFFINE_MIN, run_apply},
    {AFFINE_MAX, run_apply},
    {AFFINE_DELINEARIZE_INDEX, run_delinearize},
    {AFFINE_LINEARIZE_INDEX, run_linearize},
    {AFFINE_FOR, run_for},
    {AFFINE_PARALLEL, run_parallel},
    {AFFINE_IF, run_if},
    {AFFINE_LOAD, run_access},
    {AFFINE_STORE, run_access},
    {AFFINE_VECTOR_LOAD, run_access},
    {AFFINE_VECTOR_STORE, run_access},
    {AFFINE_PREFETCH, run_nothing},
    {0},
};
