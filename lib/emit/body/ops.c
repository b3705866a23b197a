/* Sends each op to its printer, and prints those that are one row of a table. */
#include <string.h>

#include "dialect/arith/build.h"
#include "dialect/vector/build.h"
#include "emit/body/printer.h"
#include "emit/names.h"
#include "ir/syntax.h"

const char *filled(Printer *p, const Op *op, const char *template, const char *address)
{
    Ints uses = argument_uses(template, op->num_operands);
    Strings texts = {0};
    for (int i = 0; i < op->num_operands; i++) {
        bool is_repeated = uses.at[i] > 1 || op->num_results > 1;
        PUSH(texts, is_memref(operand(op, i)->type) ? ""
                    : is_repeated                   ? simple_text_of(p, operand(op, i))
                                                    : text_of(p, operand(op, i)));
    }
    PUSH(texts, address ? address : "");
    return fill(template, texts);
}

static bool print_constant(Printer *p, const Op *op)
{
    Ints kinds = INTS(ARITH_CONSTANT, INDEX_CONSTANT, INDEX_BOOL_CONSTANT, INDEX_SIZEOF, UB_POISON);
    if (ints_find(kinds, op->kind) < 0)
        return false;
    Value *value = result(op, 0);
    Attr *constant = op->kind == UB_POISON ? NULL : op_attr(op, "value");
    Bits bits = op->kind == INDEX_SIZEOF ? 64 : 0;
    if (constant && !attr_is_splat(constant, &bits))
        return false;
    Binding *binding = binding_of(p, value);
    if (is_index(value->type))
        binding->index = expr_constant((int64_t)bits);
    else if (is_scalar(value->type))
        binding->text = literal(value->type, bits);
    else if (is_memref(value->type) && value->type->rank != UNRANKED)
        bind_view(p, value,
                  (View){.pointer = formatted("(%s)0", pointer_type(value->type, false))});
    else if (!bits)
        binding->text = row(register_of(p->unit->target, value->type), "zero");
    return binding->index || binding->text || binding->view;
}

/* Compilers warn of a comparison whose outcome they can see from the way it is written. */
static const char *compared_text(Printer *p, const Op *op, int index)
{
    Value *value = operand(op, index), *other = operand(op, 1 - index);
    Type *type = value->type;
    bool is_plain = defined_by(value, MEMREF_LOAD) || is_float(type);
    const char *text = is_plain ? text_of(p, value) : simple_text_of(p, value);
    Bits bits, top = bits_from_int(type, -1) >> 1;
    bool is_unsigned = op_attr(op, "predicate")->bits >= CMPI_ULT;
    bool is_extreme = !is_float(type) && is_uniform_constant(value, &bits) &&
                      (is_unsigned || type->width == 1 ? !bits || bits > 2 * top
                                                       : bits == top || bits == top + 1);
    bool is_same = index && !binding_of(p, other)->is_pending && !strcmp(text, text_of(p, other));
    return is_extreme || is_same ? declare_constant(p, c_scalar_type(type), "bound", text) : text;
}

static void print_comparison(Printer *p, Op *op)
{
    static const IntPredicate opposites[] = {CMPI_NE,  CMPI_EQ,  CMPI_SGE, CMPI_SGT, CMPI_SLE,
                                             CMPI_SLT, CMPI_UGE, CMPI_UGT, CMPI_ULE, CMPI_ULT};
    Value *holds = result(op, 0);
    const Op *user = has_one_use(holds) && !use_index(holds->uses) ? holds->uses->user : NULL;
    Attr *predicate = op_attr(op, "predicate");
    if (op->kind != ARITH_CMPF && user &&
        (user->kind == CF_ASSERT || user->kind == SCF_CONDITION)) {
        set_attr(op, "predicate", i64_attr(opposites[predicate->bits]));
        binding_of(p, holds)->is_negated = true;
    }
    const char *a = compared_text(p, op, 0), *b = compared_text(p, op, 1);
    define_value(p, holds, FILL(scalar_template(op, 0, p->unit->fp), a, b));
    set_attr(op, "predicate", predicate);
}

