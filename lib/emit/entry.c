/* A public function as C sees it: NAME, and its companions such as NAME_with_workspace. */
#include <string.h>

#include "emit/body/printer.h"
#include "ir/syntax.h"
#include "support/intern.h"

/* One of the C functions of an interface, while it is printed. */
typedef struct {
    Printer p;
    const Interface *interface;
    const char *name;
    Strings names, types; /* of its parameters */
    Strings *operands;    /* per argument and then per result: the names of its parts */
} Door;

static Door *new_door(Unit *unit, const Interface *interface, const char *suffix, Returns returns)
{
    Type *signature = interface->entry->signature;
    Door *door = NEW(Door);
    *door = (Door){.p = {.unit = unit,
                         .code = {.globals = &unit->taken},
                         .returns = returns,
                         .is_public = true},
                   .interface = interface,
                   .name = formatted("%s%s", interface->name, suffix),
                   .operands = NEW_ARRAY(Strings, signature->num_inputs + signature->num_results)};
    return door;
}

static const char *add_parameter(Door *door, const char *type, const char *wanted)
{
    PUSH(door->types, type);
    PUSH(door->names, code_name(&door->p.code, wanted));
    return LAST(door->names);
}

static void add_public_parameter(Door *door, int i)
{
    const Interface *interface = door->interface;
    Parameter parameter = interface->parameters.at[i];
    int first = parameter.is_result ? interface->entry->signature->num_inputs : 0;
    PUSH(door->operands[first + parameter.position],
         add_parameter(door, parameter.type, interface->names.at[i]));
}

static void add_weights_parameters(Door *door)
{
    door->p.weights = add_parameter(door, "const void *", door->interface->weights);
    add_parameter(door, "size_t", door->interface->weights_size);
}

static bool has_weights_parameters(const Unit *unit, const Entry *entry)
{
    return unit->weights && !is_c_main(entry->name, entry->signature);
}

static void add_public_parameters(Door *door, bool with_results)
{
    if (has_weights_parameters(door->p.unit, door->interface->entry))
        add_weights_parameters(door);
    for (int i = 0; i < door->interface->parameters.count; i++)
        if (with_results || !door->interface->parameters.at[i].is_result)
            add_public_parameter(door, i);
}

/* The caller's strides count vectors, where those are the elements; the function's count numbers.
 */
static Strings with_scaled_strides(Printer *p, Type *written, Strings names)
{
    if (!is_vector(written->element))
        return names;
    names.at = arena_copy(names.at, (size_t)names.count * sizeof *names.at);
    for (int i = names.count - dynamic_stride_dims(written).count; i < names.count; i++)
        names.at[i] = declare_constant(
            p, "int64_t", names.at[i],
            FILL("$0 * $1", int_literal(element_count(written->element)), names.at[i]));
    return names;
}

static void bind_argument(Door *door, Value *argument, int position)
{
    Printer *p = &door->p;
    Type *type = argument->type, *written = door->interface->entry->signature->signature[position];
    Strings names = door->operands[position];
    if (type->rank == UNRANKED) {
        View bare = {names.at[0], .shift = expr_constant(0), .offset = expr_constant(0)};
        binding_of(p, argument)->view = arena_copy(&bare, sizeof bare);
        binding_of(p, argument)->text = unranked_text(p, argument);
        return;
    }
    if (is_memref(type)) {
        names = with_scaled_strides(p, written, names);
        bind_parts(p, argument, !is_memref(written), false, &names);
        return;
    }
    const char *text = is_vector(type) ? vector_load_text(p->unit->target, type, names.at[0])
                                       : APPLY(scalar_rows(type), "from memory", names.at[0]);
    binding_of(p, argument)->text =
        text == names.at[0] ? text
                            : declare_constant(p, c_type(p->unit, type, NULL), names.at[0], text);
}

/* `test` is a row of the runtime. */
static void check_weights(Door *door, const char *test)
{
    const char *holds = APPLY(runtime_rows(), test, door->p.weights, door->interface->weights_size);
    print_guard(&door->p, FILL("!$0", holds), status_name(STATUS_BAD_WEIGHTS), NULL);
}

