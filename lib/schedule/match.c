#include "schedule/match.h"

#include <string.h>

#include "dialect/linalg/structured.h"
#include "ir/syntax.h"
#include "transform/tile/tileable.h"

const Option match_options[] = {
    OPTION(Match, func, STRING, "work in this function only"),
    OPTION(Match, op, STRINGS, "ops of these names, such as linalg.matmul"),
    OPTION(Match, name, STRINGS, "the ops that define these values"),
    OPTION(Match, interface, CHOICE, "ops of this family",
           CHOICES("linalg", "tiling", "loop-like", "contraction")),
    OPTION(Match, attrs, YAML, "ops with these attributes, as in {permutation: [1, 0]}"),
    OPTION(Match, result_type, STRING, "ops whose only result has this type", .value_name = "TYPE"),
    OPTION(Match, operand_types, STRINGS, "ops with these operand types: one for all, or one each",
           .value_name = "TYPE,..."),
    OPTION(Match, tag, STRINGS, "ops whose ir.tag is one of these"),
    OPTION(Match, untagged, FLAG, "ops without a tag, besides those of --tag"),
    OPTION(Match, nth, INTS, "keep only these of the ops matched so far, counted from 0"),
    OPTION(Match, set_tag, STRING, "give each transformed op this tag"),
    {0},
};

static const Source *option_source(const char *key, const char *text)
{
    return source_from_text(key, text, strlen(text));
}

static Type *option_type(const char *key, const char *text, Diagnostic *error)
{
    Type *type = read_type(option_source(key, text), error);
    if (!type)
        fail(error, NULL, "'%s' takes a type, not '%s': %s", key, text, error->message);
    return type;
}

/* A plain word need not be an attribute: it may be the content of a string or an enum. */
static bool read_attributes(Map *attribute_of_text, const Yaml *node, Diagnostic *error)
{
    for (int i = 0; i < node->items.count; i++)
        if (!read_attributes(attribute_of_text, node->items.at[i], error))
            return false;
    if (node->kind != YAML_TEXT || map_get(attribute_of_text, node->text))
        return true;
    Attr *attr = read_attribute(option_source("attrs", node->text), error);
    map_put(attribute_of_text, node->text, attr);
    return attr || !strpbrk(node->text, "<>[]{}\"") ||
           fail(error, node->location, "'%s' is not an attribute: %s", node->text, error->message);
}

bool check_match(Match *match, Diagnostic *error)
{
    if (match->result_type) {
        match->result = option_type("result-type", match->result_type, error);
        if (!match->result)
            return false;
    }
    for (int i = 0; i < match->operand_types.count; i++) {
        PUSH(match->operands, option_type("operand-types", match->operand_types.at[i], error));
        if (!LAST(match->operands))
            return false;
    }
    if (!match->attrs)
        return true;
    if (match->attrs->kind != YAML_MAP)
        return fail(error, match->attrs->location, "'attrs' takes a map, as in {name: value}");
    match->attribute_of_text = NEW(Map);
    return read_attributes(match->attribute_of_text, match->attrs, error);
}

/* A value's % and a function's @ may be written or left out. */
static bool is_listed(Strings words, const char *word)
{
    for (int i = 0; word && i < words.count; i++)
        if (!strcmp(words.at[i], word) ||
            (strchr("%@", *words.at[i]) && !strcmp(words.at[i] + 1, word)))
            return true;
    return false;
}

static const char *string_of(const Op *op, const char *name)
{
    Attr *attr = op_attr(op, name);
    return attr && attr->kind == ATTR_STRING ? attr->text : NULL;
}

/* A loop also goes by the name of its induction variable. */
static Strings names_defined_by(const Op *op)
{
    Strings names = {0};
    for (int i = 0; i < op->num_results; i++)
        if (result(op, i)->name)
            PUSH(names, result(op, i)->name);
    Values arguments = has_trait(op, LOOP) && op_body(op) ? op_body(op)->arguments : NO_VALUES;
    for (int i = 0; i < arguments.count; i++)
        if (arguments.at[i]->name)
            PUSH(names, arguments.at[i]->name);
    return names;
}

static bool has_name(const Match *match, const Op *op)
{
    Strings names = names_defined_by(op);
    for (int i = 0; i < names.count; i++)
        if (is_listed(match->name, names.at[i]))
            return true;
    return false;
}

static Value *before_casts(Value *value)
{
    while (value->op && value->op->num_operands == 1)
        value = operand(value->op, 0);
    return value;
}

