#include "transform/common/constant_rows.h"

#include <math.h>

#include "dialect/arith/build.h"
#include "dialect/linalg/winograd.h"
#include "support/integer.h"

enum {
    MAX_STEPS = 1 << 28, /* scalar ops, to evaluate one structured op */
    ROW_WIDTH = 64,
    MOST_RESULTS = 2,
};

typedef struct {
    Bits at[ROW_WIDTH];
} Lanes;

bool evaluate_element(const Op *op, const Bits *operands, Bits *results)
{
    Type *type = element_of(result(op, 0)->type);
    return op->info->evaluate(op, operands, results) &&
           !(is_float(type) && isnan(bits_to_double(type, results[0])));
}

typedef union {
    float value;
    uint32_t bits;
} Single;

#define ON_SINGLES(operator)                                                                       \
    for (int i = 0; i < width; i++) {                                                              \
        Single x = {.bits = (uint32_t)a->at[i]}, y = {.bits = (uint32_t)b->at[i]};                 \
        Single z = {.value = x.value operator y.value };                                           \
        made->at[i] = z.bits;                                                                      \
        is_number &= !isnan(z.value);                                                              \
    }

/* Weights are scaled and summed by the million, so these do without a call per element. */
static bool is_single_arithmetic(int kind, Type *type)
{
    return type->kind == TYPE_F32 &&
           (kind == ARITH_ADDF || kind == ARITH_SUBF || kind == ARITH_MULF);
}

static bool combine_singles(int kind, const Lanes *a, const Lanes *b, Lanes *made, int width)
{
    bool is_number = true;
    if (kind == ARITH_ADDF)
        ON_SINGLES(+)
    else if (kind == ARITH_SUBF)
        ON_SINGLES(-)
    else
        ON_SINGLES(*)
    return is_number;
}

static void fill_lanes(Lanes *lanes, Bits bits)
{
    for (int i = 0; i < ROW_WIDTH; i++)
        lanes->at[i] = bits;
}

static void load_lanes(Lanes *lanes, const Strided *view, Ints start, int width)
{
    int64_t first = position_in(view, start), step = start.count ? LAST(view->strides) : 0;
    bool is_word = view->element->width == 32;
    for (int i = 0; i < width; i++)
        lanes->at[i] = is_word ? ((const uint32_t *)view->data)[first + i * step]
                               : bits_load(view->element, view->data, first + i * step);
}

static void store_lanes(const Lanes *lanes, const Strided *view, Ints start, int width)
{
    int64_t first = position_in(view, start), step = start.count ? LAST(view->strides) : 0;
    bool is_word = view->element->width == 32;
    for (int i = 0; i < width; i++)
        if (is_word)
            ((uint32_t *)view->data)[first + i * step] = (uint32_t)lanes->at[i];
        else
            bits_store(view->element, view->data, first + i * step, lanes->at[i]);
}

/* An op of a body, with the cells that hold its values. Without an op it reads a loop's index. */
typedef struct {
    const Op *op;
    Lanes *operands[MOST_SCALAR_OPERANDS], *results;
    int64_t loop;
} Instruction;

typedef struct {
    OuterConstant *outer;
    void *context;
    Map cells;
    VEC(Instruction) instructions;
    Lanes *arguments;
    VEC(Lanes *) yielded;
} Program;

/* A value from outside the body gets its cell when it is first asked for. */
static Lanes *cell_of(Program *program, Value *value)
{
    Lanes *cell = map_get(&program->cells, value);
    Attr *constant =
        cell || !is_scalar(value->type) ? NULL : program->outer(program->context, value);
    if (constant)
        fill_lanes(cell = NEW(Lanes), constant->bits);
    return cell;
}

static bool compile_op(Program *program, Op *op)
{
    Instruction instruction = {.results = NEW_ARRAY(Lanes, op->num_results)};
    if (op->kind == LINALG_INDEX)
        instruction.loop = attr_int(op_attr(op, "dim"));
    else if (op->info->evaluate && op->num_operands <= MOST_SCALAR_OPERANDS)
        instruction.op = op;
    else
        return op->num_results == 1 && constant_of(result(op, 0));
    for (int i = 0; i < op->num_operands; i++) {
        instruction.operands[i] = cell_of(program, operand(op, i));
        if (!instruction.operands[i])
            return false;
    }
    for (int i = 0; i < op->num_results; i++)
        map_put(&program->cells, result(op, i), &instruction.results[i]);
    PUSH(program->instructions, instruction);
    return true;
}

static bool compile_body(Program *program, const Block *body)
{
    program->arguments = NEW_ARRAY(Lanes, body->arguments.count);
    for (int i = 0; i < body->arguments.count; i++)
        map_put(&program->cells, body->arguments.at[i], &program->arguments[i]);
    for (Op *op = body->first; op != body->last; op = op->next)
        if (!compile_op(program, op))
            return false;
    for (int i = 0; i < body->last->num_operands; i++) {
        PUSH(program->yielded, cell_of(program, operand(body->last, i)));
        if (!LAST(program->yielded))
            return false;
    }
    return true;
}

