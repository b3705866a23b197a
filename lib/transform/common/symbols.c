#include "transform/common/symbols.h"

#include "support/intern.h"

const char *symbol_name(const Op *op)
{
    Attr *name = op_attr(op, "sym_name");
    return name ? name->text : NULL;
}

bool is_public(const Op *symbol)
{
    Attr *visibility = op_attr(symbol, "sym_visibility");
    return !visibility || visibility == string_attr("public");
}

Symbols symbols_of(const Op *module)
{
    Symbols symbols = {0};
    FOR_OPS (op, op_body(module))
        if (symbol_name(op))
            map_put(&symbols.by_name, symbol_name(op), op);
    return symbols;
}

Op *find_symbol(const Symbols *symbols, const Op *user, const char *attribute)
{
    Attr *reference = op_attr(user, attribute);
    return reference->count ? NULL : map_get(&symbols->by_name, reference->text);
}

static Op *lookup_in(Map *tables, const Op *module, const char *name)
{
    const Symbols *symbols = map_get(tables, module);
    if (!symbols) {
        Symbols found = symbols_of(module);
        symbols = arena_copy(&found, sizeof found);
        map_put(tables, module, symbols);
    }
    return map_get(&symbols->by_name, name);
}

Op *lookup_symbol(Map *tables, const Op *from, Attr *symbol)
{
    Op *found = lookup_in(tables, enclosing(from, BUILTIN_MODULE), symbol->text);
    for (int i = 0; found && i < symbol->count; i++)
        found = lookup_in(tables, found, symbol->items[i]->text);
    return found;
}

const char *add_symbol(Symbols *symbols, Op *op, const char *base)
{
    const char *name = base = intern_string(base);
    int64_t suffix = map_get_int(&symbols->last_suffix, base);
    while (map_get(&symbols->by_name, name))
        name = formatted("%s_%lld", base, (long long)++suffix);
    map_put_int(&symbols->last_suffix, base, suffix);
    map_put(&symbols->by_name, name, op);
    set_attr(op, "sym_name", string_attr(name));
    return name;
}
