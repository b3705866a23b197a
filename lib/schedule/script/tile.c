/* The ops that tile, split and fuse. */
#include "transform/tile/tile.h"

#include "analysis/bounds.h"
#include "ir/rewriter.h"
#include "schedule/script/binding.h"
#include "transform/common/build_index.h"
#include "transform/common/sizes.h"
#include "transform/fuse/fuse.h"
#include "transform/split/reduction.h"
#include "transform/split/split.h"
#include "transform/tile/tileable.h"

static Exprs one_per_loop(Exprs sizes, int loops)
{
    while (sizes.count < loops)
        PUSH(sizes, expr_constant(0));
    sizes.count = loops;
    return sizes;
}

/* A size for each loop of the target, with 0 for those that the list leaves out. */
static bool loop_sizes(Call *call, const char *name, Exprs *sizes)
{
    if (!expect_tileable(call->target, call->why) || !script_sizes(call, name, sizes))
        return false;
    *sizes = one_per_loop(*sizes, tileable_of(call->target).extents.count);
    return true;
}

/* Each loop goes to the result for its depth: a remainder that had to be peeled makes several. */
static void give_tiled(Call *call, Tiled tiled)
{
    give_ops(call, 0, tiled.tiles);
    for (int i = 0; i < tiled.loops.count; i++) {
        int depth = 0;
        for (int j = 0; j < i; j++)
            depth += is_within(tiled.loops.at[i], tiled.loops.at[j]);
        give(call, 1 + depth, tiled.loops.at[i]);
    }
}

static bool needs_no_loops(Op *op, Tiling tiling)
{
    return is_all_zero(tiling.sizes) || ints_find(static_values(tileable_of(op).extents), 0) >= 0;
}

static bool tile_and_give(Call *call, Tiling tiling)
{
    Tiled tiled = {0};
    if (needs_no_loops(call->target, tiling))
        PUSH(tiled.tiles, call->target);
    else if (!tile_op(call->context, call->target, tiling, &tiled, call->why))
        return false;
    give_tiled(call, tiled);
    return true;
}

static bool tile_using_for(Call *call, Op *op)
{
    Tiling tiling = {0};
    if (!loop_sizes(call, "static_sizes", &tiling.sizes) ||
        !script_order(call, script_ints(call->op, "interchange"), tiling.sizes.count,
                      &tiling.order))
        return false;
    int written = script_ints(call->op, "static_sizes").count;
    if (written > tiling.sizes.count)
        return refuse(call->why, op, "it has %d loops, and %d tile sizes are given",
                      tiling.sizes.count, written);
    Ints scalable = script_ints(call->op, "scalable_sizes");
    for (int loop = 0; loop < scalable.count && loop < written; loop++)
        tiling.scalable |= scalable.at[loop] ? loop_bit(loop) : 0;
    return tile_and_give(call, tiling);
}

static void make_forall(Call *call, Exprs threads, Tiling *tiling)
{
    tiling->mapping = script_attr(call->op, "mapping");
    if (tiling->mapping && !tiling->mapping->count)
        tiling->mapping = NULL;
    share_among_threads(call->target, is_all_zero(threads) ? (Exprs){0} : threads, tiling);
}

static bool tile_using_forall(Call *call, Op *op)
{
    (void)op;
    Tiling tiling = {0};
    Exprs threads;
    if (!loop_sizes(call, "static_tile_sizes", &tiling.sizes) ||
        !loop_sizes(call, "static_num_threads", &threads))
        return false;
    make_forall(call, threads, &tiling);
    return tile_and_give(call, tiling);
}

static bool map_copy_to_threads(Call *call, Op *op)
{
    int64_t threads = script_int(call->op, "total_num_threads", 0);
    int64_t alignment = script_int(call->op, "desired_bit_alignment", 0);
    if (threads < 1 || threads > INT32_MAX || alignment < 1 || alignment > INT32_MAX)
        return definite(call, "the number of threads and the alignment must be positive");
    Tiling tiling;
    Tiled tiled;
    if (!copy_tiling(op, threads, alignment, &tiling, call->why) ||
        !tile_op(call->context, op, tiling, &tiled, call->why))
        return false;
    give_ops(call, 0, tiled.loops);
    give_ops(call, 1, tiled.tiles);
    return true;
}

static bool scalarize_op(Call *call, Op *op)
{
    Tiled tiled;
    if (!scalarize(call->context, op, (Strings){0}, &tiled, call->why))
        return false;
    give_ops(call, 0, tiled.tiles);
    return true;
}

