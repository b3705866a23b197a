/* Loops, with what they carry in variables that are updated in place. */
#include "analysis/effects.h"
#include "dialect/scf/build.h"
#include "emit/body/printer.h"

typedef struct {
    const char *type, *lower, *upper, *step;
} Range;

/* The value's last user, or the op round that, in the block that defines it. NULL if unused. */
static Op *last_user(const Value *value)
{
    Op *last = NULL;
    FOR_USES (use, value) {
        Op *user = ancestor_in(value_block(value), use->user);
        last = !last || user->order > last->order ? user : last;
    }
    return last;
}

/* The value that can take over the variable of `value`, since it is made from its last use. */
static Value *successor_of(Printer *p, const Value *value)
{
    Op *user = last_user(value);
    Value *next = NULL;
    if (user && user->kind == SCF_FOR && has_one_use(value) && value->uses->user == user &&
        use_index(value->uses) >= FOR_BOUNDS)
        next = result(user, use_index(value->uses) - FOR_BOUNDS);
    else if (user && user->num_results == 1 && has_trait(user, ELEMENTWISE))
        next = result(user, 0);
    return next && next->type == value->type && !binding_of(p, next)->home ? next : NULL;
}

/* Has the values on the way from a carried value to its next one computed into its variable. */
static void plan_updates(Printer *p, const Op *loop, int i, const char *variable)
{
    Value *carried = for_carried(loop, i), *yielded = for_yielded(loop, i), *value = carried;
    /* Expressions over these are kept unevaluated, so their variables change only at the end. */
    if (is_index(carried->type) || is_memref(carried->type))
        return;
    Values chain = {0};
    while (value != yielded && (value = successor_of(p, value)))
        PUSH(chain, value);
    for (int j = 0; value && j < chain.count; j++)
        binding_of(p, chain.at[j])->home = variable;
}

/* The variables of a carried value, set to its init. */
static Strings start_carrying(Printer *p, const Op *loop, int i)
{
    Value *init = for_init(loop, i), *outcome = result(loop, i), *carried = for_carried(loop, i);
    const Binding *start = binding_of(p, init);
    bool is_reusable = start->is_owned && has_one_use(init) && value_block(init) == loop->block;
    if (binding_of(p, outcome)->home || is_reusable) {
        Strings names = {0};
        PUSH(names, start->text);
        return names;
    }
    Strings initial = texts_of(p, VALUES(init));
    return declare_variables(p, VALUES(carried->name ? carried : outcome), &initial);
}

static const char *index_name(const Printer *p, const Value *index)
{
    static const char *const letters[] = {"i", "j", "k", "l", "m", "n"};
    return index->name ? index->name : letters[p->loop_depth % COUNT_OF(letters)];
}

static void open_loop(Printer *p, Value *index, Range range)
{
    flush_pending(p);
    code_enter_scope(&p->code);
    const char *name = code_name(&p->code, index_name(p, index));
    const char *advance = range.step == int_literal(1) ? formatted("%s++", name)
                                                       : formatted("%s += %s", name, range.step);
    code_head(&p->code, formatted("for (%s %s = %s; %s; %s)", range.type, name, range.lower,
                                  FILL("$0 < $1", name, range.upper), advance));
    bool is_exact = index->type->width == 64 && range.type[0] != 'u';
    binding_of(p, index)->text = is_exact ? name : APPLY(scalar_rows(index->type), "wrap", name);
    p->loop_depth++;
}

static void close_loop(Printer *p)
{
    flush_pending(p);
    code_close(&p->code);
    p->loop_depth--;
    print_fence(p);
}

/* The counter has 64 bits whatever the bounds have, so that its last step cannot overflow. */
static Range range_of(Printer *p, const Op *loop)
{
    bool is_unsigned = op_attr(loop, "unsignedCmp");
    const char *bounds[FOR_BOUNDS];
    for (int i = 0; i < FOR_BOUNDS; i++)
        bounds[i] = APPLY(scalar_rows(operand(loop, i)->type), is_unsigned ? "unsigned" : "signed",
                          simple_text_of(p, operand(loop, i)));
    return (Range){is_unsigned ? "uint64_t" : "int64_t", bounds[0], bounds[1], bounds[2]};
}

static bool can_move_before(const Op *op, Op *place)
{
    for (int i = 0; i < op->num_operands; i++)
        if (!is_available_at(operand(op, i), place))
            return false;
    return true;
}

/* Loads that are in registers at the same time anyway read better as one opening paragraph. */
static void gather_loads(Block *body)
{
    const Op *end = NULL;
    Op *place = NULL;
    FOR_OPS (op, body) {
        if (op == end || op == body->last || op->num_regions || may_write_memory(op))
            return;
        bool is_shared_load = op->kind == VECTOR_TRANSFER_READ && !has_one_use(result(op, 0));
        if (is_shared_load && !end)
            end = last_user(result(op, 0));
        if (!is_shared_load && op->kind != AFFINE_APPLY)
            place = place ? place : op;
        else if (place && can_move_before(op, place))
            move_op(op, builder_before(place));
    }
}

void print_for(Printer *p, Op *loop)
{
    gather_loads(op_body(loop));
    Range range = range_of(p, loop);
    Strings variables = {0};
    for (int i = 0; i < loop->num_results; i++) {
        Strings names = start_carrying(p, loop, i);
        PUSH_ALL(variables, names);
        plan_updates(p, loop, i, names.at[0]);
    }
    bind_variables(p, for_carried_values(loop), variables);
    open_loop(p, for_index(loop), range);
    print_block(p, op_body(loop));
    assign_variables(p, variables, op_operands(op_body(loop)->last));
    close_loop(p);
    bind_variables(p, op_results(loop), variables);
    for (int i = 0; i < loop->num_results; i++)
        binding_of(p, result(loop, i))->is_owned =
            is_scalar(for_init(loop, i)->type) || is_vector(for_init(loop, i)->type);
}

