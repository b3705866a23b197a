/* The ops that pad operands, hoist their padding, and pack them into tiles. */
#include <string.h>

#include "dialect/linalg/pack.h"
#include "ir/syntax.h"
#include "schedule/script/binding.h"
#include "transform/common/sizes.h"
#include "transform/expand/expand.h"
#include "transform/pack/pack.h"
#include "transform/pad/pad.h"

enum { MATMUL_LOOPS = 3 };

static bool expect_kind(Call *call, const Op *op, OpKind kind)
{
    return op->kind == (int)kind || refuse(call->why, op, "expected %s", op_table[kind]->name);
}

static bool check_permutation(Call *call, Ints list)
{
    return ints_is_permutation(list) || definite(call, "[%s] is no permutation", ints_text(list));
}

static bool read_padded_loops(Call *call, int loops, Padding *padding)
{
    Ints dims = script_ints(call->op, "padding_dimensions");
    Exprs multiples;
    const char *name = script_attr(call->op, "pad_to_multiple_of") ? "pad_to_multiple_of"
                                                                   : "static_pad_to_multiple_of";
    if (!script_sizes(call, name, &multiples))
        return false;
    if (multiples.count && multiples.count != dims.count)
        return definite(call, "it needs a multiple for each of the %d padding_dimensions",
                        dims.count);
    padding->multiples = constant_exprs(ints_filled(loops, 1));
    for (int i = 0; i < dims.count; i++) {
        if (dims.at[i] < 0)
            return definite(call, "padding_dimensions must not be negative");
        if (dims.at[i] < loops && multiples.count)
            padding->multiples.at[dims.at[i]] = multiples.at[i];
    }
    padding->loops = listed_loops(dims, loops);
    return true;
}

static bool read_transposes(Call *call, Padding *padding)
{
    Attr *lists = script_attr(call->op, "transpose_paddings");
    for (int i = 0; lists && i < lists->count; i++) {
        Ints order = {0};
        Attr *list = lists->items[i];
        for (int j = 0; list->kind == ATTR_ARRAY && j < list->count; j++)
            PUSH(order, list->items[j]->kind == ATTR_SCALAR ? attr_int(list->items[j]) : -1);
        if (!check_permutation(call, order))
            return false;
        PUSH(padding->transposes, order);
    }
    return true;
}

static bool read_copy_back(Call *call, Padding *padding)
{
    static const char *const names[] = {[COPY_BACK_MATERIALIZE] =
                                            "bufferization.materialize_in_destination",
                                        [COPY_BACK_LINALG_COPY] = "linalg.copy",
                                        [COPY_BACK_NONE] = "none"};
    const char *name = script_string(call->op, "copy_back_op");
    for (int i = 0; i < COUNT_OF(names); i++)
        if (!name || !strcmp(name, names[i])) {
            padding->copy_back = (CopyBack)i;
            return true;
        }
    return definite(call, "copy_back_op must be %s, %s or %s", names[0], names[1], names[2]);
}

/* From the first that is no number, such as poison, they are left to be derived. */
static Strings padding_values(const ScriptOp *op)
{
    Attr *values = script_attr(op, "padding_values");
    Strings texts = {0};
    for (int i = 0; values && i < values->count; i++) {
        Attr *value = values->items[i];
        if (value->kind != ATTR_STRING && value->kind != ATTR_SCALAR)
            break;
        const char *text = value->kind == ATTR_STRING ? value->text
                           : is_float(value->type)    ? attr_text(value)
                                                      : ints_text(INTS(attr_int(value)));
        PUSH(texts, formatted("%.*s", (int)strcspn(text, " :"), text));
    }
    return texts;
}

static bool pad(Call *call, Op *op)
{
    const char *nofold = script_attr(call->op, "pack_paddings") ? "pack_paddings" : "nofold_flags";
    Padding padding = {.values = padding_values(call->op), .nofold = script_ints(call->op, nofold)};
    Padded made;
    if (!expect_structured(op, call->why) ||
        !read_padded_loops(call, structured_of(op).num_loops, &padding) ||
        !read_transposes(call, &padding) || !read_copy_back(call, &padding) ||
        !pad_op(call->context, op, padding, &made, call->why))
        return false;
    give(call, 0, made.op);
    give_ops(call, 1, made.pads);
    give_ops(call, 2, made.copies_back);
    return true;
}

