/* The syntax of the affine dialect's maps, subscripts and loops. */
#include "dialect/affine/hooks.h"
#include "dialect/memref/access.h"

/* `#map(%i)[%n]`, of a map or a set. */
static Attr *parse_applied(Parser *p, AttrKind kind, const char *group, const char *name)
{
    Location start = here(p);
    Attr *attr = parse_attribute(p);
    if (attr->kind != kind)
        syntax_error(p, start, "expected an affine %s", kind == ATTR_AFFINE_MAP ? "map" : "set");
    Values dims = parse_operands_in(p, "(", ")");
    Values symbols = peek(p, "[") ? parse_operands_in(p, "[", "]") : NO_VALUES;
    if (dims.count != attr->map->num_dims || symbols.count != attr->map->num_symbols)
        syntax_error(p, start, "this takes %d dims and %d symbols, but is given %d and %d",
                     attr->map->num_dims, attr->map->num_symbols, dims.count, symbols.count);
    add_operands(p, group, dims);
    add_operands(p, group, symbols);
    add_attribute(p, name, attr);
    return attr;
}

static void print_applied(Printer *p, Attr *attr, Values operands)
{
    int num_dims = attr->map->num_dims;
    print(p, " %a(%V)", attr, (Values){operands.at, num_dims, 0});
    if (operands.count > num_dims)
        print(p, "[%V]", (Values){operands.at + num_dims, operands.count - num_dims, 0});
}

static void parse_map(Parser *p)
{
    parse_applied(p, ATTR_AFFINE_MAP, "inputs", "map");
}

static void print_map(Printer *p, Op *op)
{
    print_applied(p, op_attr(op, "map"), op_operands(op));
}

static void parse_condition(Parser *p)
{
    parse_applied(p, ATTR_INTEGER_SET, "inputs", "condition");
}

static void print_condition(Printer *p, Op *op)
{
    print_applied(p, op_attr(op, "condition"), op_operands(op));
}

/* A map that is written as expressions of values. */
typedef struct {
    Values dims, symbols;
    Exprs results;
} InlineMap;

static void parse_inline_result(Parser *p, InlineMap *map)
{
    Expr *expr = parse_expr_of_values(p, &map->dims, &map->symbols);
    PUSH(map->results, expr);
}

static void add_inline_map(Parser *p, const char *name, const InlineMap *map)
{
    add_operands(p, "inputs", map->dims);
    add_operands(p, "inputs", map->symbols);
    add_attribute(p, name, map_attr(affine_map(map->dims.count, map->symbols.count, map->results)));
}

static void print_inline_map(Printer *p, AppliedMap applied)
{
    for (int i = 0; i < applied.map->count; i++) {
        print(p, i ? ", " : "");
        print_expr_of_values(p, applied.map->results[i], applied.operands, applied.map->num_dims);
    }
}

/* `[%i + 1, symbol(%n)]` */
static void parse_subscripts(Parser *p)
{
    InlineMap map = {0};
    FOR_LIST (p, "[", "]")
        parse_inline_result(p, &map);
    add_inline_map(p, "map", &map);
}

static void print_subscripts(Printer *p, Op *op)
{
    print(p, "[");
    print_inline_map(p, affine_access(op).indices);
    print(p, "]");
}

static AffineMap *symbol_map(void)
{
    return affine_map(0, 1, EXPRS(expr_symbol(0)));
}

/* `4`, `%n` or `#map(%i)`, after `keyword` if the map has several results. */
static void parse_bound(Parser *p, const char *keyword, const char *group, const char *name)
{
    bool has_keyword = accept(p, keyword);
    Location start = here(p);
    if (peek(p, "%")) {
        add_operand(p, group, parse_operand(p));
        add_attribute(p, name, map_attr(symbol_map()));
    } else if (peek_integer(p)) {
        add_attribute(p, name, map_attr(affine_map(0, 0, EXPRS(expr_constant(parse_integer(p))))));
    } else if (parse_applied(p, ATTR_AFFINE_MAP, group, name)->map->count > 1 && !has_keyword) {
        syntax_error(p, start, "a bound with several results needs '%s' before it", keyword);
    }
}

static void print_bound(Printer *p, const char *keyword, AppliedMap bound)
{
    AffineMap *map = bound.map;
    if (map->count > 1)
        print(p, " %s", keyword);
    if (map == symbol_map())
        print(p, " %v", bound.operands.at[0]);
    else if (map->count == 1 && !bound.operands.count && expr_is_constant(map->results[0]))
        print(p, " %d", map->results[0]->number);
    else
        print_applied(p, map_attr(map), bound.operands);
}

