/* Chooses the rows for vector constants, arithmetic, conversions and reductions. */
#include "target/rows/vectors.h"

#include <inttypes.h>
#include <string.h>

#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "ir/syntax.h"
#include "support/integer.h"
#include "target/rows/scalars.h"

/* Lanes that `elements` lacks are zero. */
static const char *from_elements(Rows *rows, Strings elements)
{
    while (rows && elements.count < rows->lanes)
        PUSH(elements, "0");
    return fill(row(rows, "elements"), elements);
}

const char *constant_mask(const Target *target, int64_t count, uint64_t lanes)
{
    Rows *rows = register_for(target, integer_type(1), count);
    if (!(lanes & (lanes + 1)) && row(rows, "constant first"))
        return APPLY(rows, "constant first", int_literal(__builtin_popcountll(lanes)));
    if (row(rows, "from number"))
        return APPLY(rows, "from number", formatted("0x%" PRIx64, lanes));
    Strings elements = {0};
    for (int i = 0; i < count; i++)
        PUSH(elements, lanes >> i & 1 ? row(rows, "true") : "0");
    return from_elements(rows, elements);
}

static const char *constant_template(const Target *target, Attr *constant)
{
    Type *type = constant->type;
    Rows *rows = register_of(target, type);
    Bits bits;
    if (constant->kind != ATTR_ELEMENTS || !constant->data)
        return NULL;
    bool is_splat = attr_is_splat(constant, &bits);
    if (is_splat && !bits)
        return row(rows, "zero");
    if (is_splat && type->element->width > 1)
        return APPLY(rows, "vector.broadcast", literal(type->element, bits));
    if (type->scalable)
        return is_splat ? own_lanes(target, type) : NULL;
    Strings elements = {0};
    uint64_t lanes = 0;
    for (int i = 0; i < type->shape[0]; i++) {
        PUSH(elements, literal(type->element, attr_element(constant, i)));
        lanes |= (attr_element(constant, i) & 1) << i;
    }
    return type->element->width == 1 ? constant_mask(target, type->shape[0], lanes)
                                     : from_elements(rows, elements);
}

static const char *element_name(Type *element)
{
    return is_index(element) ? "i64" : type_text(element);
}

/* A conversion is a row of either type; if both have one, the wider decides, or else the operand.
 */
static const char *elementwise_template(const Target *target, const Op *op, int64_t lanes,
                                        FpMode fp)
{
    if (op->num_results != 1 || op_attr(op, "roundingmode"))
        return NULL;
    Type *from = element_of(operand(op, op->kind == ARITH_SELECT)->type);
    Type *to = element_of(result(op, 0)->type);
    Rows *source = register_for(target, from, lanes), *outcome = register_for(target, to, lanes);
    if (!source || !outcome)
        return NULL;
    const char *template = arithmetic_template(source, op, fp);
    if (template || op->num_operands > 1)
        return template;
    const char *by_result = row(outcome, formatted("%s from %s", op->name, element_name(from)));
    const char *by_operand = row(source, formatted("%s to %s", op->name, element_name(to)));
    return FILL(by_result && (!by_operand || to->width > from->width) ? by_result : by_operand,
                "$0");
}

static const char *all_lanes_combined(const Target *target, Type *type, OpKind combiner)
{
    Rows *rows = register_of(target, type);
    const char *word = strchr(op_table[combiner]->name, '.') + 1, *lanes = "$0";
    const char *masked =
        APPLY(rows, formatted("masked reduce %s", word), own_lanes(target, type), lanes);
    if (masked || type->scalable)
        return masked;
    if (type->shape[0] < rows->lanes) {
        const char *identity = literal(type->element, combiner_identity(combiner, type->element));
        lanes = APPLY(rows, "arith.select", own_lanes(target, type), lanes,
                      APPLY(rows, "vector.broadcast", identity));
    }
    return APPLY(rows, formatted("reduce %s", word), lanes);
}

static const char *reduction_template(const Target *target, const Op *op, FpMode fp)
{
    Type *type = operand(op, 0)->type;
    if (fp == FP_STRICT && is_float(type->element))
        return NULL;
    OpKind combiner = combiner_for(op_attr(op, "kind"), type->element);
    const char *reduced = all_lanes_combined(target, type, combiner);
    return op->num_operands > 1
               ? APPLY(scalar_rows(type->element), op_table[combiner]->name, "$1", reduced)
               : reduced;
}

