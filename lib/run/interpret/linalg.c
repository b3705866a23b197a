/* The linalg dialect. A structured op runs its body at each point in lexicographic order. */
#include "dialect/arith/combiner.h"
#include "run/interpret/machine.h"
#include "support/integer.h"

/* Where one operand's element is, as the innermost loop advances. */
typedef struct {
    const Array *array; /* NULL for a scalar */
    int64_t distance, step;
} Cursor;

typedef struct {
    Structured s;
    bool is_linear; /* every operand moves by a fixed step along the innermost loop */
    bool is_running;
    Cursor *cursors;
} Nest;

static bool is_linear(Expr *expr)
{
    if (expr->kind == EXPR_ADD)
        return is_linear(expr->lhs) && is_linear(expr->rhs);
    if (expr->kind == EXPR_MUL)
        return expr_is_constant(expr->rhs) && is_linear(expr->lhs);
    return !expr->lhs;
}

static Nest *nest_of(Instruction *in)
{
    Nest *nest = in->cache;
    if (nest && !nest->is_running) /* a body may call the function that it is in */
        return nest;
    nest = in->cache = NEW(Nest);
    nest->s = structured_of(in->op);
    nest->cursors = NEW_ARRAY(Cursor, nest->s.maps.count);
    nest->is_linear = nest->s.num_loops > 0;
    for (int i = 0; i < nest->s.maps.count; i++)
        for (int j = 0; j < nest->s.maps.at[i]->count; j++)
            nest->is_linear &= is_linear(nest->s.maps.at[i]->results[j]);
    return nest;
}

static void bind_operands(Machine *m, Instruction *in, Nest *nest)
{
    const Structured *s = &nest->s;
    for (int i = 0, tensors = 0; i < s->maps.count; i++) {
        Type *type = operand(in->op, i)->type;
        const Array *array = NULL;
        if (i >= s->num_inputs)
            array = destination(m, in, i, is_tensor(type) ? tensors++ : 0);
        else if (is_shaped(type) && s->body->arguments.at[i]->type != type)
            array = readable(m, array_operand(m, in, i));
        nest->cursors[i].array = array;
    }
}

static void find_loop_sizes(Machine *m, const Nest *nest, Ints sizes)
{
    for (int loop = 0; loop < sizes.count; loop++)
        sizes.at[loop] = DYNAMIC;
    for (int i = 0; i < nest->s.maps.count; i++) {
        AffineMap *map = nest->s.maps.at[i];
        for (int dim = 0; dim < map->count; dim++) {
            if (map->results[dim]->kind != EXPR_DIM)
                continue;
            int64_t loop = map->results[dim]->number, size = nest->cursors[i].array->sizes[dim];
            if (sizes.at[loop] != DYNAMIC && sizes.at[loop] != size)
                trap(m,
                     "inconsistent sizes: dim %d of operand %d is %" PRId64 ", but loop %" PRId64
                     " has %" PRId64 " iterations",
                     dim, i, size, loop, sizes.at[loop]);
            sizes.at[loop] = size;
        }
    }
    if (ints_find(sizes, DYNAMIC) >= 0)
        trap(m, "no operand gives the size of loop %d", ints_find(sizes, DYNAMIC));
}

static int64_t distance_at(Machine *m, const Array *array, AffineMap *map, const int64_t *point)
{
    int64_t position[MAX_RANK];
    for (int i = 0; i < array->rank; i++)
        position[i] = evaluate_expr(m, map->results[i], point, NULL);
    return checked_distance(m, array, position);
}

/* A linear map is within bounds along a row if it is at both ends. */
static void start_row(Machine *m, Nest *nest, int64_t *point, int64_t length)
{
    for (int i = 0; i < nest->s.maps.count; i++) {
        Cursor *cursor = &nest->cursors[i];
        if (!cursor->array)
            continue;
        cursor->distance = distance_at(m, cursor->array, nest->s.maps.at[i], point);
        cursor->step = 0;
        if (length > 1) {
            point[nest->s.num_loops - 1] = length - 1;
            int64_t end = distance_at(m, cursor->array, nest->s.maps.at[i], point);
            point[nest->s.num_loops - 1] = 0;
            cursor->step = (end - cursor->distance) / (length - 1);
        }
    }
}

