#include "schedule/driver.h"

#include "ir/syntax.h"
#include "transform/canonicalize/simplify.h"
#include "transform/common/tags.h"

/* Without a module they are only checked. */
static bool resolve_matchers(const StepCall *call, Op *module, Diagnostic *error)
{
    for (const Option *option = call->step->options; option && option->field; option++) {
        if (option->kind != OPTION_MATCHER)
            continue;
        Matcher *matcher = (Matcher *)((char *)call->options + option->offset);
        if (matcher->keys && !resolve_matcher(matcher, call->match->func, module, error))
            return fail(error, error->location, "in '%s': %s", option_key(option), error->message);
    }
    return true;
}

bool check_step(StepCall *call, Diagnostic *error)
{
    call->row = choose_row(call->step, call->options, call->match->set_tag != NULL, error);
    return call->row && check_match(call->match, error) && resolve_matchers(call, NULL, error) &&
           (!call->step->check || call->step->check(call->options, error));
}

static bool apply_tagged(const StepCall *call, const Context *context, Op *op, Diagnostic *why)
{
    if (!call->match->set_tag || (call->row->prepare && context->is_explicit))
        return call->row->apply(context, op, call->options, why);
    Attr *tag = op_attr(op, "ir.tag");
    set_tag(op, call->match->set_tag);
    if (call->row->apply(context, op, call->options, why))
        return true;
    set_attr(op, "ir.tag", tag);
    return false;
}

/* `changed` gets each function once: the ops of one function are adjacent in `ops`. */
static bool apply_to_each(const StepCall *call, const Context *context, Ops ops, Ops *changed,
                          Diagnostic *error)
{
    Diagnostic first_refusal = {0};
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[call->row->last_first ? ops.count - 1 - i : i];
        if (is_erased(op))
            continue;
        Op *function = function_holding(op);
        if (apply_tagged(call, context, op, error)) {
            note(op->location, "applied %s to %s", call->step->name, op->name);
            if (function && (!changed->count || LAST(*changed) != function))
                PUSH(*changed, function);
        } else if (context->is_explicit) {
            return false;
        } else {
            note(error->location, "%s skipped %s: %s", call->step->name, op->name, error->message);
            first_refusal = first_refusal.message ? first_refusal : *error;
        }
    }
    /* A function has ops of all sorts, so naming one demands only that some op in it fits. */
    if (changed->count || !first_refusal.message || !call->match->func ||
        !has_options(call->step, call->options))
        return true;
    *error = first_refusal;
    return false;
}

/* A refusal of a named op ends the run, so these tags never need to be taken back. */
static bool prepare(const StepCall *call, const Context *context, Ops *ops, Diagnostic *error)
{
    if (!call->row->prepare)
        return true;
    for (int i = 0; call->match->set_tag && context->is_explicit && i < ops->count; i++)
        set_tag(ops->at[i], call->match->set_tag);
    return call->row->prepare(context, ops, call->options, error);
}

static bool select_for(const StepCall *call, Op *module, Context *context, Ops *ops,
                       Diagnostic *error)
{
    if (!resolve_context(module, context, error))
        return false;
    context->shared = NEW(Map);
    context->is_explicit = is_explicit_match(call->match);
    return select_ops(call->match, call->row, call->options, context, module, ops, error) &&
           prepare(call, context, ops, error);
}

bool list_step(const StepCall *call, Op *module, Text *listing, Diagnostic *error)
{
    Ops ops = {0};
    if (!select_for(call, module, &(Context){0}, &ops, error))
        return false;
    for (int i = 0; i < ops.count; i++) {
        note(ops.at[i]->location, "matched %s", ops.at[i]->name);
        if (listing)
            print_op(listing, ops.at[i]);
    }
    return true;
}

bool run_step(StepCall *call, Op *module, Diagnostic *error)
{
    if (!call->row->apply)
        return list_step(call, module, NULL, error);
    const Step *step = call->step;
    Context context;
    Ops ops = {0}, changed = {0};
    if (!select_for(call, module, &context, &ops, error) ||
        !resolve_matchers(call, module, error) ||
        !apply_to_each(call, &context, ops, &changed, error))
        return false;
    call->has_applied = changed.count > 0;
    if (!ops.count) {
        note(NULL, "%s found no op that it fits", step->name);
        return true;
    }
    if (call->row->finish && !call->row->finish(&context, module, call->options, error))
        return false;
    for (int i = 0; !call->row->skips_cleanup && i < changed.count; i++)
        simplify(changed.at[i]);
    normalize_module(module);
    return verify_module(module, error) ||
           fail(error, error->location, "%s made invalid IR, which is a bug to report: %s",
                step->name, error->message);
}