static bool run_instruction(const Instruction *next, Ints start, int width)
{
    const Op *op = next->op;
    if (op && is_single_arithmetic(op->kind, result(op, 0)->type))
        return combine_singles(op->kind, next->operands[0], next->operands[1], next->results,
                               width);
    for (int i = 0; i < width; i++) {
        Bits operands[MOST_SCALAR_OPERANDS], results[MOST_RESULTS];
        for (int j = 0; op && j < op->num_operands; j++)
            operands[j] = next->operands[j]->at[i];
        if (!op)
            results[0] = (Bits)(start.at[next->loop] + (next->loop == start.count - 1 ? i : 0));
        else if (!evaluate_element(op, operands, results))
            return false;
        for (int j = 0; j < (op ? op->num_results : 1); j++)
            next->results[j].at[i] = results[j];
    }
    return true;
}

static bool run_row(const Program *program, const Structured *s, const Strided *views, Ints start,
                    int width)
{
    for (int i = 0; i < s->maps.count; i++)
        if (reads_operand(s, i))
            load_lanes(&program->arguments[i], &views[i], start, width);
    for (int i = 0; i < program->instructions.count; i++)
        if (!run_instruction(&program->instructions.at[i], start, width))
            return false;
    for (int i = 0; i < s->num_inits; i++)
        store_lanes(program->yielded.at[i], &views[s->num_inputs + i], start, width);
    return true;
}

bool evaluate_points(const Structured *s, Strided *views, Ints extents, OuterConstant *outer,
                     void *context)
{
    Program program = {.outer = outer, .context = context};
    if (!compile_body(&program, s->body) ||
        ints_product(INTS(ints_product(extents), program.instructions.count + 1)) > MAX_STEPS)
        return false;
    if (!ints_product(extents))
        return true;
    if (!index_ops_of(s).count)
        extents = merge_view_dims(views, s->maps.count, extents);
    /* Points that write the same element must take turns. */
    int64_t width = extents.count ? ROW_WIDTH : 1;
    for (int i = s->num_inputs; i < s->maps.count && extents.count; i++)
        width = LAST(views[i].strides) ? width : 1;
    Ints start = ints_filled(extents.count, 0);
    do {
        int64_t count = extents.count ? min_int(width, LAST(extents) - LAST(start)) : 1;
        if (!run_row(&program, s, views, start, (int)count))
            return false;
        if (extents.count)
            LAST(start) += count - 1;
    } while (ints_advance(start, extents));
    return true;
}

static bool follow_recipe_on_singles(const Recipe *recipe, Lanes *slots, int width)
{
    Lanes *next = slots + recipe->num_sources + recipe->num_inits;
    bool is_number = true;
    for (int i = 0; i < recipe->steps.count; i++, next++) {
        RecipeStep step = recipe->steps.at[i];
        if (step.kind == ARITH_MULF)
            fill_lanes(next, bits_from_double(float_type(TYPE_F32), step.factor));
        is_number &=
            combine_singles(step.kind, &slots[step.lhs],
                            step.kind == ARITH_MULF ? next : &slots[step.rhs], next, width);
    }
    return is_number;
}

/* `lane` has room for the slots of one lane. */
static bool follow_recipe_by_lane(const Recipe *recipe, Type *element, Lanes *slots, Bits *lane,
                                  int width)
{
    for (int i = 0; i < width; i++) {
        for (int j = 0; j < recipe->num_sources; j++)
            lane[j] = slots[j].at[i];
        follow_recipe(recipe, element, lane);
        for (int j = 0; j < recipe->num_inits; j++) {
            int64_t slot = recipe->results.at[j];
            if (isnan(bits_to_double(element, slots[slot].at[i] = lane[slot])))
                return false;
        }
    }
    return true;
}

/* The lanes run along the filters, which both views have last. */
bool evaluate_winograd_filter(const Op *op, Strided filter, Strided made)
{
    Recipe recipe = winograd_recipe(op);
    const int64_t *taps = operand(op, 0)->type->shape + 1, *sizes = result(op, 0)->type->shape;
    int count = recipe.num_sources + recipe.num_inits + recipe.steps.count;
    Lanes *slots = NEW_ARRAY(Lanes, count);
    Bits *lane = NEW_ARRAY(Bits, count);
    filter.strides = ints_permuted(filter.strides, INTS(1, 2, 3, 0));
    for (int64_t f = 0; f < sizes[3]; f += ROW_WIDTH)
        for (int64_t c = 0; c < sizes[2]; c++) {
            int width = (int)min_int(ROW_WIDTH, sizes[3] - f);
            for (int i = 0; i < recipe.num_sources; i++)
                load_lanes(&slots[i], &filter, INTS(i / taps[1], i % taps[1], c, f), width);
            if (made.element->kind == TYPE_F32
                    ? !follow_recipe_on_singles(&recipe, slots, width)
                    : !follow_recipe_by_lane(&recipe, made.element, slots, lane, width))
                return false;
            for (int i = 0; i < recipe.num_inits; i++)
                store_lanes(&slots[recipe.results.at[i]], &made,
                            INTS(i / sizes[1], i % sizes[1], c, f), width);
        }
    return true;
}