/* Each size that is not 0 is what its loop is padded to, or to a multiple of. */
static bool pad_iteration_space(Call *call, Op *op)
{
    Exprs sizes;
    if (!expect_structured(op, call->why) || !script_sizes(call, "static_padding_sizes", &sizes))
        return false;
    int loops = structured_of(op).num_loops;
    Padding padding = {.multiples = constant_exprs(ints_filled(loops, 1)),
                       .values = padding_values(call->op),
                       .copy_back = COPY_BACK_NONE};
    Exprs *amounts =
        script_flag(call->op, "pad_to_multiple_of") ? &padding.multiples : &padding.sizes;
    *amounts = exprs_copy(padding.multiples);
    for (int i = 0; i < sizes.count && i < loops; i++)
        if (!expr_is(sizes.at[i], 0)) {
            padding.loops |= loop_bit(i);
            amounts->at[i] = sizes.at[i];
        }
    Padded made;
    if (!pad_op(call->context, op, padding, &made, call->why))
        return false;
    give(call, 0, made.op);
    give_ops(call, 1, made.pads);
    return true;
}

static bool hoist(Call *call, Op *op)
{
    Ints transpose = script_ints(call->op, "transpose");
    int64_t loops = script_int(call->op, "num_loops", 0);
    Hoisted made;
    if (loops < 0)
        return definite(call, "the number of loops must not be negative");
    if (!check_permutation(call, transpose) || !hoist_pad(op, loops, transpose, &made, call->why))
        return false;
    give(call, 0, made.pad ? current_op(call, made.pad) : NULL);
    return true;
}

static bool apply_packing_nest(Call *call)
{
    Ints transpose = script_ints(call->op, "transpose");
    Op *loop;
    Hoisted made;
    if (!single_op(call, "target", &call->target) || !single_op(call, "loop", &loop) ||
        !check_permutation(call, transpose) ||
        !build_packing_nest(call->target, loop, transpose, &made, call->why))
        return false;
    give(call, 0, made.nest ? made.nest : made.pad);
    return true;
}

static bool pack(Call *call, Op *op)
{
    Exprs sizes;
    if (!expect_structured(op, call->why) || !script_sizes(call, "static_packed_sizes", &sizes))
        return false;
    int loops = structured_of(op).num_loops;
    if (sizes.count != loops)
        return refuse(call->why, op, "it has %d loops, and %d sizes are given", loops, sizes.count);
    Packed made;
    if (is_all_zero(sizes))
        made.op = generalize(op);
    else if (!pack_op(call->context, op, sizes, ints_iota(loops), &made, call->why))
        return false;
    give(call, 0, made.op);
    return true;
}

static bool read_greedy_packing(Call *call, GreedyPacking *how)
{
    how->multiples = script_ints(call->op, "matmul_padded_sizes_next_multiple_of");
    if (!how->multiples.count)
        how->multiples = ints_filled(MATMUL_LOOPS, 0);
    how->order = script_ints(call->op, "matmul_inner_dims_order");
    if (!script_sizes(call, "static_matmul_packed_sizes", &how->sizes) ||
        !check_permutation(call, how->order))
        return false;
    if (how->sizes.count != MATMUL_LOOPS || how->multiples.count != MATMUL_LOOPS ||
        how->order.count != MATMUL_LOOPS)
        return definite(call, "each list needs three entries: for m, n and k");
    for (int i = 0; i < MATMUL_LOOPS; i++)
        if ((uint64_t)how->multiples.at[i] > INT32_MAX ||
            (how->multiples.at[i] && !expr_is(how->sizes.at[i], 0)))
            return definite(call, "give %c either a size or a multiple, and 0 for the other",
                            "mnk"[i]);
    return true;
}

/* An op that holds no product of matrices passes through. */
static bool pack_matmul(Call *call, Op *op)
{
    GreedyPacking how;
    if (!has_trait(op, STRUCTURED))
        return true;
    if (!read_greedy_packing(call, &how))
        return false;
    Packed made = {.op = op};
    if (!pack_greedily(call->context, op, how, &made, call->why))
        note(op->location, "%s stays as it is: %s", op->name, call->why->message);
    give(call, 0, made.op);
    return true;
}

/* The operand of `op` that a pack makes, or whose result an unpack reads; -1 if there is none. */
static int packed_operand(const Op *op, const Op *packing)
{
    if (packing->kind == LINALG_UNPACK && operand(packing, 0)->op == op)
        return input_count(op) + operand(packing, 0)->index;
    for (int i = 0; packing->kind == LINALG_PACK && i < op->num_operands; i++)
        if (operand(op, i)->op == packing)
            return i;
    return -1;
}

