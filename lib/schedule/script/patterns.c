/* The sets that apply_patterns takes, each as the stages and rewrites that do its work. */
#include "schedule/script/patterns.h"

#include "dialect/vector/shapes.h"
#include "schedule/script/fields.h"
#include "transform/canonicalize/patterns.h"
#include "transform/canonicalize/simplify.h"
#include "transform/expand/expand.h"
#include "transform/pack/pack.h"
#include "transform/rewrite/folds.h"
#include "transform/rewrite/rewrite.h"
#include "transform/vectorize/vectorize.h"

/* The choices are in the order of MLIR's numbers, and then come the names of older releases. */
#define CONTRACT_CHOICES "dot|llvmintr|outerproduct|parallelarith|matmulintrinsics"
#define TRANSPOSE_CHOICES "eltwise|llvmintr|shuffle_1d|shuffle_16x16|flat_transpose"
#define SPLIT_CHOICES "none|vector-transfer|linalg-copy|force-in-bounds"

static bool read_strategies(const Stage *stage, const ScriptOp *op, Strategies *how)
{
    static const int contracts[] = {CONTRACT_DOT, CONTRACT_MATMUL, CONTRACT_OUTERPRODUCT,
                                    CONTRACT_PARALLEL_ARITH, CONTRACT_MATMUL};
    static const int splits[] = {-1, SPLIT_VECTOR_TRANSFER, SPLIT_LINALG_COPY,
                                 SPLIT_FORCE_IN_BOUNDS};
    *how = (Strategies){.skip_rhs_dim0 = UNSET,
                        .max_rank = script_int(op, "max_transfer_rank", 1),
                        .full_unroll = script_flag(op, "full_unroll")};
    if (stage == &contract_stage)
        how->contract = contracts[script_int(op, "lowering_strategy", 2)];
    if (stage == &transpose_stage && script_int(op, "lowering_strategy", 0))
        how->transpose = TRANSPOSE_SHUFFLE;
    if (stage == &multi_reduction_stage)
        how->multi_reduction = (int)script_int(op, "lowering_strategy", INNER_PARALLEL);
    if (stage == &split_transfer_stage)
        how->split = splits[script_int(op, "split_transfer_strategy", 2)];
    return how->split >= 0 &&
           (stage != &transpose_avx2_stage || script_flag(op, "avx2_lowering_strategy"));
}

void add_patterns(PatternUses *uses, const Pattern *list, const ScriptOp *op)
{
    for (; list->stage || list->rewrite || list->on_function; list++) {
        PatternUse use = {.pattern = list};
        if (read_strategies(list->stage, op, &use.how))
            PUSH(*uses, use);
    }
}

const Pattern *pattern_set(const char *name)
{
    return find_binding(formatted("transform.apply_patterns.%s", name))->data;
}

static void canonicalize(const Context *context, Op *function)
{
    (void)context;
    fold_function(function);
    inline_single_trips(function);
    fold_function(function);
}

void fold_all(const Context *context, Op *function)
{
    (void)context;
    fold_function(function);
}

#define IS(function, condition)                                                                    \
    static bool function(Op *op)                                                                   \
    {                                                                                              \
        return condition;                                                                          \
    }

IS(is_generic, op->kind == LINALG_GENERIC)
IS(is_pad, op->kind == TENSOR_PAD)
IS(is_concat, op->kind == TENSOR_CONCAT)
IS(is_packing, op->kind == LINALG_PACK || op->kind == LINALG_UNPACK)
IS(packs_empty, is_packing(op) && rearranges_empty(op))
IS(views_empty, !is_packing(op) && rearranges_empty(op))
IS(is_generated, op->kind == TENSOR_GENERATE || is_pad(op))
IS(is_slice, op->kind == TENSOR_EXTRACT_SLICE)
IS(is_insert, op->kind == TENSOR_INSERT_SLICE || op->kind == TENSOR_PARALLEL_INSERT_SLICE)
IS(is_slice_or_insert, is_slice(op) || is_insert(op))
IS(is_insert_or_reshape,
   is_insert(op) || op->kind == TENSOR_EXPAND_SHAPE || op->kind == TENSOR_COLLAPSE_SHAPE)
IS(is_dim, op->kind == TENSOR_DIM || op->kind == MEMREF_DIM)
IS(is_min_or_max, op->kind == AFFINE_MIN || op->kind == AFFINE_MAX)
IS(makes_mask, op->kind != VECTOR_MASK)
IS(masks_access,
   op->kind == VECTOR_MASK && masked_op(op) && has_trait(masked_op(op), READS | WRITES))
