/* The rows of the scf dialect, and what they verify. */
#include <stdlib.h>

#include "dialect/scf/build.h"
#include "dialect/scf/syntax.h"
#include "dialect/tensor/shape.h"

static Types result_types(const Op *op)
{
    return types_of(op_results(op));
}

static Types joined(Types first, Types second)
{
    PUSH_ALL(first, second);
    return first;
}

static bool verify_yields_results(Op *op, Diagnostic *error, int region, Types arguments)
{
    return verify_yielding_body(op, error, region, arguments, SCF_YIELD, result_types(op));
}

static bool verify_for(Op *op, Diagnostic *error)
{
    return verify_yields_results(op, error, 0,
                                 joined(TYPES(for_lower(op)->type), result_types(op)));
}

static bool verify_if(Op *op, Diagnostic *error)
{
    bool has_else = op->regions[1].first != NULL;
    REQUIRE(has_else || !op->num_results, "has results, so it needs an else");
    return verify_yields_results(op, error, 0, NO_TYPES) &&
           (!has_else || verify_yields_results(op, error, 1, NO_TYPES));
}

static bool verify_while(Op *op, Diagnostic *error)
{
    Types inits = types_of(op_operands(op)), results = result_types(op);
    return verify_yielding_body(op, error, 0, inits, SCF_CONDITION,
                                joined(TYPES(integer_type(1)), results)) &&
           verify_yielding_body(op, error, 1, results, SCF_YIELD, inits);
}

static bool verify_parallel(Op *op, Diagnostic *error)
{
    Values steps = operand_group(op, "step");
    REQUIRE(steps.count, "needs at least one index");
    for (int i = 0; i < steps.count; i++) {
        Op *constant = defined_by(steps.at[i], ARITH_CONSTANT);
        REQUIRE(!constant || attr_int(op_attr(constant, "value")) > 0, "needs positive steps");
    }
    return verify_yielding_body(op, error, 0, repeated_type(index_type(), steps.count), SCF_REDUCE,
                                result_types(op));
}

static bool verify_forall(Op *op, Diagnostic *error)
{
    int rank = op_attr(op, "staticStep")->count;
    for (int i = 0; i < FORALL_BOUNDS; i++) {
        Ints constants = attr_ints(op_attr(op, forall_bounds[i].attribute));
        REQUIRE(constants.count == rank && dynamic_count(constants) == segment_size(op, i),
                "needs a lower bound, an upper bound and a step for each index");
    }
    return verify_body(op, error, 0, joined(repeated_type(index_type(), rank), result_types(op)),
                       SCF_FORALL_IN_PARALLEL);
}

static bool verify_execute_region(Op *op, Diagnostic *error)
{
    REQUIRE(op_body(op) && !op_body(op)->arguments.count, "needs a region without arguments");
    FOR_BLOCKS (block, &op->regions[0]) {
        Op *last = block->last;
        if (last->num_successors)
            continue;
        REQUIRE(last->kind == SCF_YIELD, "needs its blocks to end in 'scf.yield' or a branch");
        if (!verify_value_types(last, error, "operands", op_operands(last), result_types(op)))
            return false;
    }
    return true;
}

static int compare_cases(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static bool verify_index_switch(Op *op, Diagnostic *error)
{
    Ints cases = ints_copy(attr_ints(op_attr(op, "cases")));
    REQUIRE(op->num_regions == 1 + cases.count, "needs a region for each case, and a default");
    qsort(cases.at, (size_t)cases.count, sizeof *cases.at, compare_cases);
    for (int i = 1; i < cases.count; i++)
        REQUIRE(cases.at[i] != cases.at[i - 1], "has case %lld twice", (long long)cases.at[i]);
    for (int i = 0; i < op->num_regions; i++)
        if (!verify_yields_results(op, error, i, NO_TYPES))
            return false;
    return true;
}

static bool verify_yield(Op *op, Diagnostic *error)
{
    int parent = op_parent(op)->kind;
    REQUIRE(parent == SCF_FOR || parent == SCF_IF || parent == SCF_WHILE ||
                parent == SCF_EXECUTE_REGION || parent == SCF_INDEX_SWITCH,
            "cannot end a region of '%s'", op_parent(op)->name);
    return true;
}

static bool verify_condition(Op *op, Diagnostic *error)
{
    return verify_parent(op, error, SCF_WHILE);
}

static bool verify_reduce(Op *op, Diagnostic *error)
{
    REQUIRE(op->num_regions == op->num_operands, "needs a region for each value");
    for (int i = 0; i < op->num_regions; i++) {
        Type *type = operand(op, i)->type;
        if (!verify_yielding_body(op, error, i, TYPES(type, type), SCF_REDUCE_RETURN, TYPES(type)))
            return false;
    }
    return verify_parent(op, error, SCF_PARALLEL);
}

static bool verify_reduce_return(Op *op, Diagnostic *error)
{
    return verify_parent(op, error, SCF_REDUCE);
}

static bool verify_in_parallel(Op *op, Diagnostic *error)
{
    Block *body = op_body(op);
    REQUIRE(body && !body->next && !body->arguments.count, "needs one block without arguments");
    FOR_OPS (insert, body)
        REQUIRE(insert->kind == TENSOR_PARALLEL_INSERT_SLICE &&
                    operand(insert, 1)->block == op->block,
                "can only hold 'tensor.parallel_insert_slice' into the loop's shared_outs");
    return verify_parent(op, error, SCF_FORALL);
}

#define OP DEFINE_OP
#include "dialect/scf/ops.def"
