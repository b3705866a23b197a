#include "run/inputs.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ir/syntax.h"
#include "run/default_shape.h"
#include "run/demands.h"
#include "run/functions.h"
#include "run/npy.h"
#include "support/integer.h"

const Option input_options[] = {
    OPTION(InputOptions, input, PATHS, "each argument in order: a .npy file, a number, or `random`",
           .value_name = "FILE"),
    OPTION(InputOptions, shape, STRINGS, "the shape of each dynamic argument in order, as 4x5"),
    OPTION(InputOptions, seed, INT, "of the random arguments", .fallback = "0"),
    OPTION(InputOptions, vscale, INT, "what vector.vscale gives in the interpreter",
           .fallback = "1"),
    {0},
};

enum { MAX_MAGNITUDE_BITS = 10, MAX_VSCALE = 1024 };

static bool parse_sizes(const char *text, Ints *sizes)
{
    for (char *end;; text = end + 1) {
        if (*text < '0' || *text > '9')
            return false;
        errno = 0;
        PUSH(*sizes, strtoll(text, &end, 10));
        if (errno || *end != 'x')
            return !errno && !*end;
    }
}

bool check_input_options(const InputOptions *options, Diagnostic *error)
{
    for (int i = 0; i < options->shape.count; i++)
        if (!parse_sizes(options->shape.at[i], &(Ints){0}))
            return fail(error, NULL, "'%s' is not a shape; write sizes joined by x, as in 4x5",
                        options->shape.at[i]);
    return (options->vscale >= 1 && options->vscale <= MAX_VSCALE) ||
           fail(error, NULL, "--vscale takes a number from 1 to %d", MAX_VSCALE);
}