static void check_arguments(Door *door)
{
    const Interface *interface = door->interface;
    if (door->p.weights)
        check_weights(door, "has weights");
    Text test = {0};
    for (int i = 0; i < interface->parameters.count; i++)
        if (interface->parameters.at[i].kind == PARAMETER_SIZE)
            text_printf(&test, "%s%s < 0", test.length ? " || " : "", interface->names.at[i]);
    if (test.length)
        print_guard(&door->p, text_finish(&test), status_name(STATUS_BAD_SIZES), NULL);
}

/* Owns the heap, so that the callee may return from anywhere. */
static void print_forwarding(Printer *p, Callee *callee)
{
    const PreparedFunction *function = callee->prepared;
    Types types = function_results(op_attr(function->op, "function_type")->type);
    Values results = ZEROED(Values, types.count);
    for (int i = 0; i < types.count; i++)
        results.at[i] = arena_copy(&(Value){.type = types.at[i]}, sizeof(Value));
    if (function->uses_heap)
        declare_heap(p);
    const char *call = call_text(p, callee, op_body(function->op)->arguments, results);
    const char *status = function->can_fail ? declare_constant(p, "int", "status", call) : NULL;
    if (call && !status)
        print_statement(p, "%s;", call);
    if (function->uses_heap)
        print_statement(p, "%s;", APPLY(runtime_rows(), "release all", p->heap));
    if (status)
        print_guard(p, status, status, NULL);
    print_return(p, results);
}

static void print_body(Door *door, const PreparedFunction *function)
{
    Callee *callee = map_get(&door->p.unit->callees, function);
    if (callee->is_called)
        print_forwarding(&door->p, callee);
    else
        print_function_body(&door->p, function->op);
}

static const char *signature_of(const Door *door, bool is_restricted)
{
    Strings declared = {0};
    for (int i = 0; i < door->names.count; i++) {
        bool restricts = is_restricted && strchr(door->types.at[i], '*');
        PUSH(declared, declarator(door->types.at[i], formatted("%s%s", restricts ? "restrict " : "",
                                                               door->names.at[i])));
    }
    return formatted("%s %s(%s)", door->p.returns == RETURNS_SIZE ? "size_t" : "int", door->name,
                     declared.count ? comma_list(declared) : "void");
}

/* `body` is the function that the door prints, or NULL if it only calls another. */
static void finish(Door *door, const PreparedFunction *body, Text *header)
{
    Unit *unit = door->p.unit;
    bool is_kernel = body && body == door->interface->entry->function;
    const char *signature = signature_of(door, is_kernel && body->has_distinct_arguments);
    text_char(&unit->functions, '\n');
    PublicFunction *function = NEW(PublicFunction);
    *function = (PublicFunction){.name = intern_string(door->name),
                                 .signature = signature_of(door, false),
                                 .types = comma_list(door->types),
                                 .names = door->names,
                                 .location = door->interface->entry->location,
                                 .gives_size = door->p.returns == RETURNS_SIZE,
                                 .needs_target = is_kernel || (body && has_vectors(body->op))};
    PUSH(unit->public_functions, function);
    map_put(&unit->public_by_name, function->name, function);
    code_write(&door->p.code,
               formatted("%s%s%s", function->needs_target ? target_prefix(unit) : "",
                         unit->is_variant ? "static " : "", signature),
               door->names, &unit->functions);
    if (header)
        write_wrapped(header, 0, formatted("%s;", function->signature));
}

/* The name of a dynamic size, which comes after its operand's pointer if the door has that. */
static const char *size_name(const Door *door, QueryInput input)
{
    Type *type = door->interface->entry->signature->signature[input.argument];
    Strings names = door->operands[input.argument];
    int later = dynamic_stride_dims(type).count * (names.count > dynamic_dim_count(type));
    for (int i = input.dim; i < type->rank; i++)
        later += type->shape[i] == DYNAMIC;
    return names.at[names.count - later];
}

static void print_query(Door *door, const Query *query, Text *header)
{
    Values arguments = op_body(query->function->op)->arguments;
    check_arguments(door);
    for (int i = 0; i < query->inputs.count; i++) {
        QueryInput input = query->inputs.at[i];
        if (input.dim < 0)
            bind_argument(door, arguments.at[i], input.argument);
        else
            binding_of(&door->p, arguments.at[i])->index =
                named_leaf(&door->p, size_name(door, input));
    }
    print_body(door, query->function);
    finish(door, query->function, header);
}

