#include "target/rows/scalars.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dialect/arith/build.h"
#include "ir/syntax.h"
#include "support/intern.h"
#include "support/share.h"
#include "target/rows/outline.h"

static Map helpers;

static const Yaml *stock_file(const char *path)
{
    Diagnostic error;
    const Yaml *file = yaml_read(share_source(path), &error);
    assert(file);
    return file;
}

static Rows *related_scalar(const Rows *rows, const char *qualifier)
{
    (void)rows;
    if (!strcmp(qualifier, "runtime"))
        return runtime_rows();
    return strcmp(qualifier, "f32") ? NULL : scalar_rows(float_type(TYPE_F32));
}

Rows *runtime_rows(void)
{
    static Rows rows = {.helpers = &helpers, .related = related_scalar};
    if (!rows.tables.count)
        PUSH(rows.tables, stock_file("c/runtime.yaml"));
    return &rows;
}

const char *scalar_helper(const char *name)
{
    return map_get(&helpers, name);
}

static void add_tables(Rows *rows, const char *type, bool is_strict)
{
    static const Outline *types, *tables;
    if (!types) {
        const Source *file = share_source("c/scalars.yaml");
        types = outline_section(file, "types");
        tables = outline_section(file, "tables");
    }
    const Yaml *names = outline_get(types, type);
    names = names ? names : outline_get(types, "other integers");
    if (is_strict)
        PUSH(rows->tables, outline_get(tables, "strict"));
    if (rows->element->signedness == UNSIGNED)
        PUSH(rows->tables, outline_get(tables, "unsigned"));
    for (int i = 0; i < names->items.count; i++)
        PUSH(rows->tables, outline_get(tables, names->items.at[i]->text));
}

static Rows *rows_under(Type *scalar, bool is_strict)
{
    static Map by_type[2];
    Rows *rows = map_get(&by_type[is_strict], scalar);
    if (rows)
        return rows;
    rows = NEW(Rows);
    *rows = (Rows){.element = scalar, .helpers = &helpers, .related = related_scalar};
    add_tables(rows, type_text(is_integer(scalar) ? integer_type(scalar->width) : scalar),
               is_strict);
    rows_define(rows, "name", type_text(scalar));
    rows_define(rows, "bits", formatted("%d", scalar->width));
    rows_define(rows, "stored bits", formatted("%d", 8 * (int)storage_bytes(scalar)));
    rows_define(rows, "ones", formatted("0x%" PRIx64, bits_from_int(scalar, -1)));
    map_put(&by_type[is_strict], scalar, rows);
    return rows;
}

Rows *scalar_rows(Type *scalar)
{
    return rows_under(scalar, false);
}

/* With the fewest digits that read back as the same number. */
static void write_float(Text *out, double value, bool is_single)
{
    if (!isfinite(value)) {
        text_printf(out, "%s%s", signbit(value) ? "-" : "", isnan(value) ? "NAN" : "INFINITY");
        return;
    }
    char digits[32];
    for (int precision = is_single ? 6 : 15;; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if ((is_single ? strtof(digits, NULL) : strtod(digits, NULL)) == value)
            break;
    }
    text_add(out, digits);
    text_add(out, strpbrk(digits, ".e") ? "" : ".0");
    text_add(out, is_single ? "f" : "");
}

void write_literal(Text *out, Type *scalar, Bits bits)
{
    if (is_float(scalar) && scalar->width > 16)
        write_float(out, bits_to_double(scalar, bits), scalar->width == 32);
    else if (is_float(scalar))
        text_printf(out, "0x%04x", (unsigned)bits);
    else if (scalar->width == 1)
        text_add(out, bits ? "true" : "false");
    else if (scalar->signedness == UNSIGNED)
        text_printf(out, "%" PRIu64 "u", bits);
    else if (bits_to_int(scalar, bits) == INT64_MIN)
        text_add(out, "INT64_MIN");
    else
        text_int(out, bits_to_int(scalar, bits));
}

const char *literal(Type *scalar, Bits bits)
{
    Text text = {0};
    write_literal(&text, scalar, bits);
    return text_finish(&text);
}

const char *int_literal(int64_t number)
{
    return literal(index_type(), (Bits)number);
}

Strings operand_placeholders(const Op *op)
{
    Strings list = ZEROED(Strings, op->num_operands);
    for (int i = 0; i < list.count; i++)
        list.at[i] = placeholder(i);
    return list;
}

