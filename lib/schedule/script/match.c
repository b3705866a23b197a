/* The ops that find payload ops, or test one: structured.match and the match.* family. */
#include "schedule/match.h"

#include <string.h>

#include "analysis/convolution.h"
#include "ir/syntax.h"
#include "schedule/script/interpreter.h"
#include "schedule/script/positions.h"

static bool is_named_in(Attr *names, const Op *op)
{
    for (int i = 0; i < names->count; i++)
        if (!strcmp(names->items[i]->text, op->name))
            return true;
    return false;
}

static bool has_attributes(const Op *op, Attr *wanted)
{
    for (int i = 0; wanted && i < wanted->count; i++)
        if (op_attr(op, wanted->entries[i].name) != wanted->entries[i].value)
            return false;
    return true;
}

/* One type stands for all the operands. */
static bool has_operand_types(const Op *op, Attr *types)
{
    if (types->count != 1 && types->count != op->num_operands)
        return false;
    for (int i = 0; i < op->num_operands; i++)
        if (type_attr(operand(op, i)->type) != types->items[i % types->count])
            return false;
    return true;
}

static bool is_described(const ScriptOp *how, Op *op)
{
    Attr *names = script_attr(how, "ops"), *type = script_attr(how, "filter_result_type");
    Attr *operand_types = script_attr(how, "filter_operand_types");
    return (!names || is_named_in(names, op)) &&
           has_interface((int)script_int(how, "interface", ANY_INTERFACE), op) &&
           has_attributes(op, script_attr(how, "op_attrs")) &&
           (!type || (op->num_results == 1 && result(op, 0)->type == type->type)) &&
           (!operand_types || has_operand_types(op, operand_types));
}

static bool apply_match(Call *call)
{
    Op *root;
    if (!single_op(call, "target", &root))
        return false;
    Ops ops = ops_in_post_order(root);
    for (int i = 0; i < ops.count; i++)
        if (is_described(call->op, ops.at[i]))
            give(call, 0, ops.at[i]);
    if (!call->results[0].count && !call->interpreter->is_matching)
        note(call->op->location, "nothing matches, so the handle is empty");
    return true;
}

static bool apply_match_empty(Call *call)
{
    const Handle *handle = call->op->operands.at[0];
    return !handle->items.count || silenceable(call, "%s is not empty", handle->name);
}

static bool apply_match_name(Call *call)
{
    Attr *names = script_attr(call->op, "op_names");
    return single_op(call, "target", &call->target) &&
           (is_named_in(names, call->target) ||
            refuse(call->why, call->target, "it is none of %s", attr_text(names)));
}

static bool apply_compare(Call *call)
{
    /* Per predicate, whether it holds for less, for equal and for greater. */
    static const bool holds[][3] = {{0, 1, 0}, {1, 0, 1}, {1, 0, 0},
                                    {1, 1, 0}, {0, 0, 1}, {0, 1, 1}};
    Attrs params = payload_params(call, "param"), references = payload_params(call, "reference");
    if (params.count != references.count)
        return silenceable(call, "%d values are compared with %d", params.count, references.count);
    for (int i = 0; i < params.count; i++) {
        if (params.at[i]->kind != ATTR_SCALAR || references.at[i]->kind != ATTR_SCALAR)
            return definite(call, "only integers can be compared");
        int64_t a = attr_int(params.at[i]), b = attr_int(references.at[i]);
        if (!holds[script_int(call->op, "predicate", 0)][1 + (a > b) - (a < b)])
            return silenceable(call, "the comparison of %lld with %lld fails", (long long)a,
                               (long long)b);
    }
    return true;
}

/* With failures(suppress), an op that does not match gives empty handles. */
static bool apply_match_structured(Call *call)
{
    if (!single_op(call, "target", &call->target))
        return false;
    return (expect_structured(call->target, call->why) && run_body(call, false)) ||
           (script_int(call->op, "failure_propagation_mode", PROPAGATE) == SUPPRESS &&
            silence(call));
}

/* A test inside match.structured. It is the `data` of its binding. */
typedef struct {
    bool (*holds)(Call *call, const Structured *s);
} Predicate;

static bool apply_predicate(Call *call)
{
    if (!single_op(call, "target", &call->target) || !expect_structured(call->target, call->why))
        return false;
    Structured s = structured_of(call->target);
    return ((const Predicate *)call->op->binding->data)->holds(call, &s);
}

static bool passes_inputs_through(const Structured *s)
{
    const Op *yield = s->body->last;
    for (int i = 0; i < yield->num_operands; i++)
        if (i >= s->num_inputs || operand(yield, i) != s->body->arguments.at[i])
            return false;
    return yield->num_operands == s->num_inputs;
}

