/* Puts the C file and its header together, with only the includes and helpers that are used. */
#include "emit/emit.h"

#include <inttypes.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "emit/names.h"
#include "emit/unit.h"
#include "ir/syntax.h"
#include "support/intern.h"
#include "support/share.h"
#include "target/description.h"
#include "target/rows/scalars.h"

static const struct {
    const char *name, *meaning;
} statuses[] = {
    [STATUS_OK] = {"0", NULL},
    [STATUS_BAD_SIZES] = {"IR_BAD_SIZES",
                          "the dynamic sizes are negative, too large or inconsistent"},
    [STATUS_NO_MEMORY] = {"IR_NO_MEMORY", "an allocation failed"},
    [STATUS_ASSERTION] = {"IR_ASSERTION", "a cf.assert failed"},
    [STATUS_BAD_WEIGHTS] = {"IR_BAD_WEIGHTS",
                            "the weights are not this code's, or are damaged or misaligned"},
};

const char *status_name(Status status)
{
    return statuses[status].name;
}

static const char *status_definition(int status)
{
    return formatted("#define %s %d /* %s */\n", statuses[status].name, status,
                     statuses[status].meaning);
}

void unit_fail(Unit *unit, Location location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!unit->has_failed)
        vfail(unit->error, location, format, arguments);
    va_end(arguments);
    unit->has_failed = true;
}

const char *unit_name(Unit *unit, const char *wanted)
{
    const char *base = global_identifier(wanted), *name = base;
    while (map_get(&unit->taken, name))
        name = formatted("%s_%d", base, ++unit->renamed);
    map_put(&unit->taken, name, name);
    return name;
}

const char *target_prefix(const Unit *unit)
{
    return unit->target->intrinsics->attribute ? "IR_TARGET " : "";
}

static bool prints_memref(const Op *op)
{
    return op->kind == FUNC_CALL && op->num_operands == 1 && is_memref(operand(op, 0)->type) &&
           !strncmp(op_attr(op, "callee")->text, "printMemref", strlen("printMemref"));
}

static bool reads_dynamic_offset(const Op *op)
{
    Ints kinds = INTS(MEMREF_REINTERPRET_CAST, MEMREF_EXTRACT_STRIDED_METADATA, MEMREF_DEALLOC,
                      MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX);
    bool hides_rank = op->kind == MEMREF_CAST && result(op, 0)->type->rank == UNRANKED;
    if (!hides_rank && !prints_memref(op) && ints_find(kinds, op->kind) < 0)
        return false;
    Ints strides;
    int64_t offset;
    Type *type = operand(op, 0)->type;
    return type->rank != UNRANKED && memref_strides(type, &strides, &offset) && offset == DYNAMIC;
}

static void check_memrefs(Unit *unit, Values values, Location location)
{
    for (int i = 0; i < values.count; i++)
        if (is_memref(values.at[i]->type) && !is_scalar(values.at[i]->type->element))
            unit_fail(unit, location, "%s has no form in C; keep numbers or vectors in memrefs",
                      type_text(values.at[i]->type));
}

static Callee *callee_for(Unit *unit, const PreparedFunction *function)
{
    if (!map_get(&unit->callees, function))
        map_put(&unit->callees, function,
                arena_copy(&(Callee){.prepared = function}, sizeof(Callee)));
    return map_get(&unit->callees, function);
}

static void survey(Unit *unit, const Op *module)
{
    Ops ops = ops_within(module);
    for (int i = 0; i < ops.count; i++) {
        const Op *op = ops.at[i];
        unit->keeps_offsets |= reads_dynamic_offset(op);
        check_memrefs(unit, op_results(op), op->location);
        for (int j = 0; j < op->num_regions; j++)
            FOR_BLOCKS (block, &op->regions[j])
                check_memrefs(unit, block->arguments, op->location);
        if (op->kind == FUNC_CALL)
            callee_for(unit, map_get(&unit->module.by_name, op_attr(op, "callee")->text))
                ->is_called = true;
    }
}

static void name_functions(Unit *unit)
{
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < unit->module.functions.count; i++) {
            const PreparedFunction *function = unit->module.functions.at[i];
            Callee *callee = callee_for(unit, function);
            const char *symbol = op_attr(function->op, "sym_name")->text;
            /* The heap is set up and freed by a caller. */
            callee->is_called |= function->uses_heap;
            if (!pass && callee->is_called && !op_body(function->op))
                add_external(unit, callee);
            if (pass && callee->is_called && op_body(function->op))
                callee->name = unit_name(
                    unit, map_get(&unit->taken, symbol) ? formatted("%s_body", symbol) : symbol);
        }
    }
}

