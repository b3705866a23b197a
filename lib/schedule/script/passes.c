/* apply_registered_pass, for the passes whose work a row of some filter does. */
#include <string.h>

#include "dialect/linalg/structured.h"
#include "ir/syntax.h"
#include "schedule/script/patterns.h"
#include "transform/canonicalize/simplify.h"
#include "transform/expand/expand.h"
#include "transform/fuse/fuse.h"
#include "transform/lower_loops/lower_loops.h"
#include "transform/lower_loops/reshape_loops.h"
#include "transform/lower_vector/lower_vector.h"
#include "transform/peel/peel.h"
#include "transform/rewrite/rewrite.h"

#define ON_OPS(function, condition)                                                                \
    static bool function(const Context *context, Op *op, Diagnostic *why)                          \
    {                                                                                              \
        (void)context, (void)why;                                                                  \
        return condition;                                                                          \
    }

ON_OPS(to_generic, has_trait(op, STRUCTURED) && op->kind != LINALG_GENERIC && generalize(op))
ON_OPS(to_named, op->kind == LINALG_GENERIC && specialize(context, op, &op, why))
ON_OPS(to_linalg, has_trait(op, ELEMENTWISE) && expand_composite_op(op))
ON_OPS(to_loops, has_trait(op, STRUCTURED) && lower_in_order(op, LOOPS_FOR, &(Ops){0}, why))
ON_OPS(to_parallel_loops,
       has_trait(op, STRUCTURED) && lower_in_order(op, LOOPS_PARALLEL, &(Ops){0}, why))
ON_OPS(forall_to_for, op->kind == SCF_FORALL && lower_to_sequential(op, &(Ops){0}, why))
ON_OPS(forall_to_parallel, op->kind == SCF_FORALL && lower_to_parallel(op, &op, why))

#define ON_FUNCTIONS(name, action)                                                                 \
    static void name(const Context *context, Op *function)                                         \
    {                                                                                              \
        (void)context;                                                                             \
        action;                                                                                    \
    }

ON_FUNCTIONS(merge_equal, merge_equal_ops(function))
ON_FUNCTIONS(move_invariants, hoist_all_invariants(function))
ON_FUNCTIONS(fuse_elementwise, fuse_all_bodies(function, &(Fusion){0}))

static void peel_loops(const Context *context, Op *function)
{
    (void)context;
    Ops loops = ops_of_kind(function, SCF_FOR);
    for (int i = 0; i < loops.count; i++)
        peel_if_useful(loops.at[i], PEEL_REMAINDER, &(Op *){0}, &(Diagnostic){0});
    fold_function(function);
}

static bool is_mask_region(Op *op)
{
    return op->kind == VECTOR_MASK;
}

#define BUFFERIZE "one-shot-bufferize"
#define BOUNDARIES "bufferize-function-boundaries"

typedef struct {
    const char *name;
    const Pattern *patterns;
    const char *set;     /* of apply_patterns, if it has no patterns of its own */
    const char *options; /* those that it accepts; only BOUNDARIES changes what it does */
} Pass;