/* out = combine(out, product(lhs, rhs)), with each operand indexed by plain loop variables. */
static bool is_contraction(Op *op)
{
    Structured s = structured_of(op);
    if (s.num_inputs != 2 || s.num_inits != 1 || !s.reductions)
        return false;
    for (int i = 0; i < s.maps.count; i++)
        if (!map_is_projected_permutation(s.maps.at[i]))
            return false;
    Value **element = s.body->arguments.at;
    const Op *sum = operand(s.body->last, 0)->op;
    if (!sum || sum->num_operands != 2)
        return false;
    int init_at = operand(sum, 1) == element[2];
    const Op *product = before_casts(operand(sum, !init_at))->op;
    if (operand(sum, init_at) != element[2] || !product || product->num_operands != 2)
        return false;
    int lhs_at = before_casts(operand(product, 1)) == element[0];
    return before_casts(operand(product, lhs_at)) == element[0] &&
           before_casts(operand(product, !lhs_at)) == element[1];
}

bool has_interface(int interface, Op *op)
{
    switch (interface) {
    case ANY_INTERFACE:
        return true;
    case LINALG_INTERFACE:
        return has_trait(op, STRUCTURED);
    case TILING_INTERFACE:
        return is_tileable(op);
    case LOOP_INTERFACE:
        return has_trait(op, LOOP);
    default:
        return has_trait(op, STRUCTURED) && is_contraction(op);
    }
}

static bool is_spelled(const Match *match, Attr *attr, const char *text)
{
    if (attr == map_get(match->attribute_of_text, text))
        return true;
    if (attr->kind == ATTR_SCALAR)
        return !is_float(attr->type) && text == ints_text(INTS(attr_int(attr)));
    if (attr->kind == ATTR_ENUM)
        return !strcmp(attr->word, text);
    return (attr->kind == ATTR_STRING || attr->kind == ATTR_SYMBOL) && !strcmp(attr->text, text);
}

/* A key without a value asks only that the attribute be there. */
static bool attribute_fits(const Match *match, Attr *attr, const Yaml *wanted)
{
    if (!attr || wanted->kind == YAML_NOTHING)
        return attr != NULL;
    if (wanted->kind == YAML_TEXT)
        return is_spelled(match, attr, wanted->text);
    bool is_list = attr->kind == ATTR_ARRAY || attr->kind == ATTR_DENSE_ARRAY;
    if (wanted->kind == YAML_MAP ? attr->kind != ATTR_DICTIONARY
                                 : !is_list || attr->count != wanted->items.count)
        return false;
    for (int i = 0; i < wanted->items.count; i++) {
        const Yaml *item = wanted->items.at[i];
        Attr *found = !is_list                   ? dictionary_get(attr, item->key)
                      : attr->kind == ATTR_ARRAY ? attr->items[i]
                                                 : i64_attr(attr->ints[i]);
        if (!attribute_fits(match, found, item))
            return false;
    }
    return true;
}

static bool has_types(const Match *match, const Op *op)
{
    Types types = match->operands;
    if (match->result && (op->num_results != 1 || result(op, 0)->type != match->result))
        return false;
    if (types.count && (types.count == 1 ? !op->num_operands : types.count != op->num_operands))
        return false;
    for (int i = 0; types.count && i < op->num_operands; i++)
        if (operand(op, i)->type != types.at[i % types.count])
            return false;
    return true;
}

static bool describes_ops(const Match *match)
{
    return match->op.count || match->name.count || match->interface != ANY_INTERFACE ||
           match->attrs || match->result || match->operands.count;
}

static bool fits_description(const Match *match, Op *op)
{
    return (!match->op.count || is_listed(match->op, op->name)) &&
           (!match->name.count || has_name(match, op)) && has_interface(match->interface, op) &&
           has_types(match, op) &&
           (!match->attrs || attribute_fits(match, op->attrs, match->attrs));
}

bool is_explicit_match(const Match *match)
{
    return describes_ops(match) || match->tag.count || match->nth.count;
}

Op *function_holding(Op *op)
{
    return op->kind == FUNC_FUNC ? op : enclosing(op, FUNC_FUNC);
}

static bool is_matched(const Match *match, const Row *row, const void *options,
                       const Context *context, Op *op)
{
    const char *tag = match->tag.count || match->untagged ? string_of(op, "ir.tag") : NULL;
    if (tag ? !is_listed(match->tag, tag) : match->tag.count && !match->untagged)
        return false;
    if (tag || describes_ops(match))
        return fits_description(match, op);
    if (row->wants)
        return row->wants(context, op, options);
    return op->kind == FUNC_FUNC && op_body(op);
}

static bool find_scope(const Match *match, Op *module, Ops *scope, Diagnostic *error)
{
    if (!match->func) {
        *scope = ops_within(module);
        return true;
    }
    Ops functions = ops_of_kind(module, FUNC_FUNC);
    Strings names = {0};
    for (int i = 0; i < functions.count; i++) {
        PUSH(names, string_of(functions.at[i], "sym_name"));
        if (!is_listed(LIST(Strings, const char *, match->func), LAST(names)))
            continue;
        Ops inside = ops_within(functions.at[i]);
        PUSH(*scope, functions.at[i]);
        PUSH_ALL(*scope, inside);
    }
    return scope->count || fail(error, NULL, "there is no function '%s'%s", match->func,
                                suggestion(match->func, names, "", ""));
}

