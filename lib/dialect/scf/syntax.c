/* Reads and writes the headers of scf's loops, and its lists of regions. */
#include "dialect/scf/syntax.h"

#include "dialect/scf/build.h"

/* `iter_args(%a = %x) -> (T)`, or nothing. */
static void parse_carried(Parser *p, const char *keyword, const char *group, Values *arguments)
{
    Values inits = accept(p, keyword) ? parse_assignments(p, arguments) : NO_VALUES;
    resolve_assignments(p, *arguments, inits, parse_arrow_types(p));
    add_operands(p, group, inits);
}

static void print_carried(Printer *p, const char *keyword, Op *op, Values inits)
{
    if (!inits.count)
        return;
    print(p, " %s", keyword);
    print_assignments(p, op_body(op)->arguments, inits);
    print(p, " -> (%T)", types_of(inits));
}

static void parse_for(Parser *p)
{
    Values arguments = {0};
    Value *index = parse_argument(p);
    PUSH(arguments, index);
    expect(p, "=");
    add_operand(p, "lower", parse_operand(p));
    expect(p, "to");
    add_operand(p, "upper", parse_operand(p));
    expect(p, "step");
    add_operand(p, "step", parse_operand(p));
    parse_carried(p, "iter_args", "inits", &arguments);
    if (accept(p, ":"))
        index->type = parse_type(p);
    add_type(p, "lower", index->type);
    parse_region(p, arguments);
}

static void print_for(Printer *p, Op *op)
{
    print(p, " %v = %v to %v step %v", for_index(op), for_lower(op), for_upper(op), for_step(op));
    print_carried(p, "iter_args", op, for_inits(op));
    if (!is_index(for_index(op)->type))
        print(p, " : %t", for_index(op)->type);
    print_region(p, &op->regions[0], false);
}

static void parse_results(Parser *p)
{
    add_types(p, "values", parse_arrow_types(p));
}

static void print_results(Printer *p, Op *op)
{
    if (op->num_results)
        print(p, " -> (%T)", types_of(op_results(op)));
}

static void parse_while(Parser *p)
{
    Values arguments = {0};
    Values inits = peek(p, "(") ? parse_assignments(p, &arguments) : NO_VALUES;
    expect(p, ":");
    Type *type = parse_signature(p);
    resolve_assignments(p, arguments, inits, function_inputs(type));
    add_operands(p, "inits", inits);
    add_types(p, "values", function_results(type));
    parse_region(p, arguments);
    expect(p, "do");
    parse_region(p, NO_VALUES);
}

static void print_while(Printer *p, Op *op)
{
    Values inits = op_operands(op);
    if (inits.count) {
        print(p, " ");
        print_assignments(p, op_body(op)->arguments, inits);
    }
    print(p, " : %t", function_type(types_of(inits), types_of(op_results(op))));
    print_region(p, &op->regions[0], false);
    print(p, " do");
    print_region(p, &op->regions[1], true);
}

static Values parse_indices(Parser *p)
{
    Values indices = {0};
    FOR_LIST (p, "(", ")")
        PUSH(indices, parse_argument(p));
    return indices;
}

static void parse_parallel(Parser *p)
{
    Values indices = parse_indices(p);
    expect(p, "=");
    add_operands(p, "lower", parse_operands_in(p, "(", ")"));
    expect(p, "to");
    add_operands(p, "upper", parse_operands_in(p, "(", ")"));
    expect(p, "step");
    add_operands(p, "step", parse_operands_in(p, "(", ")"));
    if (accept(p, "init"))
        add_operands(p, "inits", parse_operands_in(p, "(", ")"));
    add_types(p, "inits", parse_arrow_types(p));
    parse_region(p, indices);
}

static void print_parallel(Printer *p, Op *op)
{
    Values inits = operand_group(op, "inits");
    print(p, " (%V) = (%V) to (%V) step (%V)", op_body(op)->arguments, operand_group(op, "lower"),
          operand_group(op, "upper"), operand_group(op, "step"));
    if (inits.count)
        print(p, " init (%V)", inits);
    print_arrow_types(p, types_of(inits));
    print_region(p, &op->regions[0], false);
}

