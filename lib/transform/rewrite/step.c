#include "dialect/linalg/structured.h"
#include "dialect/linalg/winograd.h"
#include "transform/expand/expand.h"
#include "transform/rewrite/conv/conv.h"
#include "transform/rewrite/folds.h"
#include "transform/rewrite/graph/open_ops.h"
#include "transform/rewrite/graph/weights.h"
#include "transform/rewrite/rewrite.h"

enum { VIA_RESHAPES, VIA_SLICES };

typedef struct {
    int64_t m, r;
    int input, via;
    bool zero_guard;
} RewriteOptions;

static const Option options[] = {
    OPTION(RewriteOptions, m, INT, "winograd: outputs per tile along each side, 2 or 4"),
    OPTION(RewriteOptions, r, INT, "winograd: size of the filter, 3 or 5"),
    OPTION(RewriteOptions, input, CHOICE, "transpose-matmul: the input to transpose",
           CHOICES("lhs", "rhs"), .fallback = "lhs"),
    OPTION(RewriteOptions, via, CHOICE, "unit-dims: how operands lose their dims",
           CHOICES("reshapes", "slices"), .fallback = "reshapes"),
    OPTION(RewriteOptions, zero_guard, FLAG,
           "swap-slice-pad: branch round a slice that may be empty", .fallback = "true"),
    {0},
};

static bool check(const void *given, Diagnostic *error)
{
    const RewriteOptions *chosen = given;
    return chosen->m == UNSET || chosen->r == UNSET || winograd_variant(chosen->m, chosen->r) ||
           fail(error, NULL, NO_SUCH_WINOGRAD);
}

/* The two hooks of a row, where each is one expression of the parameters. */
#define WANTS(function, condition)                                                                 \
    static bool function(const Context *context, Op *op, const void *given)                        \
    {                                                                                              \
        (void)context;                                                                             \
        (void)given;                                                                               \
        return condition;                                                                          \
    }
#define APPLY(function, call)                                                                      \
    static bool function(const Context *context, Op *op, const void *given, Diagnostic *why)       \
    {                                                                                              \
        (void)context;                                                                             \
        (void)given;                                                                               \
        return call;                                                                               \
    }

static bool wants_named(const Context *context, Op *op, const void *given)
{
    return wants_structured(context, op, given) && op->kind != LINALG_GENERIC;
}

static bool apply_generalize(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    (void)given;
    if (!expect_structured(op, why))
        return false;
    generalize(op);
    return true;
}

static bool wants_convolution(const Context *context, Op *op, const void *given)
{
    return wants_structured(context, op, given) &&
           match_convolution(op, &(Convolution){0}, &(Diagnostic){0});
}

APPLY(apply_im2col, convert_to_im2col(op, &(Columns){0}, why))
APPLY(apply_decompose_interface, decompose_softmax(op, &(Ops){0}, why))
APPLY(apply_flatten, flatten_elementwise(op, &op, why))
APPLY(apply_to_tensors, lift_to_tensors(op, &op, why))
APPLY(apply_erase_inputs, erase_unneeded_inputs(op, &op, why))
APPLY(apply_erase_outputs, erase_unused_outputs(op, &op, why))
APPLY(apply_hoist_asserts, hoist_assertions(op, &op, why))
APPLY(apply_reuse_maximum, reuse_maximum(op, &op, why))
APPLY(apply_fold_transpose, fold_transposes(op, &op, why))
APPLY(apply_dps, rewrite_with_destination(op, &op, why))
APPLY(apply_insert_to_copy, insert_to_copy(op, &op, why))
APPLY(apply_pad_to_generic, pad_to_generic(op, &op, why))
APPLY(apply_pad_to_insert, pad_to_insert(op, &op, why))
APPLY(apply_memref_copy, copy_to_memref(op, &op, why))
APPLY(apply_decompose, decompose_convolution(context, op, &op, why))
APPLY(apply_transpose_conv, transpose_convolution(context, op, &op, why))
APPLY(apply_specialize, specialize(context, op, &op, why))
APPLY(apply_merge_loops, merge_short_loops(context, op, &op, why))
APPLY(apply_fold_add, fold_add_into_init(context, op, why))
APPLY(apply_fold_empty, fold_empty(op, why))
APPLY(apply_merge_slices, merge_slices(op, why))
APPLY(apply_slice_reshape, slice_before_reshape(op, why))
APPLY(apply_as_constant, rewrite_as_constant(op, why))

static bool apply_winograd(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    const RewriteOptions *chosen = given;
    return convert_to_winograd(op, chosen->m, chosen->r, &(WinogradOps){0}, why);
}

