/* Reads the names of values, and keeps track of what each means. */
#include <string.h>

#include "ir/rewriter.h"
#include "ir/syntax/parser_state.h"

/* A use before the definition. It stands in for the value until then. */
struct Forward {
    Value value;
    Location location;
    Binding *binding;
    bool is_defined;
    Forward *next;
};

/* What `parse_argument` returns. */
typedef struct {
    Value value;
    Definition definition;
} Argument;

/* The name that is written at `location`, for messages. */
static const char *name_at(Location location)
{
    return intern(location, name_length(location));
}

/* Numbers are the common names, and dense: they index a list instead of being interned. */
static Binding *numbered_binding(Parser *p, size_t length)
{
    enum { MOST_DIGITS = 8, BYTES_PER_VALUE = 8 };
    int number = 0;
    for (size_t i = 1; i < length && i <= MOST_DIGITS; i++)
        number = 10 * number + p->at[i] - '0';
    if (length > 1 + MOST_DIGITS || (p->at[1] == '0' && length > 2) ||
        (size_t)number > p->source->length / BYTES_PER_VALUE)
        return NULL;
    while (p->numbered_values.count <= number)
        PUSH(p->numbered_values, NEW(Binding));
    return p->numbered_values.at[number];
}

Definition parse_definition(Parser *p)
{
    size_t length = *p->at == '%' ? name_length(p->at) : 0;
    if (length < 2)
        expected(p, "a value such as %name");
    bool is_number = is_digit(p->at[1]);
    Definition definition = {is_number ? numbered_binding(p, length) : NULL, NULL, 1, p->at};
    if (!definition.binding) {
        const char *name = intern(p->at + 1, length - 1);
        definition.name = is_number ? NULL : name;
        definition.binding = &value_name(name)->binding;
    }
    advance(p, p->at + length);
    return definition;
}

static Value *member(Parser *p, Location location, const Binding *binding, int index)
{
    if (index >= binding->count)
        syntax_error(p, location, "%s has only %d results, counted from #0", name_at(location),
                     binding->count);
    return binding->first + index;
}

static _Noreturn void wrong_type(Parser *p, Location location, Type *found, Type *written)
{
    syntax_error(p, location, "%s has the type %s, but is used as %s",
                 *location == '%' ? name_at(location) : "an operand", type_text(found),
                 type_text(written));
}

static void settle(Parser *p, Forward *forward, Value *value)
{
    Value *placeholder = &forward->value;
    if (placeholder->type != p->unknown_type && placeholder->type != value->type)
        wrong_type(p, forward->location, value->type, placeholder->type);
    replace_uses(placeholder, value);
    forward->is_defined = true;
}

void define(Parser *p, Definition definition, Value *first)
{
    Binding *binding = definition.binding;
    if (binding->first)
        syntax_error(p, definition.location, "%s is already defined; rename one of the two",
                     name_at(definition.location));
    binding->first = first;
    binding->count = definition.count;
    PUSH(p->defined, binding);
    for (int i = 0; i < definition.count; i++)
        first[i].name = definition.name;
    for (Forward *forward = binding->waiting; forward; forward = forward->next)
        settle(p, forward, member(p, forward->location, binding, forward->value.index));
    binding->waiting = NULL;
}

void undefine(Parser *p, int count)
{
    while (p->defined.count > count)
        p->defined.at[--p->defined.count]->first = NULL;
}

void forget_values(Parser *p)
{
    undefine(p, 0);
    for (int i = 0; i < p->forwards.count; i++)
        p->forwards.at[i]->binding->waiting = NULL;
}

static _Noreturn void undefined(Parser *p, Location location)
{
    syntax_error(
        p, location,
        "%s is not defined here; define it before this use, and not in a region that has ended",
        name_at(location));
}

void check_forwards(Parser *p, int count)
{
    for (int i = count; i < p->forwards.count; i++)
        if (!p->forwards.at[i]->is_defined)
            undefined(p, p->forwards.at[i]->location);
    p->forwards.count = count;
}