IS(is_bitcast, op->kind == VECTOR_BITCAST)
IS(is_gather, op->kind == VECTOR_GATHER)
IS(is_interleaving, op->kind == VECTOR_INTERLEAVE || op->kind == VECTOR_DEINTERLEAVE)
IS(is_from_elements, op->kind == VECTOR_FROM_ELEMENTS)
IS(is_to_elements, op->kind == VECTOR_TO_ELEMENTS)
IS(is_tensor_read, op->kind == VECTOR_TRANSFER_READ && is_tensor(operand(op, 0)->type))
IS(is_memref_read, op->kind == VECTOR_TRANSFER_READ && !is_tensor_read(op))
IS(is_memref_write, op->kind == VECTOR_TRANSFER_WRITE && !op->num_results)
IS(is_sequential_insert, op->kind == TENSOR_INSERT_SLICE)
IS(is_element_access, op->kind == MEMREF_LOAD || op->kind == MEMREF_STORE)
IS(is_subview, op->kind == MEMREF_SUBVIEW)

/* `made` stays the op where a rewrite finds nothing to do. */
#define REWRITE(function, call)                                                                    \
    static bool function(const Context *context, Op *op, Diagnostic *why)                          \
    {                                                                                              \
        Op *made = NULL;                                                                           \
        (void)context, (void)why;                                                                  \
        return (call) && made != op;                                                               \
    }

REWRITE(erase_inputs, erase_unneeded_inputs(op, &made, why))
REWRITE(drop_by_reshapes, drop_unit_dims(op, false, &made, why))
REWRITE(drop_by_slices, drop_unit_dims(op, true, &made, why))
REWRITE(decompose_pad, pad_to_insert(op, &made, why))
REWRITE(decompose_concat, rewrite_with_destination(op, &made, why))
REWRITE(decompose_packing,
        op->num_results && (op->kind == LINALG_PACK ? lower_pack : lower_unpack)(op).result)
REWRITE(absorb, absorb_into_packing(op, why))
REWRITE(to_empty, fold_empty(op, why))
REWRITE(to_constant, rewrite_as_constant(op, why))
REWRITE(merge, merge_slices(op, why))
REWRITE(slice_source, slice_before_reshape(op, why))
REWRITE(resolve_dim, simplify_dim(op))
REWRITE(use_bounds, simplify_affine(op))
REWRITE(read_whole, simplify_transfer_read(op))
REWRITE(write_whole, op->num_results ? simplify_inserted_write(op) : simplify_transfer_write(op))
REWRITE(access_whole, simplify_element_access(op))
REWRITE(view_whole, simplify_extract_slice(op))

#define ON(test, function)                                                                         \
    {                                                                                              \
        .rewrite = function, .is_for = test                                                        \
    }
#define BY(name, ...)                                                                              \
    {                                                                                              \
        .stage = &name##_stage, __VA_ARGS__                                                        \
    }
#define SET(name, list, ...)                                                                       \
    {                                                                                              \
        "apply_patterns." name, .operands = "", .data = list, __VA_ARGS__                          \
    }
#define LOWERS(name, id, ...) SET("vector." name, PATTERNS(BY(id, )), __VA_ARGS__)
#define STRATEGY "(`lowering_strategy` `=` $lowering_strategy)?"
#define MAX_RANK_FORMAT "(`max_transfer_rank` `=` $max_transfer_rank)?"
#define INTO_TRANSFERS ON(is_tensor_read, read_whole), ON(is_sequential_insert, write_whole)

