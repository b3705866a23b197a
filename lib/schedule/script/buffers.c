/* The ops that give tensors buffers, and that move, copy and drop buffers. */
#include <string.h>

#include "dialect/linalg/structured.h"
#include "ir/rewriter.h"
#include "ir/syntax.h"
#include "schedule/script/patterns.h"
#include "transform/bufferize/bufferize.h"
#include "transform/canonicalize/simplify.h"
#include "transform/hoist/hoist.h"
#include "transform/promote/promote.h"
#include "transform/rewrite/folds.h"

static Map *set_of(Ops ops)
{
    Map *set = NEW(Map);
    for (int i = 0; i < ops.count; i++)
        map_put(set, ops.at[i], ops.at[i]);
    return set;
}

static bool read_copy_kind(Call *call, CopyKind *kind)
{
    static const char *const names[] = {[COPY_MATERIALIZE] =
                                            "bufferization.materialize_in_destination",
                                        [COPY_MEMREF] = "memref.copy",
                                        [COPY_LINALG] = "linalg.copy"};
    const char *name = script_string(call->op, "memcpy_op");
    for (int i = 0; i < COUNT_OF(names); i++)
        if (!name || !strcmp(name, names[i])) {
            *kind = (CopyKind)i;
            return true;
        }
    return definite(call, "memcpy_op must be %s, %s or %s", names[0], names[1], names[2]);
}

bool bufferize_functions(Call *call, Op *root, bool converts_boundaries)
{
    if (root->kind != FUNC_FUNC && root->kind != BUILTIN_MODULE)
        return refuse(call->why, root, "expected a function or a module");
    Ops functions = functions_round(root);
    Bufferization how = {set_of(functions), .keeps_boundaries = !converts_boundaries};
    Op *module = root->kind == FUNC_FUNC ? op_parent(root) : root;
    if (!bufferize_with(module, how, call->why)) {
        Diagnostic why = *call->why;
        definite(call, "%s", why.message);
        call->why->location = why.location;
        return false;
    }
    for (int i = 0; i < functions.count; i++)
        fold_function(functions.at[i]);
    return true;
}

static bool one_shot_bufferize(Call *call, Op *root)
{
    CopyKind kind = COPY_MEMREF;
    if (script_flag(call->op, "test_analysis_only"))
        return definite(call,
                        "test_analysis_only is not supported; -v gives the reason for each copy");
    const Map *old_copies = set_of(ops_of_kind(root, MEMREF_COPY));
    if (!read_copy_kind(call, &kind) ||
        !bufferize_functions(call, root, script_flag(call->op, "bufferize_function_boundaries")))
        return false;
    Ops copies = ops_of_kind(root, MEMREF_COPY);
    for (int i = 0; kind == COPY_LINALG && i < copies.count; i++)
        if (!map_get(old_copies, copies.at[i]))
            copy_to_linalg(copies.at[i]);
    give(call, 0, root);
    return true;
}

static bool read_allocation(Call *call, Allocation *how)
{
    const char *allocator = script_string(call->op, "alloc_op");
    *how = (Allocation){.memory_space = script_int(call->op, "memory_space", 0),
                        .alloca = allocator && !strcmp(allocator, "memref.alloca"),
                        .destination_only = script_flag(call->op, "bufferize_destination_only"),
                        .dealloc = script_flag(call->op, "emit_dealloc")};
    if (allocator && !how->alloca && strcmp(allocator, "memref.alloc") != 0)
        return definite(call, "alloc_op must be memref.alloc or memref.alloca");
    return read_copy_kind(call, &how->copy);
}

static bool to_allocation(Call *call, Op *op)
{
    Allocation how;
    Values buffers = {0};
    if (op == call->module)
        return refuse(call->why, op, "the whole payload has no tensor to allocate");
    Op *scope = op_parent(op);
    const Map *old = set_of(ops_within(scope));
    if (!read_allocation(call, &how) || !bufferize_to_allocation(op, &how, &buffers, call->why))
        return false;
    for (int i = 0; i < buffers.count; i++)
        give(call, 0, buffers.at[i]);
    Ops ops = ops_within(scope);
    for (int i = 0; i < ops.count; i++)
        if (!map_get(old, ops.at[i]))
            give(call, 1, ops.at[i]);
    return true;
}