/* With a result for each, the fills and the merges of an op with several inits come apart. */
static void give_reduction(Call *call, Tiled tiled)
{
    int count = call->op->results.count, inits = tiled.fills.count;
    int merge_results = count >= 2 * inits + 2 ? inits : 1;
    int fill_results = count >= inits + 3 ? inits : 1;
    for (int i = 0; i < inits; i++) {
        give(call, i % fill_results, tiled.fills.at[i]);
        give(call, fill_results + 1 + i % merge_results, tiled.merges.at[i]);
    }
    give_ops(call, fill_results, tiled.tiles);
    for (int i = 0; i < tiled.loops.count; i++)
        give(call, fill_results + 1 + merge_results + i, tiled.loops.at[i]);
}

static bool tile_partial_results(Call *call, Tiling tiling)
{
    Ints dims = script_ints(call->op, "reduction_dims");
    for (int i = 0; i < dims.count; i++)
        if (dims.at[i] < 0 || dims.at[i] >= tiling.sizes.count)
            return refuse(call->why, call->target, "it has no loop %lld", (long long)dims.at[i]);
    if (!script_order(call, dims, tiling.sizes.count, &(Ints){0}))
        return false;
    tiling.partial_loops = dims;
    Tiled tiled;
    if (!tile_reduction(call->context, call->target, tiling, &tiled, call->why))
        return false;
    give_reduction(call, tiled);
    return true;
}

static bool tile_reduction_using_for(Call *call, Op *op)
{
    (void)op;
    Tiling tiling = {0};
    return loop_sizes(call, "tile_sizes", &tiling.sizes) && tile_partial_results(call, tiling);
}

static bool tile_reduction_using_forall(Call *call, Op *op)
{
    (void)op;
    Tiling tiling = {0};
    Exprs threads;
    if (!loop_sizes(call, "tile_sizes", &tiling.sizes) ||
        !loop_sizes(call, "num_threads", &threads))
        return false;
    make_forall(call, threads, &tiling);
    return tile_partial_results(call, tiling);
}

static bool extent_to_divide(Call *call, Expr **extent)
{
    if (!expect_tileable(call->target, call->why))
        return false;
    Exprs extents = tileable_of(call->target).extents;
    int64_t dim = script_int(call->op, "dimension", 0);
    int64_t size = script_int(call->op, "target_size", 1),
            unit = script_int(call->op, "divisor", 1);
    if (size < 1 || size > INT32_MAX || unit < 1 || unit > INT32_MAX)
        return definite(call, "the target size and the divisor must be from 1 to 2^31 - 1");
    if (dim < 0 || dim >= extents.count)
        return refuse(call->why, call->target, "it has no loop %lld", (long long)dim);
    *extent = index_simplify(extents.at[dim]);
    return true;
}

/* As a parameter, or as an op that computes it before the target. */
static bool give_size(Call *call, int result, Expr *size)
{
    size = index_simplify(size);
    if (call->op->results.at[result]->kind != OP_HANDLE) {
        if (!expr_is_constant(size) || call->op->results.at[result]->kind != PARAMETER)
            return refuse(call->why, call->target,
                          "its size is dynamic, so ask for handles to ops, not parameters");
        give(call, result, i64_attr(size->number));
        return true;
    }
    Builder *at = builder_before(call->target);
    Value *value = build_index(at, size);
    Op *op = value->op;
    if (!op || op->num_results != 1)
        op = build(at, AFFINE_APPLY, VALUES(value), TYPES(index_type()),
                   ATTRS({"map", map_attr(identity_map(1))}));
    give(call, result, op);
    return true;
}

static bool multitile_sizes(Call *call, Op *op)
{
    Expr *extent;
    if (!extent_to_divide(call, &extent))
        return false;
    int64_t divisor = script_int(call->op, "divisor", 1);
    if (call->op->results.at[0]->kind == PARAMETER && !is_multiple_of(extent, divisor))
        return refuse(call->why, op, "the divisor does not divide the extent of the loop");
    Chunks chunks = multi_size_chunks(extent, script_int(call->op, "target_size", 1), divisor);
    return give_size(call, 0, chunks.at[0].tile_size) &&
           give_size(call, 1, chunks.at[1].tile_size) && give_size(call, 2, chunks.at[0].length);
}

static bool continuous_tile_sizes(Call *call, Op *op)
{
    (void)op;
    Expr *extent;
    if (!extent_to_divide(call, &extent))
        return false;
    Chunks chunks = continuous_chunks(extent, script_int(call->op, "target_size", 1));
    for (int i = 0; i < chunks.count; i++)
        if (!give_size(call, 0, chunks.at[i].tile_size) || !give_size(call, 1, chunks.at[i].length))
            return false;
    return true;
}