static bool wants_winograd_op(const Context *context, Op *op, const void *given)
{
    (void)context;
    (void)given;
    return is_winograd(op);
}

static bool apply_decompose_winograd(const Context *context, Op *op, const void *given,
                                     Diagnostic *why)
{
    if (!wants_winograd_op(context, op, given))
        return refuse(why, op, "expected a Winograd transform, found %s", op->name);
    decompose_winograd(op, context->target);
    return true;
}

static bool is_slice_of(const Op *op, bool of_pad)
{
    const Op *source = op->kind == TENSOR_EXTRACT_SLICE ? operand(op, 0)->op : NULL;
    return source && (of_pad ? source->kind == TENSOR_PAD : has_trait(source, STRUCTURED));
}

WANTS(wants_generic, op->kind == LINALG_GENERIC)
WANTS(wants_memrefs, works_on_memrefs(op))
WANTS(wants_softmax, op->kind == LINALG_SOFTMAX)
WANTS(wants_matmul, has_trait(op, STRUCTURED) && is_matmul(op))
WANTS(wants_flattenable, has_trait(op, STRUCTURED) && structured_of(op).num_loops > 1)
WANTS(wants_rearranged_input,
      has_trait(op, STRUCTURED) && (reads_rearranged(op) || transposes_product(op)))
WANTS(wants_several_results, has_trait(op, STRUCTURED) && op->num_results > 1)
WANTS(wants_asserting, has_trait(op, STRUCTURED) && ops_of_kind(op, CF_ASSERT).count)
WANTS(wants_row_test, tests_for_masked_rows(op))
WANTS(wants_destination, lacks_destination(op))
WANTS(wants_insert, op->kind == TENSOR_INSERT_SLICE || op->kind == TENSOR_PARALLEL_INSERT_SLICE)
WANTS(wants_sum, is_plain_sum(op))
WANTS(wants_memref_copy, !op->num_results && is_permuting_copy(op, &(Ints){0}))
WANTS(wants_view_of_empty, rearranges_empty(op))
WANTS(wants_slice, op->kind == TENSOR_EXTRACT_SLICE)
WANTS(wants_mergeable, wants_slice(context, op, given) || wants_insert(context, op, given) ||
                           op->kind == TENSOR_EXPAND_SHAPE || op->kind == TENSOR_COLLAPSE_SHAPE)
WANTS(wants_generated, op->kind == TENSOR_PAD || op->kind == TENSOR_GENERATE)
WANTS(wants_pad, op->kind == TENSOR_PAD)
WANTS(wants_slice_of_pad, is_slice_of(op, true))
WANTS(wants_slice_of_result, is_slice_of(op, false))

static bool finish_to_tensors(const Context *context, Op *module, const void *given,
                              Diagnostic *error)
{
    (void)context;
    (void)given;
    (void)error;
    erase_unread_temporaries(module);
    return true;
}

static bool apply_transpose_matmul(const Context *context, Op *op, const void *given,
                                   Diagnostic *why)
{
    (void)context;
    return transpose_matmul(op, ((const RewriteOptions *)given)->input, &op, why);
}

static bool apply_unit_dims(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    return drop_unit_dims(op, ((const RewriteOptions *)given)->via == VIA_SLICES, &op, why);
}

/* The user may select a slice, or the op whose slices are meant. */
static bool find_slices(Op *op, Ops *slices, Diagnostic *why)
{
    if (op->kind == TENSOR_EXTRACT_SLICE)
        PUSH(*slices, op);
    for (int i = 0; op->kind != TENSOR_EXTRACT_SLICE && i < op->num_results; i++)
        FOR_USES (use, result(op, i))
            if (use->user->kind == TENSOR_EXTRACT_SLICE)
                PUSH(*slices, use->user);
    return slices->count ||
           refuse(why, op, "expected tensor.extract_slice or an op that one reads, found %s",
                  op->name);
}

static bool apply_swap_slice_pad(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    const RewriteOptions *chosen = given;
    Ops slices = {0};
    bool swapped = false;
    find_slices(op, &slices, why);
    for (int i = 0; i < slices.count; i++)
        swapped |= swap_slice_with_pad(slices.at[i], chosen->zero_guard, &op, why);
    return swapped;
}

static bool apply_bubble_slice(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    (void)context;
    (void)given;
    Ops slices = {0};
    return find_slices(op, &slices, why) && bubble_up_slices(slices.at[0], &op, why);
}