static void parse_for(Parser *p)
{
    Values arguments = VALUES(parse_argument(p));
    expect(p, "=");
    parse_bound(p, "max", "lower", "lowerBoundMap");
    expect(p, "to");
    parse_bound(p, "min", "upper", "upperBoundMap");
    add_attribute(p, "step", int_attr(index_type(), accept(p, "step") ? parse_integer(p) : 1));
    if (accept(p, "iter_args")) {
        Values inits = parse_assignments(p, &arguments);
        Types types = parse_arrow_types(p);
        resolve_assignments(p, arguments, inits, types);
        add_operands(p, "inits", inits);
        add_types(p, "values", types);
    }
    parse_region(p, arguments);
}

static void print_for(Printer *p, Op *op)
{
    AffineRange range = affine_ranges(op).at[0];
    print(p, " %v =", range.index);
    print_bound(p, "max", range.lower);
    print(p, " to");
    print_bound(p, "min", range.upper);
    if (range.step != 1)
        print(p, " step %d", range.step);
    if (op->num_results) {
        print(p, " iter_args");
        print_assignments(p, op_body(op)->arguments, affine_inits(op));
        print(p, " -> (%T)", types_of(op_results(op)));
    }
    print_region(p, &op->regions[0], false);
}

/* `(0, max(%i, 2))` */
static void parse_bound_groups(Parser *p, const char *keyword, const char *map_name,
                               const char *groups_name)
{
    InlineMap map = {0};
    VEC(int32_t) groups = {0};
    FOR_LIST (p, "(", ")") {
        int start = map.results.count;
        if (accept(p, keyword)) {
            FOR_LIST (p, "(", ")")
                parse_inline_result(p, &map);
        } else {
            parse_inline_result(p, &map);
        }
        PUSH(groups, map.results.count - start);
    }
    add_inline_map(p, map_name, &map);
    Type *type = tensor_type(INTS(groups.count), integer_type(32));
    add_attribute(p, groups_name, elements_attr(type, groups.count ? (void *)groups.at : ""));
}

static void print_bound_groups(Printer *p, AffineRanges ranges, bool is_upper)
{
    print(p, "(");
    for (int i = 0; i < ranges.count; i++) {
        AppliedMap bound = is_upper ? ranges.at[i].upper : ranges.at[i].lower;
        bool is_group = bound.map->count > 1;
        print(p, "%s%s", i ? ", " : "", !is_group ? "" : is_upper ? "min(" : "max(");
        print_inline_map(p, bound);
        print(p, is_group ? ")" : "");
    }
    print(p, ")");
}

static int64_t parse_reduction(Parser *p)
{
    Location start = here(p);
    Attr *word = parse_attribute(p);
    for (int i = 0; i < atomic_kind_count; i++)
        if (word == string_attr(atomic_kinds[i].word))
            return i;
    syntax_error(p, start, "expected a kind of reduction, such as \"addf\"");
}

/* `keyword (a, b)`, or else `otherwise`. */
static Attr *parse_clause(Parser *p, const char *keyword, int64_t (*parse_item)(Parser *),
                          Ints otherwise)
{
    if (!accept(p, keyword))
        return int_array_attr(otherwise);
    Ints items = {0};
    FOR_LIST (p, "(", ")")
        PUSH(items, parse_item(p));
    return int_array_attr(items);
}

static void parse_parallel(Parser *p)
{
    Values indices = {0};
    FOR_LIST (p, "(", ")")
        PUSH(indices, parse_argument(p));
    expect(p, "=");
    parse_bound_groups(p, "max", "lowerBoundsMap", "lowerBoundsGroups");
    expect(p, "to");
    parse_bound_groups(p, "min", "upperBoundsMap", "upperBoundsGroups");
    add_attribute(p, "steps",
                  parse_clause(p, "step", parse_integer, ints_filled(indices.count, 1)));
    add_attribute(p, "reductions", parse_clause(p, "reduce", parse_reduction, (Ints){0}));
    add_types(p, "values", parse_arrow_types(p));
    parse_region(p, indices);
}

static void print_parallel(Printer *p, Op *op)
{
    AffineRanges ranges = affine_ranges(op);
    print(p, " (%V) = ", op_body(op)->arguments);
    print_bound_groups(p, ranges, false);
    print(p, " to ");
    print_bound_groups(p, ranges, true);
    Ints steps = attr_ints(op_attr(op, "steps")), kinds = attr_ints(op_attr(op, "reductions"));
    if (!ints_equal(steps, ints_filled(steps.count, 1)))
        print(p, " step (%D)", steps);
    for (int i = 0; i < kinds.count; i++)
        print(p, "%s\"%s\"", i ? ", " : " reduce (", atomic_kinds[kinds.at[i]].word);
    if (kinds.count)
        print(p, ") -> (%T)", types_of(op_results(op)));
    print_region(p, &op->regions[0], false);
}

const Directive affine_directives[] = {
    {"map", parse_map, print_map},
    {"condition", parse_condition, print_condition},
    {"subscripts", parse_subscripts, print_subscripts},
    {"for", parse_for, print_for},
    {"parallel", parse_parallel, print_parallel},
    {"hints", parse_prefetch_hints, print_prefetch_hints},
    {0},
};
