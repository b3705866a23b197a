/* Choices, and regions of several blocks, which become labels and gotos. */
#include "emit/body/printer.h"

typedef struct {
    const char *label;
    Strings variables; /* of the arguments */
} Destination;

typedef struct {
    Map destinations; /* by block */
    Destination exit; /* of an scf.execute_region; it has a label once something jumps there */
} Flow;

static Strings declare_results(Printer *p, const Op *op)
{
    Strings names = declare_variables(p, op_results(op), NULL);
    bind_variables(p, op_results(op), names);
    return names;
}

static void print_arm(Printer *p, const Region *region, Strings results)
{
    print_block(p, region->first);
    assign_variables(p, results, op_operands(region->first->last));
    flush_pending(p);
}

/* Opens the first of a chain of tests, or else the next. A NULL condition is the last `else`. */
static void open_arm(Printer *p, bool is_first, const char *condition)
{
    flush_pending(p);
    if (is_first)
        code_open(&p->code, condition ? formatted("if (%s)", condition) : "");
    else
        code_reopen(&p->code, condition ? formatted("else if (%s)", condition) : "else");
}

void print_if(Printer *p, Op *op)
{
    const char *condition = text_of(p, operand(op, 0));
    Strings results = declare_results(p, op);
    for (int i = 0; i < 2 && op->regions[i].first; i++) {
        open_arm(p, !i, i ? NULL : condition);
        print_arm(p, &op->regions[i], results);
    }
    code_close(&p->code);
}

void print_index_switch(Printer *p, Op *op)
{
    const char *selector = simple_text_of(p, operand(op, 0));
    Strings results = declare_results(p, op);
    Ints cases = attr_ints(op_attr(op, "cases"));
    for (int i = 0; i <= cases.count; i++) {
        bool is_default = i == cases.count;
        open_arm(p, !i, is_default ? NULL : FILL("$0 == $1", selector, int_literal(cases.at[i])));
        print_arm(p, &op->regions[is_default ? 0 : i + 1], results);
    }
    code_close(&p->code);
}

static void print_jump(Printer *p, const Destination *to, Values arguments)
{
    assign_variables(p, to->variables, arguments);
    print_statement(p, "goto %s;", to->label);
}

/* The test for successor `i` of a cf.cond_br or cf.switch, other than the default one. */
static const char *branch_condition(const Op *op, int i, const char *flag)
{
    if (op->kind == CF_COND_BR)
        return flag;
    Bits bits = attr_element(op_attr(op, "case_values"), i - 1);
    return FILL("$0 == $1", flag, literal(operand(op, 0)->type, bits));
}

static void print_branch(Printer *p, const Flow *flow, const Op *op)
{
    int fallback = op->kind == CF_COND_BR;
    const char *flag = op->kind == CF_BR        ? NULL
                       : op->kind == CF_COND_BR ? text_of(p, operand(op, 0))
                                                : simple_text_of(p, operand(op, 0));
    Values by_default = {0};
    for (int i = 0, next = flag != NULL; i < op->num_successors; i++) {
        Values arguments = operand_range(op, next, op->successors[i]->arguments.count);
        next += arguments.count;
        if (i == fallback) {
            by_default = arguments;
            continue;
        }
        open_arm(p, true, branch_condition(op, i, flag));
        print_jump(p, map_get(&flow->destinations, op->successors[i]), arguments);
        code_close(&p->code);
    }
    print_jump(p, map_get(&flow->destinations, op->successors[fallback]), by_default);
}

/* The blocks that can be reached, each after those that it is always reached through. */
static BlockList in_flow_order(const Region *region)
{
    BlockList path = {0}, finished = {0};
    Map visits = {0};
    PUSH(path, region->first);
    map_put_int(&visits, region->first, 1);
    while (path.count) {
        const Op *end = LAST(path)->last;
        int64_t visit = map_get_int(&visits, LAST(path));
        map_put_int(&visits, LAST(path), visit + 1);
        Block *next =
            visit <= end->num_successors ? end->successors[end->num_successors - visit] : NULL;
        if (!next) {
            PUSH(finished, path.at[--path.count]);
        } else if (!map_get_int(&visits, next)) {
            map_put_int(&visits, next, 1);
            PUSH(path, next);
        }
    }
    while (finished.count)
        PUSH(path, finished.at[--finished.count]);
    return path;
}

static void print_terminator(Printer *p, Flow *flow, const Op *op, bool is_last)
{
    if (op->num_successors) {
        print_branch(p, flow, op);
    } else if (op->kind == FUNC_RETURN) {
        print_return(p, op_operands(op));
        if (p->returns == RETURNS_NOTHING && !is_last)
            print_statement(p, "return;");
    } else if (is_last) {
        assign_variables(p, flow->exit.variables, op_operands(op));
    } else {
        flow->exit.label = flow->exit.label ? flow->exit.label : formatted("done_%d", ++p->labels);
        print_jump(p, &flow->exit, op_operands(op));
    }
    flush_pending(p);
}

static void print_region(Printer *p, const Region *region, Strings results)
{
    Flow flow = {.exit = {.variables = results}};
    BlockList blocks = in_flow_order(region);
    for (int i = 1; i < blocks.count; i++) {
        Destination *destination = NEW(Destination);
        destination->label = formatted("block_%d", ++p->labels);
        destination->variables = declare_variables(p, blocks.at[i]->arguments, NULL);
        bind_variables(p, blocks.at[i]->arguments, destination->variables);
        map_put(&flow.destinations, blocks.at[i], destination);
    }
    for (int i = 0; i < blocks.count; i++) {
        const Destination *destination = map_get(&flow.destinations, blocks.at[i]);
        if (destination)
            code_label(&p->code, formatted("%s:;", destination->label));
        print_block(p, blocks.at[i]);
        print_terminator(p, &flow, blocks.at[i]->last, i == blocks.count - 1);
    }
    if (flow.exit.label)
        code_label(&p->code, formatted("%s:;", flow.exit.label));
}

void print_scope(Printer *p, Op *op)
{
    Strings results = declare_results(p, op);
    open_arm(p, true, NULL);
    print_region(p, &op->regions[0], results);
    code_close(&p->code);
}

void print_function_body(Printer *p, const Op *function)
{
    mark_addresses(p, function);
    declare_escaping_arrays(p, function);
    print_region(p, &function->regions[0], (Strings){0});
}