static bool apply_pack_transpose(Call *call)
{
    Ints outer = script_ints(call->op, "outer_perm"), inner = script_ints(call->op, "inner_perm");
    Op *packing, *op;
    if (!payload_ops(call, "target").count)
        return true;
    if (!single_op(call, "target", &packing) || !single_op(call, "compute", &op) ||
        !check_permutation(call, outer) || !check_permutation(call, inner) ||
        !expect_structured(call->target = op, call->why))
        return false;
    int index = packed_operand(op, packing);
    if (index < 0)
        return refuse(call->why, op, "the %s neither packs an operand of it nor unpacks a result",
                      packing->name);
    Packed made = {0};
    if (!transpose_packing(op, index, outer, inner, &made, call->why))
        return false;
    give(call, 0, made.op);
    give_ops(call, 1, made.packs);
    give_ops(call, 2, made.unpacks);
    return true;
}

static bool lower_packing(Call *call, Op *op)
{
    if (!expect_kind(call, op, LINALG_PACK))
        return false;
    LoweredPacking made = lower_pack(op);
    give(call, 0, made.edge);
    give(call, 1, made.reshape);
    give(call, 2, made.transpose->kind == LINALG_TRANSPOSE ? made.transpose : NULL);
    return true;
}

static bool lower_unpacking(Call *call, Op *op)
{
    if (!expect_kind(call, op, LINALG_UNPACK))
        return false;
    LoweredPacking made = lower_unpack(op);
    if (made.transpose) {
        give(call, 0, defined_by(operand(made.transpose, 1), TENSOR_EMPTY));
        give(call, 1, made.transpose->kind == LINALG_TRANSPOSE ? made.transpose : NULL);
    }
    give(call, 2, made.reshape);
    give(call, 3, made.edge);
    give(call, 4, made.transpose ? made.result->op : NULL);
    return true;
}

#define TRANSPOSE_BY " (`,` `transpose` `by` $transpose)?"

const Binding layout_bindings[] = {
    {"structured.pad_tiling_interface", .operands = "target:op padding_sizes:any*",
     .results = "op op",
     .attributes = "padding_values:array static_padding_sizes:sizes pad_to_multiple_of:flag",
     .format = "$target `to` (`padding_sizes` $static_padding_sizes)? ($pad_to_multiple_of)?",
     CONSUMING(pad_iteration_space)},
    {"structured.pad", .operands = "target:op pad_to_multiple_of:any*", .results = "op op op",
     .attributes = "padding_values:array padding_dimensions:ints static_pad_to_multiple_of:sizes "
                   "pad_to_multiple_of:ints nofold_flags:ints pack_paddings:ints "
                   "transpose_paddings:array copy_back_op:string use_prescribed_tensor_shapes:flag",
     .format = "$target (`pad_to_multiple_of` $static_pad_to_multiple_of)? "
               "($use_prescribed_tensor_shapes)?",
     CONSUMING(pad)},
    {"structured.hoist_pad", .results = "op", .attributes = "num_loops:int! transpose:ints",
     .format = "$target `by` $num_loops `loops`" TRANSPOSE_BY, CONSUMING(hoist)},
    {"structured.hoist_pad.build_packing_loop_nest", .operands = "target:op loop:op",
     .results = "op", .attributes = "transpose:ints",
     .format = "$target `above` $loop" TRANSPOSE_BY, .apply = apply_packing_nest},
    {"structured.pack", .operands = "target:op packed_sizes:any*", .results = "op",
     .attributes = "static_packed_sizes:sizes",
     .format = "$target `packed_sizes` `=` $static_packed_sizes", CONSUMING(pack)},
    {"structured.pack_greedily", .operands = "target:op matmul_packed_sizes:any*", .results = "op",
     .attributes = "static_matmul_packed_sizes:sizes matmul_padded_sizes_next_multiple_of:ints "
                   "matmul_inner_dims_order:ints",
     .format =
         "$target (`matmul_packed_sizes` `=` $static_matmul_packed_sizes)? "
         "(`matmul_padded_sizes_next_multiple_of` `=` $matmul_padded_sizes_next_multiple_of)? "
         "(`matmul_inner_dims_order` `=` $matmul_inner_dims_order)?",
     CONSUMING(pack_matmul)},
    {"structured.pack_transpose", .operands = "target:op compute:op", .results = "op op op",
     .attributes = "outer_perm:ints inner_perm:ints",
     .format = "$target `with_compute_op` `(` $compute `)` (`outer_perm` `=` $outer_perm)? "
               "(`inner_perm` `=` $inner_perm)?",
     .consumes = 2, .apply = apply_pack_transpose},
    {"structured.lower_pack", .results = "op op op",
     .attributes = "lowerPadLikeWithInsertSlice:flag", CONSUMING(lower_packing)},
    {"structured.lower_unpack", .results = "op op op op op?",
     .attributes = "lowerUnpadLikeWithExtractSlice:flag", CONSUMING(lower_unpacking)},
    {0},
};