/* SplitMix64. */
uint64_t next_random(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

/* No value is near zero, so every term of a sum shows in it and any value can divide. */
static Bits random_float(Type *type, Demand demand, uint64_t random)
{
    double magnitude = 0.25 + 0.75 * ldexp((double)(random >> 11), -53);
    bool is_negative = random & 1 && !(demand.flags & DEMAND_POSITIVE);
    return bits_from_double(type, is_negative ? -magnitude : magnitude);
}

static Bits random_integer(const Array *array, Demand demand, uint64_t random)
{
    Type *type = array->element;
    if (type->width == 1)
        return demand.flags & DEMAND_POSITIVE || random & 1;
    int64_t most = ((int64_t)1 << min_int(type->width - 1, MAX_MAGNITUDE_BITS)) - 1;
    int64_t least = !(demand.flags & DEMAND_POSITION) || demand.flags & DEMAND_POSITIVE;
    if (demand.flags & DEMAND_POSITION) /* a lone one is usually where a window starts */
        most = min_int(array->rank ? most : 1, demand.limit - 1);
    else if (demand.flags & DEMAND_COUNT)
        least = most = min_int(most, demand.limit);
    int64_t value = least + (int64_t)((random >> 1) % (uint64_t)max_int(most - least + 1, 1));
    bool is_negative = random & 1 && !demand.flags && !is_index(type);
    return bits_from_int(type, is_negative ? -value : value);
}

static void fill_randomly(const Array *array, Demand demand, uint64_t state)
{
    Array view = array_of_scalars(array);
    FOR_POSITIONS (position, array_sizes(&view)) {
        uint64_t random = next_random(&state);
        array_set(&view, array_distance(&view, position),
                  is_float(view.element) ? random_float(view.element, demand, random)
                                         : random_integer(&view, demand, random));
    }
}

typedef struct {
    const Op *function;
    const InputOptions *options;
    int64_t dynamic_size;
    int shapes_used;
    Diagnostic *error;
} Maker;

static bool is_random(const InputOptions *options, int index)
{
    return !options->input.count || !strcmp(options->input.at[index], "random");
}

static bool choose_shape(Maker *maker, const Value *parameter, const char *role, Ints *sizes)
{
    Type *type = parameter->type;
    if (has_static_shape(type) || !maker->options->shape.count) {
        *sizes = default_shape(parameter, maker->dynamic_size);
        return true;
    }
    if (maker->shapes_used == maker->options->shape.count)
        return fail(maker->error, maker->function->location,
                    "%s is %s and has no --shape; give one for each dynamic argument, in order",
                    role, type_text(type));
    parse_sizes(maker->options->shape.at[maker->shapes_used++], sizes);
    return shape_is_instance(*sizes, type) ||
           fail(maker->error, maker->function->location,
                "--shape %s does not fit %s, which is %s; give every size, the static ones too",
                shape_text(*sizes), role, type_text(type));
}

static bool is_number(const char *word)
{
    char *end;
    (void)strtod(word, &end);
    return end != word && !*end;
}

static Array *number_input(const char *word, Type *type, const char *role, Diagnostic *error)
{
    /* MLIR's floats need a point, and its spelling has no infinity or NaN. */
    const char *text = formatted("%s : %s", word, type_text(type));
    Attr *number = is_float(type)
                       ? scalar_attr(type, bits_from_double(type, strtod(word, NULL)))
                       : read_attribute(source_from_text("--input", text, strlen(text)), error);
    if (!number) {
        fail(error, NULL, "%s is %s, which cannot hold %s", role, type_text(type), word);
        return NULL;
    }
    Array *array = array_create(type, (Ints){0});
    array_set(array, 0, number->bits);
    return array;
}

static Array *given_input(const char *word, Type *type, const char *role, Diagnostic *error)
{
    return (is_scalar(type) && is_number(word) ? number_input : read_npy)(word, type, role, error);
}

/* A random argument is left to be filled. */
static Array *make_input(Maker *maker, const Value *parameter)
{
    Type *type = parameter->type;
    const char *role = argument_label(maker->function, parameter->index);
    if (!is_scalar(element_of(element_of(type))) || type->scalable) {
        fail(maker->error, maker->function->location,
             "cannot make a value of type %s for %s; call the function from a @main",
             type_text(type), role);
        return NULL;
    }
    if (!is_random(maker->options, parameter->index))
        return given_input(maker->options->input.at[parameter->index], type, role, maker->error);
    Ints sizes = {0};
    if (!choose_shape(maker, parameter, role, &sizes))
        return NULL;
    Array *array = array_create_as(type, sizes);
    if (!array)
        fail(maker->error, maker->function->location,
             "cannot hold %s of type %s and shape %s; the limit is a strided buffer of %d GiB",
             role, type_text(type), shape_text(sizes), (int)(MAX_BUFFER_BYTES >> 30));
    return array;
}

/* The least size over 1 of the inputs' dims, or of just the dynamic ones. */
static int64_t smallest_size(Values parameters, Arrays inputs, bool only_dynamic)
{
    int64_t smallest = INT64_MAX;
    for (int i = 0; i < inputs.count; i++)
        for (int dim = 0; dim < parameters.at[i]->type->rank; dim++)
            if (only_dynamic ? parameters.at[i]->type->shape[dim] == DYNAMIC
                             : inputs.at[i]->sizes[dim] > 1)
                smallest = min_int(smallest, inputs.at[i]->sizes[dim]);
    return smallest;
}

static void fill_inputs(const Maker *maker, const Map *demands, Arrays inputs)
{
    Values parameters = op_body(maker->function)->arguments;
    int64_t smallest = smallest_size(parameters, inputs, false);
    int64_t smallest_dynamic = smallest_size(parameters, inputs, true);
    uint64_t seeds = (uint64_t)maker->options->seed;
    for (int i = 0; i < inputs.count; i++) {
        const Demand *known = map_get(demands, parameters.at[i]);
        Demand demand = known ? *known : (Demand){0};
        if (demand.limit)
            demand.limit = min_int(demand.limit, smallest_dynamic);
        else
            demand.limit = smallest == INT64_MAX ? maker->dynamic_size : smallest;
        uint64_t seed = next_random(&seeds);
        if (is_random(maker->options, i))
            fill_randomly(inputs.at[i], demand, seed);
    }
}

bool make_inputs(const Op *function, const InputOptions *options, const Map *demands,
                 Arrays *inputs, Diagnostic *error)
{
    Values parameters = op_body(function)->arguments;
    Maker maker = {function, options, default_size(parameters, options->size_limit), 0, error};
    if (options->input.count && options->input.count != parameters.count)
        return fail(
            error, function->location,
            "@%s takes %d arguments, but --input gives %d; give a file or `random` for each",
            symbol_name(function), parameters.count, options->input.count);
    for (int i = 0; i < parameters.count; i++) {
        Array *input = make_input(&maker, parameters.at[i]);
        if (!input)
            return false;
        PUSH(*inputs, input);
    }
    if (maker.shapes_used && maker.shapes_used < options->shape.count)
        return fail(error, function->location,
                    "--shape gives %d shapes, but @%s has %d random dynamic arguments",
                    options->shape.count, symbol_name(function), maker.shapes_used);
    fill_inputs(&maker, demands, *inputs);
    return true;
}

Numbers numbers_of_inputs(const Op *function, Arrays inputs)
{
    Numbers numbers = {0};
    for (int i = 0; i < inputs.count; i++) {
        Value *parameter = op_body(function)->arguments.at[i];
        if (is_scalar(parameter->type))
            bind_number(&numbers, expr_value(parameter), (int64_t)array_get(inputs.at[i], 0));
        for (int dim = 0; dim < parameter->type->rank; dim++)
            if (parameter->type->shape[dim] == DYNAMIC)
                bind_number(&numbers, expr_extent(parameter, dim), inputs.at[i]->sizes[dim]);
    }
    return numbers;
}