static void run_point(Machine *m, Instruction *in, Nest *nest)
{
    Sequence *body = in->regions[0];
    for (int i = 0; i < body->num_arguments; i++) {
        const Cursor *cursor = &nest->cursors[i];
        Slot *argument = slot_at(m, body->arguments + i);
        if (!cursor->array)
            assign(argument, share(*operand_slot(m, in, i)));
        else if (cursor->array->buffer->bytes)
            load_element(m, cursor->array, cursor->distance, argument);
    }
    const Instruction *yield = run_region(m, body);
    for (int i = 0; i < nest->s.num_inits; i++) {
        const Cursor *cursor = &nest->cursors[nest->s.num_inputs + i];
        store_element(readable(m, (Array *)cursor->array), cursor->distance,
                      *operand_slot(m, yield, i));
    }
    for (int i = 0; i < nest->s.maps.count; i++)
        nest->cursors[i].distance += nest->cursors[i].step;
}

static void run_structured(Machine *m, Instruction *in)
{
    Nest *nest = nest_of(in);
    int64_t storage[MAX_RANK];
    Ints rows = {storage, nest->s.num_loops, 0};
    bind_operands(m, in, nest);
    find_loop_sizes(m, nest, rows);
    int64_t points = ints_product(rows);
    if (!points)
        return;
    if (m->options.step_limit)
        expect_steps(m, min_int(points, INT32_MAX) * in->regions[0]->count);

    int64_t length = nest->is_linear ? rows.at[--rows.count] : 1;
    const int64_t *outer_indices = m->indices;
    nest->is_running = true;
    FOR_POSITIONS (point, rows) {
        m->indices = point;
        start_row(m, nest, point, length);
        for (int64_t i = 0; i < length; i++) {
            if (length > 1)
                point[rows.count] = i;
            run_point(m, in, nest);
        }
        if (length > 1)
            point[rows.count] = 0;
    }
    nest->is_running = false;
    m->indices = outer_indices;
}

static void run_index(Machine *m, Instruction *in)
{
    set_bits_result(m, in, 0, (Bits)m->indices[attr_int(op_attr(in->op, "dim"))]);
}

/* How the dims of a packed array count positions in the plain one. */
typedef struct {
    int64_t plain_dim[MAX_RANK], scale[MAX_RANK];
} Packing;

static Packing packing_of(Machine *m, const Instruction *in, int first_tile, const Array *plain,
                          const Array *packed)
{
    int64_t tiles[MAX_RANK];
    mixed_attribute(m, in, "static_inner_tiles", &first_tile, tiles);
    Ints tiled = attr_ints(op_attr(in->op, "inner_dims_pos"));
    Ints order = attr_ints(op_attr(in->op, "outer_dims_perm"));
    Packing packing = {0};
    for (int i = 0; i < packed->rank; i++) {
        bool is_outer = i < plain->rank;
        int64_t dim = !is_outer ? tiled.at[i - plain->rank] : order.count ? order.at[i] : i;
        int64_t tile = ints_find(tiled, dim) < 0 ? 1 : tiles[ints_find(tiled, dim)];
        if (tile <= 0)
            trap(m, "the tile size %" PRId64 " is not positive", tile);
        if (is_outer ? packed->sizes[i] < ceil_div(plain->sizes[dim], tile)
                     : packed->sizes[i] != tile)
            trap(m, "inconsistent sizes: %s is not %s in tiles of %" PRId64 " along dim %" PRId64,
                 shape_text(array_sizes(packed)), shape_text(array_sizes(plain)), tile, dim);
        packing.plain_dim[i] = dim;
        packing.scale[i] = is_outer ? tile : 1;
    }
    return packing;
}

/* False for a position in the padding. */
static bool plain_distance(const Packing *packing, const Array *plain, int packed_rank,
                           const int64_t *packed_position, int64_t *distance)
{
    int64_t position[MAX_RANK] = {0};
    for (int i = 0; i < packed_rank; i++)
        position[packing->plain_dim[i]] += packed_position[i] * packing->scale[i];
    for (int i = 0; i < plain->rank; i++)
        if (position[i] >= plain->sizes[i])
            return false;
    *distance = array_distance(plain, position);
    return true;
}

