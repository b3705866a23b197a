#include "ir/op.h"

#include <assert.h>

#include "ir/replacements.h"
#include "support/intern.h"
#include "support/map.h"

static int next_id;
static Ops *insertions;

void record_insertions(Ops *ops)
{
    insertions = ops;
}

static void link_use(Use *use, Value *value)
{
    use->value = value;
    use->next = value->uses;
    use->link = &value->uses;
    if (use->next)
        use->next->link = &use->next;
    value->uses = use;
}

static void unlink_use(Use *use)
{
    *use->link = use->next;
    if (use->next)
        use->next->link = use->link;
}

void set_operand(Op *op, int index, Value *value)
{
    unlink_use(&op->operands[index]);
    link_use(&op->operands[index], value);
}

void set_operands(Op *op, Values operands)
{
    for (int i = 0; i < op->num_operands; i++)
        unlink_use(&op->operands[i]);
    if (operands.count > op->num_operands)
        op->operands = NEW_ARRAY(Use, operands.count);
    op->num_operands = operands.count;
    for (int i = 0; i < operands.count; i++) {
        op->operands[i].user = op;
        link_use(&op->operands[i], operands.at[i]);
    }
}

Op *op_create(int kind, Location location, Values operands, Types results, Attr *attrs)
{
    Op *op = NEW(Op);
    op->kind = kind;
    op->info = op_table[kind];
    op->name = op->info->name;
    op->location = location;
    op->attrs = attrs && attrs->count ? attrs : NULL;
    op->num_results = results.count;
    op->results = NEW_ARRAY(Value, results.count);
    for (int i = 0; i < results.count; i++)
        op->results[i] = (Value){.type = results.at[i], .op = op, .index = i, .id = next_id++};
    set_operands(op, operands);
    op_set_region_count(op, op->info->regions);
    return op;
}

void op_set_region_count(Op *op, int count)
{
    op->num_regions = (short)count;
    op->regions = count ? NEW_ARRAY(Region, count) : NULL;
    for (int i = 0; i < count; i++)
        op->regions[i].op = op;
}

void op_set_successors(Op *op, Block *const *successors, int count)
{
    op->num_successors = (short)count;
    op->successors = arena_copy(successors, (size_t)count * sizeof(Block *));
}

/* Takes a number between the neighbours', first spreading out the ops after it if they are dense.
 */
static void assign_order(Op *op)
{
    const uint64_t spacing = (uint64_t)1 << 28;
    uint64_t low = op->previous ? op->previous->order : 0, count = 1;
    Op *end = op->next;
    for (; end && end->order - low <= count * count; end = end->next)
        count++;
    uint64_t step = end ? (end->order - low) / (count + 1) : spacing;
    if (count == 1 && end && step > spacing >> 16)
        step = spacing >> 16;
    for (; op != end; op = op->next)
        op->order = low += step;
}

void op_insert(Op *op, Block *block, Op *before)
{
    assert(!op->block && (!before || before->block == block));
    op->block = block;
    op->next = before;
    op->previous = before ? before->previous : block->last;
    *(op->previous ? &op->previous->next : &block->first) = op;
    *(before ? &before->previous : &block->last) = op;
    assign_order(op);
    if (insertions)
        PUSH(*insertions, op);
}

void op_unlink(Op *op)
{
    *(op->previous ? &op->previous->next : &op->block->first) = op->next;
    *(op->next ? &op->next->previous : &op->block->last) = op->previous;
    op->block = NULL;
}

Block *block_create(void)
{
    return NEW(Block);
}

void region_append(Region *region, Block *block)
{
    block->region = region;
    *(region->last ? &region->last->next : &region->first) = block;
    region->last = block;
}

Block *region_add_block(Region *region, Types argument_types)
{
    Block *block = block_create();
    region_append(region, block);
    for (int i = 0; i < argument_types.count; i++)
        block_add_argument(block, argument_types.at[i]);
    return block;
}

Value *block_add_argument(Block *block, Type *type)
{
    Value *argument = NEW(Value);
    *argument =
        (Value){.type = type, .block = block, .index = block->arguments.count, .id = next_id++};
    PUSH(block->arguments, argument);
    return argument;
}

void block_erase_argument(Block *block, int index)
{
    assert(!block->arguments.at[index]->uses);
    block->arguments.count--;
    for (int i = index; i < block->arguments.count; i++) {
        block->arguments.at[i] = block->arguments.at[i + 1];
        block->arguments.at[i]->index = i;
    }
}

Values operand_range(const Op *op, int start, int count)
{
    Values values = ZEROED(Values, count);
    for (int i = 0; i < count; i++)
        values.at[i] = operand(op, start + i);
    return values;
}

