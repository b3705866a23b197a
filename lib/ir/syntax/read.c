/* Reads a whole source: a module, a type or an attribute. Errors from the parser unwind to here. */
#include <string.h>

#include "ir/rewriter.h"
#include "ir/syntax/parser_state.h"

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

static const void *parse_file(Parser *p)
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
    for (int i = 0; i < p->to_normalize.count; i++)
        if (!is_erased(p->to_normalize.at[i]) && !normalize_op(p->to_normalize.at[i], p->error))
            return NULL;
    if (body->first == body->last && body->first->kind == module->kind) {
        module = body->first;
        op_unlink(module);
    }
    return module;
}

static const void *parse_lone_type(Parser *p)
{
    return parse_type(p);
}

static const void *parse_lone_attribute(Parser *p)
{
    return parse_attribute(p);
}

static const void *parse_guarded(Parser *p, const void *(*parse)(Parser *p))
{
    if (setjmp(p->on_error))
        return NULL;
    advance(p, p->source->text);
    const void *parsed = parse(p);
    if (!at_end(p))
        expected(p, "nothing more");
    return parsed;
}

static const void *read_with(const Source *source, Diagnostic *error,
                             const void *(*parse)(Parser *p))
{
    Assembly outermost = {0};
    Parser parser = {.source = source, .error = error, .op = &outermost};
    parser.unknown_type = type_intern(
        (struct TypeData){.kind = TYPE_OPAQUE, .text = intern_string("<not yet defined>")});
    const void *parsed = parse_guarded(&parser, parse);
    forget_values(&parser);
    text_free(&parser.text);
    return parsed;
}

Op *read_module(const Source *source, Diagnostic *error)
{
    Op *module = (Op *)read_with(source, error, parse_file);
    if (!module || !verify_module(module, error))
        return NULL;
    normalize_module(module);
    return module;
}

Op *read_lone_op(const Source *source, Diagnostic *error)
{
    Op *module = (Op *)read_with(source, error, parse_file);
    Block *body = module ? op_body(module) : NULL;
    if (body && body->first && body->first == body->last)
        return body->first;
    if (module)
        fail(error, source->text, "expected exactly one op");
    return NULL;
}

Type *read_type(const Source *source, Diagnostic *error)
{
    return read_with(source, error, parse_lone_type);
}

Attr *read_attribute(const Source *source, Diagnostic *error)
{
    return read_with(source, error, parse_lone_attribute);
}