static bool contracts_with(const Structured *s, Attr *names)
{
    Op *sum = has_interface(CONTRACTION_INTERFACE, s->op) ? operand(s->body->last, 0)->op : NULL;
    if (!sum || names->count != 2 || strcmp(sum->name, names->items[1]->text) != 0)
        return false;
    Op *product = operand(sum, operand(sum, 0) == s->body->arguments.at[2])->op;
    while (product->num_operands == 1)
        product = operand(product, 0)->op;
    return !strcmp(product->name, names->items[0]->text);
}

static bool match_body(Call *call, const Structured *s)
{
    const ScriptOp *how = call->op;
    Attr *contraction = script_attr(how, "contraction");
    int64_t init = script_int(how, "reduction_position", 0);
    if (script_attr(how, "reduction_position"))
        return (init >= 0 && init < s->num_inits && combiner_of(s, (int)init)) ||
               refuse(call->why, s->op, "its body is no reduction by one op");
    if (script_flag(how, "passthrough"))
        return passes_inputs_through(s) ||
               refuse(call->why, s->op, "its body does more than yield its inputs");
    if (script_flag(how, "elementwise"))
        return is_elementwise(s) || refuse(call->why, s->op, "it is not elementwise");
    if (contraction)
        return contracts_with(s, contraction) ||
               refuse(call->why, s->op, "it is no contraction by %s", attr_text(contraction));
    return definite(call, "it needs a condition on the body");
}

static void give_loops(Call *call, int result, LoopSet loops)
{
    for (int loop = 0; loops >> loop && loop < 63; loop++)
        if (has_loop(loops, loop))
            give(call, result, i64_attr(loop));
}

static bool classify_contraction(Call *call, const Structured *s)
{
    if (s->num_inputs != 2 || s->num_inits != 1)
        return refuse(call->why, s->op, "a contraction has two inputs and one init");
    LoopSet lhs = loops_of_operand(s, 0), rhs = loops_of_operand(s, 1);
    LoopSet parallel = loops_of_operand(s, 2) & ~s->reductions;
    give_loops(call, 0, lhs & rhs & parallel);
    give_loops(call, 1, lhs & ~rhs & parallel);
    give_loops(call, 2, ~lhs & rhs & parallel);
    give_loops(call, 3, lhs & rhs & s->reductions);
    return true;
}

static bool classify_convolution(Call *call, const Structured *s)
{
    Convolution conv;
    if (!match_convolution(s->op, &conv, call->why))
        return false;
    LoopSet roles[] = {conv.batch,  conv.spatial,  conv.filters,
                       conv.window, conv.channels, conv.depth};
    for (int i = 0; i < COUNT_OF(roles); i++)
        give_loops(call, i, roles[i]);
    for (int i = 0; i < conv.slides.count; i++) {
        give(call, COUNT_OF(roles), i64_attr(conv.slides.at[i].stride));
        give(call, COUNT_OF(roles) + 1, i64_attr(conv.slides.at[i].dilation));
    }
    return true;
}

static bool match_dims(Call *call, const Structured *s)
{
    Ints loops, extents = static_values(loop_extents(s));
    if (!listed_positions(call, s->num_loops, &loops))
        return false;
    for (int i = 0; i < loops.count; i++) {
        const char *other = is_reduction(s, (int)loops.at[i]) ? "parallel" : "reduction";
        if (script_flag(call->op, other))
            return refuse(call->why, s->op, "loop %d is not a %s loop", (int)loops.at[i], other);
        give(call, 0, i64_attr(extents.at[loops.at[i]]));
    }
    return true;
}

/* The type of the result says what is captured: the map, the value or its producer. */
static bool capture_operand(Call *call, const Structured *s, int index)
{
    HandleKind kind = call->op->results.count ? call->op->results.at[0]->kind : VALUE_HANDLE;
    Value *value = operand(s->op, index);
    if (kind == PARAMETER)
        give(call, 0, map_attr(s->maps.at[index]));
    else if (kind == VALUE_HANDLE)
        give(call, 0, value);
    else if (value->op)
        give(call, 0, value->op);
    else
        return refuse(call->why, s->op, "no op produces its operand %d", index);
    return true;
}

static bool match_operands(Call *call, const Structured *s, int first, int count)
{
    Ints positions;
    if (!listed_positions(call, count, &positions))
        return false;
    for (int i = 0; i < positions.count; i++) {
        int index = first + (int)positions.at[i];
        AffineMap *map = s->maps.at[index];
        if ((script_flag(call->op, "permutation") && !map_is_permutation(map)) ||
            (script_flag(call->op, "projected_permutation") && !map_is_projected_permutation(map)))
            return refuse(call->why, s->op, "the map of operand %d is no such permutation", index);
        if (!capture_operand(call, s, index))
            return false;
    }
    return true;
}

static bool match_inputs(Call *call, const Structured *s)
{
    return match_operands(call, s, 0, s->num_inputs);
}