/* The arith op that means the same, and for a comparison its predicate. */
static const char *row_key(const Op *op)
{
    static const char *const of_integers[] = {"eq",  "ne",  "slt", "sle", "sgt",
                                              "sge", "ult", "ule", "ugt", "uge"};
    static const char *const of_floats[] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                            "one",   "ord", "ueq", "ugt", "uge", "ult",
                                            "ule",   "une", "uno", "true"};
    if (op->kind == ARITH_CMPI || op->kind == INDEX_CMP)
        return formatted("arith.cmpi %s", of_integers[op_attr(op, "predicate")->bits]);
    if (op->kind == ARITH_CMPF)
        return formatted("arith.cmpf %s", of_floats[op_attr(op, "predicate")->bits]);
    if (op->kind == INDEX_CASTS || op->kind == INDEX_CASTU)
        return op->kind == INDEX_CASTS ? "arith.index_cast" : "arith.index_castui";
    return strncmp(op->name, "index.", 6) ? op->name : formatted("arith.%si", op->name + 6);
}

/* A constant that needs no guard: any float but NaN, a divisor above 0, a shift within the width.
 */
static bool is_tame(const Value *value, const char *key)
{
    Type *type = element_of(value->type);
    Bits bits;
    if (!is_uniform_constant(value, &bits))
        return false;
    if (is_float(type))
        return !isnan(bits_to_double(type, bits));
    return strncmp(key, "arith.sh", 8) ? bits_to_int(type, bits) > 0 : bits < (Bits)type->width;
}

/* Whether an integer was made by extending one that 16 bits hold with their sign. */
static bool is_short(const Value *value)
{
    while (defined_by(value, VECTOR_BROADCAST) || defined_by(value, VECTOR_EXTRACT))
        value = operand(value->op, 0);
    int most = defined_by(value, ARITH_EXTSI) ? 16 : defined_by(value, ARITH_EXTUI) ? 15 : 0;
    return most && element_of(operand(value->op, 0)->type)->width <= most;
}

/* Whether `op` is 2 to a whole power, and only the second factor of one product. */
static bool is_scale(const Op *op)
{
    if (!op || op->kind != MATH_EXP2 || !defined_by(operand(op, 0), MATH_FLOOR))
        return false;
    const Use *use = result(op, 0)->uses;
    return use && !use->next && use->user->kind == ARITH_MULF && use_index(use) == 1;
}

/* It adds a product to a vector that a loop carries. */
static bool is_carried_sum(const Op *op)
{
    const Op *term = operand(op, 1)->op;
    return is_vector(result(op, 0)->type) && !operand(op, 0)->op && op_parent(op) &&
           op_parent(op)->kind == SCF_FOR && term &&
           (term->kind == ARITH_MULI || term->kind == ARITH_ADDI);
}

const char *arithmetic_template(Rows *rows, const Op *op, FpMode fp)
{
    /* The product's row takes the exponent itself in place of the power. */
    if (fp != FP_STRICT && is_scale(op->kind == ARITH_MULF ? operand(op, 1)->op : op) &&
        row(rows, "scaled arith.mulf"))
        return op->kind == ARITH_MULF ? row(rows, "scaled arith.mulf") : "$0";
    const char *key = row_key(op);
    if (op->kind == ARITH_MULI && is_short(operand(op, 0)) && is_short(operand(op, 1)) &&
        row(rows, "short arith.muli"))
        key = "short arith.muli";
    if (!strcmp(key, "arith.addi") && is_carried_sum(op) && row(rows, "carried arith.addi"))
        key = "carried arith.addi";
    const char *strict = fp == FP_STRICT ? row(rows, formatted("strict %s", key)) : NULL;
    const char *tame = op->num_operands == 2 ? row(rows, formatted("tame %s", key)) : NULL;
    if (!strict && tame && is_tame(operand(op, 1), key))
        return FILL(tame, "$0", "$1");
    if (!strict && tame && has_trait(op, COMMUTATIVE) && is_tame(operand(op, 0), key))
        return FILL(tame, "$1", "$0");
    return fill(strict ? strict : row(rows, key), operand_placeholders(op));
}

const char *scalar_template(const Op *op, int index, FpMode fp)
{
    Rows *rows = rows_under(operand(op, op->kind == ARITH_SELECT)->type, fp == FP_STRICT);
    if (op->num_results > 1)
        return fill(row(rows, formatted("%s %d", op->name, index)), operand_placeholders(op));
    if (op->kind == MATH_FPOWI)
        return APPLY(rows, op->name, "$0",
                     APPLY(scalar_rows(operand(op, 1)->type), "signed", "$1"));
    const char *template = arithmetic_template(rows, op, fp);
    Rows *to = scalar_rows(result(op, 0)->type);
    Attr *rounding = op_attr(op, "roundingmode");
    if (rounding && rounding->bits)
        return APPLY(to, "round by mode", template, int_literal((int64_t)rounding->bits));
    const char *finish = row(to, formatted("result %s", row_key(op)));
    return finish ? FILL(finish, template) : template;
}
