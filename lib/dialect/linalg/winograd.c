/*
 * Winograd's transforms, derived from their interpolation points. The filter's evaluates a
 * polynomial at each point, the output's is the transpose of such an evaluation, and the input's
 * has in each row the polynomial that vanishes at all the other points.
 */
#include "dialect/linalg/winograd.h"

#include <math.h>

#include "dialect/tensor/verify.h"

enum { MAX_POINTS = 6 };

/*
 * The last point is infinity. The scale of each product may be shared out among the transforms in
 * any way: the powers of two here give each op the values that it has in MLIR.
 */
typedef struct {
    int m, r;
    double points[MAX_POINTS - 1];
    int input_exponents[MAX_POINTS], output_exponents[MAX_POINTS];
} Variant;

/* In the order of `fmr`. */
static const Variant variants[] = {
    {2, 3, {0, -1, 1}, {0}, {0}},
    {4, 3, {0, -1, 1, -2, 2}, {-4, -4, -4, -3, -3, -4}, {2, 3, 3, 2, 2, 4}},
    {2, 5, {0, -1, 1, -0.5, 2}, {-3, -3, -3, -3, -2, -3}, {3, 4, 4, 5, 4, 3}},
};

Attr *winograd_variant(int64_t m, int64_t r)
{
    for (int i = 0; i < COUNT_OF(variants); i++)
        if (variants[i].m == m && variants[i].r == r)
            return int_attr(integer_type(32), i);
    return NULL;
}

static const Variant *variant_of(const Op *op)
{
    return &variants[attr_int(op_attr(op, "fmr"))];
}

static AffineMap *corner_map(const Op *op, const int *step)
{
    Expr *zero = expr_constant(0);
    if (op->kind == LINALG_WINOGRAD_FILTER)
        return affine_map(4, 0, EXPRS(expr_dim(3), zero, zero, expr_dim(2)));
    return affine_map(6, 0,
                      EXPRS(expr_dim(4), expr_times(expr_dim(2), step[0]),
                            expr_times(expr_dim(3), step[1]), expr_dim(5)));
}

Winograd winograd_of(const Op *op)
{
    const Variant *variant = variant_of(op);
    bool is_output = op->kind == LINALG_WINOGRAD_OUTPUT;
    Winograd w = {.m = variant->m, .r = variant->r, .plain = is_output, .transformed = !is_output};
    int points = w.m + w.r - 1;
    int plain_size = is_output ? w.m : op->kind == LINALG_WINOGRAD_FILTER ? w.r : points;
    for (int side = 0; side < WINOGRAD_SIDES; side++) {
        bool is_kept = operand(op, w.transformed)->type->shape[side] == 1;
        w.transformed_size[side] = is_kept ? 1 : points;
        w.plain_size[side] = is_kept ? 1 : plain_size;
        w.step[side] = is_kept ? 1 : w.m;
    }
    w.corner = corner_map(op, w.step);
    return w;
}

/* An input may have a few rows or columns that no tile reads. */
static bool fits_side(const Op *op, const Winograd *w, int side)
{
    int64_t plain = operand(op, w->plain)->type->shape[1 + side];
    if (op->kind == LINALG_WINOGRAD_FILTER)
        return plain == w->plain_size[side];
    int64_t tiles = operand(op, w->transformed)->type->shape[WINOGRAD_SIDES + side];
    if (op->kind == LINALG_WINOGRAD_OUTPUT)
        return sizes_compatible(plain, size_mul(tiles, w->step[side]));
    int overlap = w->plain_size[side] - w->step[side];
    return plain == DYNAMIC ||
           (plain >= overlap && sizes_compatible(tiles, (plain - overlap) / w->step[side]));
}