static bool match_inits(Call *call, const Structured *s)
{
    return match_operands(call, s, s->num_inputs, s->num_inits);
}

static bool count_inputs(Call *call, const Structured *s)
{
    give(call, 0, i64_attr(s->num_inputs));
    return true;
}

static bool count_inits(Call *call, const Structured *s)
{
    give(call, 0, i64_attr(s->num_inits));
    return true;
}

static bool count_loops(Call *call, const Structured *s)
{
    give(call, 0, i64_attr(s->num_loops));
    return true;
}

static bool match_result(Call *call, const Structured *s)
{
    int64_t position = script_int(call->op, "position", 0);
    position += position < 0 ? s->op->num_results : 0;
    if (position < 0 || position >= s->op->num_results)
        return refuse(call->why, s->op, "it has only %d results", s->op->num_results);
    Value *value = result(s->op, (int)position);
    HandleKind kind = call->op->results.at[0]->kind;
    if (kind != OP_HANDLE) {
        give(call, 0, kind == VALUE_HANDLE ? value : NULL);
        return true;
    }
    Ops users = users_in_order(value);
    if (!users.count || (users.count > 1 && script_flag(call->op, "single")))
        return refuse(call->why, s->op, "its result has %d users", users.count);
    give(call, 0, users.at[0]);
    return true;
}

static bool apply_bitwidth(Call *call)
{
    Values values = payload_values(call, "target");
    if (values.count != 1)
        return definite(call, "it needs exactly one value, and has %d", values.count);
    Type *element = element_of(values.at[0]->type);
    if (!is_scalar(element) || is_index(element))
        return silenceable(call, "%s has no width in bits", type_text(element));
    give(call, 0, i64_attr(element->width));
    return true;
}

#define PREDICATE(function)                                                                        \
    .only_reads = true, .apply = apply_predicate, .data = &(const Predicate)                       \
    {                                                                                              \
        function                                                                                   \
    }
#define LISTED(flags)                                                                              \
    .attributes = POSITIONS " " flags, .format = "$target custom", .read = read_positions
#define OPERAND_LIST .results = "any?", LISTED("permutation:flag projected_permutation:flag")

const Binding match_bindings[] = {
    {"structured.match", .results = "op",
     .attributes = "ops:strings interface:LinalgOp|TilingInterface|LoopLikeInterface "
                   "op_attrs:dictionary filter_result_type:type filter_operand_types:array",
     .format = "(`ops` `{` $ops `}`)? (`interface` `{` $interface `}`)? (`attributes` $op_attrs)? "
               "(`filter_result_type` `=` $filter_result_type)? "
               "(`filter_operand_types` `=` $filter_operand_types)? `in` $target",
     .only_reads = true, .apply = apply_match},
    {"match.operation_empty", .only_reads = true, .apply = apply_match_empty},
    {"match.operation_name", .attributes = "op_names:strings!", .format = "$target $op_names",
     .only_reads = true, .apply = apply_match_name},
    {"match.param.cmpi", .operands = "param:param reference:param",
     .attributes = "predicate:eq|ne|lt|le|gt|ge!", .format = "$predicate $param `,` $reference",
     .only_reads = true, .apply = apply_compare},
    {"match.structured", .results = "any*", .attributes = FAILURE_MODE,
     .format = "(`failures` `(` $failure_propagation_mode `)`)? $target types keyword-attr-dict "
               "regions",
     .only_reads = true, .apply = apply_match_structured},
    {"match.structured.yield", .operands = "handles:any*", .format = "$handles"},
    {"match.structured.body",
     .attributes = "reduction_position:int passthrough:flag elementwise:flag contraction:strings",
     PREDICATE(match_body)},
    {"match.structured.classify_contraction_dims", .results = "param param param param",
     PREDICATE(classify_contraction)},
    {"match.structured.classify_convolution_dims",
     .results = "param param param param param param param param", PREDICATE(classify_convolution)},
    {"match.structured.dim", .results = "param?", LISTED("parallel:flag reduction:flag"),
     PREDICATE(match_dims)},
    {"match.structured.input", OPERAND_LIST, PREDICATE(match_inputs)},
    {"match.structured.init", OPERAND_LIST, PREDICATE(match_inits)},
    {"match.structured.num_inputs", .results = "param", PREDICATE(count_inputs)},
    {"match.structured.num_inits", .results = "param", PREDICATE(count_inits)},
    {"match.structured.rank", .results = "param", PREDICATE(count_loops)},
    {"match.structured.result", .results = "any",
     .attributes = "position:int! any:flag single:flag",
     .format = "$target `[` $position `]` ($any)? ($single)?", PREDICATE(match_result)},
    {"match.structured.elemental_bitwidth", .operands = "target:value", .results = "param",
     .only_reads = true, .apply = apply_bitwidth},
    {0},
};
