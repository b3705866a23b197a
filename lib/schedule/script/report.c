/* The ops that show, check or label the payload. */
#include <string.h>

#include "ir/syntax.h"
#include "schedule/script/interpreter.h"

static void print_text(const Call *call, Text *text)
{
    call->interpreter->options.print(text->bytes);
    text_free(text);
}

static bool apply_print(Call *call)
{
    const char *name = script_string(call->op, "name");
    Ops ops = payload_ops(call, "target");
    bool is_whole = !call->op->operands.count;
    if (is_whole)
        PUSH(ops, call->module);
    Text text = {0};
    text_printf(&text, "[[[ IR printer: %s%s%s]]]\n", name ? name : "", name ? " " : "",
                is_whole ? "top-level " : "");
    normalize_module(call->module);
    for (int i = 0; i < ops.count; i++) {
        if (script_flag(call->op, "skip_regions") && ops.at[i]->num_regions)
            text_printf(&text, "%s {...}\n", ops.at[i]->name);
        else
            print_op(&text, ops.at[i]);
    }
    print_text(call, &text);
    return true;
}

static void remark(const Call *call, Location location, const char *message)
{
    Text text = {0};
    render_diagnostic(&text, &(Diagnostic){location, message}, "remark", "ir-transform", false);
    print_text(call, &text);
}

static bool apply_remark(Call *call)
{
    const Handle *handle = call->op->operands.at[0];
    if (handle->kind == PARAMETER)
        return definite(call, "%s is a parameter; use transform.debug.emit_param_as_remark",
                        handle->name);
    for (int i = 0; i < handle->items.count; i++) {
        const void *item = handle->items.at[i];
        const Op *op = handle->kind == VALUE_HANDLE ? owner_of(item) : item;
        remark(call, op->location, script_string(call->op, "message"));
    }
    return true;
}

static bool apply_param_remark(Call *call)
{
    const char *message = script_string(call->op, "message");
    Attrs params = payload_params(call, "param");
    Text text = {0};
    text_printf(&text, "%s%s", message ? message : "", message ? " " : "");
    for (int i = 0; i < params.count; i++)
        text_printf(&text, "%s%s", i ? ", " : "", attr_text(params.at[i]));
    message = text_finish(&text);
    Ops anchors = payload_ops(call, "anchor");
    for (int i = 0; i < anchors.count; i++)
        remark(call, anchors.at[i]->location, message);
    if (!handles_of(call->op, "anchor").count)
        remark(call, call->op->location, message);
    return true;
}

static bool apply_verify(Call *call)
{
    normalize_module(call->module);
    return verify_module(call->module, call->why) ||
           definite(call, "the payload is not valid: %s", call->why->message);
}

/* Setting an attribute that the op's row lists, or a module's target or mode, could change what it
 * computes. */
static bool is_inherent_attribute(const Op *op, const char *name)
{
    if (op->kind == BUILTIN_MODULE && !strncmp(name, "ir.", strlen("ir.")))
        return true;
    const char *listed = op->info->attributes ? op->info->attributes : "";
    for (const char *at = listed; (at = strstr(at, name)); at++)
        if ((at == listed || strchr(" ,", at[-1])) && at[strlen(name)] &&
            strchr("?:", at[strlen(name)]))
            return true;
    return !strcmp(name, "operandSegmentSizes");
}

static bool annotate(Call *call, Op *op)
{
    const char *name = script_string(call->op, "name");
    Handles param = handles_of(call->op, "param");
    Items values = param.count ? param.at[0]->items : LIST(Items, const void *, unit_attr());
    int targets = call->op->operands.at[0]->items.count;
    if (values.count != 1 && values.count != targets)
        return silenceable(call, "%s holds %d values, for %d ops", param.at[0]->name, values.count,
                           targets);
    if (!*name || is_inherent_attribute(op, name))
        return refuse(call->why, op, "'%s' is no name for an annotation of it; choose another",
                      name);
    set_attr(op, name, values.at[call->target_index % values.count]);
    return true;
}

const Binding report_bindings[] = {
    {"print", .operands = "target:op?", .attributes = "name:string skip_regions:flag",
     .only_reads = true, .apply = apply_print},
    {"debug.emit_remark_at", .operands = "target:any", .attributes = "message:string!",
     .format = "$target `,` $message", .only_reads = true, .apply = apply_remark},
    {"debug.emit_param_as_remark", .operands = "param:param anchor:op?",
     .attributes = "message:string", .format = "$param (`,` $message)? (`at` $anchor)?",
     .only_reads = true, .apply = apply_param_remark},
    {"verify", .only_reads = true, .apply = apply_verify},
    {"annotate", .operands = "target:op param:param?", .attributes = "name:string!",
     .format = "$target $name attr-dict (`=` $param)?", .only_reads = true, .each = annotate},
    {0},
};
