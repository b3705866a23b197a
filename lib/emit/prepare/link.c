/* Makes one flat module of the symbols that the public ones need. */
#include "emit/prepare/preparer.h"

static const char *reference_attribute(const Op *op)
{
    switch (op->kind) {
    case FUNC_CALL:
        return "callee";
    case MEMREF_GET_GLOBAL:
        return "name";
    case ML_PROGRAM_GLOBAL_LOAD:
    case ML_PROGRAM_GLOBAL_LOAD_CONST:
    case ML_PROGRAM_GLOBAL_STORE:
        return "global";
    default:
        return NULL;
    }
}

/* Declarations of one name are of one external symbol, so that name must stay. */
static bool repeats_declaration(const Op *op, const Op *earlier)
{
    return earlier && op->kind == FUNC_FUNC && earlier->kind == FUNC_FUNC && !op_body(op) &&
           op_attr(op, "function_type") == op_attr(earlier, "function_type");
}

static void lift_symbols(Op *nested, const Builder *to, Symbols *symbols)
{
    FOR_OPS (op, op_body(nested)) {
        const char *name = symbol_name(op);
        if (op->kind == BUILTIN_MODULE) {
            lift_symbols(op, to, symbols);
        } else if (name && !repeats_declaration(op, map_get(&symbols->by_name, name))) {
            add_symbol(symbols, op, name);
            move_op(op, to);
        }
    }
}

void flatten_modules(Op *module)
{
    Ops modules = {0};
    FOR_OPS (op, op_body(module))
        if (op->kind == BUILTIN_MODULE)
            PUSH(modules, op);
    Ops ops = modules.count ? ops_within(module) : modules;
    Map tables = {0}, targets = {0};
    for (int i = 0; i < ops.count; i++) {
        Op *user = ops.at[i];
        const char *attribute = reference_attribute(user);
        if (attribute)
            map_put(&targets, user, lookup_symbol(&tables, user, op_attr(user, attribute)));
    }
    for (int i = 0; i < modules.count; i++)
        set_attr(modules.at[i], "sym_name", NULL);
    Symbols symbols = symbols_of(module);
    for (int i = 0; i < modules.count; i++)
        lift_symbols(modules.at[i], builder_before(modules.at[i]), &symbols);
    for (int i = 0; i < ops.count; i++) {
        Op *target = map_get(&targets, ops.at[i]);
        if (target)
            set_attr(ops.at[i], reference_attribute(ops.at[i]), symbol_attr(symbol_name(target)));
    }
    for (int i = 0; i < modules.count; i++)
        erase_op(modules.at[i]);
}

void drop_unused_symbols(Op *module, bool (*is_root)(const Op *))
{
    Symbols symbols = symbols_of(module);
    uint64_t used = fresh_mark();
    Ops reached = {0}, unused = {0};
    FOR_OPS (op, op_body(module))
        if (is_root(op)) {
            op->mark = used;
            PUSH(reached, op);
        }
    for (int i = 0; i < reached.count; i++) {
        Ops ops = ops_within(reached.at[i]);
        for (int j = 0; j < ops.count; j++) {
            const char *attribute = reference_attribute(ops.at[j]);
            Op *symbol = attribute ? find_symbol(&symbols, ops.at[j], attribute) : NULL;
            if (symbol && symbol->mark != used) {
                symbol->mark = used;
                PUSH(reached, symbol);
            }
        }
    }
    FOR_OPS (op, op_body(module))
        if (op->mark != used)
            PUSH(unused, op);
    for (int i = unused.count - 1; i >= 0; i--)
        erase_op(unused.at[i]);
}
