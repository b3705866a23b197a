/* The ops that run other ops: sequences, loops over handles, matchers and alternatives. */
#include "ir/rewriter.h"
#include "schedule/script/interpreter.h"
#include "schedule/script/reader.h"

typedef VEC(Items) Arguments;

static void add_in_post_order(Op *op, Ops *ops)
{
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            FOR_OPS (inner, block)
                add_in_post_order(inner, ops);
    PUSH(*ops, op);
}

Ops ops_in_post_order(Op *root)
{
    Ops ops = {0};
    add_in_post_order(root, &ops);
    return ops;
}

static Items only(const void *item)
{
    Items items = {0};
    PUSH(items, item);
    return items;
}

static Arguments items_of(Handles handles)
{
    Arguments arguments = {0};
    for (int i = 0; i < handles.count; i++)
        PUSH(arguments, handles.at[i]->items);
    return arguments;
}

/* The block takes handles of the kinds that `given` has. */
static bool check_arguments(Call *call, const ScriptBlock *block, Handles given)
{
    if (block->arguments.count != given.count)
        return definite(call, "%s passes %d handles to a block that takes %d", call->op->name,
                        given.count, block->arguments.count);
    for (int i = 0; i < given.count; i++)
        if (given.at[i]->kind != block->arguments.at[i]->kind)
            return definite(call, "%s is passed as %s, which is another kind of handle",
                            given.at[i]->name, block->arguments.at[i]->name);
    return true;
}

/* An op that names no root works on the whole payload. */
static Handles operands_or_root(const Call *call)
{
    Handles operands = call->op->operands;
    if (!operands.count) {
        PUSH(operands, NEW(Handle));
        *LAST(operands) = (Handle){.name = "the payload", .items = only(call->module)};
    }
    return operands;
}

static const ScriptBlock *body_taking(Call *call, Handles given)
{
    if (call->op->regions.count != 1) {
        definite(call, "%s needs one region", call->op->name);
        return NULL;
    }
    return check_arguments(call, call->op->regions.at, given) ? call->op->regions.at : NULL;
}

static bool suppresses_failures(const Call *call)
{
    return script_int(call->op, "failure_propagation_mode", PROPAGATE) == SUPPRESS;
}

bool run_body(Call *call, bool suppresses)
{
    Handles operands = operands_or_root(call);
    const ScriptBlock *body = body_taking(call, operands);
    return body && run_block(call, body, items_of(operands).at, operands.count, suppresses) &&
           give_yielded(call, body, 0);
}

static bool apply_sequence(Call *call)
{
    return run_body(call, suppresses_failures(call));
}

static bool apply_include(Call *call)
{
    Handles operands = call->op->operands;
    const ScriptOp *callee = find_sequence(call, script_attr(call->op, "target"));
    return callee && check_arguments(call, callee->regions.at, operands) &&
           run_sequence(call, callee, items_of(operands).at, operands.count,
                        suppresses_failures(call)) &&
           give_yielded(call, callee->regions.at, 0);
}

static bool count_trips(Call *call, Arguments lists, int *trips)
{
    bool zips_shortest =
        script_flag(call->op, "with_zip_shortest") || script_flag(call->op, "zip_shortest");
    *trips = lists.count ? lists.at[0].count : 0;
    for (int i = 1; i < lists.count; i++) {
        if (lists.at[i].count != *trips && !zips_shortest)
            return silenceable(call, "%s holds %d items, but %s holds %d",
                               call->op->operands.at[0]->name, *trips,
                               call->op->operands.at[i]->name, lists.at[i].count);
        *trips = lists.at[i].count < *trips ? lists.at[i].count : *trips;
    }
    return true;
}

static bool apply_foreach(Call *call)
{
    Handles operands = call->op->operands;
    Arguments lists = items_of(operands);
    const ScriptBlock *body = body_taking(call, operands);
    int trips;
    if (!body || !count_trips(call, lists, &trips))
        return false;
    for (int trip = 0; trip < trips; trip++) {
        Arguments arguments = {0};
        for (int i = 0; i < lists.count; i++)
            PUSH(arguments, only(lists.at[i].at[trip]));
        if (!run_block(call, body, arguments.at, arguments.count, false) ||
            !give_yielded(call, body, 0))
            return false;
    }
    return true;
}

