/*
 * Verifies a module in two walks: first what holds for every op (its row, terminators, dominance,
 * isolation, symbols), then the rows' own hooks, which can therefore look anywhere.
 */
#include <string.h>

#include "ir/capacity.h"
#include "ir/syntax/dominance.h"
#include "ir/syntax/row.h"

typedef struct {
    Map dominance;
    int depth;
    Diagnostic *error;
} Verifier;

/* From each op that holds symbols to a Map from their names. */
static Map symbol_tables;

static Op *symbol_in(const Op *holder, const char *name)
{
    const Map *table = holder ? map_get(&symbol_tables, holder) : NULL;
    return table ? map_get(table, name) : NULL;
}

Op *verified_symbol(const Op *from, Attr *symbol)
{
    Op *holder = op_parent(from);
    while (holder && !holder->info->holds_symbols)
        holder = op_parent(holder);
    Op *found = symbol_in(holder, symbol->text);
    for (int i = 0; i < symbol->count; i++)
        found = symbol_in(found, symbol->items[i]->text);
    return found;
}

static bool verify_symbol(const Op *op, Diagnostic *error)
{
    Attr *name = op_attr(op, "sym_name"), *visibility = op_attr(op, "sym_visibility");
    REQUIRE(!name || (name->kind == ATTR_STRING && name->count &&
                      strlen(name->text) == (size_t)name->count),
            "needs a name that is a string, not empty and without a NUL");
    REQUIRE(!visibility || visibility == string_attr("private") ||
                visibility == string_attr("public") || visibility == string_attr("nested"),
            "must be private, public or nested");
    return true;
}

static bool enter_symbols(const Op *holder, Diagnostic *error)
{
    Map *table = NEW(Map);
    map_put(&symbol_tables, holder, table);
    FOR_BLOCKS (block, &holder->regions[0])
        FOR_OPS (op, block) {
            Attr *name = op_attr(op, "sym_name");
            if (!name)
                continue;
            if (!verify_symbol(op, error))
                return false;
            REQUIRE(!map_get(table, name->text), "defines @%s again; rename one of the two",
                    name->text);
            map_put(table, name->text, op);
        }
    return true;
}

static bool verify_operand(const Verifier *verifier, const Op *op, int index)
{
    Diagnostic *error = verifier->error;
    const Value *value = operand(op, index);
    const Block *home = value_block(value);
    const Op *user = op;
    REQUIRE(home, "has an erased value as operand %d", index + 1);
    while (user->block && user->block->region != home->region) {
        user = op_parent(user);
        REQUIRE(!has_trait(user, ISOLATED) || !user->block,
                "uses a value from outside its '%s' as operand %d; pass it as an argument",
                user->name, index + 1);
    }
    REQUIRE(user->block &&
                (user->block == home ? !value->op || value->op->order < user->order
                                     : block_dominates(&verifier->dominance, home, user->block)),
            "uses operand %d where its definition may not have run", index + 1);
    return true;
}

static bool verify_block_end(const Op *owner, const Block *block, Diagnostic *error)
{
    const Op *op = block->last;
    if (!op)
        return owner->info->unterminated ||
               op_error(owner, error, "has an empty block; end it with a terminator");
    REQUIRE(owner->info->unterminated || has_trait(op, TERMINATOR),
            "ends a block of '%s', but is no terminator; add a return, yield or branch after it",
            owner->name);
    for (int i = 0; i < op->num_successors; i++) {
        REQUIRE(op->successors[i]->region == block->region, "branches out of its region");
        REQUIRE(op->successors[i] != block->region->first, "cannot branch to the entry block");
    }
    return true;
}

static bool verify_structure(Verifier *verifier, const Op *op);

static bool verify_region(Verifier *verifier, const Region *region)
{
    FOR_BLOCKS (block, region)
        if (!verify_block_end(region->op, block, verifier->error))
            return false;
    if (region->first != region->last)
        compute_dominance(&verifier->dominance, region);
    FOR_BLOCKS (block, region)
        FOR_OPS (op, block)
            if (!verify_structure(verifier, op))
                return false;
    return true;
}

static bool verify_structure(Verifier *verifier, const Op *op)
{
    Diagnostic *error = verifier->error;
    REQUIRE(!op->next || !has_trait(op, TERMINATOR), "must be the last op of its block");
    for (int i = 0; i < op->num_operands; i++)
        if (!verify_operand(verifier, op, i))
            return false;
    if (!verify_row(op, error) || (op->info->holds_symbols && !enter_symbols(op, error)))
        return false;
    REQUIRE(!op->num_regions || verifier->depth < MAX_NESTING,
            "is nested more than %d deep, which is the limit", MAX_NESTING);
    verifier->depth++;
    for (int i = 0; i < op->num_regions; i++)
        if (!verify_region(verifier, &op->regions[i]))
            return false;
    verifier->depth--;
    return true;
}

static bool run_hooks(Op *op, Diagnostic *error)
{
    if (op->info->verify && !op->info->verify(op, error))
        return false;
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            FOR_OPS (inner, block)
                if (!run_hooks(inner, error))
                    return false;
    return true;
}

bool verify_module(Op *module, Diagnostic *error)
{
    symbol_tables = (Map){0};
    return verify_symbol(module, error) && verify_structure(&(Verifier){.error = error}, module) &&
           run_hooks(module, error);
}
