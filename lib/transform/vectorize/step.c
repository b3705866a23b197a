#include "analysis/convolution.h"
#include "ir/capacity.h"
#include "transform/common/sizes.h"
#include "transform/vectorize/vectorizer.h"

typedef struct {
    bool to_contract, permutation_maps, padding, flatten_depthwise, nd_extract;
    Strings sizes;
    Ints scalable;
} VectorizeOptions;

static const Option options[] = {
    OPTION(VectorizeOptions, to_contract, FLAG, "make a sum of products a vector.contract",
           .fallback = "true"),
    OPTION(VectorizeOptions, permutation_maps, FLAG,
           "take permutations out of the transfers, as vector.transpose", .fallback = "true"),
    OPTION(VectorizeOptions, padding, FLAG, "fold pads into the transfers that use them"),
    OPTION(VectorizeOptions, sizes, SIZES, "per dim, the vector size; the excess is masked"),
    OPTION(VectorizeOptions, scalable, FLAGS, "per dim, whether its size is times vector.vscale"),
    OPTION(VectorizeOptions, flatten_depthwise, FLAG,
           "merge the width and the channels of a depthwise convolution"),
    OPTION(VectorizeOptions, nd_extract, FLAG, "let 'extract' take sources of rank 2 or more"),
    {0},
};

static VectorStyle style_of(const VectorizeOptions *chosen)
{
    return (VectorStyle){.keeps_products = !chosen->to_contract,
                         .keeps_permutations = !chosen->permutation_maps,
                         .flattens_depthwise = chosen->flatten_depthwise};
}

static bool wants_any(const Context *context, Op *op, const void *given)
{
    (void)context;
    (void)given;
    return has_vector_form(op);
}

/* A pad can only be folded into transfers once its users have become those. */
static bool put_pads_last(const Context *context, Ops *ops, const void *given, Diagnostic *why)
{
    (void)context;
    (void)why;
    if (!((const VectorizeOptions *)given)->padding)
        return true;
    Ops ordered = {0}, pads = {0};
    for (int i = 0; i < ops->count; i++) {
        Op *op = ops->at[i];
        if (op->kind == TENSOR_PAD)
            PUSH(pads, op);
        else
            PUSH(ordered, op);
        if (i + 1 < ops->count && enclosing(ops->at[i + 1], FUNC_FUNC) == enclosing(op, FUNC_FUNC))
            continue;
        PUSH_ALL(ordered, pads);
        pads.count = 0;
    }
    *ops = ordered;
    return true;
}

static bool apply_all(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const VectorizeOptions *chosen = given;
    if (chosen->padding && expect_uniform_pad(op, &(Diagnostic){0}))
        return vectorize_pad(context, op, why);
    return vectorize_any(context, op, style_of(chosen), why);
}

static bool apply_masked(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const VectorizeOptions *chosen = given;
    LoopSet scalable = 0;
    for (int dim = 0; dim < chosen->scalable.count; dim++)
        scalable |= chosen->scalable.at[dim] ? loop_bit(dim) : 0;
    Exprs sizes;
    return resolve_sizes(op, chosen->sizes, chosen->sizes.count, 0, &sizes, why) &&
           vectorize_masked(context, op, sizes, scalable, style_of(chosen), why);
}

static bool wants_convolution(const Context *context, Op *op, const void *given)
{
    Convolution conv;
    return wants_any(context, op, given) && has_trait(op, STRUCTURED) &&
           match_convolution(op, &conv, &(Diagnostic){0});
}

static bool apply_convolution(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const VectorizeOptions *chosen = given;
    Convolution conv;
    if (!chosen->sizes.count)
        return vectorize_convolution(context, op, style_of(chosen), why);
    return expect_structured(op, why) && match_convolution(op, &conv, why) &&
           apply_masked(context, op, given, why);
}

/* The highest rank of what the body reads elements of, or -1. */
static int extracted_rank(Op *op)
{
    int rank = -1;
    FOR_OPS (inner, structured_of(op).body)
        if (is_element_read(inner) && operand(inner, 0)->type->rank > rank)
            rank = operand(inner, 0)->type->rank;
    return rank;
}

static bool wants_extract(const Context *context, Op *op, const void *given)
{
    return wants_any(context, op, given) && has_trait(op, STRUCTURED) && extracted_rank(op) >= 0;
}

static bool apply_extract(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const VectorizeOptions *chosen = given;
    if (!expect_structured(op, why))
        return false;
    if (extracted_rank(op) < 0)
        return refuse(why, op, "its body has no tensor.extract or memref.load");
    if (extracted_rank(op) > 1 && !chosen->nd_extract)
        return refuse(why, op, "its body reads a source of rank %d, which needs 'nd-extract'",
                      extracted_rank(op));
    return vectorize_any(context, op, style_of(chosen), why);
}

static bool wants_pad(const Context *context, Op *op, const void *given)
{
    return op->kind == TENSOR_PAD && wants_any(context, op, given);
}

static bool apply_pad(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)given;
    return vectorize_pad(context, op, why);
}

static bool wants_copy(const Context *context, Op *op, const void *given)
{
    (void)context;
    (void)given;
    return op->kind == MEMREF_COPY;
}

static bool apply_copy(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)given;
    return vectorize_copy(context, op, why);
}

static bool wants_transfer(const Context *context, Op *op, const void *given)
{
    (void)context;
    (void)given;
    return is_transfer(op) && is_memref(transfer_of(op).base->type);
}

static bool apply_forward(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    (void)given;
    return forward_transfer(op, why);
}

static bool check(const void *given, Diagnostic *error)
{
    const VectorizeOptions *chosen = given;
    if (chosen->sizes.count > MAX_RANK)
        return fail(error, NULL, "'sizes' has more than %d entries", MAX_RANK);
    return chosen->scalable.count <= chosen->sizes.count ||
           fail(error, NULL, "'scalable' has more entries than 'sizes'");
}

#define STYLE "to-contract permutation-maps"

static const Row rows[] = {
    {"all", STYLE " padding nd-extract", .wants = wants_any, .prepare = put_pads_last,
     .apply = apply_all},
    {"masked", STYLE " sizes scalable nd-extract", .wants = wants_any, .apply = apply_masked},
    {"conv", STYLE " sizes scalable flatten-depthwise", .wants = wants_convolution,
     .apply = apply_convolution},
    {"extract", STYLE " nd-extract", .wants = wants_extract, .apply = apply_extract},
    {"pad", "padding", .wants = wants_pad, .apply = apply_pad},
    {"copy", .wants = wants_copy, .apply = apply_copy},
    {"forward", .wants = wants_transfer, .apply = apply_forward},
    {0},
};

const Step vectorize_step = {
    .name = "vectorize",
    .summary = "turn structured ops into vector reads, arithmetic and writes",
    .options = options,
    .options_size = sizeof(VectorizeOptions),
    .rows = rows,
    .check = check,
};