static void print_memref_select(Printer *p, const Op *op)
{
    const char *condition = simple_text_of(p, operand(op, 0));
    Strings chosen = texts_of(p, VALUES(operand(op, 1))),
            other = texts_of(p, VALUES(operand(op, 2)));
    for (int i = 0; i < chosen.count; i++)
        chosen.at[i] = FILL("$0 ? $1 : $2", condition, chosen.at[i], other.at[i]);
    bind_variables(p, op_results(op), declare_variables(p, op_results(op), &chosen));
}

static bool print_row(Printer *p, Op *op)
{
    if (!op->num_results)
        return false;
    bool on_scalars = has_trait(op, ELEMENTWISE) && is_scalar(result(op, 0)->type);
    if (on_scalars && (op->kind == ARITH_CMPI || op->kind == ARITH_CMPF || op->kind == INDEX_CMP)) {
        print_comparison(p, op);
        return true;
    }
    for (int i = 0; i < op->num_results; i++) {
        const char *template = on_scalars ? scalar_template(op, i, p->unit->fp)
                                          : vector_template(p->unit->target, op, p->unit->fp);
        if (!template)
            return false;
        define_value(p, result(op, i), filled(p, op, template, NULL));
    }
    return true;
}

/* Between integers that differ only in their signedness. */
static bool print_conversion_cast(Printer *p, const Op *op)
{
    if (op->num_operands != 1 || op->num_results != 1)
        return false;
    Type *from = operand(op, 0)->type, *to = result(op, 0)->type;
    if (!is_scalar(from) || !is_scalar(to) || is_float(from) || is_float(to) ||
        from->width != to->width)
        return false;
    define_value(p, result(op, 0), APPLY(scalar_rows(to), "wrap", text_of(p, operand(op, 0))));
    return true;
}

static void print_text(Printer *p, const char *bytes, size_t length)
{
    if (length)
        print_statement(p, memchr(bytes, '%', length) ? "printf(\"%%s\", %s);" : "printf(%s);",
                        string_literal(bytes, length));
}

static bool print_vector_print(Printer *p, const Op *op)
{
    Attr *string = op_attr(op, "stringLiteral");
    if (op->num_operands && !is_scalar(operand(op, 0)->type))
        return false;
    if (op->num_operands)
        print_statement(
            p, "%s;",
            APPLY(scalar_rows(operand(op, 0)->type), "print", text_of(p, operand(op, 0))));
    const char *text = string ? string->text : punctuation_text(op_attr(op, "punctuation"));
    print_text(p, text, strlen(text));
    return true;
}

static void print_assert(Printer *p, Op *op)
{
    Status status = op_attr(op, SIZE_CHECK_ATTR) ? STATUS_BAD_SIZES : STATUS_ASSERTION;
    print_guard(p, opposite_of(p, operand(op, 0)), status_name(status), op_attr(op, "msg")->text);
}

static bool print_any_op(Printer *p, Op *op)
{
    static void (*const printers[OP_KIND_COUNT])(Printer *, Op *) = {
        [SCF_FOR] = print_for,
        [SCF_PARALLEL] = print_parallel,
        [SCF_FORALL] = print_parallel,
        [SCF_WHILE] = print_while,
        [SCF_IF] = print_if,
        [SCF_INDEX_SWITCH] = print_index_switch,
        [SCF_EXECUTE_REGION] = print_scope,
        [MEMREF_ALLOCA_SCOPE] = print_scope,
        [FUNC_CALL] = print_call,
        [CF_ASSERT] = print_assert,
    };
    if (printers[op->kind])
        printers[op->kind](p, op);
    else if (op->kind == ARITH_SELECT && is_memref(result(op, 0)->type))
        print_memref_select(p, op);
    else if (op->kind == VECTOR_PRINT)
        return print_vector_print(p, op);
    else if (op->kind == BUILTIN_UNREALIZED_CONVERSION_CAST)
        return print_conversion_cast(p, op);
    else if (op->kind != BUILTIN_VERBATIM)
        return print_constant(p, op) || print_index_op(p, op) || print_memory_op(p, op) ||
               print_view_op(p, op) || print_row(p, op);
    return true;
}

void print_block(Printer *p, Block *block)
{
    for (Op *op = block->first; op != block->last && !p->unit->has_failed; op = op->next)
        if (!print_any_op(p, op))
            unit_fail(p->unit, op->location,
                      "cannot emit this %s as C; express it with other ops or types", op->name);
}