static void print_shape(Unit *unit, const Interface *interface, Text *header)
{
    const Entry *entry = interface->entry;
    Door *door = new_door(unit, interface, "_shape", RETURNS_STATUS);
    add_public_parameters(door, false);
    Types results = function_results(entry->signature);
    for (int i = 0; i < results.count; i++)
        for (int j = 0; j < results.at[i]->rank; j++)
            if (results.at[i]->shape[j] == DYNAMIC)
                PUSH(door->p.outputs,
                     add_parameter(door, "int64_t *",
                                   formatted("%s_dim%d", result_name(entry, i), j)));
    print_query(door, &entry->shape, header);
}

/* Returns a call to it. */
static const char *print_workspace_size(Unit *unit, const Interface *interface, Text *header)
{
    const Query *query = &interface->entry->workspace_size;
    Door *door = new_door(unit, interface, "_workspace_size", RETURNS_SIZE);
    if (query->function && takes_weights(unit, query->function))
        add_weights_parameters(door);
    Ints is_needed = ZEROED(Ints, interface->entry->signature->num_inputs);
    for (int i = 0; i < query->inputs.count; i++)
        is_needed.at[query->inputs.at[i].argument] |= query->inputs.at[i].dim < 0;
    for (int i = 0; i < interface->parameters.count; i++) {
        Parameter parameter = interface->parameters.at[i];
        if (!parameter.is_result &&
            (parameter.kind == PARAMETER_SIZE || is_needed.at[parameter.position]))
            add_public_parameter(door, i);
    }
    if (interface->entry->function->has_workspace) {
        print_query(door, query, header);
    } else {
        print_statement(&door->p, "return 0;");
        finish(door, NULL, header);
    }
    return formatted("%s(%s)", door->name, comma_list(door->names));
}

static void print_kernel(Door *door, const char *workspace, Text *header)
{
    const Entry *entry = door->interface->entry;
    Printer *p = &door->p;
    Values arguments = op_body(entry->function->op)->arguments;
    int num_inputs = entry->signature->num_inputs;
    check_arguments(door);
    for (int i = 0; i < num_inputs; i++)
        bind_argument(door, arguments.at[i], i);
    for (int i = 0; i < entry->result_arguments.count; i++) {
        const char *pointer = door->operands[num_inputs + i].at[0];
        if (entry->result_arguments.at[i] < 0)
            PUSH(p->outputs, pointer);
        else
            bind_view(p, arguments.at[entry->result_arguments.at[i]], (View){.pointer = pointer});
    }
    if (workspace) {
        const char *aligned = APPLY(runtime_rows(), "align", workspace);
        bind_view(p, LAST(arguments),
                  (View){.pointer = declare_constant(p, "int8_t *", "scratch", aligned)});
    }
    print_body(door, entry->function);
    finish(door, entry->function, header);
}

static void print_allocating(Door *door, const char *size_call, Text *header)
{
    Printer *p = &door->p;
    const char *bytes = declare_constant(p, "size_t", "bytes", size_call);
    const Query *query = &door->interface->entry->workspace_size;
    if (query->inputs.count || query->function->can_fail)
        print_guard(p, FILL("!$0", bytes), status_name(STATUS_BAD_SIZES), NULL);
    const char *workspace = declare_constant(p, "void *", "workspace", FILL("malloc($0)", bytes));
    print_guard(p, FILL("!$0", workspace), status_name(STATUS_NO_MEMORY), NULL);
    Strings arguments = {door->names.at, door->names.count, 0};
    PUSH(arguments, workspace);
    const char *status = declare_constant(
        p, "int", "status", formatted("%s_with_workspace(%s)", door->name, comma_list(arguments)));
    print_statement(p, "free(%s);", workspace);
    print_statement(p, "return %s;", status);
    finish(door, NULL, header);
}

static void print_weights_check(Unit *unit, const Interface *interface, Text *header)
{
    Door *door = new_door(unit, interface, "_check_weights", RETURNS_STATUS);
    add_weights_parameters(door);
    check_weights(door, "has intact weights");
    print_statement(&door->p, "return 0;");
    finish(door, NULL, header);
}