/* Only a block after the first can be reached from text that is further down. */
static Value *refer_forward(Parser *p, Definition name, int index)
{
    if (!p->later_blocks)
        undefined(p, name.location);
    Forward *forward = NEW(Forward);
    *forward = (Forward){.value = {.type = p->unknown_type, .index = index},
                         .location = name.location,
                         .binding = name.binding,
                         .next = name.binding->waiting};
    name.binding->waiting = forward;
    PUSH(p->forwards, forward);
    return &forward->value;
}

Value *parse_operand(Parser *p)
{
    Definition name = parse_definition(p);
    uint64_t written = 0;
    if (p->at[0] == '#' && is_digit(p->at[1])) {
        p->at++;
        written = parse_magnitude(p);
    }
    int index = written < INT32_MAX ? (int)written : INT32_MAX;
    Value *value = name.binding->first ? member(p, name.location, name.binding, index)
                                       : refer_forward(p, name, index);
    PUSH(p->op->mentions, (Mention){value, name.location});
    return value;
}

void parse_operands_into(Parser *p, Values *values)
{
    while (*p->at == '%') {
        PUSH(*values, parse_operand(p));
        Location comma = p->at;
        if (!accept(p, ",") || *p->at != '%') {
            p->at = comma;
            return;
        }
    }
}

Values parse_operands(Parser *p)
{
    Values values = {0};
    parse_operands_into(p, &values);
    return values;
}

Values parse_operands_in(Parser *p, const char *open, const char *close)
{
    Values values = {0};
    FOR_LIST (p, open, close)
        PUSH(values, parse_operand(p));
    return values;
}

Values parse_typed_operands(Parser *p)
{
    Values values = parse_operands(p);
    if (values.count) {
        expect(p, ":");
        resolve_all(p, values, parse_types(p));
    }
    return values;
}

Ints parse_mixed(Parser *p, const char *open, const char *close, Values *values)
{
    Ints constants = {0};
    FOR_LIST (p, open, close) {
        Location location = p->at;
        bool is_value = *location == '%';
        if (is_value)
            PUSH(*values, parse_operand(p));
        else if (!peek_integer(p))
            expected(p, "a value or an integer");
        PUSH(constants, is_value ? DYNAMIC : parse_integer(p));
        if (!is_value && LAST(constants) == DYNAMIC)
            syntax_error(p, location, "this integer is too small");
    }
    return constants;
}

void resolve(Parser *p, Value *value, Type *type)
{
    if (value->type == p->unknown_type)
        value->type = type;
    if (value->type == type)
        return;
    Location location = p->op->location;
    for (int i = p->op->mentions.count - 1; i >= 0; i--)
        if (p->op->mentions.at[i].value == value)
            location = p->op->mentions.at[i].location;
    wrong_type(p, location, value->type, type);
}

void resolve_all(Parser *p, Values values, Types types)
{
    if (values.count != types.count)
        syntax_error(p, p->op->location, "'%s' lists %d types for %d operands", p->op->name,
                     types.count, values.count);
    for (int i = 0; i < values.count; i++)
        resolve(p, values.at[i], types.at[i]);
}

Value *parse_argument(Parser *p)
{
    Argument *argument = NEW(Argument);
    argument->definition = parse_definition(p);
    argument->value = (Value){.type = index_type(), .name = argument->definition.name};
    return &argument->value;
}

Value *define_argument(Parser *p, Block *block, const Value *argument)
{
    Value *value = block_add_argument(block, argument->type);
    define(p, ((const Argument *)argument)->definition, value);
    return value;
}

Values parse_assignments(Parser *p, Values *arguments)
{
    Values inits = {0};
    FOR_LIST (p, "(", ")") {
        PUSH(*arguments, parse_argument(p));
        expect(p, "=");
        PUSH(inits, parse_operand(p));
    }
    return inits;
}

void resolve_assignments(Parser *p, Values arguments, Values inits, Types types)
{
    resolve_all(p, inits, types);
    for (int i = 0; i < types.count; i++)
        arguments.at[arguments.count - types.count + i]->type = types.at[i];
}