/* Runs a matcher on `op` and the items of the call's further operands. */
static bool try_matcher(Call *call, const ScriptOp *matcher, Op *op)
{
    Interpreter *self = call->interpreter;
    Arguments arguments = items_of(call->op->operands);
    arguments.at[0] = only(op);
    bool was_matching = self->is_matching;
    self->is_matching = true;
    bool matches = run_sequence(call, matcher, arguments.at, arguments.count, false);
    if (!matches)
        silence(call);
    self->is_matching = was_matching;
    return matches;
}

static const ScriptOp *find_matcher(Call *call, Attr *symbol)
{
    const ScriptOp *matcher = find_sequence(call, symbol);
    return matcher && check_arguments(call, matcher->regions.at, call->op->operands) ? matcher
                                                                                     : NULL;
}

static bool collect_matching(Call *call, Op *root)
{
    const ScriptOp *matcher = find_matcher(call, script_attr(call->op, "matcher"));
    Ops ops = ops_in_post_order(root);
    for (int i = 0; i < ops.count && !call->interpreter->is_definite; i++)
        if (try_matcher(call, matcher, ops.at[i]))
            give_yielded(call, matcher->regions.at, 0);
    return !call->interpreter->is_definite;
}

static bool run_action(Call *call, const ScriptOp *matcher, Attr *symbol)
{
    const ScriptOp *action = find_sequence(call, symbol), *yield = matcher->regions.at[0].yield;
    Handles matched = yield ? yield->operands : (Handles){0};
    return action && check_arguments(call, action->regions.at, matched) &&
           run_sequence(call, action, items_of(matched).at, matched.count, false) &&
           give_yielded(call, action->regions.at, 1);
}

/* The first matcher that accepts the op chooses the action. */
static bool match_and_act(Call *call, Op *op)
{
    Attr *matchers = script_attr(call->op, "matchers"), *actions = script_attr(call->op, "actions");
    if (matchers->count != actions->count)
        return definite(call, "each matcher needs one action");
    for (int i = 0; i < matchers->count && !call->interpreter->is_definite; i++) {
        const ScriptOp *matcher = find_matcher(call, matchers->items[i]);
        if (matcher && try_matcher(call, matcher, op))
            return run_action(call, matcher, actions->items[i]);
    }
    return !call->interpreter->is_definite;
}

/* The walk goes on after an action's silenceable failure, and ends in the first of them. */
static bool apply_foreach_match(Call *call)
{
    Ops roots = payload_ops(call, "root");
    Diagnostic first = {0};
    for (int i = 0; i < roots.count; i++) {
        Ops ops = ops_in_post_order(roots.at[i]);
        ops.count -= !script_flag(call->op, "restrict_root");
        for (int j = 0; j < ops.count; j++) {
            if (current_op(call, ops.at[j]) != ops.at[j] || match_and_act(call, ops.at[j]))
                continue;
            first = first.message ? first : *call->why;
            if (!silence(call))
                return false;
        }
        give(call, 0, current_op(call, roots.at[i]));
    }
    if (first.message) {
        *call->why = first;
        call->interpreter->is_located = first.location != NULL;
    }
    return !first.message;
}

static bool try_alternative(Call *call, const ScriptBlock *block, Handles scope)
{
    Items ops = scope.at[0]->items;
    VEC(Snapshot) snapshots = {0};
    for (int i = 0; i < ops.count; i++)
        PUSH(snapshots, take_snapshot(call->interpreter, (Op *)ops.at[i]));
    if (check_arguments(call, block, scope) && run_block(call, block, &ops, 1, false))
        return give_yielded(call, block, 0);
    if (!silence(call))
        return false;
    for (int i = 0; i < snapshots.count; i++) {
        if (current_op(call, snapshots.at[i].op) != snapshots.at[i].op)
            return definite(call, "an alternative replaced its own scope, and then failed");
        restore_snapshot(call->interpreter, &snapshots.at[i]);
    }
    return false;
}

static bool apply_alternatives(Call *call)
{
    Handles scope = operands_or_root(call);
    Items ops = scope.at[0]->items;
    for (int i = 0; i < ops.count; i++) {
        const Op *op = ops.at[i];
        if (op->kind != BUILTIN_MODULE && op->kind != FUNC_FUNC)
            return definite(
                call, "the scope of alternatives must be a function or a module, not %s", op->name);
        for (int j = 0; j < ops.count; j++)
            if (j != i && is_within(op, ops.at[j]))
                return definite(call, "one scope of the alternatives holds another");
    }
    for (int i = 0; i < call->op->regions.count && !call->interpreter->is_definite; i++)
        if (try_alternative(call, &call->op->regions.at[i], scope))
            return true;
    return !call->interpreter->is_definite &&
           silenceable(call, "all alternatives failed; -v says why");
}