/* An argument-less @main whose results C's main has no use for. */
static void print_main_caller(Unit *unit, const Interface *interface)
{
    Door *door = new_door(unit, interface, "", RETURNS_STATUS);
    Types results = function_results(interface->entry->signature);
    Strings buffers = {0};
    for (int i = 0; i < results.count; i++) {
        Type *element = element_of(results.at[i]);
        int64_t count = element_count(results.at[i]) * element_count(element);
        PUSH(buffers, code_name(&door->p.code, "result"));
        print_statement(&door->p, "static %s %s[%s];", c_scalar_type(element_of(element)),
                        LAST(buffers), int_literal(count ? count : 1));
    }
    print_statement(&door->p, "return %s(%s);", door->name, comma_list(buffers));
    door->name = "main";
    finish(door, NULL, NULL);
}

/* C passes an unranked memref as a bare pointer, which is enough if nothing asks for its shape. */
static bool is_bare_pointer(const Entry *entry, int position)
{
    if (position >= entry->signature->num_inputs ||
        !is_memref(entry->signature->signature[position]))
        return false;
    FOR_USES (use, op_body(entry->function->op)->arguments.at[position])
        if (use->user->kind != MEMREF_REINTERPRET_CAST &&
            use->user->kind != MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX)
            return false;
    return true;
}

static bool check_signature(Unit *unit, const Entry *entry)
{
    Type *signature = entry->signature;
    for (int i = 0; i < signature->num_inputs + signature->num_results; i++) {
        Type *type = signature->signature[i];
        if ((type->rank == UNRANKED && !is_bare_pointer(entry, i)) ||
            !is_scalar(element_of(element_of(type))))
            unit_fail(unit, entry->location,
                      "a public function cannot take or return %s in C; give it a ranked type of "
                      "numbers, or make the function private",
                      type_text(type));
    }
    if (takes_weights(unit, entry->function) && !has_weights_parameters(unit, entry))
        unit_fail(
            unit, entry->location,
            "C's main cannot be given the weights; rename this function, or leave out --weights");
    return !unit->has_failed;
}

static void print_doors(Unit *unit, const Interface *interface, Text *header)
{
    const Entry *entry = interface->entry;
    bool has_workspace = entry->function->has_workspace;
    Door *plain = new_door(unit, interface, "", RETURNS_STATUS);
    Door *given = new_door(unit, interface, "_with_workspace", RETURNS_STATUS);
    add_public_parameters(plain, true);
    add_public_parameters(given, true);
    const char *workspace = add_parameter(given, "void *", "workspace");
    Text others = {0};
    if (!has_workspace)
        print_kernel(plain, NULL, header);
    if (!has_workspace && is_c_main(entry->name, entry->signature))
        return;
    if (entry->shape.function)
        print_shape(unit, interface, &others);
    const char *size_call = print_workspace_size(unit, interface, &others);
    if (has_workspace) {
        print_kernel(given, workspace, &others);
        print_allocating(plain, size_call, header);
    } else {
        print_statement(&given->p, "return %s(%s);", plain->name, comma_list(plain->names));
        finish(given, NULL, &others);
    }
    if (plain->p.weights)
        print_weights_check(unit, interface, &others);
    if (header)
        text_add(header, others.bytes);
    text_free(&others);
}

void print_interface(Unit *unit, Interface *interface, Text *header)
{
    const Entry *entry = interface->entry;
    if (!check_signature(unit, entry))
        return;
    name_parameters(unit, interface);
    bool is_main = is_c_main(entry->name, entry->signature);
    if (!is_main) {
        text_add(header, "\n/*\n");
        describe_interface(interface, header);
        if (strcmp(interface->name, entry->name) != 0)
            text_printf(header, " * In C it is called %s.\n", interface->name);
        if (entry->function->uses_heap)
            text_add(header, " * It calls the allocator even when it is given a workspace.\n");
        text_add(header, " */\n");
    }
    print_doors(unit, interface, is_main ? NULL : header);
    if (!is_main && !strcmp(entry->name, "main") && !entry->signature->num_inputs &&
        !entry->shape.function && !unit->weights)
        print_main_caller(unit, interface);
}
