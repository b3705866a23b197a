/* The functions that other functions in the file call. */
#include "emit/body/printer.h"

static Type *type_of(const Callee *callee)
{
    return op_attr(callee->prepared->op, "function_type")->type;
}

bool takes_weights(const Unit *unit, const PreparedFunction *function)
{
    return unit->weights && function->uses_weights;
}

bool returns_value(const Callee *callee)
{
    Types results = function_results(type_of(callee));
    return !callee->prepared->can_fail && results.count == 1 && !is_memref(results.at[0]);
}

typedef struct {
    Strings names, declared;
} ParameterList;

static void add_parameters(Printer *p, ParameterList *list, Parts parts, const char *wanted,
                           const char *qualifier)
{
    for (int i = 0; i < parts.count; i++) {
        const char *name = code_name(&p->code, formatted("%s%s", wanted, parts.at[i].suffix));
        PUSH(list->names, name);
        PUSH(list->declared,
             declarator(parts.at[i].type,
                        formatted("%s%s", i && *qualifier != '*' ? "" : qualifier, name)));
    }
}

/* Names the parameters in `p`, and returns the signature. */
static const char *begin_callee(Printer *p, const Callee *callee, ParameterList *list)
{
    const PreparedFunction *prepared = callee->prepared;
    const Block *body = op_body(prepared->op);
    Location location = prepared->op->location;
    Types inputs = function_inputs(type_of(callee)), results = function_results(type_of(callee));
    bool with_offsets = body && p->unit->keeps_offsets;
    if (prepared->uses_heap) {
        add_parameters(p, list, LIST(Parts, Part, {"struct ir_block *", ""}), "heap", "");
        p->heap = LAST(list->names);
    }
    if (takes_weights(p->unit, prepared)) {
        add_parameters(p, list, LIST(Parts, Part, {"const void *", ""}), "weights", "");
        p->weights = LAST(list->names);
    }
    for (int i = 0; i < inputs.count; i++) {
        Value *argument = body ? body->arguments.at[i] : NULL;
        bool is_const = !prepared->is_written.at[i];
        bool is_distinct = body && prepared->has_distinct_arguments && is_memref(inputs.at[i]) &&
                           inputs.at[i]->rank != UNRANKED;
        int first = list->names.count;
        add_parameters(p, list, parts_of(p->unit, inputs.at[i], is_const, with_offsets, location),
                       argument && argument->name ? argument->name : formatted("arg%d", i),
                       is_distinct ? "restrict " : "");
        Strings own = {list->names.at + first, list->names.count - first, 0};
        if (argument)
            bind_parts(p, argument, is_const, with_offsets, &own);
    }
    int first_output = list->names.count;
    for (int i = 0; !returns_value(callee) && i < results.count; i++)
        add_parameters(p, list,
                       parts_of(p->unit, results.at[i], false, p->unit->keeps_offsets, location),
                       formatted("result%d", i), "*");
    for (int i = first_output; i < list->names.count; i++)
        PUSH(p->outputs, list->names.at[i]);

    p->returns = returns_value(callee) ? RETURNS_VALUE
                 : prepared->can_fail  ? RETURNS_STATUS
                                       : RETURNS_NOTHING;
    const char *type = returns_value(callee) ? c_type(p->unit, results.at[0], location)
                       : prepared->can_fail  ? "int"
                                             : "void";
    return formatted("%s%s %s %s(%s)", body ? target_prefix(p->unit) : "",
                     !body                ? "extern"
                     : prepared->is_layer ? "__attribute__((noinline)) static"
                                          : "static",
                     type, callee->name, list->names.count ? comma_list(list->declared) : "void");
}

const char *callee_signature(Unit *unit, const Callee *callee)
{
    Printer p = {.unit = unit, .code = {.globals = &unit->taken}};
    return begin_callee(&p, callee, &(ParameterList){0});
}

void print_callee(Unit *unit, Callee *callee)
{
    Printer p = {.unit = unit, .code = {.globals = &unit->taken}};
    ParameterList list = {0};
    const char *signature = begin_callee(&p, callee, &list);
    callee->is_declared = true;
    print_function_body(&p, callee->prepared->op);
    text_char(&unit->functions, '\n');
    code_write(&p.code, signature, list.names, &unit->functions);
}