static void print_functions(Unit *unit, Op *module, Interfaces interfaces, Text *declarations)
{
    name_functions(unit);
    if (unit->weights)
        add_weights(unit->weights, module);
    FOR_OPS (op, op_body(module))
        if (op->kind == MEMREF_GLOBAL)
            add_global(unit, op);
    for (int i = 0; i < unit->module.functions.count; i++) {
        Callee *callee = callee_for(unit, unit->module.functions.at[i]);
        if (callee->is_called && op_body(callee->prepared->op))
            print_callee(unit, callee);
    }
    for (int i = 0; i < interfaces.count; i++)
        print_interface(unit, &interfaces.at[i], declarations);
}

/* What some code needs before it. */
typedef struct {
    const Unit *unit;
    Map seen;    /* the unit's names */
    Map written; /* headers and definitions, for any unit */
    Text macros, definitions;
} Needs;

static const char *definition_of(const Unit *unit, const char *name)
{
    const char *text = map_get(&unit->definitions, name);
    if (text || strncmp(name, "ir_", 3) != 0)
        return text;
    text = scalar_helper(name);
    text = text ? text : map_get(&unit->target->intrinsics->helpers, name);
    const Source *file = text ? NULL : share_source(formatted("c/%s.h", name));
    return file ? file->text : text;
}

static void write_definition(Text *out, const char *text)
{
    text_char(out, '\n');
    if (!strstr(text, "static inline ")) {
        text_add(out, text);
        return;
    }
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        int indent = (int)strspn(text, " ");
        write_wrapped(out, indent, intern(text + indent, (size_t)(end - text - indent)));
    }
}

static void add_needs(Needs *needs, const char *code)
{
    for (const char *name; code && (name = next_identifier(&code));) {
        if (map_get(&needs->seen, name))
            continue;
        map_put(&needs->seen, name, name);
        if (header_declaring(name))
            map_put(&needs->written, header_declaring(name), name);
        const char *definition = definition_of(needs->unit, name);
        if (!definition)
            continue;
        add_needs(needs, definition);
        definition = as_variant(needs->unit, definition, name);
        if (map_get(&needs->written, definition))
            continue;
        map_put(&needs->written, definition, name);
        if (*definition == '#')
            text_add(&needs->macros, definition);
        else
            write_definition(&needs->definitions, definition);
    }
}

static void write_includes(Text *out, const Needs *needs)
{
    Strings headers = standard_headers();
    for (int i = 0; i < headers.count; i++)
        if (map_get(&needs->written, headers.at[i]))
            text_printf(out, "#include <%s>\n", headers.at[i]);
}

static void write_section(Text *out, Text *section, const char *before)
{
    if (section->length) {
        text_add(out, before);
        text_bytes(out, section->bytes, section->length);
    }
    text_free(section);
}

static void write_origin(Text *out, Units units, uint64_t hash)
{
    text_add(out, " * Generated by ir-emit-c for target ");
    for (int i = 0; i < units.count; i++)
        text_printf(out, "%s,", comment_text(units.at[i]->target->name));
    text_printf(out, " with --fp %s, from input %016" PRIx64 ".\n", fp_name(units.at[0]->fp), hash);
}

bool has_vectors(const Op *root)
{
    Ops ops = ops_within(root);
    for (int i = 0; i < ops.count; i++) {
        Type *type =
            ops.at[i]->kind == FUNC_FUNC ? op_attr(ops.at[i], "function_type")->type : NULL;
        for (int j = 0; type && j < type->num_inputs + type->num_results; j++)
            if (is_vector(type->signature[j]))
                return true;
        for (int j = 0; j < ops.at[i]->num_results; j++)
            if (is_vector(result(ops.at[i], j)->type) || ops.at[i]->kind == VECTOR_VSCALE)
                return true;
    }
    return false;
}

static void define_macros(Unit *unit)
{
    const char *attribute = unit->target->intrinsics->attribute;
    for (int i = STATUS_BAD_SIZES; i < COUNT_OF(statuses); i++)
        map_put(&unit->definitions, intern_string(statuses[i].name), status_definition(i));
    map_put(&unit->definitions, intern_string("IR_TARGET"),
            attribute ? formatted("#define IR_TARGET __attribute__((target(\"%s\")))\n", attribute)
                      : "#define IR_TARGET\n");
    if (unit->weights)
        map_put(&unit->definitions, intern_string("IR_WEIGHTS_HEADER"),
                weights_header_macro(unit->weights));
}

static void write_functions(Text *out, Unit *unit)
{
    Text own = {0};
    write_section(unit->is_variant ? &own : out, &unit->prototypes, "\n");
    write_section(unit->is_variant ? &own : out, &unit->functions, "");
    if (own.length)
        text_printf(out, "\n/* For %s. */\n%s", unit->target->name,
                    as_variant(unit, own.bytes, NULL));
    text_free(&own);
}

