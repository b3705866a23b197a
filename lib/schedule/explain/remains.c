/* Asks the vectorizer and the emitter themselves, on copies, what they would leave scalar. */
#include <string.h>

#include "analysis/work.h"
#include "emit/prepare/prepare.h"
#include "schedule/explain/explain.h"
#include "transform/vectorize/vectorize.h"

static VEC(Diagnostic) remarks;
static Map is_remarked; /* copies of an op share its location, and are mentioned once */

static void remark(Location location, const char *message)
{
    const char *key = formatted("%p %s", (const void *)location, message);
    if (!map_get_int(&is_remarked, key))
        PUSH(remarks, (Diagnostic){location, message});
    map_put_int(&is_remarked, key, true);
}

static void overhear(const Diagnostic *diagnostic)
{
    if (strstr(diagnostic->message, "stays scalar") ||
        strstr(diagnostic->message, "lanes at a time"))
        remark(diagnostic->location, diagnostic->message);
}

/* Returns how many it takes. */
static int try_vectorizing(const Context *context, Op *module)
{
    Ops ops = ops_within(module);
    int taken = 0;
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        Diagnostic why = {0};
        if (is_erased(op))
            continue;
        if (op->kind == LINALG_SOFTMAX)
            remark(op->location,
                   "linalg.softmax stays scalar: 'ir-rewrite --do decompose-interface' "
                   "has to take it apart first");
        else if (has_vector_form(op) && vectorize_any(context, op, (VectorStyle){0}, &why))
            taken++;
        else if (has_vector_form(op))
            remark(op->location, formatted("%s stays scalar: %s", op->name, why.message));
    }
    return taken;
}

static bool computes_only_scalars(const Op *loop)
{
    Ops ops = ops_within(loop);
    bool computes = false;
    for (int i = 0; i < ops.count; i++) {
        if (ops.at[i]->num_results && is_vector(result(ops.at[i], 0)->type))
            return false;
        computes |= flops_of_op(ops.at[i]) > 0;
    }
    return computes;
}

static void remark_on_scalar_loops(const Op *module)
{
    Ops ops = ops_within(module);
    for (int i = 0; i < ops.count; i++)
        if (counters_of(ops.at[i]).count && is_innermost(ops.at[i]) &&
            computes_only_scalars(ops.at[i]))
            remark(ops.at[i]->location, "this loop stays scalar: it is written in scalars, and "
                                        "ir-vectorize takes linalg ops, not loops");
}

void write_scalar_remains(Text *out, const Context *context, const Op *module)
{
    if (!context->target->vector_bits) {
        text_printf(out, "Everything stays scalar: %s has no vectors.\n", context->target->name);
        return;
    }
    Diagnostic error;
    on_note(overhear);
    int waiting = try_vectorizing(context, clone_module(module));
    remark_on_scalar_loops(module);
    if (!prepare_module(clone_module(module), context->target, context->fp, &(PreparedModule){0},
                        &error))
        remark(error.location, formatted("this cannot become C: %s", error.message));
    on_note(NULL);
    if (waiting)
        text_printf(out, "%d op%s scalar only until ir-vectorize has run.\n", waiting,
                    waiting > 1 ? "s are" : " is");
    else if (!remarks.count)
        text_add(out, "Nothing stays scalar.\n");
    for (int i = 0; i < remarks.count; i++)
        render_diagnostic(out, &remarks.at[i], "note", "ir-explain", false);
}