static bool split_points(Call *call, Exprs *chunks)
{
    Handles dynamic = handles_of(call->op, "dynamic_chunk_sizes");
    int targets = call->op->operands.at[0]->items.count;
    if (!dynamic.count) {
        PUSH(*chunks, expr_constant(script_int(call->op, "static_chunk_sizes", 0)));
        return true;
    }
    const Handle *handle = dynamic.at[0];
    bool is_multiway = script_flag(call->op, "multiway");
    if (!is_multiway && handle->items.count != targets)
        return definite(call, "%s holds %d split points, for %d ops", handle->name,
                        handle->items.count, targets);
    *chunks = ZEROED(Exprs, is_multiway ? handle->items.count : 1);
    for (int i = 0; i < chunks->count; i++)
        if (!size_of_item(call, handle, is_multiway ? i : call->target_index, call->target,
                          &chunks->at[i]))
            return false;
    return true;
}

/* All first parts come before the others. Up to LLVM 19 those have a result of their own. */
static bool apply_split(Call *call)
{
    Ops ops = payload_ops(call, "target"), others = {0};
    for (int i = 0; i < ops.count; i++) {
        Exprs chunks = {0};
        Ops parts;
        call->target = current_op(call, ops.at[call->target_index = i]);
        if (!call->target)
            continue;
        if (!split_points(call, &chunks) ||
            !split_op(call->context, call->target, script_int(call->op, "dimension", 0), chunks,
                      &parts, call->why))
            return false;
        give(call, 0, parts.at[0]);
        for (int j = 1; j < parts.count; j++)
            PUSH(others, parts.at[j]);
    }
    give_ops(call, call->op->results.count - 1, others);
    return true;
}

static bool split_reduction_of(Call *call, Op *op)
{
    ReductionSplit how = {
        .dim = UNSET,
        .factor = script_int(call->op, "split_factor", 0),
        .insert_dim = script_int(call->op, "insert_split_dimension", 0),
        .inner_parallel = script_flag(call->op, "inner_parallel"),
        .scaling = script_flag(call->op, "use_scaling_algorithm"),
        .use_alloc = script_flag(call->op, "use_alloc"),
    };
    if (how.factor < 2 || how.factor > INT32_MAX || how.insert_dim < 0)
        return definite(call, "split_factor must be at least 2, and the dimension not negative");
    SplitReduction made;
    if (!split_reduction(call->context, op, how, &made, call->why))
        return false;
    give_ops(call, 0, made.empties);
    give_ops(call, 1, made.fills);
    give(call, 2, made.partial);
    give_ops(call, 3, made.merges);
    return true;
}

static bool fusion_order(Call *call, int loops, Ints *order)
{
    if (script_attr(call->op, "tile_interchange"))
        return script_order(call, script_ints(call->op, "tile_interchange"), loops, order);
    Exprs written;
    return script_sizes(call, "static_tile_interchange", &written) &&
           script_order(call, static_values(written), loops, order);
}

static bool fuse(Call *call, Op *op)
{
    Tiling tiling = {0};
    const char *sizes = script_attr(call->op, "tile_sizes") ? "tile_sizes" : "static_tile_sizes";
    if (!loop_sizes(call, sizes, &tiling.sizes) ||
        !fusion_order(call, tiling.sizes.count, &tiling.order))
        return false;
    if (script_flag(call->op, "use_forall"))
        make_forall(call, (Exprs){0}, &tiling);
    if (needs_no_loops(op, tiling) || !op->num_results)
        return tile_and_give(call, tiling);
    Tiled tiled;
    Reach reach = script_flag(call->op, "apply_cleanup") ? THROUGH_VIEWS : DIRECT_PRODUCERS;
    if (!tile_and_fuse(call->context, op, tiling, reach, INT64_MAX, &tiled, &(Ops){0}, call->why))
        return false;
    give_tiled(call, tiled);
    return true;
}

static bool is_used_by(const Op *producer, const Op *loop)
{
    for (int i = 0; i < producer->num_results; i++)
        FOR_USES (use, result(producer, i))
            if (is_within(use->user, loop))
                return true;
    return false;
}

static bool fuse_one(Call *call, Op *producer, Op *loop)
{
    Fusion fusion = {
        .multi_use = true, .keeps_loops = true, .into = targets_of(LIST(Ops, Op *, loop))};
    Ops copies = {0};
    call->target = producer;
    if (!fuse_producer(producer, &fusion, &copies, call->why) &&
        !clone_into_loops(producer, fusion.into, &copies, call->why))
        return false;
    give_ops(call, 0, copies);
    return true;
}

static Ops without(Ops ops, const Op *dropped)
{
    int kept = 0;
    for (int i = 0; i < ops.count; i++)
        if (ops.at[i] != dropped)
            ops.at[kept++] = ops.at[i];
    ops.count = kept;
    return ops;
}

