/* The func dialect: functions, calls and returns. */

#include "dialect/ops.h"
#include "ir/syntax/format.h"

static const char *const visibilities[] = {"private", "public", "nested"};

/* The inputs or the results of a signature. */
typedef struct {
    Types types;
    Attrs dictionaries; /* empty until one slot has attributes */
} Slots;

static void pad_dictionaries(Slots *slots, int count)
{
    while (slots->dictionaries.count < count)
        PUSH(slots->dictionaries, dictionary_attr(NULL, 0));
}

static void parse_slot(Parser *p, Slots *slots)
{
    PUSH(slots->types, parse_type(p));
    if (peek(p, "{")) {
        pad_dictionaries(slots, slots->types.count - 1);
        PUSH(slots->dictionaries, parse_attribute(p));
    }
    skip_location(p);
}

static void add_dictionaries(Parser *p, const char *name, Slots *slots)
{
    if (!slots->dictionaries.count)
        return;
    pad_dictionaries(slots, slots->types.count);
    add_attribute(p, name, array_attr(slots->dictionaries));
}

/* Returns the inputs' names; a declaration may have none. */
static Values parse_inputs(Parser *p, Slots *inputs)
{
    Values arguments = {0};
    FOR_LIST (p, "(", ")") {
        bool is_named = inputs->types.count ? arguments.count > 0 : peek(p, "%");
        if (is_named) {
            PUSH(arguments, parse_argument(p));
            expect(p, ":");
        }
        parse_slot(p, inputs);
        if (is_named)
            LAST(arguments)->type = LAST(inputs->types);
    }
    return arguments;
}

static void parse_results(Parser *p, Slots *results)
{
    if (!peek(p, "(")) {
        PUSH(results->types, parse_type(p));
        return;
    }
    FOR_LIST (p, "(", ")")
        parse_slot(p, results);
}

static void parse_function(Parser *p)
{
    for (int i = 0; i < COUNT_OF(visibilities); i++)
        if (accept(p, visibilities[i]))
            add_attribute(p, "sym_visibility", string_attr(visibilities[i]));
    add_attribute(p, "sym_name", string_attr(parse_symbol_name(p)));
    Slots inputs = {0}, results = {0};
    Values arguments = parse_inputs(p, &inputs);
    if (accept(p, "->"))
        parse_results(p, &results);
    add_attribute(p, "function_type", type_attr(function_type(inputs.types, results.types)));
    add_dictionaries(p, "arg_attrs", &inputs);
    add_dictionaries(p, "res_attrs", &results);
    parse_attr_dict_with_keyword(p);
    if (peek(p, "{"))
        parse_region(p, arguments);
}

/* `names` and `dictionaries` may be NULL. */
static void print_slots(Printer *p, Types types, Value **names, Attr *dictionaries)
{
    print(p, "(");
    for (int i = 0; i < types.count; i++) {
        print(p, i ? ", " : "");
        if (names)
            print(p, "%v: ", names[i]);
        print(p, "%t", types.at[i]);
        if (dictionaries && dictionaries->items[i]->count)
            print(p, " %a", dictionaries->items[i]);
    }
    print(p, ")");
}

static Type *signature_of(const Op *function)
{
    return op_attr(function, "function_type")->type;
}

static void print_function(Printer *p, Op *op)
{
    Attr *visibility = op_attr(op, "sym_visibility"), *result_attrs = op_attr(op, "res_attrs");
    Type *type = signature_of(op);
    Block *body = op_body(op);
    if (visibility)
        print(p, " %s", visibility->text);
    print(p, " %@", op_attr(op, "sym_name")->text);
    print_slots(p, function_inputs(type), body ? body->arguments.at : NULL,
                op_attr(op, "arg_attrs"));
    if (result_attrs) {
        print(p, " -> ");
        print_slots(p, function_results(type), NULL, result_attrs);
    } else {
        print_arrow_types(p, function_results(type));
    }
    print_attr_dict_with_keyword(p, op);
    if (body)
        print_region(p, &op->regions[0], false);
}

static const Directive directives[] = {{"function", parse_function, print_function}, {0}};

static bool drop_if_all_empty(Op *op, const char *name, Diagnostic *error)
{
    Attr *list = op_attr(op, name);
    bool all_empty = true;
    for (int i = 0; list && i < list->count; i++) {
        REQUIRE(list->items[i]->kind == ATTR_DICTIONARY, "needs '%s' to hold dictionaries", name);
        all_empty &= !list->items[i]->count;
    }
    if (all_empty)
        set_attr(op, name, NULL);
    return true;
}

static bool normalize_function(Op *op, Diagnostic *error)
{
    return drop_if_all_empty(op, "arg_attrs", error) && drop_if_all_empty(op, "res_attrs", error);
}

static bool verify_exits(const Op *function, Diagnostic *error)
{
    FOR_BLOCKS (block, &function->regions[0]) {
        const Op *op = block->last;
        REQUIRE(op->kind == FUNC_RETURN || op->num_successors,
                "cannot end a function; use 'return' or a branch");
    }
    return true;
}

static bool verify_function(Op *op, Diagnostic *error)
{
    Type *type = signature_of(op);
    Attr *argument_attrs = op_attr(op, "arg_attrs"), *result_attrs = op_attr(op, "res_attrs");
    REQUIRE(type->kind == TYPE_FUNCTION, "needs a function type, not %s", type_text(type));
    REQUIRE(!argument_attrs || argument_attrs->count == type->num_inputs,
            "needs one entry of 'arg_attrs' for each argument");
    REQUIRE(!result_attrs || result_attrs->count == type->num_results,
            "needs one entry of 'res_attrs' for each result");
    if (!verify_parent(op, error, BUILTIN_MODULE))
        return false;
    Attr *visibility = op_attr(op, "sym_visibility");
    REQUIRE(op_body(op) || (visibility && visibility != string_attr("public")),
            "has no body, so it must be private: write 'func.func private'");
    return !op_body(op) || (verify_value_types(op, error, "named arguments", op_body(op)->arguments,
                                               function_inputs(type)) &&
                            verify_exits(op, error));
}

static bool verify_call(Op *op, Diagnostic *error)
{
    Attr *symbol = op_attr(op, "callee");
    Op *callee = symbol->count ? NULL : verified_symbol(op, symbol);
    REQUIRE(callee && callee->kind == FUNC_FUNC && signature_of(callee)->kind == TYPE_FUNCTION,
            "calls %s, which is no function of this module; define or declare it",
            attr_text(symbol));
    Type *type = signature_of(callee);
    return verify_value_types(op, error, "arguments", op_operands(op), function_inputs(type)) &&
           verify_value_types(op, error, "results", op_results(op), function_results(type));
}

static bool verify_return(Op *op, Diagnostic *error)
{
    return verify_parent(op, error, FUNC_FUNC) &&
           verify_value_types(op, error, "operands", op_operands(op),
                              function_results(signature_of(op_parent(op))));
}

#define OP DEFINE_OP
#include "dialect/func/ops.def"
