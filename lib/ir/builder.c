#include "ir/builder.h"

#include "ir/rewriter.h"

static Builder *builder(Block *block, Op *before, Location location)
{
    Builder *at = NEW(Builder);
    *at = (Builder){block, before, location};
    return at;
}

Builder *builder_before(Op *op)
{
    return builder(op->block, op, op->location);
}

Builder *builder_after(Op *op)
{
    return builder(op->block, op->next, op->location);
}

Builder *builder_at_start(Block *block, Location location)
{
    return builder(block, block->first, location);
}

Builder *builder_at_end(Block *block, Location location)
{
    bool terminated = block->last && has_trait(block->last, TERMINATOR);
    return builder(block, terminated ? block->last : NULL, location);
}

Op *build(Builder *at, int kind, Values operands, Types results, Attr *attrs)
{
    Op *op = op_create(kind, at->location, operands, results, attrs);
    op_insert(op, at->block, at->before);
    return op;
}

Value *build_value(Builder *at, int kind, Values operands, Type *type, Attr *attrs)
{
    Op *op = build(at, kind, operands, TYPES(type), attrs);
    Value *folded = op->info->fold ? op->info->fold(at, op) : NULL;
    if (!folded)
        return result(op, 0);
    erase_op(op);
    return folded;
}

Value *mapped(const Map *mapping, Value *value)
{
    Value *image = map_get(mapping, value);
    return image ? image : value;
}

void map_values(Map *mapping, Values from, Values to)
{
    for (int i = 0; i < from.count; i++)
        map_put(mapping, from.at[i], to.at[i]);
}

static Values mapped_operands(const Op *op, const Map *mapping)
{
    Values operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
        operands.at[i] = mapped(mapping, operands.at[i]);
    return operands;
}

static Op *clone_op(const Op *op, Values operands, Types results, Map *mapping)
{
    Op *copy = op_create(op->kind, op->location, operands, results, op->attrs);
    copy->name = op->name;
    for (int i = 0; i < op->num_results && i < results.count; i++)
        result(copy, i)->name = result(op, i)->name;
    if (op->num_successors)
        op_set_successors(copy, op->successors, op->num_successors);
    for (int i = 0; i < op->num_successors; i++)
        if (map_get(mapping, op->successors[i]))
            copy->successors[i] = map_get(mapping, op->successors[i]);
    if (op->num_regions != copy->num_regions)
        op_set_region_count(copy, op->num_regions);
    for (int i = 0; i < op->num_regions; i++)
        clone_region(&op->regions[i], &copy->regions[i], mapping);
    return copy;
}

/* A block may use a value of a block that is printed, and so was copied, after it. */
static void map_late_operands(const Region *region, const Map *mapping)
{
    Ops ops = ops_within(region->op);
    for (int i = 0; i < ops.count; i++)
        set_operands(ops.at[i], mapped_operands(ops.at[i], mapping));
}

void clone_region(const Region *from, Region *into, Map *mapping)
{
    FOR_BLOCKS (block, from) {
        Block *copy = region_add_block(into, types_of(block->arguments));
        map_put(mapping, block, copy);
        map_values(mapping, block->arguments, copy->arguments);
        for (int i = 0; i < block->arguments.count; i++)
            copy->arguments.at[i]->name = block->arguments.at[i]->name;
    }
    FOR_BLOCKS (block, from) {
        Builder *at = builder(map_get(mapping, block), NULL, NULL);
        FOR_OPS (op, block)
            build_clone(at, op, mapping);
    }
    if (from->first != from->last)
        map_late_operands(into, mapping);
}

Op *build_clone(Builder *at, const Op *op, Map *mapping)
{
    Map local = {0}, *values = mapping ? mapping : &local;
    Op *copy = clone_op(op, mapped_operands(op, values), types_of(op_results(op)), values);
    for (int i = 0; mapping && i < op->num_results; i++)
        map_put(mapping, result(op, i), result(copy, i));
    op_insert(copy, at->block, at->before);
    return copy;
}

Op *build_clone_with(Builder *at, const Op *op, Values operands, Types results)
{
    Op *copy = clone_op(op, operands, results, &(Map){0});
    op_insert(copy, at->block, at->before);
    return copy;
}

Values build_inlined(Builder *at, const Block *block, Values arguments)
{
    Map mapping = {0};
    map_values(&mapping, block->arguments, arguments);
    for (Op *op = block->first; op != block->last; op = op->next) {
        Op *copy = build_clone(at, op, &mapping);
        if (!copy->location)
            copy->location = at->location;
    }
    Values yielded = mapped_operands(block->last, &mapping);
    map_clear(&mapping);
    return yielded;
}

Op *clone_module(const Op *module)
{
    return clone_op(module, NO_VALUES, NO_TYPES, &(Map){0});
}
