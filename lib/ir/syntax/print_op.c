/* Writes modules, regions and ops: one op a line, indented by two spaces a level. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "ir/syntax/printer_state.h"

static void print_group_name(Printer *p, const Value *value)
{
    put_char(p, '%');
    if (value->name)
        put(p, value->name);
    else if (value->number)
        text_int(p->out, value->number - 1);
    else
        print(p, "_%d", (int64_t)value->id); /* made since the module was normalized */
}

void print_value(Printer *p, const Value *value)
{
    print_group_name(p, value);
    if (value->place)
        print(p, "#%d", (int64_t)value->place - 1);
}

static void print_definitions(Printer *p, const Op *op)
{
    for (int start = 0, end; start < op->num_results; start = end) {
        for (end = start + 1; end < op->num_results && result(op, end)->place > 1;)
            end++;
        put_separator(p, start);
        print_group_name(p, result(op, start));
        if (end - start > 1)
            print(p, ":%d", (int64_t)end - start);
    }
    if (op->num_results)
        put(p, " = ");
}

void print_newline(Printer *p)
{
    put_char(p, '\n');
    for (int i = 0; i < p->indent; i++)
        put(p, "  ");
}

static void print_whole_op(Printer *p, Op *op);

static void print_label(Printer *p, const Block *block)
{
    print_newline(p);
    print(p, "%b", block);
    for (int i = 0; i < block->arguments.count; i++)
        print(p, i ? ", %v: %t" : "(%v: %t", block->arguments.at[i], block->arguments.at[i]->type);
    put(p, block->arguments.count ? "):" : ":");
}

/* MLIR supplies no terminator in the regions that an op may have any number of. */
static bool is_implicit(const Op *op, const Region *region)
{
    const OpInfo *owner = region->op->info;
    return owner->terminator && op->kind == owner->terminator && !op->num_operands && !op->attrs &&
           !op->num_regions && !op->block->next && region - region->op->regions < owner->regions;
}

void print_region(Printer *p, Region *region, bool with_arguments)
{
    int64_t number = 0;
    for (Block *block = region->first ? region->first->next : NULL; block; block = block->next)
        map_put_int(&p->labels, block, ++number);
    put(p, " {");
    FOR_BLOCKS (block, region) {
        if (block != region->first || (with_arguments && block->arguments.count))
            print_label(p, block);
        p->indent++;
        FOR_OPS (op, block) {
            if (is_implicit(op, region))
                continue;
            print_newline(p);
            print_whole_op(p, op);
        }
        p->indent--;
    }
    print_newline(p);
    put_char(p, '}');
}

static void print_verbatim(Printer *p, const char *text)
{
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        put_bytes(p, text, (size_t)(end - text));
        print_newline(p);
    }
    put(p, text);
}

static const char *short_name(const Op *op)
{
    const Op *parent = op_parent(op);
    const char *prefix = (parent ? parent : op)->info->default_dialect;
    if (!prefix || prefix[0] != op->name[0] || strncmp(op->name, prefix, strlen(prefix)) != 0)
        return op->name;
    return op->name + strlen(prefix);
}

static void print_whole_op(Printer *p, Op *op)
{
    print_definitions(p, op);
    if (op->info->verbatim) {
        print_verbatim(p, op_attr(op, "text")->text);
    } else {
        put(p, short_name(op));
        print_custom_form(p, op);
    }
}

void print_op(Text *out, Op *op)
{
    print_whole_op(&(Printer){.out = out}, op);
    text_char(out, '\n');
}

static void print_file(Printer *p, Op *module)
{
    print_whole_op(p, module);
    put_char(p, '\n');
    print_resources(p);
    text_add(p->out, "");
}

void print_module(Text *out, Op *module)
{
    print_file(&(Printer){.out = out}, module);
}

uint64_t hash_module(Op *module, uint64_t seed)
{
    Text text = {0};
    print_file(&(Printer){.out = &text, .hashes_hex = true}, module);
    uint64_t hash = XXH3_64bits_withSeed(text.bytes, text.length, seed);
    text_free(&text);
    return hash;
}
