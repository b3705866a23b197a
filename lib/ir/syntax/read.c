/* Reads a whole source: a module, a type or an attribute. Errors from the parser unwind to here. */
#include <string.h>

#include "ir/rewriter.h"
#include "ir/syntax/parser_state.h"
#include "ir/syntax/scripts.h"
#include "support/mapping.h"

static bool starts_with(const Source *source, const char *bytes, size_t length)
{
    return source->length >= length && !memcmp(source->text, bytes, length);
}

static void refuse_other_encodings(Parser *p)
{
    const Source *source = p->source;
    if (starts_with(source, "ML\xEFR", 4))
        syntax_error(
            p, source->text,
            "this is MLIR bytecode; turn it into text first, with 'mlir-opt FILE -o FILE.mlir'");
    bool has_early_nul = source->length >= 2 && !source->text[0] != !source->text[1];
    if (starts_with(source, "\xFF\xFE", 2) || starts_with(source, "\xFE\xFF", 2) || has_early_nul)
        syntax_error(p, source->text,
                     "this looks like UTF-16; save it as UTF-8, for example with 'iconv -f UTF-16 "
                     "-t UTF-8'");
}

static bool run_hook(Op *op, const OpInfo *info, Diagnostic *error)
{
    return !info || !info->normalize || info->normalize(op, error);
}

/* Brings an op from the form it was written in to its form in memory. */
static bool normalize_op(Op *op, Diagnostic *error)
{
    if (op->info != op_table[op->kind]) {
        if (op->info->normalize)
            return verify_row(op, error) && run_hook(op, op->info, error);
        op->info = op_table[op->kind];
        op->name = op->info->name;
    }
    return verify_groups_and_kinds(op, error) && run_hook(op, row_of(op->info)->patch, error) &&
           run_hook(op, op->info, error);
}

static bool normalize_ops(Parser *p)
{
    for (int i = 0; i < p->to_normalize.count; i++)
        if (!is_erased(p->to_normalize.at[i]) && !normalize_op(p->to_normalize.at[i], p->error))
            return false;
    p->to_normalize.count = 0;
    return true;
}

Op *parse_enclosed_op(Parser *p)
{
    Op *holder = op_create(builtin_op("module")->kind, p->at, NO_VALUES, NO_TYPES, NULL);
    Block *body = region_add_block(&holder->regions[0], NO_TYPES);
    int defined = p->defined.count, forwards = p->forwards.count;
    expect(p, "{");
    parse_op(p, body);
    expect(p, "}");
    check_forwards(p, forwards);
    undefine(p, defined);
    if (!normalize_ops(p))
        longjmp(p->on_error, 1);
    return body->first;
}

static Op *parse_module(Parser *p)
{
    refuse_other_encodings(p);
    Op *module = op_create(builtin_op("module")->kind, p->at, NO_VALUES, NO_TYPES, NULL);
    Block *body = region_add_block(&module->regions[0], NO_TYPES);
    while (!at_end(p)) {
        if (*p->at == '#' || *p->at == '!')
            parse_alias_definition(p);
        else if (peek(p, "{-#"))
            parse_metadata(p);
        else
            parse_op(p, body);
    }
    if (!body->first)
        syntax_error(p, p->source->text,
                     "the input is empty: it has no ops; if it comes from a pipe, look for an "
                     "earlier error");
    if (!normalize_ops(p))
        return NULL;
    if (body->first == body->last && body->first->kind == module->kind) {
        module = body->first;
        op_unlink(module);
    }
    return module;
}

/* Reads all of a source. */
typedef const void *Parse(Parser *p, const void *context);

static const void *parse_file(Parser *p, const void *context)
{
    (void)context;
    return parse_module(p);
}

typedef struct {
    ScriptReader *read;
    void *context;
} ScriptVisit;

static const void *parse_scripts(Parser *p, const void *context)
{
    const ScriptVisit *visit = context;
    Op *module = parse_module(p);
    Ops scripts = module ? ops_of_kind(module, builtin_op("verbatim")->kind) : (Ops){0};
    for (int i = 0; i < scripts.count; i++) {
        p->at = scripts.at[i]->location;
        visit->read(p, op_parent(scripts.at[i]), visit->context);
    }
    p->at = p->source->text + p->source->length;
    return module;
}

static const void *parse_lone_type(Parser *p, const void *context)
{
    (void)context;
    return parse_type(p);
}

static const void *parse_lone_attribute(Parser *p, const void *context)
{
    (void)context;
    return parse_attribute(p);
}

static const void *parse_guarded(Parser *p, Parse *parse, const void *context)
{
    if (setjmp(p->on_error))
        return NULL;
    advance(p, p->source->text);
    const void *parsed = parse(p, context);
    if (!at_end(p))
        expected(p, "nothing more");
    return parsed;
}

static const void *read_with(const Source *source, Diagnostic *error, Parse *parse,
                             const void *context)
{
    Assembly outermost = {0};
    Parser parser = {.source = source, .error = error, .op = &outermost};
    parser.unknown_type = type_intern(
        (struct TypeData){.kind = TYPE_OPAQUE, .text = intern_string("<not yet defined>")});
    const void *parsed = parse_guarded(&parser, parse, context);
    forget_values(&parser);
    text_free(&parser.text);
    return parsed;
}

Op *read_module(const Source *source, Diagnostic *error)
{
    Op *module = (Op *)read_with(source, error, parse_file, NULL);
    release_mapping(source->text);
    if (!module || !verify_module(module, error))
        return NULL;
    normalize_module(module);
    return module;
}

Op *read_lone_op(const Source *source, Diagnostic *error)
{
    Op *module = (Op *)read_with(source, error, parse_file, NULL);
    Block *body = module ? op_body(module) : NULL;
    if (body && body->first && body->first == body->last)
        return body->first;
    if (module)
        fail(error, source->text, "expected exactly one op");
    return NULL;
}

Type *read_type(const Source *source, Diagnostic *error)
{
    return read_with(source, error, parse_lone_type, NULL);
}

Attr *read_attribute(const Source *source, Diagnostic *error)
{
    return read_with(source, error, parse_lone_attribute, NULL);
}

bool read_scripts(const Source *source, ScriptReader *read, void *context, Diagnostic *error)
{
    return read_with(source, error, parse_scripts, &(ScriptVisit){read, context}) != NULL;
}