static bool read_mapping(Call *call, Promotion *how)
{
    Attr *mapping = script_attr(call->op, "mapping");
    if (!mapping)
        return true;
    const char *text = mapping->count == 1 ? attr_text(mapping->items[0]) : "";
    how->on_stack |= strstr(text, "<private>") != NULL;
    if (!strstr(text, "<private>") && !strstr(text, "<workgroup>"))
        return definite(call, "the mapping must be one #gpu.memory_space, workgroup or private");
    how->memory_space =
        enum_attr("gpu.address_space", strstr(text, "<private>") ? "private" : "workgroup");
    return true;
}

static bool promote(Call *call, Op *op)
{
    const ScriptOp *given = call->op;
    Promotion how = {.operands = script_ints(given, "operands_to_promote"),
                     .full_tiles = script_ints(given, "use_full_tile_buffers"),
                     .full_tiles_default = script_flag(given, "use_full_tiles_by_default"),
                     .on_stack = script_flag(given, "use_alloca"),
                     .alignment = script_int(given, "alignment", 0),
                     .memory_space = script_attr(given, "memory_space")};
    if (how.alignment < 0 || (how.alignment & (how.alignment - 1)))
        return definite(call, "the alignment must be a power of two");
    Promoted made;
    if (!read_mapping(call, &how) || !expect_structured(op, call->why) ||
        !promote_operands(call->context, op, how, &made, call->why))
        return false;
    give(call, 0, made.op);
    return true;
}

static bool to_memref_copy(Call *call, Op *op)
{
    if (!copy_to_memref(op, &op, call->why))
        return false;
    give(call, 0, op);
    return true;
}

static bool to_alloc_tensor(Call *call, Op *op)
{
    if (!empty_to_alloc_tensor(op, &op, call->why))
        return false;
    give(call, 0, op);
    return true;
}

static void eliminate_input_empties(const Context *context, Op *function)
{
    (void)context;
    eliminate_empties(function);
}

void eliminate_inserted_empties(const Context *context, Op *function)
{
    (void)context;
    compute_in_destinations(function);
}

void hoist_buffers(const Context *context, Op *root)
{
    (void)context;
    hoist_allocations(root);
}

static bool erase_dead_buffer(const Context *context, Op *op, Diagnostic *why)
{
    (void)context, (void)why;
    return (op->kind == MEMREF_ALLOC || op->kind == MEMREF_ALLOCA) && erase_unread(op);
}

static bool apply_own_patterns(Call *call, Op *root)
{
    PatternUses uses = {0};
    add_patterns(&uses, call->op->binding->data, call->op);
    run_patterns(call->context, uses, root);
    return true;
}

#define APPLYING(...) .each = apply_own_patterns, .data = PATTERNS(__VA_ARGS__)

static bool apply_promote_tensor(Call *call)
{
    Values tensors = payload_values(call, "target");
    for (int i = 0; i < tensors.count; i++) {
        Value *promoted;
        if (!promote_tensor(tensors.at[i], script_attr(call->op, "memory_space"), &promoted,
                            call->why))
            return false;
        give(call, 0, promoted);
    }
    return true;
}

const Binding buffers_bindings[] = {
    {"structured.promote_tensor", .operands = "target:value", .results = "value",
     .attributes = "memory_space:any", .format = "(`to` $memory_space)? $target",
     .apply = apply_promote_tensor},
    {"bufferization.one_shot_bufferize", .results = "op",
     .attributes =
         "function_boundary_type_conversion:InferLayoutMap|IdentityLayoutMap|FullyDynamicLayoutMap"
         " bufferize_function_boundaries:flag test_analysis_only:flag memcpy_op:string",
     .format = "(`layout` `{` $function_boundary_type_conversion `}`)? $target",
     CONSUMING(one_shot_bufferize)},
    {"bufferization.eliminate_empty_tensors",
     APPLYING({.on_function = eliminate_inserted_empties})},
    {"bufferization.buffer_loop_hoisting", APPLYING({.on_function = hoist_buffers})},
    {"bufferization.empty_tensor_to_alloc_tensor", .results = "op", CONSUMING(to_alloc_tensor)},
    {"memref.erase_dead_alloc_and_stores",
     APPLYING({.stage = &forward_stage}, {.rewrite = erase_dead_buffer})},
    {"structured.eliminate_empty_tensors", APPLYING({.on_function = eliminate_input_empties})},
    {"structured.bufferize_to_allocation", .results = "value op",
     .attributes = "memory_space:int memcpy_op:string alloc_op:string", .each = to_allocation},
    {"structured.promote", .results = "op",
     .attributes =
         "operands_to_promote:ints use_full_tile_buffers:ints mapping:array alignment:int",
     CONSUMING(promote)},
    {"structured.linalg_copy_to_memref", .results = "op", CONSUMING(to_memref_copy)},
    {0},
};
