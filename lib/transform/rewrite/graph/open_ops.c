#include "transform/rewrite/graph/open_ops.h"

#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "ir/rewriter.h"
#include "transform/expand/expand.h"

enum { MAX_INLINED_OPS = 64 };

static bool has_one_block(const Op *function)
{
    return function->kind == FUNC_FUNC && op_body(function) && !op_body(function)->next &&
           op_body(function)->last->kind == FUNC_RETURN;
}

bool inline_call(const Symbols *symbols, Op *call, Diagnostic *why)
{
    if (call->kind != FUNC_CALL)
        return refuse(why, call, "expected func.call, found %s", call->name);
    Op *callee = find_symbol(symbols, call, "callee");
    if (!callee || !has_one_block(callee) || op_parent(callee) != enclosing(call, BUILTIN_MODULE))
        return refuse(why, call, "its callee has no body, or one of several blocks");
    if (is_within(call, callee))
        return refuse(why, call, "it calls the function that it is in");
    FOR_OPS (op, op_body(callee))
        if (!is_pure(op) && op != op_body(callee)->last && op->kind != CF_ASSERT)
            return refuse(why, call, "its callee has side effects");
    replace_op(call, build_inlined(builder_before(call), op_body(callee), op_operands(call)));
    return true;
}

bool calls_elementwise_function(const Symbols *symbols, const Op *call)
{
    Op *callee = call->kind == FUNC_CALL ? find_symbol(symbols, call, "callee") : NULL;
    if (!callee || !has_one_block(callee) || is_public(callee) || !call->num_results ||
        !is_tensor(result(call, 0)->type))
        return false;
    int count = 0;
    FOR_OPS (op, op_body(callee)) {
        if (++count > MAX_INLINED_OPS || op->kind == FUNC_CALL || has_trait(op, LOOP))
            return false;
        if (!has_trait(op, STRUCTURED))
            continue;
        Structured s = structured_of(op);
        if (!is_elementwise(&s))
            return false;
    }
    return true;
}

bool convert_tensor_arithmetic(Op *op, Diagnostic *why)
{
    return (has_trait(op, ELEMENTWISE) && expand_composite_op(op)) ||
           refuse(why, op, "expected an arith or math op on ranked tensors, found %s", op->name);
}