/* Fusing one producer may bring the use of another into the loop, so they go as they get there. */
static bool apply_fuse_into(Call *call)
{
    Ops pending = payload_ops(call, "producer");
    Op *loop;
    if (!single_op(call, "loop", &loop))
        return false;
    if (!loop->num_regions || !op_body(loop))
        return refuse(call->why, call->target = loop, "it has no region to fuse into");
    while (pending.count) {
        int next = pending.count - 1;
        while (next >= 0 && !is_used_by(pending.at[next], loop))
            next--;
        if (next < 0)
            return refuse(call->why, call->target = pending.at[0], "the %s does not use it",
                          loop->name);
        Op *producer = pending.at[next];
        pending = without(pending, producer);
        if (!fuse_one(call, producer, loop))
            return false;
        loop = current_op(call, loop);
    }
    give(call, 1, loop);
    return true;
}

const Binding tile_bindings[] = {
    {"structured.tile_using_for", .operands = "target:op sizes:any*", .results = "op op*",
     .attributes = "static_sizes:sizes interchange:ints scalable_sizes:ints",
     .format = "$target (`tile_sizes` $static_sizes)? ($static_sizes)? "
               "(`interchange` `=` $interchange)?",
     CONSUMING(tile_using_for)},
    {"structured.tile_using_forall",
     .operands = "target:op num_threads:any* tile_sizes:any* packed_num_threads:any? "
                 "packed_tile_sizes:any?",
     .results = "op op",
     .attributes = "static_num_threads:sizes static_tile_sizes:sizes mapping:array",
     .format = "$target (`num_threads` $static_num_threads)? (`tile_sizes` $static_tile_sizes)? "
               "(`(` `mapping` `=` $mapping `)`)?",
     CONSUMING(tile_using_forall)},
    {"structured.gpu.map_copy_to_threads", .results = "op op",
     .attributes = "total_num_threads:int! desired_bit_alignment:int!",
     .format = "$target `total_num_threads` `=` $total_num_threads "
               "`desired_bit_alignment` `=` $desired_bit_alignment",
     CONSUMING(map_copy_to_threads)},
    {"structured.scalarize", .results = "op", CONSUMING(scalarize_op)},
    {"structured.tile_reduction_using_for", .results = "op* op op op",
     .attributes = "reduction_dims:ints tile_sizes:ints",
     .format = "$target (`reduction_dims` `=` $reduction_dims)? `by` `tile_sizes` `=` $tile_sizes",
     CONSUMING(tile_reduction_using_for)},
    {"structured.tile_reduction_using_forall", .results = "op* op op op",
     .attributes = "reduction_dims:ints num_threads:ints tile_sizes:ints mapping:array",
     .format = "$target (`reduction_dims` `=` $reduction_dims)? `by` "
               "(`num_threads` `=` $num_threads)? (`,`)? (`tile_sizes` `=` $tile_sizes)? (`,`)? "
               "(`mapping` `=` $mapping)?",
     CONSUMING(tile_reduction_using_forall)},
    {"structured.multitile_sizes", .results = "any any any",
     .attributes = "dimension:int! target_size:int! divisor:int", .each = multitile_sizes},
    {"structured.continuous_tile_sizes", .results = "any any",
     .attributes = "dimension:int! target_size:int!", .each = continuous_tile_sizes},
    {"structured.split", .operands = "target:op dynamic_chunk_sizes:any?", .results = "op op?",
     .attributes = "dimension:int! static_chunk_sizes:int multiway:flag",
     .format = "$target `after` ($dynamic_chunk_sizes)? ($static_chunk_sizes)?", .consumes = 1,
     .apply = apply_split},
    {"structured.split_reduction", .results = "op op op op",
     .attributes = "split_factor:int insert_split_dimension:int inner_parallel:flag "
                   "use_scaling_algorithm:flag use_alloc:flag",
     CONSUMING(split_reduction_of)},
    {"structured.fuse",
     .operands = "target:op tile_sizes:any* tile_interchange:any* packed_tile_sizes:any?",
     .results = "op op*",
     .attributes = "static_tile_sizes:sizes static_tile_interchange:sizes tile_sizes:ints "
                   "tile_interchange:ints apply_cleanup:flag use_forall:flag",
     .format = "$target (`tile_sizes` $static_tile_sizes)? ($static_tile_sizes)? "
               "(`interchange` $static_tile_interchange)? ($apply_cleanup)? ($use_forall)?",
     CONSUMING(fuse)},
    {"structured.fuse_into_containing_op", .operands = "producer:op loop:op", .results = "op op",
     .format = "$producer `into` $loop", .consumes = 1, .allows_repeats = true,
     .apply = apply_fuse_into},
    {0},
};