/* Looked up once for each module that a step meets. */
static const Symbols *symbols_round(const Context *context, const Op *op)
{
    Op *module = enclosing(op, BUILTIN_MODULE);
    if (!map_get(context->shared, module)) {
        Symbols symbols = symbols_of(module);
        map_put(context->shared, module, arena_copy(&symbols, sizeof symbols));
    }
    return map_get(context->shared, module);
}

WANTS(wants_elementwise_call,
      op->kind == FUNC_CALL && calls_elementwise_function(symbols_round(context, op), op))
WANTS(wants_tensor_arithmetic, has_trait(op, ELEMENTWISE) && is_tensor(result(op, 0)->type))

APPLY(apply_inline, inline_call(symbols_round(context, op), op, why))
APPLY(apply_arith_to_generic, convert_tensor_arithmetic(op, why))
APPLY(apply_channels_last, put_channels_last(context, op, why))
APPLY(apply_hoist_broadcast, hoist_broadcast_work(op, why))
APPLY(apply_fold_scale, fold_scale(context, op, why))
APPLY(apply_fold_constants, fold_constant_tensors(op, why))

static const Row rows[] = {
    {"generalize", "", .wants = wants_named, .apply = apply_generalize},
    {"decompose", "", .wants = wants_convolution, .apply = apply_decompose},
    {"im2col", "", .wants = wants_convolution, .apply = apply_im2col},
    {"winograd", "m! r!", .wants = wants_convolution, .apply = apply_winograd},
    {"decompose-winograd", "", .wants = wants_winograd_op, .apply = apply_decompose_winograd},
    {"transpose-conv", "", .wants = wants_convolution, .apply = apply_transpose_conv},
    {"inline", "", .wants = wants_elementwise_call, .apply = apply_inline},
    {"arith-to-generic", "", .wants = wants_tensor_arithmetic, .apply = apply_arith_to_generic},
    {"channels-last", "", .wants = wants_function, .apply = apply_channels_last},
    {"hoist-broadcast", "", .wants = wants_generic, .apply = apply_hoist_broadcast},
    {"fold-scale", "", .wants = wants_structured, .apply = apply_fold_scale},
    {"fold-constants", "", .wants = wants_function, .apply = apply_fold_constants},
    {"specialize", "", .wants = wants_generic, .apply = apply_specialize},
    {"decompose-interface", "", .wants = wants_softmax, .apply = apply_decompose_interface},
    {"transpose-matmul", "input", .wants = wants_matmul, .apply = apply_transpose_matmul},
    {"fold-transpose", "", .wants = wants_rearranged_input, .apply = apply_fold_transpose},
    {"flatten", "", .wants = wants_flattenable, .apply = apply_flatten},
    {"merge-loops", "", .wants = wants_flattenable, .apply = apply_merge_loops},
    {"to-tensors", "", .wants = wants_memrefs, .apply = apply_to_tensors,
     .finish = finish_to_tensors},
    {"unit-dims", "via", .wants = wants_generic, .apply = apply_unit_dims},
    {"erase-inputs", "", .wants = wants_generic, .apply = apply_erase_inputs},
    {"erase-outputs", "", .wants = wants_several_results, .apply = apply_erase_outputs},
    {"hoist-asserts", "", .wants = wants_asserting, .apply = apply_hoist_asserts},
    {"reuse-maximum", "", .wants = wants_row_test, .apply = apply_reuse_maximum},
    {"dps", "", .wants = wants_destination, .apply = apply_dps},
    {"insert-to-copy", "", .wants = wants_insert, .apply = apply_insert_to_copy},
    {"pad-to-generic", "", .wants = wants_pad, .apply = apply_pad_to_generic},
    {"pad-to-insert", "", .wants = wants_pad, .apply = apply_pad_to_insert},
    {"swap-slice-pad", "zero-guard", .wants = wants_slice_of_pad, .apply = apply_swap_slice_pad},
    {"bubble-slice", "", .wants = wants_slice_of_result, .apply = apply_bubble_slice},
    {"slice-reshape", "", .wants = wants_slice, .apply = apply_slice_reshape},
    {"merge-slices", "", .wants = wants_mergeable, .apply = apply_merge_slices},
    {"fold-add", "", .wants = wants_sum, .apply = apply_fold_add},
    {"fold-empty", "", .wants = wants_view_of_empty, .apply = apply_fold_empty},
    {"as-constant", "", .wants = wants_generated, .apply = apply_as_constant},
    {"memref-copy", "", .wants = wants_memref_copy, .apply = apply_memref_copy},
    {0},
};

const Step rewrite_step = {
    .name = "rewrite",
    .summary = "replace ops by other ops or algorithms that compute the same",
    .options = options,
    .options_size = sizeof(RewriteOptions),
    .check = check,
    .rows = rows,
};
