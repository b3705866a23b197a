/* Reads the ops of a script, in generic or custom form, and checks each against its binding. */
#include <string.h>

#include "ir/capacity.h"
#include "ir/rewriter.h"
#include "ir/syntax.h"
#include "schedule/script/reader.h"
#include "support/intern.h"

enum { MAX_RESULTS = 1 << 16 };

static const char *const kind_words[] = {"op", "value", "param"};
static const char *const kind_phrases[] = {"a handle to ops", "a handle to values", "a parameter"};

static Handle *new_handle(Reader *reader, Location location, const char *name, Type *type)
{
    static const struct {
        const char *prefix;
        HandleKind kind;
    } types[] = {
        {"!transform.any_op", OP_HANDLE},     {"!transform.op<", OP_HANDLE},
        {"!pdl.operation", OP_HANDLE},        {"!transform.any_value", VALUE_HANDLE},
        {"!transform.param<", PARAMETER},     {"!transform.any_param", PARAMETER},
        {"!transform.affine_map", PARAMETER}, {"!transform.type", PARAMETER},
    };
    for (int i = 0; i < COUNT_OF(types); i++)
        if (!strncmp(type_text(type), types[i].prefix, strlen(types[i].prefix)))
            return arena_copy(&(Handle){.name = name, .kind = types[i].kind, .type = type},
                              sizeof(Handle));
    syntax_error(reader->p, location, "%s is no type of handle; use one such as !transform.any_op",
                 type_text(type));
}

static void define(Reader *reader, Location location, const char *name, Handles handles)
{
    if (map_get(&reader->handles, name))
        syntax_error(reader->p, location, "%s is defined twice; rename one", name);
    map_put(&reader->handles, name, arena_copy(&handles, sizeof handles));
    PUSH(reader->defined, name);
}

Handle *read_handle(Reader *reader)
{
    Parser *p = reader->p;
    Location location = here(p);
    const char *name = parse_sigil_name(p, "%");
    const Handles *handles = map_get(&reader->handles, name);
    if (!handles)
        syntax_error(p, location, "%s is not defined%s", name,
                     suggestion(name, reader->defined, "", ""));
    int64_t position = accept(p, "#") ? parse_integer(p) : 0;
    if (position < 0 || position >= handles->count)
        syntax_error(p, location, "%s has only %d results", name, handles->count);
    return handles->at[position];
}

void read_operand(Reader *reader, ScriptOp *op, const char *group)
{
    Handle *handle = read_handle(reader);
    Handles *handles = &op->groups[find_field(operand_fields(op->binding), group)];
    PUSH(*handles, handle);
}

void set_script_attr(ScriptOp *op, const char *name, Attr *value)
{
    op->attrs = dictionary_with(op->attrs, name, value);
}

void read_attr_dict(Reader *reader, ScriptOp *op)
{
    Attr *attrs = peek(reader->p, "{") ? parse_attribute(reader->p) : NULL;
    for (int i = 0; attrs && i < attrs->count; i++)
        set_script_attr(op, attrs->entries[i].name, attrs->entries[i].value);
}

Handle *read_argument(Reader *reader)
{
    Location location = here(reader->p);
    const char *name = parse_sigil_name(reader->p, "%");
    expect(reader->p, ":");
    Handle *argument = new_handle(reader, location, name, parse_type(reader->p));
    if (peek(reader->p, "{"))
        parse_attribute(reader->p);
    skip_location(reader->p);
    return argument;
}

static ScriptOp *read_op(Reader *reader);

static Handles read_label(Reader *reader)
{
    Handles arguments = {0};
    parse_sigil_name(reader->p, "^");
    if (peek(reader->p, "("))
        FOR_LIST (reader->p, "(", ")")
            PUSH(arguments, read_argument(reader));
    expect(reader->p, ":");
    return arguments;
}

void read_region(Reader *reader, ScriptOp *op, Handles arguments)
{
    Parser *p = reader->p;
    int scope = reader->defined.count;
    descend(p);
    expect(p, "{");
    ScriptBlock block = {.arguments = peek(p, "^") ? read_label(reader) : arguments};
    for (int i = 0; i < block.arguments.count; i++)
        define(reader, op->location, block.arguments.at[i]->name,
               (Handles){&block.arguments.at[i], 1, 0});
    while (!block.yield && !peek(p, "}")) {
        ScriptOp *inner = read_op(reader);
        if (!strcmp(strrchr(inner->name, '.'), ".yield"))
            block.yield = inner;
        else
            PUSH(block.ops, inner);
    }
    expect(p, "}");
    ascend(p);
    while (reader->defined.count > scope)
        map_put(&reader->handles, reader->defined.at[--reader->defined.count], NULL);
    PUSH(op->regions, block);
}

