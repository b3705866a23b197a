/* The ops that write one op in another way. */
#include "transform/rewrite/rewrite.h"

#include "dialect/linalg/winograd.h"
#include "schedule/script/reader.h"
#include "transform/expand/expand.h"
#include "transform/interchange/interchange.h"
#include "transform/match/replace.h"
#include "transform/rewrite/conv/conv.h"

/* The `data` of a binding without options. One of the two is set. */
typedef struct {
    bool (*plain)(Op *op, Op **made, Diagnostic *why);
    bool (*with_context)(const Context *context, Op *op, Op **made, Diagnostic *why);
} Rewrite;

static bool rewrite(Call *call, Op *op)
{
    const Rewrite *how = call->op->binding->data;
    Op *made;
    if (!(how->plain ? how->plain(op, &made, call->why)
                     : how->with_context(call->context, op, &made, call->why)))
        return false;
    give(call, 0, made);
    return true;
}

static bool generalize_op(Op *op, Op **made, Diagnostic *why)
{
    *made = expect_structured(op, why) ? generalize(op) : NULL;
    return *made != NULL;
}

static bool specialize_op(const Context *context, Op *op, Op **made, Diagnostic *why)
{
    *made = op;
    return expect_structured(op, why) &&
           (op->kind != LINALG_GENERIC || specialize(context, op, made, why));
}

static bool with_destination(Op *op, Op **made, Diagnostic *why)
{
    *made = op;
    return (op->num_results && destination_of(result(op, 0))) ||
           rewrite_with_destination(op, made, why);
}

static bool interchange(Call *call, Op *op)
{
    Ints order;
    if (!expect_structured(op, call->why) ||
        !script_order(call, script_ints(call->op, "iterator_interchange"),
                      structured_of(op).num_loops, &order) ||
        !interchange_op(call->context, op, order, &op, call->why))
        return false;
    give(call, 0, op);
    return true;
}

static bool decompose_interface(Call *call, Op *op)
{
    Ops made = {0};
    if (!decompose_softmax(op, &made, call->why))
        return false;
    give(call, 0, made.count ? LAST(made) : NULL);
    return true;
}

static bool transpose_input(Call *call, Op *op)
{
    if (!transpose_matmul(op, (int)script_int(call->op, "inputToTranspose", 0), &op, call->why))
        return false;
    give(call, 0, op);
    return true;
}

static bool im2col(Call *call, Op *op)
{
    Columns made;
    if (!convert_to_im2col(op, &made, call->why))
        return false;
    give(call, 0, made.gather);
    give(call, 1, made.result->op);
    return true;
}

/* Up to LLVM 20 the variant is two numbers. */
static bool winograd(Call *call, Op *op)
{
    static const int64_t variants[][2] = {{2, 3}, {4, 3}, {2, 5}};
    const int64_t *variant = variants[script_int(call->op, "fmr", 0)];
    int64_t m = script_int(call->op, "m", variant[0]), r = script_int(call->op, "r", variant[1]);
    WinogradOps made;
    if (!winograd_variant(m, r))
        return definite(call, NO_SUCH_WINOGRAD);
    if (!convert_to_winograd(op, m, r, &made, call->why))
        return false;
    give(call, 0, made.result->op);
    return true;
}

static bool decompose_transform(Call *call, Op *op)
{
    if (!is_winograd(op))
        return refuse(call->why, op, "expected a Winograd transform");
    Block *home = op->block;
    Ops tiles = decompose_winograd(op, call->context->target);
    give(call, 0, tiles.count ? ancestor_in(home, LAST(tiles)) : NULL);
    return true;
}

static void read_replacement(Reader *reader, ScriptOp *op)
{
    op->payload = parse_enclosed_op(reader->p);
}

static bool replace(Call *call, Op *op)
{
    const Op *pattern = call->op->payload;
    if (!pattern)
        return definite(call, "it needs a region with the new op");
    if (op == call->module)
        return refuse(call->why, op, "the whole payload cannot be replaced");
    if (!can_replace_by_copy(op, pattern, call->why) ||
        !check_replacements(LIST(Ops, Op *, op), pattern, call->why))
        return false;
    give(call, 0, replace_by_copy(op, pattern));
    return true;
}

#define REWRITE(...)                                                                               \
    .results = "op", CONSUMING(rewrite), .data = &(const Rewrite)                                  \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

const Binding rewrite_bindings[] = {
    {"structured.generalize", REWRITE(.plain = generalize_op)},
    {"structured.specialize", REWRITE(.with_context = specialize_op)},
    {"structured.decompose", REWRITE(.with_context = decompose_convolution)},
    {"structured.transpose_conv2d", REWRITE(.with_context = transpose_convolution)},
    {"structured.flatten_elementwise", REWRITE(.plain = flatten_elementwise)},
    {"structured.rewrite_in_destination_passing_style", REWRITE(.plain = with_destination)},
    {"structured.insert_slice_to_copy", REWRITE(.plain = insert_to_copy)},
    {"structured.interchange", .results = "op", .attributes = "iterator_interchange:ints",
     .format = "$target (`iterator_interchange` `=` $iterator_interchange)?",
     CONSUMING(interchange)},
    {"structured.decompose_interface", .results = "op", CONSUMING(decompose_interface)},
    {"structured.transpose_matmul", .results = "op", .attributes = "inputToTranspose:lhs|rhs",
     .format = "$target (`<` $inputToTranspose `>`)?", CONSUMING(transpose_input)},
    {"structured.convert_conv2d_to_img2col", .results = "op op", CONSUMING(im2col)},
    {"structured.winograd_conv2d", .results = "op",
     .attributes = "fmr:F_2_3|F_4_3|F_2_5 m:int r:int", CONSUMING(winograd)},
    {"structured.decompose_winograd_op", .results = "op", CONSUMING(decompose_transform)},
    {"structured.replace", .results = "op", .format = "$target keyword-attr-dict custom",
     .read = read_replacement, CONSUMING(replace)},
    {0},
};
