/* The checks of the ops that stand between tensors and buffers. */
#include "dialect/tensor/verify.h"

static bool verify_alloc_tensor(Op *op, Diagnostic *error)
{
    if (!segment_size(op, 1))
        return verify_dynamic_sizes(op, error, segment_size(op, 0));
    REQUIRE(!segment_size(op, 0), "takes its sizes from the copy; leave the others out");
    return true;
}

static bool verify_conversion(Op *op, Diagnostic *error)
{
    return verify_same_contents(op, error, operand(op, 0)->type, result(op, 0)->type);
}

static bool verify_materialize(Op *op, Diagnostic *error)
{
    Type *dest = operand(op, 1)->type;
    if (is_tensor(dest))
        REQUIRE(!op_attr(op, "writable") && !op_attr(op, "restrict"),
                "takes 'restrict' and 'writable' only for a memref");
    else
        REQUIRE(op_attr(op, "writable"), "needs 'writable' before a memref");
    return verify_same_contents(op, error, operand(op, 0)->type, dest);
}

static bool verify_dealloc(Op *op, Diagnostic *error)
{
    REQUIRE(segment_size(op, 0) == segment_size(op, 1), "needs a condition for each memref");
    REQUIRE(op->num_results == segment_size(op, 2), "needs a result for each retained memref");
    return true;
}

/* The results are not written: there is one for each retained memref. */
static void parse_ownership(Parser *p)
{
    add_types(p, "owned", repeated_type(integer_type(1), assembled_operands(p, "retained").count));
}

static void print_ownership(Printer *p, Op *op)
{
    (void)p;
    (void)op;
}

static const Directive directives[] = {{"ownership", parse_ownership, print_ownership}, {0}};

#define OP DEFINE_OP
#include "dialect/bufferization/ops.def"
