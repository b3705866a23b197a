/* Reads one op: its results' names, its own name, and then its generic or custom form. */
#include <string.h>

#include "ir/syntax/parser_state.h"

static bool is_of_dialect(const char *name, const char *dialect)
{
    size_t length = strlen(dialect);
    return !strncmp(name, dialect, length) && name[length] == '.';
}

static _Noreturn void unknown_op(Parser *p, Location location, const char *name)
{
    static const struct {
        const char *dialect, *how;
    } frontends[] = {
        {"tosa", "mlir-opt's tosa-to-linalg-named and tosa-to-linalg passes"},
        {"stablehlo", "stablehlo-opt --stablehlo-legalize-to-linalg"},
        {"chlo", "stablehlo-opt --chlo-legalize-to-stablehlo --stablehlo-legalize-to-linalg"},
        {"mhlo", "mlir-hlo-opt --hlo-legalize-to-linalg"},
        {"torch", "torch-mlir's linalg-on-tensors output"},
        {"torch_c", "torch-mlir's linalg-on-tensors output"},
    };
    for (int i = 0; i < COUNT_OF(frontends); i++)
        if (is_of_dialect(name, frontends[i].dialect))
            syntax_error(
                p, location,
                "the op '%s' is not supported; lower %s to linalg first, for example with %s", name,
                frontends[i].dialect, frontends[i].how);
    const char *nearest = nearest_word(name, all_op_names());
    if (!strchr(name, '.') && !nearest)
        nearest = nearest_word(formatted("func.%s", name), LIST(Strings, const char *, "func.func",
                                                                "func.return", "func.call"));
    const char *advice =
        nearest ? formatted("did you mean '%s'?", nearest) : "ir(7) lists what is supported";
    if ((is_known_dialect(name) && !is_of_dialect(name, "gpu")) || !strchr(name, '.'))
        syntax_error(p, location, "unknown op '%.200s'; %s", name, advice);
    syntax_error(p, location, "the op '%.200s' is of a dialect that is not supported; %s", name,
                 advice);
}

/* The ops of builtin and func may go without their dialect. */
static const OpInfo *find_unqualified(const char *name)
{
    static Map known;
    const OpInfo *info = map_get(&known, name);
    if (info)
        return info;
    for (int i = 0; !info && i < op_table_size; i++) {
        const char *dot = strchr(op_table[i]->name, '.');
        if (!strcmp(dot + 1, name) && (is_of_dialect(op_table[i]->name, "func") ||
                                       is_of_dialect(op_table[i]->name, "builtin")))
            info = op_table[i];
    }
    map_put(&known, name, info);
    return info;
}

static void parse_definitions(Parser *p)
{
    int64_t total = 0;
    do {
        Definition definition = parse_definition(p);
        int64_t count = accept(p, ":") ? parse_integer(p) : 1;
        if (count < 1 || count > MAX_VECTOR_ELEMENTS - total)
            syntax_error(p, definition.location, "an op can name 1 to %d results",
                         MAX_VECTOR_ELEMENTS);
        total += definition.count = (int)count;
        PUSH(p->op->definitions, definition);
    } while (accept(p, ","));
    expect(p, "=");
}

static void define_results(Parser *p, Op *op)
{
    int named = 0;
    for (int i = 0; i < p->op->definitions.count; i++)
        named += p->op->definitions.at[i].count;
    if (named && named != op->num_results)
        syntax_error(p, p->op->definitions.at[0].location,
                     "'%s' has %d results, but %d are named here", op->name, op->num_results,
                     named);
    for (int i = 0, first = 0; i < p->op->definitions.count; i++) {
        define(p, p->op->definitions.at[i], result(op, first));
        first += p->op->definitions.at[i].count;
    }
}

static void parse_generic_form(Parser *p)
{
    Assembly *op = p->op;
    FOR_LIST (p, "(", ")")
        PUSH(op->operands, parse_operand(p));
    if (peek(p, "["))
        FOR_LIST (p, "[", "]")
            parse_successor(p);
    if (accept(p, "<")) {
        parse_entries(p, &op->attributes);
        expect(p, ">");
    }
    if (peek(p, "("))
        FOR_LIST (p, "(", ")")
            parse_generic_region(p);
    parse_attr_dict(p);
    expect(p, ":");
    Type *type = parse_signature(p);
    resolve_all(p, op->operands, function_inputs(type));
    Types results = function_results(type);
    PUSH_ALL(op->results, results);
}

static void parse_custom_form(Parser *p)
{
    parse_elements_of_format(p, p->op->row->format);
    gather_groups(p);
}

static void parse_transform_op(Parser *p, Location start, Block *block)
{
    const Assembly *outer = p->op->outer;
    if (outer->row && !outer->row->info->holds_symbols)
        syntax_error(
            p, p->op->location,
            "the op '%s' is not supported here; a transform script must stand directly in a module",
            p->op->name);
    p->at = start;
    Attr *text = parse_script(p);
    op_insert(
        op_create(builtin_op("verbatim")->kind, start, NO_VALUES, NO_TYPES, ATTRS({"text", text})),
        block, NULL);
}

static void parse_known_op(Parser *p, const OpInfo *info, bool is_generic, Block *block)
{
    const Row *row = p->op->row = row_of(info);
    if (is_generic)
        parse_generic_form(p);
    else
        parse_custom_form(p);
    skip_location(p);
    Op *op = create_assembled(p);
    op_insert(op, block, NULL);
    define_results(p, op);
    if (info->normalize || row->patch || info != op_table[info->kind])
        PUSH(p->to_normalize, op);
}

void parse_op(Parser *p, Block *block)
{
    Location start = p->at;
    Assembly *op = begin_assembly(p);
    if (*p->at == '%')
        parse_definitions(p);
    op->location = p->at;
    bool is_generic = *p->at == '"';
    if (!is_generic && !starts_keyword(*p->at))
        expected(p, "an op");
    op->name = parse_key(p);
    if ((unsigned char)*p->at > '~')
        expected(p, "the rest of an op");
    const OpInfo *info = strchr(op->name, '.') ? find_op(op->name) : find_unqualified(op->name);
    /* The op that holds a script has no spelling of its own. */
    if (info && info->verbatim)
        info = NULL;
    if (info)
        parse_known_op(p, info, is_generic, block);
    else if (is_of_dialect(op->name, "transform"))
        parse_transform_op(p, start, block);
    else
        unknown_op(p, op->location, op->name);
    end_assembly(p);
}