/* The lower bounds, the upper bounds or the steps of an scf.parallel or scf.forall. */
static Strings parallel_bounds(Printer *p, const Op *loop, int which)
{
    static const char *const lists[] = {"staticLowerBound", "staticUpperBound", "staticStep"};
    int count = op_body(loop)->arguments.count, next = segment_start(loop, which);
    Ints constants = loop->kind == SCF_FORALL ? attr_ints(op_attr(loop, lists[which]))
                                              : ints_filled(count, DYNAMIC);
    Strings texts = {0};
    for (int i = 0; i < constants.count; i++)
        PUSH(texts, constants.at[i] == DYNAMIC ? simple_text_of(p, operand(loop, next++))
                                               : int_literal(constants.at[i]));
    return texts;
}

static void print_reductions(Printer *p, const Op *reduce, const Strings *totals)
{
    for (int i = 0; i < reduce->num_regions; i++) {
        Block *combiner = reduce->regions[i].first;
        simple_text_of(p, operand(reduce, i));
        bind_variables(p, VALUES(combiner->arguments.at[0]), totals[i]);
        *binding_of(p, combiner->arguments.at[1]) = *binding_of(p, operand(reduce, i));
        binding_of(p, combiner->arguments.at[1])->is_owned = false;
        print_block(p, combiner);
        assign_variables(p, totals[i], op_operands(combiner->last));
    }
}

/* A worker cannot return from inside the loop, so it leaves its status in `failure`. */
static void print_worker(Printer *p, const Op *call, Value *workers, const char *failure)
{
    Callee *callee = callee_of_call(p, call);
    Values arguments = op_operands(call);
    arguments.at[1] = workers;
    const char *outer_heap = p->heap;
    if (callee->prepared->uses_heap)
        declare_heap(p);
    const char *text = call_text(p, callee, arguments, NO_VALUES);
    if (failure)
        print_statement(
            p, "%s;",
            FILL("$0 = $1 > $0 ? $1 : $0", failure, declare_constant(p, "int", "status", text)));
    else
        print_statement(p, "%s;", text);
    if (callee->prepared->uses_heap)
        print_statement(p, "%s;", APPLY(runtime_rows(), "release all", p->heap));
    p->heap = outer_heap;
}

static void print_threads(Printer *p, Op *loop)
{
    const Op *call = op_body(loop)->first;
    const char *most = simple_text_of(p, operand(call, 1)), *failure = NULL;
    flush_pending(p);
    const char *count = declare_constant(p, "int64_t", "workers",
                                         FILL("ir_threads() < $0 ? ir_threads() : $0", most));
    Value *workers = block_add_argument(block_create(), index_type());
    binding_of(p, workers)->text = count;
    if (callee_of_call(p, call)->prepared->can_fail) {
        failure = code_name(&p->code, "failure");
        code_declaration(&p->code, failure, formatted("int %s = 0;", failure));
    }
    code_label(&p->code, "#ifdef _OPENMP");
    code_label(&p->code, formatted("#pragma omp parallel for if (%s > 1)%s", count,
                                   failure ? formatted(" reduction(max : %s)", failure) : ""));
    code_label(&p->code, "#endif");
    open_loop(p, named(op_body(loop)->arguments.at[0], "worker"),
              (Range){"int64_t", "0", count, int_literal(1)});
    print_worker(p, call, workers, failure);
    close_loop(p);
    if (failure)
        print_guard(p, failure, failure, NULL);
}

void print_parallel(Printer *p, Op *loop)
{
    if (op_attr(loop, THREADS_ATTR)) {
        print_threads(p, loop);
        return;
    }
    Strings lower = parallel_bounds(p, loop, 0), upper = parallel_bounds(p, loop, 1);
    Strings step = parallel_bounds(p, loop, 2), *totals = NEW_ARRAY(Strings, loop->num_results);
    for (int i = 0; i < loop->num_results; i++) {
        Strings initial = texts_of(p, VALUES(operand(loop, segment_start(loop, 3) + i)));
        totals[i] = declare_variables(p, VALUES(result(loop, i)), &initial);
        bind_variables(p, VALUES(result(loop, i)), totals[i]);
    }
    Block *body = op_body(loop);
    for (int i = 0; i < lower.count; i++)
        open_loop(p, body->arguments.at[i],
                  (Range){"int64_t", lower.at[i], upper.at[i], step.at[i]});
    print_block(p, body);
    if (body->last->kind == SCF_REDUCE)
        print_reductions(p, body->last, totals);
    for (int i = 0; i < lower.count; i++)
        close_loop(p);
}

void print_while(Printer *p, Op *loop)
{
    Block *before = loop->regions[0].first, *after = loop->regions[1].first;
    Strings initial = texts_of(p, op_operands(loop));
    Strings carried = declare_variables(p, before->arguments, &initial);
    Strings passed = declare_variables(p, op_results(loop), NULL);
    bind_variables(p, before->arguments, carried);
    bind_variables(p, after->arguments, passed);
    bind_variables(p, op_results(loop), passed);
    flush_pending(p);

    code_open(&p->code, "for (;;)");
    print_block(p, before);
    const Op *condition = before->last;
    const char *is_done = opposite_of(p, operand(condition, 0));
    assign_variables(p, passed, operand_range(condition, 1, condition->num_operands - 1));
    flush_pending(p);
    code_open(&p->code, formatted("if (%s)", is_done));
    code_statement(&p->code, "break;");
    code_close(&p->code);
    print_block(p, after);
    assign_variables(p, carried, op_operands(after->last));
    flush_pending(p);
    code_close(&p->code);
}
