#include "dialect/linalg/structured.h"
#include "dialect/linalg/winograd.h"
#include "transform/expand/expand.h"
#include "transform/rewrite/conv/conv.h"

typedef struct {
    int64_t m, r;
} RewriteOptions;

static const Option options[] = {
    OPTION(RewriteOptions, m, INT, "winograd: outputs per tile along each side, 2 or 4"),
    OPTION(RewriteOptions, r, INT, "winograd: size of the filter, 3 or 5"),
    {0},
};

static bool check(const void *given, Diagnostic *error)
{
    const RewriteOptions *chosen = given;
    return chosen->m == UNSET || chosen->r == UNSET || winograd_variant(chosen->m, chosen->r) ||
           fail(error, NULL, NO_SUCH_WINOGRAD);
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

#define CONVOLUTION_ROW(function, rewrite, Made)                                                   \
    static bool function(const Context *context, Op *op, const void *given, Diagnostic *why)       \
    {                                                                                              \
        (void)context;                                                                             \
        (void)given;                                                                               \
        return rewrite(op, &(Made){0}, why);                                                       \
    }

CONVOLUTION_ROW(apply_decompose, decompose_convolution, Op *)
CONVOLUTION_ROW(apply_im2col, convert_to_im2col, Columns)
CONVOLUTION_ROW(apply_transpose_conv, transpose_convolution, Op *)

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

static const Row rows[] = {
    {"generalize", "", .wants = wants_named, .apply = apply_generalize},
    {"decompose", "", .wants = wants_convolution, .apply = apply_decompose},
    {"im2col", "", .wants = wants_convolution, .apply = apply_im2col},
    {"winograd", "m! r!", .wants = wants_convolution, .apply = apply_winograd},
    {"decompose-winograd", "", .wants = wants_winograd_op, .apply = apply_decompose_winograd},
    {"transpose-conv", "", .wants = wants_convolution, .apply = apply_transpose_conv},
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
