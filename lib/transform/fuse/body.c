#include "transform/fuse/body.h"

#include "transform/common/build_index.h"

enum { REGION_COST = 32 };

bool bounds_every_loop(AffineMaps maps, int num_loops)
{
    LoopSet bounded = 0;
    for (int i = 0; i < maps.count; i++)
        for (int dim = 0; dim < maps.at[i]->count; dim++)
            if (maps.at[i]->results[dim]->kind == EXPR_DIM)
                bounded |= loops_in(maps.at[i]->results[dim]);
    return bounded == loop_bit(num_loops) - 1;
}

AffineMaps maps_without(const Structured *s, int index)
{
    AffineMaps maps = {0};
    for (int i = 0; i < s->maps.count; i++)
        if (i != index)
            PUSH(maps, s->maps.at[i]);
    return maps;
}

void drop_input(Op *op, int input)
{
    Structured s = structured_of(op);
    Values operands = {0};
    for (int i = 0; i < op->num_operands; i++)
        if (i != input)
            PUSH(operands, operand(op, i));
    set_operands(op, operands);
    set_attr(op, "indexing_maps", maps_attr(maps_without(&s, input)));
    set_attr(op, "operandSegmentSizes", dense_array_attr(32, INTS(s.num_inputs - 1, s.num_inits)));
    block_erase_argument(s.body, input);
}

int body_cost(const Structured *s)
{
    int cost = -1;
    FOR_OPS (op, s->body)
        cost += op->num_regions ? REGION_COST : 1;
    return cost;
}

static Values renumber_loops(Builder *at, Values yielded, Exprs point, int num_loops)
{
    Ops old = index_ops_of(&(Structured){.body = at->block});
    if (!old.count)
        return yielded;
    /* A yield holds on to the values while the index ops among them are replaced. */
    Op *yield = build(at, LINALG_YIELD, yielded, NO_TYPES, NULL);
    Builder *top = builder_at_start(at->block, at->location);
    Exprs loops = ZEROED(Exprs, num_loops);
    for (int loop = 0; loop < num_loops; loop++)
        loops.at[loop] = expr_value(build_loop_index(top, loop));
    for (int i = 0; i < old.count; i++) {
        Expr *moved =
            expr_substitute(point.at[attr_int(op_attr(old.at[i], "dim"))], loops, (Exprs){0});
        replace_op(old.at[i], VALUES(build_index(builder_before(old.at[i]), moved)));
    }
    for (int loop = 0; loop < num_loops; loop++)
        if (!loops.at[loop]->value->uses)
            erase_op(loops.at[loop]->value->op);
    yielded = op_operands(yield);
    erase_op(yield);
    return yielded;
}

Values copy_body(Builder *at, const Structured *s, Values arguments, Exprs point, int num_loops)
{
    return renumber_loops(at, build_inlined(at, s->body, arguments), point, num_loops);
}

Values take_body(Builder *at, const Structured *s, Values arguments, Exprs point, int num_loops)
{
    Values yielded = inline_block(s->body, arguments, at);
    set_operands(s->body->last, NO_VALUES);
    return renumber_loops(at, yielded, point, num_loops);
}