bool verify_winograd(Op *op, Diagnostic *error)
{
    int rank = op->kind == LINALG_WINOGRAD_FILTER ? 4 : 6;
    bool is_output = op->kind == LINALG_WINOGRAD_OUTPUT;
    Type *plain = operand(op, is_output)->type, *transformed = operand(op, !is_output)->type;
    REQUIRE(plain->rank == PLAIN_RANK && transformed->rank == rank,
            "relates a tensor of rank 4 to a transformed one of rank %d", rank);
    REQUIRE(plain->element == transformed->element, "needs one element type, but has two");
    Winograd w = winograd_of(op);
    Ints dims = map_dims(w.corner);
    bool fits = sizes_compatible(plain->shape[0], transformed->shape[dims.at[0]]) &&
                sizes_compatible(plain->shape[3], transformed->shape[dims.at[3]]);
    for (int side = 0; side < WINOGRAD_SIDES; side++)
        fits &= transformed->shape[side] == w.transformed_size[side] && fits_side(op, &w, side);
    REQUIRE(fits, "cannot relate %s to %s under F(%d, %d)", type_text(plain),
            type_text(transformed), w.m, w.r);
    return true;
}

Value *build_winograd(Builder *at, OpKind kind, Attr *variant, Value *source, Value *init)
{
    return result(build(at, kind, VALUES(source, init), TYPES(init->type), ATTRS({"fmr", variant})),
                  0);
}

/* One side's transform, as a matrix of simple numbers and a scale per point. */
typedef struct {
    int rows, columns;
    double at[MAX_POINTS][MAX_POINTS];
    double scales[MAX_POINTS];
    /* Rows share their partial sums over the columns of a group: p and -p differ only in a sign. */
    int groups[MAX_POINTS];
} Matrix;

static int finite_points(const Variant *variant)
{
    return variant->m + variant->r - 2;
}

/* The weight of coefficient `power` in the value of a polynomial of `count` coefficients. */
static double weight_at(const Variant *variant, int point, int power, int count)
{
    return point < finite_points(variant) ? pow(variant->points[point], power) : power == count - 1;
}

/* The product of x - p over the other finite points, lowest power first. */
static void vanishing_polynomial(const Variant *variant, int point, double *coefficients)
{
    coefficients[0] = 1;
    for (int other = 0; other < finite_points(variant); other++)
        for (int power = MAX_POINTS - 1; other != point && power >= 0; power--)
            coefficients[power] = (power ? coefficients[power - 1] : 0) -
                                  variant->points[other] * coefficients[power];
}

/* The filter takes Lagrange's denominator, since it is often a constant. */
static double scale_at(const Variant *variant, OpKind kind, int point)
{
    int input = variant->input_exponents[point], output = variant->output_exponents[point];
    if (kind != LINALG_WINOGRAD_FILTER)
        return ldexp(1, kind == LINALG_WINOGRAD_INPUT ? input : output);
    double denominator = ldexp(1, input + output);
    for (int other = 0; point < finite_points(variant) && other < finite_points(variant); other++)
        denominator *= other == point ? 1 : variant->points[point] - variant->points[other];
    return 1 / denominator;
}

static Matrix matrix_of(const Variant *variant, OpKind kind, int plain_size, int points)
{
    if (points == 1)
        return (Matrix){.rows = 1, .columns = 1, .at = {{1}}, .scales = {1}};
    bool is_output = kind == LINALG_WINOGRAD_OUTPUT;
    Matrix matrix = {.rows = is_output ? plain_size : points,
                     .columns = is_output ? points : plain_size};
    for (int point = 0; point < points; point++) {
        matrix.scales[point] = scale_at(variant, kind, point);
        matrix.groups[point] = is_output ? (point + 1) / 2 : point % 2;
        if (kind == LINALG_WINOGRAD_INPUT)
            vanishing_polynomial(variant, point, matrix.at[point]);
        for (int power = 0; kind != LINALG_WINOGRAD_INPUT && power < plain_size; power++)
            *(is_output ? &matrix.at[power][point] : &matrix.at[point][power]) =
                weight_at(variant, point, power, plain_size);
    }
    return matrix;
}

/* The slot that holds this, which is added if it is new. */
static int slot_for(Recipe *recipe, RecipeStep step)
{
    int first = recipe->num_sources + recipe->num_inits;
    for (int i = 0; i < recipe->steps.count; i++) {
        RecipeStep old = recipe->steps.at[i];
        if (old.kind == step.kind && old.lhs == step.lhs && old.rhs == step.rhs &&
            old.factor == step.factor)
            return first + i;
    }
    PUSH(recipe->steps, step);
    return first + recipe->steps.count - 1;
}

