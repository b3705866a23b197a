#include "dialect/scf/build.h"

Values for_inits(const Op *loop)
{
    return operand_range(loop, FOR_BOUNDS, loop->num_results);
}

Values for_carried_values(const Op *loop)
{
    Values carried = ZEROED(Values, loop->num_results);
    for (int i = 0; i < carried.count; i++)
        carried.at[i] = for_carried(loop, i);
    return carried;
}

static Op *loop_of_argument(const Value *value)
{
    Op *owner = value->block ? block_owner(value->block) : NULL;
    return owner && owner->kind == SCF_FOR ? owner : NULL;
}

Op *loop_of_index(const Value *value)
{
    return value->index == 0 ? loop_of_argument(value) : NULL;
}

Op *loop_of_carried(const Value *value)
{
    return value->index > 0 ? loop_of_argument(value) : NULL;
}

static Op *build_bare_for(Builder *at, Values bounds, Values inits, Attr *attrs)
{
    Values operands = {0};
    PUSH_ALL(operands, bounds);
    PUSH_ALL(operands, inits);
    return build(at, SCF_FOR, operands, types_of(inits), attrs);
}

static void add_carried(Block *body, Values inits)
{
    for (int i = 0; i < inits.count; i++)
        block_add_argument(body, inits.at[i]->type)->name = inits.at[i]->name;
}

Op *build_for(Builder *at, Value *lower, Value *upper, Value *step, Values inits)
{
    Op *loop = build_bare_for(at, VALUES(lower, upper, step), inits, NULL);
    add_carried(region_add_block(&loop->regions[0], TYPES(lower->type)), inits);
    return loop;
}

Op *build_if(Builder *at, Value *condition, Types results)
{
    Op *branch = build(at, SCF_IF, VALUES(condition), results, NULL);
    region_add_block(&branch->regions[0], NO_TYPES);
    region_add_block(&branch->regions[1], NO_TYPES);
    return branch;
}

Op *build_yield(Builder *at, Values values)
{
    return build(at, SCF_YIELD, values, NO_TYPES, NULL);
}

static Op *take_over_body(Op *loop, Values inits)
{
    Op *successor = build_bare_for(builder_before(loop), operand_range(loop, 0, FOR_BOUNDS), inits,
                                   loop->attrs);
    move_region(&loop->regions[0], &successor->regions[0]);
    return successor;
}

Op *for_with_more(Op *loop, Values inits)
{
    Values all = for_inits(loop);
    PUSH_ALL(all, inits);
    Op *wider = take_over_body(loop, all);
    Block *body = op_body(wider);
    add_carried(body, inits);
    Values yielded = op_operands(body->last);
    for (int i = loop->num_results; i < all.count; i++)
        PUSH(yielded, for_carried(wider, i));
    set_operands(body->last, yielded);
    replace_op(loop, (Values){op_results(wider).at, loop->num_results, 0});
    return wider;
}

Op *for_without(Op *loop, Ints dropped)
{
    Values inits = {0}, yielded = {0}, results = {0};
    for (int i = 0; i < loop->num_results; i++) {
        if (dropped.at[i])
            continue;
        PUSH(inits, for_init(loop, i));
        PUSH(yielded, for_yielded(loop, i));
        PUSH(results, result(loop, i));
    }
    Op *narrower = take_over_body(loop, inits);
    set_operands(op_body(narrower)->last, yielded);
    for (int i = loop->num_results - 1; i >= 0; i--)
        if (dropped.at[i])
            block_erase_argument(op_body(narrower), 1 + i);
    for (int i = 0; i < results.count; i++)
        replace_uses(results.at[i], result(narrower, i));
    erase_op(loop);
    return narrower;
}
