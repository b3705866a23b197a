#include "run/compare.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "run/inputs.h"

typedef struct {
    double by_default, when_fast; /* relative to the element, or to a typical one if larger */
    int perturbation;             /* in units in the last place of an input */
    double amplification;         /* of what a perturbation does to an element */
} Precision;

static const Precision precisions[] = {
    [TYPE_BF16] = {0x1p-5, 0x1p-4, 1, 8},
    [TYPE_F16] = {0x1p-8, 0x1p-6, 1, 8},
    [TYPE_F32] = {0x1p-15, 0x1p-11, 32, 64},
    [TYPE_F64] = {0x1p-44, 0x1p-38, 32, 64},
};

/* Printing keeps six digits, and either side may have been rounded. */
static const double printed_precision = 1.1e-5;

static Type *coarser(Type *a, Type *b)
{
    return !a || (b && precisions[b->kind].by_default > precisions[a->kind].by_default) ? b : a;
}

Tolerance tolerance_for(const Op *module, FpMode fp)
{
    Tolerance tolerance = {fp, NULL};
    Ops ops = ops_within(module);
    for (int i = 0; i < ops.count; i++) {
        if (!has_trait(ops.at[i], ELEMENTWISE | STRUCTURED) || !ops.at[i]->num_results)
            continue;
        Type *element = element_of(result(ops.at[i], 0)->type);
        if (is_float(element))
            tolerance.coarsest = coarser(tolerance.coarsest, element);
    }
    return tolerance;
}

static const Precision *precision_of(Tolerance tolerance, Type *element)
{
    return &precisions[coarser(element, tolerance.coarsest)->kind];
}

static double relative_tolerance(Tolerance tolerance, Type *element)
{
    if (tolerance.fp == FP_STRICT || !is_float(element))
        return 0;
    const Precision *precision = precision_of(tolerance, element);
    return tolerance.fp == FP_FAST ? precision->when_fast : precision->by_default;
}

/* Counts finite magnitudes other than zero by their exponent. */
enum { LEAST_EXPONENT = DBL_MIN_EXP - DBL_MANT_DIG };
typedef struct {
    int64_t total, counts[DBL_MAX_EXP - LEAST_EXPONENT];
} Magnitudes;

static void count_magnitude(Magnitudes *magnitudes, double value)
{
    if (isfinite(value) && value != 0) {
        magnitudes->counts[ilogb(value) - LEAST_EXPONENT]++;
        magnitudes->total++;
    }
}

/* Rounded up to a power of two. Unlike a mean, a few huge elements do not move it. */
static double median_magnitude(const Magnitudes *magnitudes)
{
    int64_t seen = 0;
    for (int i = 0; magnitudes->total && i < COUNT_OF(magnitudes->counts); i++) {
        seen += magnitudes->counts[i];
        if (2 * seen >= magnitudes->total)
            return fmin(ldexp(2, i + LEAST_EXPONENT), DBL_MAX);
    }
    return 0;
}

static Bits bits_at(const Array *array, const int64_t *position)
{
    return array_get(array, array_distance(array, position));
}

static double float_at(const Array *array, const int64_t *position)
{
    return bits_to_double(array->element, bits_at(array, position));
}

Comparison start_comparison(const char *label, const Array *expected, const Array *actual,
                            Tolerance tolerance)
{
    Comparison c = {label, array_of_scalars(expected), array_of_scalars(actual), 0, 0, NULL};
    c.relative = relative_tolerance(tolerance, c.expected.element);
    if (c.relative > 0) {
        Magnitudes magnitudes = {0};
        FOR_POSITIONS (position, array_sizes(&c.expected))
            count_magnitude(&magnitudes, float_at(&c.expected, position));
        /* Among subnormal numbers, rounding errors stop shrinking. */
        double least_normal = bits_to_double(c.expected.element, 1) / c.relative;
        c.typical = fmax(median_magnitude(&magnitudes), least_normal);
    }
    return c;
}

void finish_comparison(Comparison *comparison)
{
    free(comparison->slack);
}