static const char *extract_template(const Target *target, const Op *op)
{
    Rows *rows = register_of(target, operand(op, 0)->type);
    Ints position = attr_ints(op_attr(op, "static_position"));
    if (!position.count)
        return "$0";
    if (position.at[0] == 0)
        return APPLY(rows, "lane 0", "$0");
    return APPLY(rows, "lane", "$0", op->num_operands > 1 ? "$1" : int_literal(position.at[0]));
}

static const char *insert_template(const Target *target, const Op *op)
{
    Rows *rows = register_of(target, operand(op, 1)->type);
    Ints position = attr_ints(op_attr(op, "static_position"));
    if (!position.count || position.at[0] < 0)
        return NULL;
    return APPLY(rows, "arith.select",
                 constant_mask(target, rows->lanes, UINT64_C(1) << position.at[0]),
                 APPLY(rows, "vector.broadcast", "$0"), "$1");
}

static bool holds_all_vectors(const Target *target, const Op *op)
{
    for (int i = 0; i < op->num_operands + op->num_results; i++) {
        Type *type =
            (i < op->num_operands ? operand(op, i) : result(op, i - op->num_operands))->type;
        if (is_vector(type) && !target_holds_type(target, type))
            return false;
    }
    return true;
}

/* The other ops name lanes by number, or count them. */
static bool suits_any_length(const Op *op)
{
    Ints kinds = INTS(ARITH_CONSTANT, UB_POISON, VECTOR_STEP, VECTOR_CREATE_MASK, VECTOR_REDUCTION,
                      VECTOR_EXTRACT);
    bool is_scalable = result(op, 0)->type->scalable;
    for (int i = 0; i < op->num_operands; i++)
        is_scalable |= operand(op, i)->type->scalable != 0;
    return !is_scalable || has_trait(op, ELEMENTWISE) || ints_find(kinds, op->kind) >= 0 ||
           (op->kind == VECTOR_BROADCAST && is_scalar(operand(op, 0)->type));
}

const char *vector_template(const Target *target, const Op *op, FpMode fp)
{
    Access access;
    if (!holds_all_vectors(target, op))
        return NULL;
    if (find_access(op, &access))
        return access_template(target, op, &access);
    if (op->num_results != 1 || !suits_any_length(op))
        return NULL;
    Type *type = result(op, 0)->type;
    Rows *rows = register_of(target, type);
    if (op->kind == ARITH_SELECT && is_scalar(operand(op, 0)->type))
        return "$0 ? $1 : $2";
    if (has_trait(op, ELEMENTWISE))
        return rows ? elementwise_template(target, op, type->shape[0], fp) : NULL;
    switch (op->kind) {
    case ARITH_CONSTANT:
        return constant_template(target, op_attr(op, "value"));
    case VECTOR_VSCALE:
        return vscale_text(target);
    case UB_POISON:
        return row(rows, "zero");
    case VECTOR_BROADCAST:
        return is_scalar(operand(op, 0)->type) ? APPLY(rows, op->name, "$0")
                                               : shuffle_template(target, op);
    case VECTOR_FROM_ELEMENTS:
        return type->element->width > 1 ? from_elements(rows, operand_placeholders(op)) : NULL;
    case VECTOR_STEP: {
        if (row(rows, op->name))
            return row(rows, op->name);
        Strings positions = {0};
        for (int i = 0; i < rows->lanes; i++)
            PUSH(positions, int_literal(i));
        return from_elements(rows, positions);
    }
    case VECTOR_CREATE_MASK:
        return APPLY(rows, "first", "$0");
    case VECTOR_CONSTANT_MASK:
        return constant_mask(target, type->shape[0],
                             first_lanes(attr_ints(op_attr(op, "mask_dim_sizes")).at[0]));
    case VECTOR_EXTRACT:
        return extract_template(target, op);
    case VECTOR_INSERT:
        return insert_template(target, op);
    case VECTOR_REDUCTION:
        return reduction_template(target, op, fp);
    default:
        return shuffle_template(target, op);
    }
}

static FpMode fp_around(const Op *op)
{
    while (op_parent(op))
        op = op_parent(op);
    FpMode fp;
    Diagnostic unused;
    return module_fp(op, &fp, &unused) ? fp : FP_STRICT;
}

bool target_can_emit(const Target *target, const Op *op)
{
    return vector_template(target, op, fp_around(op)) != NULL;
}

bool target_has_intrinsic(const Target *target, const Op *op, int64_t lanes)
{
    return elementwise_template(target, op, lanes, fp_around(op)) != NULL;
}

bool target_has_row(const Target *target, Type *type, const char *key)
{
    return row(register_of(target, type), key) != NULL;
}
