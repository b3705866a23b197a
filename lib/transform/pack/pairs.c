/*
 * A sum of products of short integers, two products at a time. Each factor is repacked with two
 * neighbours along a reduction in the halves of an i32, and all else sees an ordinary i32 product.
 *
 *   sum += ext(a[k]) * ext(b[k])   =>   sum += low(a[k]) * low(b[k]) + high(a[k]) * high(b[k])
 */
#include "analysis/groups.h"
#include "ir/rewriter.h"
#include "target/cost.h"
#include "transform/common/build_index.h"
#include "transform/common/padding.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
#include "transform/pack/pack.h"

enum { HALF_BITS = 16 };

/* The op that extends input `index` into a factor that 16 bits hold with its sign, or NULL. */
static Op *short_factor(const Structured *s, const Op *product, int index)
{
    Value *element = s->body->arguments.at[index];
    Op *extension = has_one_use(element) ? element->uses->user : NULL;
    if (!extension || !is_tensor(operand(s->op, index)->type) ||
        operand(s->op, index)->type->layout || sole_user(result(extension, 0)) != product)
        return NULL;
    int most = extension->kind == ARITH_EXTSI   ? HALF_BITS
               : extension->kind == ARITH_EXTUI ? HALF_BITS - 1
                                                : 0;
    return element->type->width <= most ? extension : NULL;
}

static Op *short_product(const Structured *s)
{
    if (s->num_inputs != 2 || s->num_inits != 1 || !s->op->num_results)
        return NULL;
    Op *sum = combiner_of(s, 0);
    if (!sum || sum->kind != ARITH_ADDI || result(sum, 0)->type != integer_type(32))
        return NULL;
    Op *product = defined_by(contribution_of(s, 0), ARITH_MULI);
    int count = 0;
    FOR_OPS (op, s->body)
        count++;
    return product && count == 5 && short_factor(s, product, 0) && short_factor(s, product, 1)
               ? product
               : NULL;
}

/* The longest reduction that is a dim of each input, or -1. */
static int paired_loop(const Structured *s)
{
    Ints extents = assumed_extents(s);
    int chosen = -1;
    for (int loop = 0; loop < s->num_loops; loop++)
        if (is_reduction(s, loop) && plain_uses(s->maps.at[0], loop) == 1 &&
            plain_uses(s->maps.at[1], loop) == 1 && !plain_uses(s->maps.at[2], loop) &&
            extents.at[loop] > (chosen < 0 ? 1 : extents.at[chosen]))
            chosen = loop;
    return chosen;
}

static Value *build_by_half(Builder *at, OpKind shift, Value *word)
{
    return build_binary(at, shift, word, build_splat_constant(at, word->type, HALF_BITS));
}

static Value *build_even_length(Builder *at, Value *tensor, int dim)
{
    Exprs sizes = exprs_copy(extents_of(tensor)),
          none = constant_exprs(ints_filled(sizes.count, 0));
    Exprs high = exprs_copy(none);
    high.at[dim] = expr_binary(EXPR_MOD, sizes.at[dim], expr_constant(2));
    if (expr_is(high.at[dim], 0))
        return tensor;
    sizes.at[dim] = expr_add(sizes.at[dim], high.at[dim]);
    return result(build_pad(at, tensor, none, high, sizes, build_zero(at, tensor->type->element)),
                  0);
}

static Value *build_pairs(Builder *at, Value *input, int dim, OpKind extension)
{
    Type *word = integer_type(32);
    Slice part = slice_copy(whole_slice(input));
    part.sizes.at[dim] = expr_binary(EXPR_CEILDIV, part.sizes.at[dim], expr_constant(2));
    part.strides.at[dim] = expr_constant(2);
    Value *even_length = build_even_length(at, input, dim),
          *even = build_slice(at, even_length, part);
    part.offsets.at[dim] = expr_constant(1);
    Value *odd = build_slice(at, even_length, part), *empty = build_empty(at, part.sizes, word);
    AffineMap *same = identity_map(part.sizes.count);
    Op *op = build_generic(at, VALUES(even, odd), VALUES(empty),
                           LIST(AffineMaps, AffineMap *, same, same, same), 0);
    at = builder_at_end(op_body(op), at->location);
    Value *low = build_cast(at, extension, op_body(op)->arguments.at[0], word);
    low = build_binary(at, ARITH_ANDI, low, build_splat_constant(at, word, UINT16_MAX));
    Value *high = build_cast(at, extension, op_body(op)->arguments.at[1], word);
    high = build_by_half(at, ARITH_SHLI, high);
    build(at, LINALG_YIELD, VALUES(build_binary(at, ARITH_ORI, low, high)), NO_TYPES, NULL);
    return name_after(result(op, 0), input, "_pairs", "pairs");
}

static void build_pair_products(Block *body, Location location)
{
    Builder *at = builder_at_end(body, location);
    Value *lows[2], *highs[2];
    for (int i = 0; i < 2; i++) {
        Value *pair = body->arguments.at[i];
        lows[i] = build_by_half(at, ARITH_SHRSI, build_by_half(at, ARITH_SHLI, pair));
        highs[i] = build_by_half(at, ARITH_SHRSI, pair);
    }
    Value *low = build_binary(at, ARITH_MULI, lows[0], lows[1]);
    Value *high = build_binary(at, ARITH_MULI, highs[0], highs[1]);
    Value *both = build_binary(at, ARITH_ADDI, low, high);
    build(at, LINALG_YIELD, VALUES(build_binary(at, ARITH_ADDI, body->arguments.at[2], both)),
          NO_TYPES, NULL);
}

/* Each input must be read a few times, since it is first copied. */
bool pairs_pay(const Context *context, Op *op)
{
    enum { MIN_REUSE = 4 };
    Structured s = structured_of(op);
    Type *word = integer_type(32);
    Type *words = vector_type(INTS(target_lanes(context->target, word)), word);
    if (!short_product(&s) || !target_has_row(context->target, words, PAIR_PRODUCTS_ROW))
        return false;
    Ints extents = assumed_extents(&s);
    for (int i = 0; i < 2; i++)
        if (!constant_of(operand(op, i)) &&
            points_along(extents, ~loops_of_operand(&s, i)) < MIN_REUSE)
            return false;
    return true;
}

bool pack_pairs(Op *op, Op **made, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Structured s = structured_of(op);
    Op *product = short_product(&s);
    if (!product)
        return refuse(why, op, "it is no i32 sum of products of two tensors of i8 or i16");
    if (ints_find(static_values(loop_extents(&s)), 0) >= 0)
        return refuse(why, op, "it has no iterations");
    int loop = paired_loop(&s);
    if (loop < 0)
        return refuse(why, op, "no reduction of two or more points is a dim of both inputs");
    build_size_checks(op);
    Builder *at = builder_before(op);
    Values pairs = {0};
    for (int i = 0; i < 2; i++)
        PUSH(pairs, build_pairs(at, operand(op, i), map_find_dim(s.maps.at[i], loop),
                                (OpKind)short_factor(&s, product, i)->kind));
    *made = build_generic(at, pairs, VALUES(structured_init(&s, 0)), s.maps, s.reductions);
    build_pair_products(op_body(*made), op->location);
    set_tag(*made, tag_of(op));
    replace_op(op, op_results(*made));
    return true;
}