const struct ForallBound forall_bounds[FORALL_BOUNDS] = {
    {"lower", "staticLowerBound"}, {"upper", "staticUpperBound"}, {"step", "staticStep"}};

static void parse_forall_bound(Parser *p, const char *keyword, int bound)
{
    Values values = {0};
    expect(p, keyword);
    Ints constants = parse_mixed(p, "(", ")", &values);
    add_operands(p, forall_bounds[bound].group, values);
    add_attribute(p, forall_bounds[bound].attribute, dense_array_attr(64, constants));
}

static void parse_forall(Parser *p)
{
    Values arguments = parse_indices(p);
    if (peek(p, "in")) {
        parse_forall_bound(p, "in", 1);
        add_attribute(p, "staticLowerBound", dense_array_attr(64, ints_filled(arguments.count, 0)));
        add_attribute(p, "staticStep", dense_array_attr(64, ints_filled(arguments.count, 1)));
    } else {
        parse_forall_bound(p, "=", 0);
        parse_forall_bound(p, "to", 1);
        parse_forall_bound(p, "step", 2);
    }
    parse_carried(p, "shared_outs", "outputs", &arguments);
    parse_region(p, arguments);
}

static void print_forall_bound(Printer *p, Op *op, const char *keyword, int bound)
{
    print(p, " %s (", keyword);
    print_mixed(p, attr_ints(op_attr(op, forall_bounds[bound].attribute)), op_segment(op, bound));
    print(p, ")");
}

static void print_forall(Printer *p, Op *op)
{
    Ints lower = attr_ints(op_attr(op, "staticLowerBound")),
         step = attr_ints(op_attr(op, "staticStep"));
    print(p, " (%V)", (Values){op_body(op)->arguments.at, lower.count, 0});
    if (ints_equal(lower, ints_filled(lower.count, 0)) &&
        ints_equal(step, ints_filled(step.count, 1))) {
        print_forall_bound(p, op, "in", 1);
    } else {
        print_forall_bound(p, op, "=", 0);
        print_forall_bound(p, op, "to", 1);
        print_forall_bound(p, op, "step", 2);
    }
    print_carried(p, "shared_outs", op, operand_group(op, "outputs"));
    print_region(p, &op->regions[0], false);
}

/* The default is written last, but is the first region. */
static void parse_cases(Parser *p)
{
    Region *by_default = add_region(p);
    Ints cases = {0};
    while (accept(p, "case")) {
        PUSH(cases, parse_integer(p));
        parse_region(p, NO_VALUES);
    }
    expect(p, "default");
    parse_region_into(p, by_default, NO_VALUES);
    add_attribute(p, "cases", dense_array_attr(64, cases));
}

static void print_cases(Printer *p, Op *op)
{
    Ints cases = attr_ints(op_attr(op, "cases"));
    for (int i = 0; i < cases.count; i++) {
        print_newline(p);
        print(p, "case %d", cases.at[i]);
        print_region(p, &op->regions[1 + i], false);
    }
    print_newline(p);
    print(p, "default");
    print_region(p, &op->regions[0], false);
}

static void parse_reductions(Parser *p)
{
    for (bool more = assembled_operands(p, "values").count; more; more = accept(p, ","))
        parse_region(p, NO_VALUES);
}

static void print_reductions(Printer *p, Op *op)
{
    for (int i = 0; i < op->num_regions; i++) {
        print(p, i ? "," : "");
        print_region(p, &op->regions[i], true);
    }
}

const Directive scf_directives[] = {
    {"for", parse_for, print_for},
    {"results", parse_results, print_results},
    {"while", parse_while, print_while},
    {"parallel", parse_parallel, print_parallel},
    {"forall", parse_forall, print_forall},
    {"cases", parse_cases, print_cases},
    {"reductions", parse_reductions, print_reductions},
    {0},
};