/* How many of `total` items each field takes. What is spare goes to the first that can vary. */
static Ints share_among(Fields fields, int total)
{
    Ints counts = {0};
    for (int i = 0; i < fields.count; i++) {
        PUSH(counts, !fields.at[i].mark);
        total -= !fields.at[i].mark;
    }
    for (int i = 0; i < fields.count && total > 0; i++) {
        int taken = fields.at[i].mark == '*' ? total : fields.at[i].mark == '?';
        counts.at[i] += taken;
        total -= taken;
    }
    return counts;
}

static void group_operands(Reader *reader, ScriptOp *op, Handles operands)
{
    Fields fields = operand_fields(op->binding);
    Attr *segments = script_attr(op, "operandSegmentSizes");
    Ints counts = segments && segments->kind == ATTR_DENSE_ARRAY
                      ? attr_ints(segments)
                      : share_among(fields, operands.count);
    int next = 0;
    for (int group = 0; group < fields.count && group < counts.count; group++)
        for (int64_t i = 0; i < counts.at[group] && next < operands.count; i++)
            PUSH(op->groups[group], operands.at[next++]);
    if (next < operands.count)
        syntax_error(reader->p, op->location, "%s has too many operands", op->name);
}

static void read_generic_form(Reader *reader, ScriptOp *op)
{
    Parser *p = reader->p;
    Handles operands = {0};
    FOR_LIST (p, "(", ")")
        PUSH(operands, read_handle(reader));
    if (accept(p, "<")) {
        read_attr_dict(reader, op);
        expect(p, ">");
    }
    if (peek(p, "("))
        FOR_LIST (p, "(", ")") {
            if (strcmp(op->name, "transform.structured.replace") != 0)
                read_region(reader, op, (Handles){0});
            else
                op->binding->read(reader, op);
        }
    read_attr_dict(reader, op);
    read_types(reader);
    group_operands(reader, op, operands);
}

static void check_kind(Reader *reader, const ScriptOp *op, const Handle *handle, Field field)
{
    for (int kind = 0; kind < COUNT_OF(kind_words); kind++)
        if (has_kind(field, kind_words[kind]) && handle->kind != (HandleKind)kind)
            syntax_error(reader->p, op->location, "%s is %s, where %s needs %s", handle->name,
                         kind_phrases[handle->kind], op->name, kind_phrases[kind]);
}

static void check_operands(Reader *reader, ScriptOp *op)
{
    Fields fields = operand_fields(op->binding);
    for (int i = 0; i < fields.count; i++) {
        Handles group = op->groups[i];
        if (fields.at[i].mark != '*' && group.count != 1 && (group.count || !fields.at[i].mark))
            syntax_error(reader->p, op->location, "%s needs one handle as its '%s'", op->name,
                         fields.at[i].name);
        for (int j = 0; j < group.count; j++)
            check_kind(reader, op, group.at[j], fields.at[i]);
        PUSH_ALL(op->operands, group);
    }
}

static void check_attributes(Reader *reader, const ScriptOp *op)
{
    Fields fields = attribute_fields(op->binding);
    for (int i = 0; i < fields.count; i++) {
        Field field = fields.at[i];
        Attr *attr = script_attr(op, field.name);
        if (!attr && field.mark == '!')
            syntax_error(reader->p, op->location, "%s needs the attribute '%s'", op->name,
                         field.name);
        if (attr && !fits_field(attr, field))
            syntax_error(reader->p, op->location, "'%s' must be of the kind %s, and is %.80s",
                         field.name, field.kind, attr_text(attr));
    }
}

/* Some forms write one type for all results, or only the types of the operands that they follow. */
static Type *result_type(Reader *reader, const ScriptOp *op, int index, int count)
{
    WrittenTypes written = *reader->types;
    Types types = written.has_arrow ? written.results : written.inputs;
    if (!types.count || (written.has_arrow && types.count != count && types.count != 1))
        syntax_error(reader->p, op->location, "%s has %d results, but types for %d", op->name,
                     count, types.count);
    if (written.has_arrow)
        return types.at[index % types.count];
    if (has_kind(result_fields(op->binding).at[0], "value") && !index)
        return type_intern(
            (struct TypeData){.kind = TYPE_OPAQUE, .text = intern_string("!transform.any_value")});
    bool follows_operands = has_kind(result_fields(op->binding).at[0], "any");
    return types.at[follows_operands && types.count == count + 1 ? index + 1 : 0];
}