const Binding patterns_bindings[] = {
    SET("canonicalization", PATTERNS({.on_function = canonicalize}), ),
    SET("scf.for_loop_canonicalization",
        PATTERNS(ON(is_dim, resolve_dim), ON(is_min_or_max, use_bounds)), ),

    SET("linalg.tiling_canonicalization", PATTERNS({.on_function = canonicalize}), ),
    SET("linalg.erase_unnecessary_inputs", PATTERNS(ON(is_generic, erase_inputs)), ),
    SET("linalg.fold_unit_extent_dims_via_reshapes",
        PATTERNS(ON(is_generic, drop_by_reshapes), {.on_function = fold_all}), ),
    SET("linalg.fold_unit_extent_dims_via_slices",
        PATTERNS(ON(is_generic, drop_by_slices), {.on_function = fold_all}), ),
    SET("linalg.decompose_pad", PATTERNS(ON(is_pad, decompose_pad)), ),
    SET("linalg.decompose_pack_unpack", PATTERNS(ON(is_packing, decompose_packing)), ),
    SET("linalg.fold_add_into_dest", PATTERNS(ON(is_plain_sum, fold_add_into_init)), ),
    SET("linalg.pad_vectorization", PATTERNS(ON(is_pad, vectorize_pad)), ),
    SET("linalg.fold_pack_unpack_into_empty", PATTERNS(ON(packs_empty, to_empty)), ),

    SET("tensor.decompose_concat", PATTERNS(ON(is_concat, decompose_concat)), ),
    SET("tensor.fold_tensor_empty", PATTERNS(ON(views_empty, to_empty)), ),
    SET("tensor.fold_into_pack_and_unpack", PATTERNS(ON(is_packing, absorb)), ),
    SET("tensor.fold_tensor_subset_ops", PATTERNS(INTO_TRANSFERS, ON(is_slice_or_insert, merge)), ),
    SET("tensor.fold_tensor_subset_ops_into_vector_transfers", PATTERNS(INTO_TRANSFERS), ),
    SET("tensor.merge_consecutive_insert_extract_slice", PATTERNS(ON(is_slice_or_insert, merge)), ),
    SET("tensor.drop_redundant_insert_slice_rank_expansion",
        PATTERNS(ON(is_slice_or_insert, merge)), ),
    SET("tensor.reassociative_reshape_folding", PATTERNS(ON(is_insert_or_reshape, merge)), ),
    SET("tensor.bubble_up_extract_slice", PATTERNS(ON(is_slice, slice_source)), ),
    SET("tensor.rewrite_as_constant", PATTERNS(ON(is_generated, to_constant)),
        .attributes = "aggressive:flag", .format = "($aggressive)?"),

    SET("memref.resolve_ranked_shaped_type_result_dims", PATTERNS(ON(is_dim, resolve_dim)), ),
    SET("memref.fold_memref_alias_ops",
        PATTERNS(ON(is_subview, view_whole), ON(is_element_access, access_whole),
                 ON(is_memref_read, read_whole), ON(is_memref_write, write_whole)), ),

    LOWERS("cast_away_vector_leading_one_dim", leading_ones, ),
    LOWERS("rank_reducing_subview_patterns", drop_unit_dims, ),
    LOWERS("drop_unit_dims_with_shape_cast", squeeze, ),
    LOWERS("drop_inner_most_unit_dims_from_xfer_ops", collapse_inner, ),
    LOWERS("transfer_permutation_patterns", permutation_maps, ),
    LOWERS("lower_broadcast", broadcast, ),
    LOWERS("materialize_masks", materialize_masks, ),
    LOWERS("lower_outerproduct", outerproduct, ),
    LOWERS("lower_scan", scan, ),
    LOWERS("lower_shape_cast", shape_cast, ),
    LOWERS("interleave_to_shuffle", interleave, ),
    LOWERS("rewrite_narrow_types", narrow_types, ),
    LOWERS("fold_arith_extension", fold_extension, ),
    LOWERS("elementwise_to_vector", to_outerproduct, ),
    LOWERS("reduction_to_contract", to_contract, ),
    LOWERS("sink_ops", sink, ),
    LOWERS("sink_mem_ops", sink_memory, ),
    LOWERS("lower_contraction", contract, .attributes = "lowering_strategy:" CONTRACT_CHOICES,
           .format = STRATEGY),
    LOWERS("lower_multi_reduction", multi_reduction,
           .attributes = "lowering_strategy:innerparallel|innerreduction", .format = STRATEGY),
    LOWERS("lower_transfer", transfer, .attributes = "max_transfer_rank:int",
           .format = MAX_RANK_FORMAT),
    LOWERS("transfer_to_scf", to_scf, .attributes = "max_transfer_rank:int full_unroll:flag",
           .format = MAX_RANK_FORMAT " ($full_unroll)?"),
    LOWERS("split_transfer_full_partial", split_transfer,
           .attributes = "split_transfer_strategy:" SPLIT_CHOICES,
           .format = "(`split_transfer_strategy` `=` $split_transfer_strategy)?"),
    SET("vector.lower_transpose", PATTERNS(BY(transpose_avx2, ), BY(transpose, )),
        .attributes = "lowering_strategy:" TRANSPOSE_CHOICES " avx2_lowering_strategy:flag",
        .format = STRATEGY " ($avx2_lowering_strategy)?"),
    SET("vector.lower_create_mask", PATTERNS(BY(mask, .is_for = makes_mask)), ),
    SET("vector.lower_masks", PATTERNS(BY(mask, .is_for = makes_mask)), ),
    SET("vector.lower_masked_transfers", PATTERNS(BY(mask, .is_for = masks_access)), ),
    SET("vector.lower_bitcast", PATTERNS(BY(rows, .is_for = is_bitcast)), ),
    SET("vector.lower_gather", PATTERNS(BY(rows, .is_for = is_gather)), ),
    SET("vector.lower_interleave", PATTERNS(BY(rows, .is_for = is_interleaving)), ),
    SET("vector.unroll_from_elements", PATTERNS(BY(rows, .is_for = is_from_elements)), ),
    SET("vector.unroll_to_elements", PATTERNS(BY(rows, .is_for = is_to_elements)), ),
    {0},
};