static void add_once(Strings *words, Map *seen, const char *word)
{
    if (word && !map_get(seen, word)) {
        map_put(seen, word, word);
        PUSH(*words, word);
    }
}

/* Fails if none of the `wanted` words is there at all, which is most likely a misspelling. */
static bool check_present(const char *what, Strings wanted, Strings present, Diagnostic *error)
{
    for (int i = 0; i < present.count; i++)
        if (is_listed(wanted, present.at[i]))
            return true;
    return !wanted.count || fail(error, NULL, "nothing matches: no op %s '%s'%s", what,
                                 wanted.at[0], suggestion(wanted.at[0], present, "", ""));
}

static bool explain_no_match(const Match *match, Ops scope, Diagnostic *error)
{
    Strings ops = {0}, tags = {0}, names = {0};
    Map seen_ops = {0}, seen_tags = {0}, seen_names = {0};
    for (int i = 0; i < scope.count; i++) {
        add_once(&ops, &seen_ops, scope.at[i]->name);
        add_once(&tags, &seen_tags, string_of(scope.at[i], "ir.tag"));
        Strings defined = names_defined_by(scope.at[i]);
        for (int j = 0; j < defined.count; j++)
            add_once(&names, &seen_names, defined.at[j]);
    }
    return check_present("is a", match->op, ops, error) &&
           check_present("has the tag", match->tag, tags, error) &&
           check_present("defines the value", match->name, names, error) &&
           fail(error, NULL, "nothing matches: no op meets all the conditions; drop one");
}

static bool keep_nth(Ints nth, Ops *ops, Diagnostic *error)
{
    bool *is_kept = NEW_ARRAY(bool, ops->count);
    for (int i = 0; i < nth.count; i++) {
        if (nth.at[i] >= ops->count)
            return fail(error, NULL, "nothing matches: 'nth' is %s, and must be below %d",
                        ints_text(INTS(nth.at[i])), ops->count);
        is_kept[nth.at[i]] = true;
    }
    Ops kept = {0};
    for (int i = 0; i < ops->count; i++)
        if (is_kept[i])
            PUSH(kept, ops->at[i]);
    *ops = kept;
    return true;
}

/* The ops of one function are adjacent, so only neighbours can repeat it. */
static Ops functions_holding(Ops ops)
{
    Ops functions = {0};
    for (int i = 0; i < ops.count; i++) {
        Op *function = function_holding(ops.at[i]);
        if (function && op_body(function) && (!functions.count || LAST(functions) != function))
            PUSH(functions, function);
    }
    return functions;
}

bool select_ops(const Match *match, const Row *row, const void *options, const Context *context,
                Op *module, Ops *selected, Diagnostic *error)
{
    Ops scope = {0}, ops = {0};
    if (!find_scope(match, module, &scope, error))
        return false;
    for (int i = 0; i < scope.count; i++)
        if (is_matched(match, row, options, context, scope.at[i]))
            PUSH(ops, scope.at[i]);
    if (!ops.count && is_explicit_match(match))
        return explain_no_match(match, scope, error);
    if (!ops.count && match->func)
        return refuse(error, scope.at[0],
                      "nothing matches: @%s has no op that '%s' works on; without 'func' that is "
                      "no error",
                      string_of(scope.at[0], "sym_name"), row->name);
    if (match->nth.count && !keep_nth(match->nth, &ops, error))
        return false;
    *selected = row->wants ? ops : functions_holding(ops);
    return selected->count || !ops.count ||
           refuse(error, ops.at[0], "%s works on functions, and this op is in no function's body",
                  row->name);
}

static bool wants_loop(const Context *context, Op *op, const void *options)
{
    (void)context;
    (void)options;
    return has_trait(op, LOOP);
}

bool resolve_matcher(Matcher *matcher, const char *func, Op *module, Diagnostic *error)
{
    OptionGroup group = option_group(NULL, match_options, sizeof(Match));
    Match *match = group.values;
    match->func = func;
    if (!options_from_yaml((OptionGroups){&group, 1, 0}, matcher->keys, error) ||
        !check_match(match, error))
        return false;
    if (match->set_tag)
        return fail(error, matcher->keys->location, "'set-tag' does not choose ops; drop it");
    if (!module)
        return true;
    return select_ops(match, &(Row){.wants = wants_loop}, NULL, NULL, module, &matcher->ops,
                      error) &&
           (matcher->ops.count || fail(error, NULL, "nothing matches: there is no such loop"));
}