/* `count` is negative if the results have no names. */
static void make_results(Reader *reader, ScriptOp *op, int count)
{
    Fields fields = result_fields(op->binding);
    Ints counts = share_among(fields, count < 0 ? reader->types->results.count : count);
    int total = 0;
    for (int i = 0; i < counts.count; i++)
        total += (int)counts.at[i];
    if (count >= 0 && count != total)
        syntax_error(reader->p, op->location, "%s has %d results, but %d are named here", op->name,
                     total, count);
    for (int i = 0; i < fields.count; i++)
        for (int64_t j = 0; j < counts.at[i]; j++) {
            int index = op->results.count;
            Handle *handle = new_handle(reader, op->location, formatted("result %d", index),
                                        result_type(reader, op, index, total));
            check_kind(reader, op, handle, fields.at[i]);
            PUSH(op->results, handle);
        }
}

typedef struct {
    Strings names;
    Ints counts;
    int total; /* -1 if there are none */
} ResultNames;

static ResultNames read_result_names(Parser *p)
{
    if (!peek(p, "%"))
        return (ResultNames){.total = -1};
    ResultNames results = {0};
    do {
        PUSH(results.names, parse_sigil_name(p, "%"));
        int64_t count = accept(p, ":") ? parse_integer(p) : 1;
        if (count < 1 || count > MAX_RESULTS - results.total)
            syntax_error(p, here(p), "an op can name 1 to %d results", MAX_RESULTS);
        PUSH(results.counts, count);
        results.total += (int)count;
    } while (accept(p, ","));
    expect(p, "=");
    return results;
}

static void define_results(Reader *reader, ScriptOp *op, ResultNames results)
{
    Handle **next = op->results.at;
    for (int i = 0; i < results.names.count; i++) {
        const char *name = results.names.at[i];
        Handles handles = {next, (int)results.counts.at[i], 0};
        for (int j = 0; j < handles.count; j++)
            (*next++)->name = handles.count == 1 ? name : formatted("%s#%d", name, j);
        define(reader, op->location, name, handles);
    }
}

/* Inside a sequence, an op may go without its dialect. */
static void read_name(Parser *p, ScriptOp *op)
{
    const char *written = parse_key(p);
    bool is_full = !strncmp(written, "transform.", strlen("transform."));
    op->name = is_full ? written : formatted("transform.%s", written);
    op->binding = find_binding(op->name);
    if (!op->binding)
        syntax_error(p, op->location, "the op '%.200s' is not supported in a script%s", written,
                     suggestion(op->name, script_op_names(), "", "; ir-mlir(7) lists what is"));
}

static ScriptOp *read_op(Reader *reader)
{
    Parser *p = reader->p;
    WrittenTypes types = {0}, *outer_types = reader->types;
    reader->types = &types;
    ResultNames names = read_result_names(p);
    ScriptOp *op = NEW(ScriptOp);
    op->location = here(p);
    op->module = reader->module;
    read_name(p, op);
    op->groups = NEW_ARRAY(Handles, operand_fields(op->binding).count);
    (*op->location == '"' ? read_generic_form : read_custom_form)(reader, op);
    skip_location(p);
    check_operands(reader, op);
    check_attributes(reader, op);
    make_results(reader, op, names.total);
    define_results(reader, op, names);
    reader->types = outer_types;
    return op;
}

static void read_outermost(Parser *p, const Op *module, void *script)
{
    Reader reader = {.p = p, .script = script, .module = module};
    ScriptOp *op = read_op(&reader);
    PUSH(reader.script->ops, op);
    const char *name = script_string(op, "sym_name");
    bool has_body = op->regions.count && (op->regions.at[0].yield || op->regions.at[0].ops.count);
    if (name && has_body && !map_get(&reader.script->by_name, name))
        map_put(&reader.script->by_name, name, op);
}

bool read_script(Script *script, const Source *source, Diagnostic *error)
{
    return read_scripts(source, read_outermost, script, error);
}

void remove_script(Op *module)
{
    FOR_OPS (op, op_body(module)) {
        bool was_filled = op->kind == BUILTIN_MODULE && op_body(op)->first;
        if (op->kind == BUILTIN_MODULE)
            remove_script(op);
        if (op->kind == BUILTIN_VERBATIM || (was_filled && !op_body(op)->first))
            erase_op(op);
    }
    set_attr(module, "transform.with_named_sequence", NULL);
}
