#include "ir/rewriter.h"

#include <assert.h>

#include "ir/replacements.h"

static const ReplacementListener *replacement_listener;

void on_replacement(const ReplacementListener *listener)
{
    replacement_listener = listener;
}

void replace_uses(Value *from, Value *to)
{
    if (from == to)
        return;
    if (replacement_listener)
        replacement_listener->value_replaced(replacement_listener->context, from, to);
    if (!to->name && to->op)
        to->name = from->name;
    while (from->uses)
        set_operand(from->uses->user, use_index(from->uses), to);
}

void replace_uses_within(Value *from, Value *to, const Op *scope)
{
    FOR_USES (use, from)
        if (is_within(use->user, scope))
            set_operand(use->user, use_index(use), to);
}

void replace_op(Op *op, Values replacements)
{
    assert(replacements.count == op->num_results);
    if (replacement_listener)
        replacement_listener->op_replaced(replacement_listener->context, op);
    for (int i = 0; i < op->num_results; i++)
        replace_uses(result(op, i), replacements.at[i]);
    erase_op(op);
}

static void drop_contents(Op *op)
{
    set_operands(op, NO_VALUES);
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            FOR_OPS (inner, block) {
                drop_contents(inner);
                inner->block = NULL;
            }
}

void erase_op(Op *op)
{
    drop_contents(op);
    assert(!op_has_uses(op));
    op_unlink(op);
}

bool is_erased(const Op *op)
{
    return !op->block;
}

void move_op(Op *op, const Builder *to)
{
    if (op == to->before)
        return;
    op_unlink(op);
    op_insert(op, to->block, to->before);
}

Values inline_block(Block *block, Values arguments, const Builder *to)
{
    for (int i = 0; i < arguments.count; i++) {
        Value *argument = block->arguments.at[i];
        while (argument->uses)
            set_operand(argument->uses->user, use_index(argument->uses), arguments.at[i]);
    }
    while (block->first != block->last)
        move_op(block->first, to);
    return op_operands(block->last);
}

void move_region(Region *from, Region *into)
{
    assert(!into->first);
    into->first = from->first;
    into->last = from->last;
    from->first = from->last = NULL;
    FOR_BLOCKS (block, into)
        block->region = into;
}

void region_keep_blocks(Region *region, Block *const *blocks, int count)
{
    Map kept = {0};
    for (int i = 0; i < count; i++)
        map_put(&kept, blocks[i], region);
    FOR_BLOCKS (block, region) {
        if (map_get(&kept, block))
            continue;
        FOR_OPS (op, block) {
            drop_contents(op);
            op->block = NULL;
        }
    }
    region->first = region->last = NULL;
    for (int i = 0; i < count; i++) {
        blocks[i]->next = NULL;
        region_append(region, blocks[i]);
    }
}
