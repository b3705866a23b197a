#include "transform/step.h"

bool wants_structured(const Context *context, Op *op, const void *options)
{
    (void)context;
    (void)options;
    return has_trait(op, STRUCTURED);
}

bool expect_structured(const Op *op, Diagnostic *why)
{
    return has_trait(op, STRUCTURED) ||
           refuse(why, op, "expected a structured linalg op, found %s", op->name);
}

bool wants_function(const Context *context, Op *op, const void *options)
{
    (void)context, (void)options;
    return op->kind == FUNC_FUNC && op_body(op);
}
