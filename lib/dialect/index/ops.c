/* The index dialect: arith's integer ops, on 64-bit indices. */
#include <string.h>

#include "dialect/arith/rows.h"

static Value *fold_sizeof(Builder *at, Op *op)
{
    return build_index_constant(at, result(op, 0)->type->width);
}

/* The generic form has `pred = #index<cmp_predicate slt>`. */
static bool normalize_predicate(Op *op, Diagnostic *error)
{
    Attr *written = op_attr(op, "pred");
    if (!written)
        return true;
    const char *word = INT_PREDICATES;
    for (IntPredicate predicate = CMPI_EQ; predicate <= CMPI_UGE; predicate++) {
        int length = (int)strcspn(word, "|");
        if (attr_text(written) == formatted("#index<cmp_predicate %.*s>", length, word)) {
            set_attr(op, "pred", NULL);
            set_attr(op, "predicate", i64_attr(predicate));
            return true;
        }
        word += length + 1;
    }
    return op_error(op, error, "has the unknown predicate %s", attr_text(written));
}

static bool verify_scalar_cast(Op *op, Diagnostic *error)
{
    REQUIRE(!is_float(operand(op, 0)->type) && !is_float(result(op, 0)->type),
            "cannot cast a float; use arith.fptosi or arith.sitofp");
    return verify_index_cast(op, error);
}

#define OP DEFINE_OP
#include "dialect/index/ops.def"