static bool apply_selected_region(Call *call)
{
    Attrs given = payload_params(call, "selected_region_param");
    int64_t selected = given.count == 1 && given.at[0]->kind == ATTR_SCALAR
                           ? attr_int(given.at[0])
                           : script_int(call->op, "selected_region_attr", -1);
    if (selected < 0 || selected >= call->op->regions.count)
        return definite(call, "none of its regions is selected; set selected_region");
    const ScriptBlock *block = &call->op->regions.at[selected];
    return check_arguments(call, block, (Handles){0}) && run_block(call, block, NULL, 0, false) &&
           give_yielded(call, block, 0);
}

static void read_named_sequence(Reader *reader, ScriptOp *op)
{
    Parser *p = reader->p;
    (void)(accept(p, "private") || accept(p, "public") || accept(p, "nested"));
    set_script_attr(op, "sym_name", string_attr(parse_symbol_name(p)));
    Handles arguments = {0};
    FOR_LIST (p, "(", ")") {
        if (peek(p, "%")) {
            PUSH(arguments, read_argument(reader));
            continue;
        }
        parse_type(p);
        read_attr_dict(reader, NEW(ScriptOp));
    }
    if (accept(p, "->")) {
        if (!peek(p, "("))
            parse_type(p);
        else
            FOR_LIST (p, "(", ")") {
                parse_type(p);
                read_attr_dict(reader, NEW(ScriptOp));
            }
    }
    if (accept(p, "attributes"))
        read_attr_dict(reader, op);
    if (peek(p, "{"))
        read_region(reader, op, arguments);
}

/* @matcher -> @action, ... */
static void read_match_actions(Reader *reader, ScriptOp *op)
{
    Attrs matchers = {0}, actions = {0};
    do {
        PUSH(matchers, parse_attribute(reader->p));
        expect(reader->p, "->");
        PUSH(actions, parse_attribute(reader->p));
    } while (accept(reader->p, ","));
    set_script_attr(op, "matchers", array_attr(matchers));
    set_script_attr(op, "actions", array_attr(actions));
}

const Binding control_bindings[] = {
    {"named_sequence", .operands = "", .attributes = "sym_name:string!", .format = "custom types",
     .read = read_named_sequence},
    {"yield", .operands = "handles:any*", .format = "$handles"},
    {"sequence", .operands = "root:op? extra:any*", .results = "any*",
     .attributes = FAILURE_MODE "!",
     .format = "$root (`,` $extra)? types `failures` `(` $failure_propagation_mode `)` "
               "keyword-attr-dict regions",
     .only_reads = true, .apply = apply_sequence},
    {"include", .operands = "arguments:any*", .results = "any*",
     .attributes = "target:symbol! " FAILURE_MODE "!",
     .format = "$target `failures` `(` $failure_propagation_mode `)` `(` $arguments `)`",
     .only_reads = true, .apply = apply_include},
    {"foreach", .operands = "targets:any*", .results = "any*",
     .attributes = "with_zip_shortest:flag zip_shortest:flag",
     .format = "$targets ($with_zip_shortest)? types regions attr-dict", .only_reads = true,
     .apply = apply_foreach},
    {"collect_matching", .results = "any*", .attributes = "matcher:symbol!",
     .format = "$matcher `in` $target", .only_reads = true, .each = collect_matching},
    {"foreach_match", .operands = "root:op forwarded:any*", .results = "op any*",
     .attributes = "restrict_root:flag flatten_results:flag matchers:array! actions:array!",
     .format = "($restrict_root)? ($flatten_results)? `in` $root (`,` $forwarded)? custom",
     .read = read_match_actions, .consumes = 1, .only_reads = true, .apply = apply_foreach_match},
    {"alternatives", .operands = "scope:op?", .results = "any*",
     .format = "$scope types keyword-attr-dict regions", .consumes = 1, .only_reads = true,
     .apply = apply_alternatives},
    {"tune.alternatives", .operands = "selected_region_param:param?", .results = "any*",
     .attributes = "name:string! selected_region_attr:int",
     .format = "`<` $name `>` (`selected_region` `=`)? ($selected_region_attr)? "
               "($selected_region_param)? keyword-attr-dict types regions",
     .only_reads = true, .apply = apply_selected_region},
    {0},
};