Values op_operands(const Op *op)
{
    return operand_range(op, 0, op->num_operands);
}

Values op_results(const Op *op)
{
    Values values = ZEROED(Values, op->num_results);
    for (int i = 0; i < values.count; i++)
        values.at[i] = result(op, i);
    return values;
}

Types types_of(Values values)
{
    Types types = ZEROED(Types, values.count);
    for (int i = 0; i < values.count; i++)
        types.at[i] = values.at[i]->type;
    return types;
}

bool op_has_uses(const Op *op)
{
    for (int i = 0; i < op->num_results; i++)
        if (op->results[i].uses)
            return true;
    return false;
}

int segment_size(const Op *op, int segment)
{
    return (int)op_attr(op, "operandSegmentSizes")->ints[segment];
}

int segment_start(const Op *op, int segment)
{
    int start = 0;
    for (int i = 0; i < segment; i++)
        start += segment_size(op, i);
    return start;
}

Values op_segment(const Op *op, int segment)
{
    return operand_range(op, segment_start(op, segment), segment_size(op, segment));
}

Attr *op_attr(const Op *op, const char *name)
{
    return dictionary_get(op->attrs, name);
}

void set_attr(Op *op, const char *name, Attr *value)
{
    if (op_attr(op, name) == value)
        return;
    Attr *attrs = dictionary_with(op->attrs, name, value);
    op->attrs = attrs->count ? attrs : NULL;
}

Value *named(Value *value, const char *name)
{
    value->name = name ? intern_string(name) : NULL;
    return value;
}

Value *name_after(Value *value, const Value *base, const char *suffix, const char *fallback)
{
    return named(value, base->name ? formatted("%s%s", base->name, suffix) : fallback);
}

Op *enclosing(const Op *op, int kind)
{
    Op *parent = op_parent(op);
    while (parent && parent->kind != kind)
        parent = op_parent(parent);
    return parent;
}

Op *outermost(Op *op)
{
    while (op_parent(op))
        op = op_parent(op);
    return op;
}

Op *ancestor_in(const Block *block, Op *op)
{
    while (op && op->block != block)
        op = op_parent(op);
    return op;
}

bool is_within(const Op *op, const Op *ancestor)
{
    while (op && op != ancestor)
        op = op_parent(op);
    return op != NULL;
}

bool is_defined_inside(const Value *value, const Op *op)
{
    Block *block = value_block(value);
    return block && is_within(block_owner(block), op);
}

bool is_available_at(const Value *value, Op *op)
{
    Block *home = value_block(value);
    for (; op && op->block; op = op_parent(op)) {
        if (op->block == home)
            return !value->op || value->op->order < op->order;
        if (op->block->region && op->block->region->first == home)
            return true;
    }
    return false;
}

uint64_t fresh_mark(void)
{
    static uint64_t last_mark;
    return ++last_mark;
}

static void collect(const Op *root, int kind, Ops *ops)
{
    for (int i = 0; i < root->num_regions; i++)
        FOR_BLOCKS (block, &root->regions[i])
            for (Op *op = block->first; op; op = op->next) {
                if (kind < 0 || op->kind == kind)
                    PUSH(*ops, op);
                collect(op, kind, ops);
            }
}

Ops ops_of_kind(const Op *root, int kind)
{
    /* A list that grows leaves its earlier sizes behind in the arena, so one serves every call. */
    static Ops found;
    found.count = 0;
    collect(root, kind, &found);
    return (Ops){arena_copy(found.at, (size_t)found.count * sizeof(Op *)), found.count, 0};
}

Ops ops_within(const Op *root)
{
    return ops_of_kind(root, -1);
}

void renumber(Op *op)
{
    for (int i = 0; i < op->num_operands; i++)
        set_operand(op, i, operand(op, i));
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i]) {
            for (int j = 0; j < block->arguments.count; j++)
                block->arguments.at[j]->id = next_id++;
            for (Op *inner = block->first; inner; inner = inner->next)
                renumber(inner);
        }
    for (int i = 0; i < op->num_results; i++)
        op->results[i].id = next_id++;
}

BlockList reachable_blocks(const Region *region)
{
    BlockList order = {0};
    Map reached = {0};
    if (region->first)
        PUSH(order, region->first);
    for (int i = 0; i < order.count; i++) {
        const Op *branch = order.at[i]->last;
        for (int j = 0; branch && j < branch->num_successors; j++) {
            if (!map_get(&reached, branch->successors[j]))
                PUSH(order, branch->successors[j]);
            map_put(&reached, branch->successors[j], branch);
        }
    }
    return order;
}
