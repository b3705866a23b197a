/* Applies pattern sets until nothing changes, and the clean-ups that scripts ask for by name. */
#include "analysis/effects.h"
#include "ir/rewriter.h"
#include "schedule/match.h"
#include "schedule/script/patterns.h"
#include "transform/canonicalize/patterns.h"
#include "transform/canonicalize/simplify.h"

/* Two patterns may undo each other. */
enum { MAX_ROUNDS = 16 };

Ops functions_round(Op *root)
{
    Op *own = function_holding(root);
    Ops all = own ? LIST(Ops, Op *, own) : ops_of_kind(root, FUNC_FUNC), defined = {0};
    for (int i = 0; i < all.count; i++)
        if (op_body(all.at[i]))
            PUSH(defined, all.at[i]);
    return defined;
}

static bool fits(const Pattern *pattern, Op *op)
{
    /* Only a stage knows how to take an op out of its mask. */
    return !is_erased(op) && (!pattern->is_for || pattern->is_for(op)) &&
           (pattern->stage ? pattern->stage->is_for(op) : op_parent(op)->kind != VECTOR_MASK);
}

static bool sweep(const Context *context, const PatternUse *use, Op *scope, bool notes_refusals)
{
    const Pattern *pattern = use->pattern;
    bool changed = false;
    Ops ops = ops_within(scope);
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        Diagnostic why = {0};
        if (!fits(pattern, op))
            continue;
        if (pattern->stage ? apply_stage(context, pattern->stage, &use->how, op, &why)
                           : pattern->rewrite(context, op, &why))
            changed = true;
        else if (notes_refusals && why.message)
            note(why.location, "a pattern skipped %s: %s", op->name, why.message);
    }
    return changed;
}

/* Only each op's own fold: `simplify` would undo patterns, and take loops that scripts count. */
static void fold_and_erase(Op *scope, Op *function)
{
    Ops ops = ops_within(scope);
    for (int i = 0; i < ops.count; i++)
        if (!is_erased(ops.at[i]) && op_parent(ops.at[i])->kind != VECTOR_MASK)
            fold_op(ops.at[i]);
    erase_dead_code(function);
}

static void run_in_function(const Context *context, PatternUses uses, Op *scope, Op *function)
{
    bool changed = true;
    for (int round = 0; changed && round < MAX_ROUNDS && !is_erased(scope); round++) {
        changed = false;
        for (int i = 0; i < uses.count; i++)
            if (!uses.at[i].pattern->on_function)
                changed |= sweep(context, &uses.at[i], scope, round == 0);
        fold_and_erase(scope, function);
        bool has_others = false;
        for (int i = 0; i < uses.count; i++)
            if (uses.at[i].pattern->on_function)
                uses.at[i].pattern->on_function(context, function);
            else
                has_others = true;
        changed |= has_others && round == 0;
    }
}

void run_patterns(const Context *context, PatternUses uses, Op *root)
{
    Context lenient = *context;
    lenient.is_explicit = false;
    Ops functions = functions_round(root);
    for (int i = 0; i < functions.count; i++) {
        Op *function = functions.at[i];
        run_in_function(&lenient, uses, is_within(root, function) ? root : function, function);
    }
}

static bool apply_patterns(Call *call, Op *root)
{
    PatternUses uses = {0};
    for (int i = 0; call->op->regions.count && i < call->op->regions.at[0].ops.count; i++) {
        const ScriptOp *op = call->op->regions.at[0].ops.at[i];
        if (op->binding->apply || op->binding->each || !op->binding->data)
            return definite(call, "%s is no set of patterns", op->name);
        add_patterns(&uses, op->binding->data, op);
    }
    run_patterns(call->context, uses, root);
    if (script_flag(call->op, "apply_cse") && (root = current_op(call, root))) {
        merge_equal_ops(root);
        run_patterns(call->context, uses, root);
    }
    return true;
}

static bool apply_cse(Call *call, Op *root)
{
    merge_equal_ops(root);
    run_patterns(call->context, (PatternUses){0}, root);
    return true;
}

static bool apply_dce(Call *call, Op *root)
{
    (void)call;
    Ops functions = functions_round(root);
    for (int i = 0; i < functions.count; i++)
        erase_dead_code(functions.at[i]);
    return true;
}

static bool apply_licm(Call *call, Op *loop)
{
    if (!has_trait(loop, LOOP))
        return refuse(call->why, loop, "expected a loop");
    hoist_all_invariants(loop);
    return true;
}

static bool simplify_min_max(Call *call, Op *op)
{
    if (op->kind != AFFINE_MIN && op->kind != AFFINE_MAX)
        return refuse(call->why, op, "expected affine.min or affine.max");
    simplify_affine(op);
    return true;
}

const Binding greedy_bindings[] = {
    {"apply_patterns", .attributes = "apply_cse:flag", .format = "`to` $target regions",
     .each = apply_patterns},
    {"apply_cse", .format = "`to` $target", .each = apply_cse},
    {"apply_dce", .format = "`to` $target", .each = apply_dce},
    {"apply_licm", .format = "`to` $target", .each = apply_licm},
    {"affine.simplify_min_max_affine_ops", CONSUMING(simplify_min_max)},
    {0},
};
