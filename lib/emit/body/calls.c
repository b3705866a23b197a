/* Calls, and the ways out of a function. */
#include "emit/body/printer.h"
#include "emit/names.h"

const char *call_text(Printer *p, Callee *callee, Values arguments, Values results)
{
    const PreparedFunction *prepared = callee->prepared;
    bool has_body = op_body(prepared->op);
    if (has_body && !callee->is_declared) {
        write_wrapped(&p->unit->prototypes, 0, formatted("%s;", callee_signature(p->unit, callee)));
        callee->is_declared = true;
    }
    Strings texts = {0};
    if (prepared->uses_heap)
        PUSH(texts, p->heap);
    if (takes_weights(p->unit, prepared))
        PUSH(texts, p->weights);
    for (int i = 0; i < arguments.count; i++) {
        if (callee->is_runner && is_memref(arguments.at[i]->type))
            PUSH(texts, unranked_text(p, arguments.at[i]));
        else
            add_parts(p, arguments.at[i], !prepared->is_written.at[i],
                      has_body && p->unit->keeps_offsets, &texts);
    }
    for (int i = 0; !returns_value(callee) && i < results.count; i++) {
        Strings names = declare_variables(p, VALUES(results.at[i]), NULL);
        bind_variables(p, VALUES(results.at[i]), names);
        for (int j = 0; j < names.count; j++)
            PUSH(texts, formatted("&%s", names.at[j]));
    }
    flush_pending(p);
    const char *call = formatted("%s(%s)", callee->name, comma_list(texts));
    if (!returns_value(callee))
        return call;
    Strings names = {0};
    PUSH(names, code_name(&p->code, wanted_name(results.at[0])));
    const char *type = parts_of(p->unit, results.at[0]->type, false, false, NULL).at[0].type;
    code_call(&p->code, declarator(type, names.at[0]), names.at[0], call);
    bind_variables(p, results, names);
    return NULL;
}

Callee *callee_of_call(Printer *p, const Op *call)
{
    return map_get(&p->unit->callees,
                   map_get(&p->unit->module.by_name, op_attr(call, "callee")->text));
}

void declare_heap(Printer *p)
{
    const char *heap = code_name(&p->code, "heap");
    code_declaration(&p->code, heap, FILL("struct ir_block $0 = {&$0, &$0};", heap));
    p->heap = formatted("&%s", heap);
}

void print_call(Printer *p, Op *call)
{
    Callee *callee = callee_of_call(p, call);
    const char *text = call_text(p, callee, op_operands(call), op_results(call));
    if (text && callee->prepared->can_fail) {
        const char *status = declare_constant(p, "int", "status", text);
        print_guard(p, status, status, NULL);
    } else if (text) {
        print_statement(p, "%s;", text);
    }
}

static void print_public_result(Printer *p, const char *pointer, Value *value)
{
    if (is_vector(value->type))
        print_statement(
            p, "%s;",
            vector_store_text(p->unit->target, value->type, pointer, simple_text_of(p, value)));
    else
        print_statement(p, "*%s = %s;", pointer,
                        APPLY(scalar_rows(value->type), "to memory", text_of(p, value)));
}

void print_return(Printer *p, Values results)
{
    if (p->returns == RETURNS_VALUE) {
        print_statement(p, "return %s;", texts_of(p, results).at[0]);
        return;
    }
    if (p->returns == RETURNS_SIZE) {
        /* The workspace may start anywhere, and is used from its first aligned byte. */
        Expr *bytes = expr_of(p, results.at[0]);
        guard_size(p, bytes);
        Expr *padded = expr_is(bytes, 0) ? bytes : expr_plus(bytes, WORKSPACE_ALIGNMENT - 1);
        print_statement(p, "return %s;",
                        FILL(expr_is_constant(padded) ? "$0" : "(size_t)$0", expr_text(p, padded)));
        return;
    }
    for (int i = 0; p->is_public && i < results.count; i++)
        print_public_result(p, p->outputs.at[i], results.at[i]);
    Strings texts = p->is_public ? (Strings){0} : texts_of(p, results);
    for (int i = 0; i < texts.count; i++)
        print_statement(p, "*%s = %s;", p->outputs.at[i], texts.at[i]);
    if (p->returns == RETURNS_STATUS)
        print_statement(p, "return 0;");
}

void print_guard(Printer *p, const char *condition, const char *status, const char *reason)
{
    flush_pending(p);
    if (reason && *reason)
        print_statement(p, "/* %s */", comment_text(reason));
    code_open(&p->code, formatted("if (%s)", condition));
    print_statement(p, "return %s;", p->returns == RETURNS_SIZE ? "0" : status);
    code_close(&p->code);
}