static bool is_same_value(Type *type, Bits a, Bits b)
{
    return a == b ||
           (is_float(type) && isnan(bits_to_double(type, a)) && isnan(bits_to_double(type, b)));
}

static const char *describe(const Comparison *c, int64_t *position, double allowed)
{
    Text text = {0};
    text_add(&text, c->label);
    if (c->expected.rank)
        text_printf(&text, " at [%s]", ints_text((Ints){position, c->expected.rank, 0}));
    text_add(&text, " is ");
    write_exact_scalar(&text, c->actual.element, bits_at(&c->actual, position));
    text_add(&text, ", but the reference has ");
    write_exact_scalar(&text, c->expected.element, bits_at(&c->expected, position));
    if (allowed > 0 && isfinite(allowed))
        text_printf(&text, " (tolerance %.2g)", allowed);
    else if (is_float(c->expected.element) && c->relative == 0)
        text_add(&text, " (--fp strict allows no difference)");
    return text_finish(&text);
}

Difference first_difference(const Comparison *c)
{
    if (!ints_equal(array_sizes(&c->expected), array_sizes(&c->actual)))
        return (Difference){formatted("%s has the shape %s, but the reference has %s", c->label,
                                      shape_text(array_sizes(&c->actual)),
                                      shape_text(array_sizes(&c->expected))),
                            false, INFINITY};
    Type *type = c->expected.element;
    int64_t index = -1;
    FOR_POSITIONS (position, array_sizes(&c->expected)) {
        index++;
        double slack = c->slack ? c->slack[index] : 0;
        if (is_same_value(type, bits_at(&c->expected, position), bits_at(&c->actual, position)) ||
            isinf(slack))
            continue;
        if (c->relative == 0)
            return (Difference){describe(c, position, 0), false, INFINITY};
        double expected = float_at(&c->expected, position);
        double error = fabs(float_at(&c->actual, position) - expected);
        double allowed = c->relative * fmax(fabs(expected), c->typical) + slack;
        if (!isfinite(error) || error > allowed)
            return (Difference){describe(c, position, allowed), isfinite(error), error};
    }
    return (Difference){0};
}

bool is_vacuous(const Comparison *c)
{
    int64_t index = 0;
    FOR_POSITIONS (position, array_sizes(&c->expected)) {
        bool is_free = c->slack && isinf(c->slack[index++]);
        if (!is_free && !(is_float(c->expected.element) && isnan(float_at(&c->expected, position))))
            return false;
    }
    return true;
}

/* False if `other` has another shape, and so says nothing about single elements. */
static bool prepare_slack(Comparison *c, const Array *other)
{
    if (!c->slack)
        c->slack = checked_memory(calloc((size_t)array_count(&c->expected) + 1, sizeof(float)));
    return ints_equal(array_sizes(&c->expected), array_sizes(other));
}

bool allow_unspecified(Comparison *c, const Array *other)
{
    Array view = array_of_scalars(other);
    if (!prepare_slack(c, &view))
        return false;
    float *slack = c->slack;
    bool differs = false;
    FOR_POSITIONS (position, array_sizes(&view)) {
        if (!is_same_value(view.element, bits_at(&c->expected, position),
                           bits_at(&view, position))) {
            *slack = INFINITY;
            differs = true;
        }
        slack++;
    }
    return differs;
}

Array *perturbed_copy(const Array *input, uint64_t *random_state)
{
    Array *copy = array_duplicate(input);
    if (!copy || !is_float(element_of(copy->element)))
        return copy;
    Array view = array_of_scalars(copy);
    Bits most = (Bits)precisions[view.element->kind].perturbation;
    FOR_POSITIONS (position, array_sizes(&view)) {
        double value = float_at(&view, position);
        Bits moved = bits_at(&view, position) + next_random(random_state) % (2 * most + 1) - most;
        moved = bits_from_int(view.element, (int64_t)moved);
        if (isfinite(value) && value != 0 && isfinite(bits_to_double(view.element, moved)))
            array_set(&view, array_distance(&view, position), moved);
    }
    return copy;
}