static void write_source(Text *out, Units units, Ops modules)
{
    Needs needs = {0};
    if (units.at[0]->fp == FP_STRICT)
        text_printf(out, "%s\n", share_source("c/strict.h")->text);
    if (has_sliding_window(modules.at[0]))
        text_printf(out, "%s\n", share_source("c/windows.h")->text);
    for (int i = 0; i < units.count; i++) {
        const Intrinsics *intrinsics = units.at[i]->target->intrinsics;
        const char *header = intrinsics->header;
        if (header && !map_get(&needs.written, header) && has_vectors(modules.at[i])) {
            text_printf(out, "#include <%s>\n", header);
            map_put(&needs.written, header, header);
        }
        define_macros(units.at[i]);
        needs.unit = units.at[i];
        needs.seen = (Map){0};
        add_needs(&needs, units.at[i]->functions.bytes);
        add_needs(&needs, i + 1 < units.count ? intrinsics->detect : NULL);
    }
    write_includes(out, &needs);
    write_section(out, &needs.macros, "\n");
    write_section(out, &needs.definitions, "");
    for (int i = 0; i < units.count; i++)
        write_functions(out, units.at[i]);
}

static void write_header(Text *out, Units units, Text *declarations, uint64_t hash)
{
    Needs needs = {.unit = units.at[0]};
    add_needs(&needs, declarations->bytes);
    uint64_t guard = XXH3_64bits_withSeed(declarations->bytes, declarations->length, hash);
    text_add(out, "/*\n");
    write_origin(out, units, hash);
    text_printf(out, " *\n%s", strchr(share_source("c/header.h")->text, '\n') + 1);
    if (units.at[0]->weights)
        text_add(out, share_source("c/weights.h")->text);
    text_printf(out, "#ifndef IR_HEADER_%016" PRIX64 "\n#define IR_HEADER_%016" PRIX64 "\n\n",
                guard, guard);
    write_includes(out, &needs);
    text_char(out, '\n');
    for (int i = STATUS_BAD_SIZES; i < COUNT_OF(statuses); i++)
        if (i != STATUS_BAD_WEIGHTS || units.at[0]->weights)
            text_add(out, status_definition(i));
    text_add(out, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    write_section(out, declarations, "");
    text_add(out, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}

static uint64_t hash_of(Ops modules)
{
    uint64_t hash = 0;
    for (int i = 0; i < modules.count; i++)
        hash = hash_module(modules.at[i], hash);
    return hash;
}

/* Adds the lines that describe its interfaces to `comment`. */
static bool print_unit(Unit *unit, Op *module, const EmitOptions *options, Text *declarations,
                       Text *comment)
{
    unit->target = module_target(module, unit->error);
    if (!unit->target || !module_fp(module, &unit->fp, unit->error) ||
        !prepare_module(module, unit->target, unit->fp, &unit->module, unit->error))
        return false;
    survey(unit, module);
    Interfaces interfaces = name_interfaces(unit, options->prefix);
    if (!unit->has_failed)
        print_functions(unit, module, interfaces, declarations);
    for (int i = 0; i < interfaces.count; i++)
        describe_interface(&interfaces.at[i], comment);
    text_add(comment, interfaces.count ? " *\n" : "");
    return !unit->has_failed;
}

bool emit_variants(Ops modules, const EmitOptions *options, Text *source, Text *header,
                   Diagnostic *error)
{
    uint64_t hash = hash_of(modules);
    Units units = ZEROED(Units, modules.count);
    Text declarations = {0}, comment = {0};
    Weights *weights = options->weights ? NEW(Weights) : NULL;
    bool is_printed = true;
    /* All have the same interfaces, and those of the first are printed last and kept. */
    for (int i = units.count - 1; i >= 0; i--) {
        Unit *unit = units.at[i] = NEW(Unit);
        *unit = (Unit){.weights = weights, .is_variant = units.count > 1, .error = error};
        if (i + 1 < units.count)
            units.at[i + 1]->earlier = unit;
        text_free(&declarations);
        text_free(&comment);
        is_printed =
            is_printed && print_unit(unit, modules.at[i], options, &declarations, &comment);
    }
    if (is_printed && weights)
        write_weights(weights, options->weights);
    if (is_printed) {
        text_printf(source, "/*\n%s", comment.bytes);
        write_origin(source, units, hash);
        text_add(source, " */\n");
        write_source(source, units, modules);
        is_printed = units.count == 1 || write_dispatchers(units, source, error);
    }
    if (is_printed && header)
        write_header(header, units, &declarations, hash);
    text_free(&declarations);
    text_free(&comment);
    for (int i = 0; i < units.count; i++) {
        text_free(&units.at[i]->prototypes);
        text_free(&units.at[i]->functions);
    }
    return is_printed;
}

bool emit_c(Op *module, const EmitOptions *options, Text *source, Text *header, Diagnostic *error)
{
    const Target *target = module_target(module, error);
    return target &&
           emit_variants(module_per_target(module, target), options, source, header, error);
}