static const Pass passes[] = {
    {"canonicalize", .set = "canonicalization",
     .options = "top-down region-simplify max-iterations max-num-rewrites test-convergence"},
    {"cse", .patterns = PATTERNS({.on_function = merge_equal})},
    {"loop-invariant-code-motion", .patterns = PATTERNS({.on_function = move_invariants})},
    {"loop-invariant-subset-hoisting", .patterns = PATTERNS({.on_function = hoist_subsets})},
    {"resolve-shaped-type-result-dims", .set = "memref.resolve_ranked_shaped_type_result_dims"},
    {"resolve-ranked-shaped-type-result-dims",
     .set = "memref.resolve_ranked_shaped_type_result_dims"},
    {"fold-tensor-subset-ops", .set = "tensor.fold_tensor_subset_ops"},
    {"fold-memref-alias-ops", .set = "memref.fold_memref_alias_ops"},
    {"linalg-generalize-named-ops", .patterns = PATTERNS({.rewrite = to_generic})},
    {"linalg-specialize-generic-ops", .patterns = PATTERNS({.rewrite = to_named})},
    {"linalg-fuse-elementwise-ops", .patterns = PATTERNS({.on_function = fuse_elementwise})},
    {"linalg-fold-unit-extent-dims", .set = "linalg.fold_unit_extent_dims_via_reshapes"},
    {"convert-elementwise-to-linalg", .patterns = PATTERNS({.rewrite = to_linalg})},
    {"convert-linalg-to-loops", .patterns = PATTERNS({.rewrite = to_loops})},
    {"convert-linalg-to-parallel-loops",
     .patterns = PATTERNS({.rewrite = to_parallel_loops}, {.rewrite = to_loops})},
    {"scf-for-loop-canonicalization", .set = "scf.for_loop_canonicalization"},
    {"scf-for-loop-peeling", .patterns = PATTERNS({.on_function = peel_loops})},
    {"scf-forall-to-for", .patterns = PATTERNS({.rewrite = forall_to_for})},
    {"scf-forall-to-parallel", .patterns = PATTERNS({.rewrite = forall_to_parallel})},
    {"convert-vector-to-scf", .set = "vector.transfer_to_scf"},
    {"lower-vector-mask", .patterns = PATTERNS({.stage = &mask_stage, .is_for = is_mask_region})},
    {"lower-vector-multi-reduction", .patterns = PATTERNS({.stage = &multi_reduction_stage})},
    /* The formulas are written for whole registers, so the vectors are cut to those as well. */
    {"test-math-polynomial-approximation", .patterns = PATTERNS({.on_function = lower_vectors}),
     .options = "enable-avx2"},
    {"eliminate-empty-tensors", .patterns = PATTERNS({.on_function = eliminate_inserted_empties})},
    {"buffer-loop-hoisting", .patterns = PATTERNS({.on_function = hoist_buffers})},
    {BUFFERIZE,
     .options = BOUNDARIES
     " allow-return-allocs-from-loops allow-unknown-ops function-boundary-type-conversion"},
};

static const Pass *find_pass(Call *call, const char *name)
{
    Strings names = {0};
    for (int i = 0; i < COUNT_OF(passes); i++) {
        if (!strcmp(passes[i].name, name))
            return &passes[i];
        PUSH(names, passes[i].name);
    }
    definite(call, "the pass '%.80s' is not supported%s", name,
             suggestion(name, names, "", "; ir-mlir(7) lists those that are"));
    return NULL;
}

/* As "KEY" or "KEY=VALUE". Up to LLVM 20 they are one string of those. */
static Strings given_options(const ScriptOp *op)
{
    Attr *given = script_attr(op, "options");
    Strings options = {0};
    for (int i = 0; given && given->kind == ATTR_DICTIONARY && i < given->count; i++)
        PUSH(options,
             formatted("%s=%s", given->entries[i].name, attr_text(given->entries[i].value)));
    const char *text = given && given->kind == ATTR_STRING ? given->text : "";
    for (; *(text += strspn(text, " ")); text += strcspn(text, " "))
        PUSH(options, formatted("%.*s", (int)strcspn(text, " "), text));
    return options;
}

static bool read_options(Call *call, const Pass *pass, bool *converts_boundaries)
{
    Strings given = given_options(call->op);
    for (int i = 0; i < given.count; i++) {
        int length = (int)strcspn(given.at[i], "=");
        const char *key = formatted("%.*s", length, given.at[i]), *value = given.at[i] + length;
        if (!pass->options || !strstr(formatted(" %s ", pass->options), formatted(" %s ", key)))
            return definite(call, "the option '%.80s' of %s is not supported", key, pass->name);
        if (!strcmp(key, BOUNDARIES))
            *converts_boundaries = !strstr(value, "false") && !strchr(value, '0');
    }
    return true;
}

static bool apply_pass(Call *call, Op *root)
{
    const Pass *pass = find_pass(call, script_string(call->op, "pass_name"));
    bool converts_boundaries = false;
    if (!pass || !read_options(call, pass, &converts_boundaries))
        return false;
    give(call, 0, root);
    if (!strcmp(pass->name, BUFFERIZE))
        return bufferize_functions(call, root, converts_boundaries);
    if (root->kind != FUNC_FUNC && root->kind != BUILTIN_MODULE)
        return refuse(call->why, root, "a pass runs on a function or a module");
    PatternUses uses = {0};
    add_patterns(&uses, pass->set ? pattern_set(pass->set) : pass->patterns, &(ScriptOp){0});
    run_patterns(call->context, uses, root);
    return true;
}

const Binding passes_bindings[] = {
    {"apply_registered_pass", .results = "op", .attributes = "pass_name:string! options:any",
     .format = "$pass_name (`with` `options` `=` $options)? `to` $target", CONSUMING(apply_pass)},
    {0},
};