double allow_sensitivity(Comparison *c, const Array *other, Tolerance tolerance)
{
    Array view = array_of_scalars(other);
    if (c->relative == 0 || !prepare_slack(c, &view))
        return 0;
    double amplification = precision_of(tolerance, view.element)->amplification, most = 0;
    float *slack = c->slack;
    FOR_POSITIONS (position, array_sizes(&view)) {
        double moved = fabs(float_at(&view, position) - float_at(&c->expected, position));
        /* A jump is a comparison that went the other way, and not a rounding error. */
        double allowed = fmin(amplification * moved, fmax(2 * moved, c->typical / 16));
        if (allowed <= FLT_MAX && isfinite(moved)) {
            *slack = fmaxf(*slack, (float)allowed);
            most = fmax(most, allowed);
        }
        slack++;
    }
    return most;
}

/* The length of the number that starts at `at`, or 0. */
static size_t number_at(const Text *text, size_t at, double *value)
{
    const char *start = text->bytes + at;
    if (at >= text->length || isspace((unsigned char)*start) ||
        (at && isalnum((unsigned char)start[-1]) && *start != '-'))
        return 0;
    char *end;
    *value = strtod(start, &end);
    return (size_t)(end - start);
}

/* The type of the number at `at` if it is a float. Where that was not recorded, its look decides.
 */
static Type *printed_float_type(const Printout *out, size_t at, size_t length)
{
    if (at < out->float_kinds.length && out->float_kinds.bytes[at])
        return float_type((TypeKind)out->float_kinds.bytes[at]);
    bool looks_whole = strspn(out->text.bytes + at, "-0123456789") >= length;
    return out->float_kinds.length || looks_whole ? NULL : float_type(TYPE_F32);
}

static double typical_printed(const Printout *out)
{
    Magnitudes magnitudes = {0};
    for (size_t at = 0, length; at < out->text.length; at += length ? length : 1) {
        double value;
        length = number_at(&out->text, at, &value);
        if (length && printed_float_type(out, at, length))
            count_magnitude(&magnitudes, value);
    }
    return median_magnitude(&magnitudes);
}

static const char *line_at(const Text *text, size_t at)
{
    enum { CONTEXT = 40 };
    if (at >= text->length)
        return "nothing more";
    size_t start = at, end = at + strcspn(text->bytes + at, "\n");
    while (start && at - start < CONTEXT && text->bytes[start - 1] != '\n')
        start--;
    end = end - at < CONTEXT ? end : at + CONTEXT;
    return formatted("'%.*s'", (int)(end - start), text->bytes + start);
}

const char *printed_difference(const Printout *expected, const Printout *actual,
                               Tolerance tolerance)
{
    const Text *a = &expected->text, *b = &actual->text;
    double typical = typical_printed(expected);
    size_t i = 0, j = 0, line = 1;
    while (i < a->length && j < b->length) {
        double x, y;
        size_t x_length = number_at(a, i, &x), y_length = number_at(b, j, &y);
        Type *type = x_length && y_length ? printed_float_type(expected, i, x_length) : NULL;
        if (!type && x_length && y_length && !expected->float_kinds.length)
            type = printed_float_type(actual, j, y_length);
        if (type) {
            double relative = relative_tolerance(tolerance, type);
            bool is_close =
                relative > 0 && isfinite(x) &&
                fabs(x - y) <= relative * fmax(fabs(x), typical) + printed_precision * fabs(x);
            if (!is_close && !(x == y && signbit(x) == signbit(y)) && !(isnan(x) && isnan(y)))
                break;
            i += x_length;
            j += y_length;
        } else if (a->bytes[i] == b->bytes[j]) {
            line += a->bytes[i++] == '\n';
            j++;
        } else {
            break;
        }
    }
    if (i == a->length && j == b->length)
        return NULL;
    const char *printed = line_at(b, j), *wanted = line_at(a, i);
    return formatted("line %zu of the output has %s, but the reference has %s", line, printed,
                     wanted);
}
