/* Reads regions, their blocks, and the labels that branches go to. */
#include "ir/syntax/parser_state.h"

struct Label {
    Block *block;
    const char *name;
    Location first_mention;
};

static Label *parse_label(Parser *p)
{
    size_t length = *p->at == '^' ? name_length(p->at) : 0;
    if (length < 2)
        expected(p, "a block such as ^bb1");
    const char *name = intern(p->at, length);
    Label *label = map_get(&p->scope->labels, name);
    if (!label) {
        label = NEW(Label);
        *label = (Label){block_create(), name, p->at};
        map_put(&p->scope->labels, name, label);
        PUSH(p->scope->mentioned, label);
    }
    advance(p, p->at + length);
    return label;
}

void parse_successor(Parser *p)
{
    if (!p->scope)
        syntax_error(p, p->at, "a branch must stand in a function");
    PUSH(p->op->successors, parse_label(p)->block);
}

static Block *parse_block_header(Parser *p, Region *region)
{
    Location location = p->at;
    Label *label = parse_label(p);
    if (label->block->region)
        syntax_error(p, location, "the block %s is defined twice; rename one", label->name);
    region_append(region, label->block);
    if (peek(p, "("))
        FOR_LIST (p, "(", ")") {
            Value *argument = parse_argument(p);
            expect(p, ":");
            argument->type = parse_type(p);
            skip_location(p);
            define_argument(p, label->block, argument);
        }
    expect(p, ":");
    return label->block;
}

static void parse_block_ops(Parser *p, Block *block)
{
    while (*p->at != '}' && *p->at != '^') {
        if (at_end(p))
            expected(p, "an op or '}'");
        parse_op(p, block);
    }
}

static Block *parse_entry_header(Parser *p, Region *region, Values arguments)
{
    if (*p->at == '^' && arguments.count)
        syntax_error(p, p->at, "this block's arguments are named by the op; remove its label");
    if (*p->at == '^')
        return parse_block_header(p, region);
    Block *entry = region_add_block(region, NO_TYPES);
    for (int i = 0; i < arguments.count; i++)
        define_argument(p, entry, arguments.at[i]);
    return entry;
}

static void parse_blocks(Parser *p, Region *region, Values arguments)
{
    parse_block_ops(p, parse_entry_header(p, region, arguments));
    p->later_blocks++;
    while (*p->at == '^')
        parse_block_ops(p, parse_block_header(p, region));
    p->later_blocks--;
    for (int i = 0; i < p->scope->mentioned.count; i++) {
        const Label *label = p->scope->mentioned.at[i];
        if (!label->block->region)
            syntax_error(p, label->first_mention, "the block %s is not defined in this region",
                         label->name);
    }
}

Region *add_region(Parser *p)
{
    PUSH(p->op->regions, NEW(Region));
    return LAST(p->op->regions);
}

static void parse_braces(Parser *p, Region *region, Values arguments, bool may_be_empty)
{
    Scope scope = {0}, *outer = p->scope;
    int defined = p->defined.count, forwards = p->forwards.count;
    if (++p->region_depth > MAX_NESTING)
        syntax_error(p, p->at, "regions are nested more than %d deep, which is the limit",
                     MAX_NESTING);
    expect(p, "{");
    p->scope = &scope;
    if (!may_be_empty || *p->at != '}')
        parse_blocks(p, region, arguments);
    p->scope = outer;
    expect(p, "}");
    p->region_depth--;
    undefine(p, defined);
    if (!p->later_blocks)
        check_forwards(p, forwards);
}

void parse_generic_region(Parser *p)
{
    parse_braces(p, add_region(p), NO_VALUES, true);
}

static void add_implicit_terminator(Parser *p, Block *block, int kind)
{
    if (!kind || (block->last && has_trait(block->last, TERMINATOR)))
        return;
    Op *terminator = op_create(kind, p->op->location, NO_VALUES, NO_TYPES, NULL);
    for (int i = 0; i < terminator->num_regions; i++)
        region_add_block(&terminator->regions[i], NO_TYPES);
    op_insert(terminator, block, NULL);
}

void parse_region_into(Parser *p, Region *region, Values arguments)
{
    parse_braces(p, region, arguments, false);
    add_implicit_terminator(p, region->last, p->op->row->info->terminator);
}

Region *parse_region(Parser *p, Values arguments)
{
    Region *region = add_region(p);
    parse_region_into(p, region, arguments);
    return region;
}
