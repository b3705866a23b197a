#include "transform/rewrite/remake.h"

#include "analysis/effects.h"
#include "dialect/linalg/named.h"
#include "ir/rewriter.h"
#include "transform/common/reindex.h"
#include "transform/common/tags.h"

static Op *build_on(const Structured *s, Values operands)
{
    Values inits = {operands.at + s->num_inputs, s->num_inits, 0};
    return build_clone_with(builder_before(s->op), s->op, operands, structured_result_types(inits));
}

static bool is_valid_with(Op *op, Attr *given, AffineMaps maps, LoopSet reductions)
{
    set_attr(op, "indexing_maps", given);
    if (!op->info->verify(op, &(Diagnostic){0}))
        return false;
    Structured s = structured_of(op);
    return maps_attr(s.maps) == maps_attr(maps) && s.reductions == reductions;
}

static Op *build_same_kind(const Structured *s, Values operands, AffineMaps maps,
                           LoopSet reductions)
{
    Op *op = build_on(s, operands);
    bool takes_maps = op->kind == LINALG_CONTRACT || op->kind == LINALG_ELEMENTWISE ||
                      (op->kind == LINALG_NAMED && find_named_op(op->name)->is_remappable);
    if ((op->kind != LINALG_CONTRACT && is_valid_with(op, NULL, maps, reductions)) ||
        (takes_maps && is_valid_with(op, maps_attr(maps), maps, reductions)))
        return op;
    erase_op(op);
    return NULL;
}

static Op *build_as_generic(const Structured *s, Values operands, AffineMaps maps,
                            LoopSet reductions)
{
    Structured copy = structured_of(generalize(build_on(s, op_operands(s->op))));
    Op *op = build_on(&copy, operands);
    erase_op(copy.op);
    set_attr(op, "indexing_maps", maps_attr(maps));
    set_attr(op, "iterator_types", iterator_types_attr(maps.at[0]->num_dims, reductions));
    return op;
}

Op *build_remade(const Structured *s, Values operands, AffineMaps maps, LoopSet reductions)
{
    Op *op = s->op->kind == LINALG_GENERIC ? NULL : build_same_kind(s, operands, maps, reductions);
    return op ? op : build_as_generic(s, operands, maps, reductions);
}

Op *build_remade_at(const Structured *s, Values operands, AffineMaps maps, LoopSet reductions,
                    Exprs point)
{
    if (!index_ops_of(s).count)
        return build_remade(s, operands, maps, reductions);
    Op *op = build_as_generic(s, operands, maps, reductions);
    reindex_body(op_body(op), point, maps.at[0]->num_dims);
    return op;
}

Op *with_input(Op *op, int input, Value *value, AffineMap *map)
{
    Structured s = structured_of(op);
    Values operands = op_operands(op);
    AffineMaps maps = {0};
    for (int i = 0; i < s.maps.count; i++)
        PUSH(maps, i == input ? map : s.maps.at[i]);
    operands.at[input] = value;
    Op *made = build_remade(&s, operands, maps, s.reductions);
    replace_op(op, op_results(made));
    return made;
}

static void erase_unused_ops(Block *body)
{
    for (Op *op = body->last->previous, *previous; op; op = previous) {
        previous = op->previous;
        if (!op_has_uses(op) && is_pure(op))
            erase_op(op);
    }
}

Op *read_instead(Op *op, Value *value, Value *input, AffineMap *map)
{
    Structured s = structured_of(op);
    Values inputs = operand_range(op, 0, s.num_inputs), arguments = {0};
    AffineMaps maps = {s.maps.at, s.num_inputs, 0};
    PUSH(inputs, input);
    PUSH(maps, map);
    for (int i = s.num_inputs; i < s.maps.count; i++)
        PUSH(maps, s.maps.at[i]);
    Op *made = build_generic(builder_before(op), inputs,
                             operand_range(op, s.num_inputs, s.num_inits), maps, s.reductions);
    set_tag(made, tag_of(op));
    Block *body = op_body(made);
    for (int i = 0; i < maps.count; i++)
        if (i != s.num_inputs)
            PUSH(arguments, body->arguments.at[i]);
    replace_uses(value, body->arguments.at[s.num_inputs]);
    Builder *inside = builder_at_end(body, op->location);
    build(inside, LINALG_YIELD, inline_block(s.body, arguments, inside), NO_TYPES, NULL);
    erase_unused_ops(body);
    replace_op(op, op_results(made));
    return made;
}
