/* The ops that vectorize. What they make has MLIR's form, which later ops may match. */
#include "transform/vectorize/vectorize.h"

#include "analysis/convolution.h"
#include "dialect/vector/build.h"
#include "ir/capacity.h"
#include "ir/rewriter.h"
#include "schedule/script/patterns.h"
#include "transform/rewrite/rewrite.h"

static Ints static_extents(Op *op)
{
    if (!has_trait(op, STRUCTURED))
        return op->num_results ? shape_of(result(op, 0)->type) : ints_filled(1, DYNAMIC);
    Structured s = structured_of(op);
    return static_values(loop_extents(&s));
}

/* A vector of any size is fine in MLIR; here an op that is too large for one is tiled. */
static bool vectorize_whole(const Context *context, Op *op, VectorStyle style, Diagnostic *why)
{
    Ints extents = static_extents(op);
    if (ints_find(extents, DYNAMIC) < 0 && ints_product(extents) > MAX_UNROLLED_OPS)
        return (has_trait(op, STRUCTURED) ? vectorize_op : vectorize_any)(context, op, style, why);
    if (has_trait(op, STRUCTURED) && match_convolution(op, &(Convolution){0}, &(Diagnostic){0}) &&
        vectorize_convolution(context, op, style, why))
        return true;
    return vectorize_masked(context, op, (Exprs){0}, 0, style, why);
}

static bool vectorize(Call *call, Op *op)
{
    Exprs sizes;
    if (!script_sizes(call, "static_vector_sizes", &sizes))
        return false;
    if (sizes.count > MAX_RANK)
        return definite(call, "there are more than %d vector sizes", MAX_RANK);
    Ints marks = script_ints(call->op, "scalable_sizes");
    LoopSet scalable = 0;
    for (int dim = 0; dim < marks.count && dim < sizes.count; dim++)
        scalable |= marks.at[dim] ? loop_bit(dim) : 0;
    if (op->kind == TENSOR_INSERT_SLICE && !insert_to_copy(op, &op, call->why))
        return false;
    VectorStyle style = {.keeps_products = !script_flag(call->op, "create_named_contraction"),
                         .keeps_reductions = true,
                         .keeps_permutations = true};
    return sizes.count ? vectorize_masked(call->context, op, sizes, scalable, style, call->why)
                       : vectorize_whole(call->context, op, style, call->why);
}

static void vectorize_static_ops(const Context *context, Op *function, VectorStyle style)
{
    Ops ops = ops_within(function);
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        Diagnostic why = {0};
        if (!is_erased(op) && has_trait(op, STRUCTURED) &&
            ints_find(static_extents(op), DYNAMIC) < 0 &&
            !vectorize_whole(context, op, style, &why))
            note(why.location, "%s is not vectorized: %s", op->name, why.message);
    }
}

static bool copy_by_vector(const Context *context, Op *op, Diagnostic *why)
{
    return op->kind == MEMREF_COPY && vectorize_copy(context, op, why);
}

static bool forward(const Context *context, Op *op, Diagnostic *why)
{
    (void)context;
    return is_transfer(op) && is_memref(transfer_of(op).base->type) && forward_transfer(op, why);
}

static const Pattern afterwards[] = {
    {.rewrite = forward}, {.rewrite = copy_by_vector}, {.on_function = fold_all}, {0}};

static bool vectorize_children(Call *call, Op *root)
{
    const ScriptOp *op = call->op;
    if (root->kind != FUNC_FUNC && root->kind != BUILTIN_MODULE)
        return refuse(call->why, root, "expected a function or a module");
    VectorStyle style = {
        .keeps_products = script_flag(op, "disable_multi_reduction_to_contract_patterns"),
        .keeps_permutations = script_flag(op, "disable_transfer_permutation_map_lowering_patterns"),
        .flattens_depthwise = script_flag(op, "flatten_1d_depthwise_conv")};
    Ops functions = functions_round(root);
    for (int i = 0; i < functions.count; i++)
        vectorize_static_ops(call->context, functions.at[i], style);
    PatternUses uses = {0};
    if (script_flag(op, "vectorize_padding"))
        add_patterns(&uses, pattern_set("linalg.pad_vectorization"), op);
    if (script_flag(op, "fold_type_extensions_into_contract"))
        add_patterns(&uses, pattern_set("vector.fold_arith_extension"), op);
    add_patterns(&uses, afterwards, op);
    run_patterns(call->context, uses, root);
    give(call, 0, root);
    return true;
}

const Binding vectorize_bindings[] = {
    {"structured.vectorize", .operands = "target:op vector_sizes:any*",
     .attributes = "static_vector_sizes:sizes scalable_sizes:ints create_named_contraction:flag",
     .format = "$target (`vector_sizes` $static_vector_sizes)? (`vectorize_nd_extract`)?",
     CONSUMING(vectorize)},
    {"structured.vectorize_children_and_apply_patterns", .results = "op",
     CONSUMING(vectorize_children)},
    {0},
};
