/* The builtin dialect: modules, casts left over by conversions, and text that is carried along. */
#include "dialect/ops.h"
#include "ir/syntax/format.h"

static bool verify_module_op(Op *op, Diagnostic *error)
{
    Block *body = op_body(op);
    REQUIRE(body && !body->next && !body->arguments.count, "needs one block without arguments");
    return !op->block || verify_parent(op, error, BUILTIN_MODULE);
}

static bool verify_cast(Op *op, Diagnostic *error)
{
    REQUIRE(op->num_results, "needs a result");
    return true;
}

#define OP DEFINE_OP
#include "dialect/builtin/ops.def"