static void run_pack(Machine *m, Instruction *in)
{
    const Array *plain = readable(m, array_operand(m, in, 0)), *packed = destination(m, in, 1, 0);
    bool has_padding = segment_size(in->op, 2);
    Packing packing = packing_of(m, in, 2 + has_padding, plain, packed);
    FOR_POSITIONS (position, array_sizes(packed)) {
        int64_t distance;
        bool is_inside = plain_distance(&packing, plain, packed->rank, position, &distance);
        if (!is_inside && !has_padding)
            trap(m, "the tiles do not divide the shape %s; give a padding_value",
                 shape_text(array_sizes(plain)));
        array_set(packed, array_distance(packed, position),
                  is_inside ? array_get(plain, distance) : bits_operand(m, in, 2));
    }
}

static void run_unpack(Machine *m, Instruction *in)
{
    const Array *packed = readable(m, array_operand(m, in, 0)), *plain = destination(m, in, 1, 0);
    Packing packing = packing_of(m, in, 2, plain, packed);
    FOR_POSITIONS (position, array_sizes(packed)) {
        int64_t distance;
        if (plain_distance(&packing, plain, packed->rank, position, &distance))
            array_set(plain, distance, array_get(packed, array_distance(packed, position)));
    }
}

/* Both have rank 1. */
static void softmax_row(Machine *m, const Array *input, const Array *output)
{
    Type *type = input->element;
    const Op *max = scalar_op(m, ARITH_MAXNUMF, type), *subtract = scalar_op(m, ARITH_SUBF, type);
    const Op *exp = scalar_op(m, MATH_EXP, type), *add = scalar_op(m, ARITH_ADDF, type);
    const Op *divide = scalar_op(m, ARITH_DIVF, type);
    int64_t from = input->strides[0], to = output->strides[0], length = input->sizes[0];
    Bits greatest = combiner_identity(ARITH_MAXNUMF, type), sum = 0;
    for (int64_t i = 0; i < length; i++)
        greatest = apply_binary(max, array_get(input, i * from), greatest);
    for (int64_t i = 0; i < length; i++) {
        Bits difference = apply_binary(subtract, array_get(input, i * from), greatest), power;
        exp->info->evaluate(exp, &difference, &power);
        array_set(output, i * to, power);
        sum = apply_binary(add, sum, power);
    }
    for (int64_t i = 0; i < length; i++)
        array_set(output, i * to, apply_binary(divide, array_get(output, i * to), sum));
}

static Array row_of(const Array *array, const int64_t *position, int dim)
{
    Array row = *array;
    row.rank = 1;
    row.offset += array_distance(array, position);
    row.sizes[0] = array->sizes[dim];
    row.strides[0] = array->strides[dim];
    return row;
}

static void run_softmax(Machine *m, Instruction *in)
{
    const Array *input = readable(m, array_operand(m, in, 0)), *output = destination(m, in, 1, 0);
    check_same_sizes(m, input, output);
    if (!is_float(input->element) || input->element != output->element)
        trap(m, "linalg.softmax needs one float type for its input and output");
    spend_steps(m, 5 * array_count(input));
    int dim = (int)attr_int(op_attr(in->op, "dimension"));
    Array rows = *input;
    rows.sizes[dim] = 1;
    FOR_POSITIONS (position, array_sizes(&rows)) {
        Array from = row_of(input, position, dim), to = row_of(output, position, dim);
        softmax_row(m, &from, &to);
    }
}

const Rule linalg_rules[] = {
    {LINALG_GENERIC, run_structured},
    {LINALG_MAP, run_structured},
    {LINALG_REDUCE, run_structured},
    {LINALG_NAMED, run_structured},
    {LINALG_BROADCAST, run_structured},
    {LINALG_TRANSPOSE, run_structured},
    {LINALG_ELEMENTWISE, run_structured},
    {LINALG_CONTRACT, run_structured},
    {LINALG_INDEX, run_index},
    {LINALG_PACK, run_pack},
    {LINALG_UNPACK, run_unpack},
    {LINALG_SOFTMAX, run_softmax},
    {LINALG_WINOGRAD_FILTER, run_winograd},
    {LINALG_WINOGRAD_INPUT, run_winograd},
    {LINALG_WINOGRAD_OUTPUT, run_winograd},
    {0},
};