static int scaled(Recipe *recipe, int slot, double factor)
{
    return factor == 1 ? slot : slot_for(recipe, (RecipeStep){ARITH_MULF, slot, 0, factor});
}

/* A multiple of a slot; nothing if the factor is 0. */
typedef struct {
    int slot;
    double factor;
} Multiple;

static int add_multiple(Recipe *recipe, int sum, Multiple term)
{
    int magnitude = scaled(recipe, term.slot, fabs(term.factor));
    return slot_for(recipe,
                    (RecipeStep){term.factor < 0 ? ARITH_SUBF : ARITH_ADDF, sum, magnitude, 0});
}

/* Takes a factor out of the sum, 1 if it can, so that one term needs no multiplication. */
static Multiple sum_multiples(Recipe *recipe, const Multiple *terms, int count)
{
    int lead = -1;
    for (int i = 0; i < count; i++)
        if (terms[i].factor != 0 && (lead < 0 || terms[lead].factor != 1 || terms[i].factor == 1))
            lead = i;
    if (lead < 0)
        return (Multiple){0};
    Multiple sum = terms[lead];
    for (int i = 0; i < count; i++)
        if (i != lead && terms[i].factor != 0)
            sum.slot = add_multiple(recipe, sum.slot,
                                    (Multiple){terms[i].slot, terms[i].factor / sum.factor});
    return sum;
}

static int row_times(Recipe *recipe, const Matrix *matrix, int row, const int *slots)
{
    Multiple partial[MAX_POINTS];
    for (int group = 0; group < MAX_POINTS; group++) {
        Multiple terms[MAX_POINTS] = {{0}};
        for (int column = 0; column < matrix->columns; column++)
            if (matrix->groups[column] == group)
                terms[column] = (Multiple){slots[column], matrix->at[row][column]};
        partial[group] = sum_multiples(recipe, terms, matrix->columns);
    }
    Multiple total = sum_multiples(recipe, partial, MAX_POINTS);
    return scaled(recipe, total.slot, total.factor);
}

Recipe winograd_recipe(const Op *op)
{
    Winograd w = winograd_of(op);
    bool is_output = op->kind == LINALG_WINOGRAD_OUTPUT;
    Matrix left = matrix_of(variant_of(op), op->kind, w.plain_size[0], w.transformed_size[0]);
    Matrix right = matrix_of(variant_of(op), op->kind, w.plain_size[1], w.transformed_size[1]);
    Recipe recipe = {left.columns * right.columns, left.rows * right.rows, {0}, {0}};
    int patch[MAX_POINTS][MAX_POINTS], half[MAX_POINTS][MAX_POINTS];
    for (int j = 0; j < right.columns; j++) {
        for (int i = 0; i < left.columns; i++)
            patch[j][i] = scaled(&recipe, i * right.columns + j,
                                 is_output ? left.scales[i] * right.scales[j] : 1);
        for (int i = 0; i < left.rows; i++)
            half[i][j] = row_times(&recipe, &left, i, patch[j]);
    }
    for (int i = 0; i < left.rows; i++)
        for (int j = 0; j < right.rows; j++) {
            int slot = row_times(&recipe, &right, j, half[i]);
            int init = recipe.num_sources + recipe.results.count;
            slot = is_output ? add_multiple(&recipe, init, (Multiple){slot, 1})
                             : scaled(&recipe, slot, left.scales[i] * right.scales[j]);
            PUSH(recipe.results, slot);
        }
    return recipe;
}

void follow_recipe(const Recipe *recipe, Type *element, Bits *slots)
{
    Bits *next = slots + recipe->num_sources + recipe->num_inits;
    for (int i = 0; i < recipe->steps.count; i++) {
        RecipeStep step = recipe->steps.at[i];
        bool scales = step.kind == ARITH_MULF;
        double a = bits_to_double(element, slots[step.lhs]);
        double b = bits_to_double(element, scales ? bits_from_double(element, step.factor)
                                                  : slots[step.rhs]);
        *next++ = bits_from_double(element, scales                    ? a * b
                                            : step.kind == ARITH_ADDF ? a + b
                                                                      : a - b);
    }
}
