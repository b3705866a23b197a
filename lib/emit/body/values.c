/*
 * Decides which values become variables. One without a name that is used once, nearby, stays an
 * expression: it is pending until its user takes it, or until something changes that it may read.
 */
#include <string.h>

#include "dialect/scf/build.h"
#include "emit/body/printer.h"
#include "ir/syntax.h"

enum { LONGEST_INLINED = 72 };

Binding *binding_of(Printer *p, const Value *value)
{
    Binding *binding = map_get(&p->bindings, value);
    if (!binding)
        map_put(&p->bindings, value, binding = NEW(Binding));
    return binding;
}

const char *c_type(Unit *unit, Type *type, Location location)
{
    if (is_scalar(type))
        return c_scalar_type(type);
    if (is_memref(type) && type->rank == UNRANKED)
        return row(runtime_rows(), "memref");
    const char *name = row(register_of(unit->target, type), "type");
    if (!name)
        unit_fail(unit, location, "%s has no form in C; use a scalar, vector, tensor or memref",
                  type_text(type));
    return name ? name : "int";
}

const char *wanted_name(const Value *value)
{
    static const char *const nouns[OP_KIND_COUNT] = {
        [ARITH_ADDF] = "sum",
        [ARITH_ADDI] = "sum",
        [ARITH_SUBF] = "difference",
        [ARITH_SUBI] = "difference",
        [ARITH_MULF] = "product",
        [ARITH_MULI] = "product",
        [ARITH_DIVF] = "quotient",
        [ARITH_CMPF] = "holds",
        [ARITH_CMPI] = "holds",
        [ARITH_SELECT] = "chosen",
        [ARITH_CONSTANT] = "constant",
        [VECTOR_FMA] = "sum",
        [VECTOR_BROADCAST] = "splat",
        [VECTOR_CREATE_MASK] = "mask",
        [VECTOR_SHUFFLE] = "shuffled",
        [VECTOR_TRANSFER_READ] = "loaded",
        [MEMREF_LOAD] = "element",
        [AFFINE_MIN] = "limit",
        [SCF_FOR] = "acc",
        [MEMREF_SUBVIEW] = "tile",
    };
    if (value->name)
        return value->name;
    if (value->op && nouns[value->op->kind])
        return nouns[value->op->kind];
    return is_memref(value->type) ? "buffer" : is_index(value->type) ? "index" : "value";
}

static bool only_starts_loop(const Value *value)
{
    const Op *user = has_one_use(value) ? value->uses->user : NULL;
    return user && user->kind == SCF_FOR && use_index(value->uses) >= FOR_BOUNDS &&
           user->block == value_block(value);
}

const char *declare_constant(Printer *p, const char *type, const char *wanted, const char *text)
{
    const char *name = code_name(&p->code, wanted);
    const char *declared =
        strchr(type, '*') ? declarator(type, name) : formatted("const %s %s", type, name);
    code_declaration(&p->code, name, formatted("%s = %s;", declared, text));
    return name;
}

static void declare(Printer *p, Value *value, Binding *binding)
{
    const char *type = c_type(p->unit, value->type, value->op ? value->op->location : NULL);
    binding->is_pending = false;
    binding->is_owned = only_starts_loop(value);
    if (!binding->is_owned) {
        binding->text = declare_constant(p, type, wanted_name(value), binding->text);
        return;
    }
    const Value *carried = for_carried(value->uses->user, use_index(value->uses) - FOR_BOUNDS);
    const char *name = code_name(&p->code, carried->name ? carried->name
                                           : value->name ? value->name
                                                         : "acc");
    code_declaration(&p->code, name, formatted("%s %s = %s;", type, name, binding->text));
    binding->text = name;
}

void flush_pending(Printer *p)
{
    for (int i = 0; i < p->pending.count; i++) {
        Binding *binding = binding_of(p, p->pending.at[i]);
        if (binding->is_pending)
            declare(p, p->pending.at[i], binding);
    }
    p->pending.count = 0;
}

const char *text_of(Printer *p, Value *value)
{
    Binding *binding = binding_of(p, value);
    binding->is_pending = false;
    if (binding->text)
        return binding->text;
    return binding->index ? expr_text(p, binding->index) : "0"; /* after a failure */
}

const char *simple_text_of(Printer *p, Value *value)
{
    Binding *binding = binding_of(p, value);
    if (binding->is_pending)
        declare(p, value, binding);
    return text_of(p, value);
}

const char *opposite_of(Printer *p, Value *condition)
{
    const char *text = text_of(p, condition);
    return binding_of(p, condition)->is_negated ? text : FILL("!$0", text);
}

/* Not one of the names that tools give to anything: %in, %out_2, %t0. */
static bool has_telling_name(const Value *value)
{
    static const char *const stock[] = {"in", "out", "extracted", "t"};
    for (int i = 0; value->name && i < COUNT_OF(stock); i++) {
        size_t length = strlen(stock[i]);
        if (!strncmp(value->name, stock[i], length) &&
            !value->name[length + strspn(value->name + length, "_0123456789")])
            return length == 1 && !value->name[1];
    }
    return value->name;
}

/* What is loaded only to be stored or broadcast reads better without a name between. */
static bool is_only_moved(const Value *value)
{
    OpKind user = value->uses->user->kind;
    return (defined_by(value, MEMREF_LOAD) && user == VECTOR_BROADCAST &&
            result(value->uses->user, 0)->name) ||
           (defined_by(value, VECTOR_TRANSFER_READ) && user == VECTOR_TRANSFER_WRITE);
}

void define_value(Printer *p, Value *value, const char *text)
{
    Binding *binding = binding_of(p, value);
    if (binding->home) {
        print_assignment(p, binding->home, binding->home, text);
        binding->text = binding->home;
        return;
    }
    binding->text = text;
    bool is_used_nearby = has_one_use(value) && value->uses->user->block == value_block(value);
    binding->is_pending =
        is_used_nearby &&
        (!has_telling_name(value) || binding->is_negated || is_only_moved(value)) &&
        !is_index(value->type) && !only_starts_loop(value) && strlen(text) <= LONGEST_INLINED;
    if (binding->is_pending)
        PUSH(p->pending, value);
    else
        declare(p, value, binding);
}

void print_statement(Printer *p, const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    flush_pending(p);
    code_statement(&p->code, text_finish(&text));
}

static const char *assignment_text(const char *target, const char *text)
{
    size_t length = strlen(target);
    if (!strncmp(text, target, length) && strlen(text) > length + 3 &&
        strchr("+-*/", text[length + 1])) {
        char sign = text[length + 1];
        const char *rest = text + length + 3;
        if (!strcmp(text, FILL(formatted("$0 %c $1", sign), target, rest)))
            return formatted("%s %c= %s;", target, sign, rest);
    }
    return formatted("%s = %s;", target, text);
}

void print_assignment(Printer *p, const char *variable, const char *target, const char *text)
{
    if (!strcmp(target, text))
        return;
    flush_pending(p);
    code_assignment(&p->code, variable, assignment_text(target, text));
}
