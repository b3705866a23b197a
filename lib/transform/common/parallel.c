#include "transform/common/parallel.h"

#include "transform/common/build_index.h"

static Block *add_body(Op *loop, int rank)
{
    Block *body = region_add_block(&loop->regions[0], NO_TYPES);
    for (int i = 0; i < rank; i++)
        block_add_argument(body, index_type());
    return body;
}

Op *build_forall(Builder *at, Exprs counts, Values outputs, Attr *mapping)
{
    Values operands = {0};
    Ints upper = build_mixed(at, counts, &operands);
    Attr *attrs = ATTRS({"staticLowerBound", dense_array_attr(64, ints_filled(counts.count, 0))},
                        {"staticUpperBound", dense_array_attr(64, upper)},
                        {"staticStep", dense_array_attr(64, ints_filled(counts.count, 1))},
                        {"mapping", mapping}, SEGMENTS(0, operands.count, 0, outputs.count));
    PUSH_ALL(operands, outputs);
    Op *forall = build(at, SCF_FORALL, operands, types_of(outputs), attrs);
    Block *body = add_body(forall, counts.count);
    for (int i = 0; i < outputs.count; i++)
        named(block_add_argument(body, outputs.at[i]->type), "shared");
    Op *end = build(builder_at_end(body, at->location), SCF_FORALL_IN_PARALLEL, NO_VALUES, NO_TYPES,
                    NULL);
    region_add_block(&end->regions[0], NO_TYPES);
    return forall;
}

Value *forall_shared(const Op *forall, int output)
{
    Values arguments = op_body(forall)->arguments;
    return arguments.at[arguments.count - forall->num_results + output];
}

static Values forall_outputs(const Op *forall)
{
    return operand_range(forall, forall->num_operands - forall->num_results, forall->num_results);
}

static Op *take_over_body(Op *forall, Values outputs)
{
    Values operands = operand_range(forall, 0, forall->num_operands - forall->num_results);
    PUSH_ALL(operands, outputs);
    Ints segments = ints_copy(attr_ints(op_attr(forall, "operandSegmentSizes")));
    LAST(segments) = outputs.count;
    Op *successor = build(
        builder_before(forall), SCF_FORALL, operands, types_of(outputs),
        dictionary_with(forall->attrs, "operandSegmentSizes", dense_array_attr(32, segments)));
    move_region(&forall->regions[0], &successor->regions[0]);
    return successor;
}

Op *forall_with_more(Op *forall, Values outputs)
{
    Values all = forall_outputs(forall);
    PUSH_ALL(all, outputs);
    Op *wider = take_over_body(forall, all);
    for (int i = 0; i < outputs.count; i++)
        named(block_add_argument(op_body(wider), outputs.at[i]->type), "shared");
    replace_op(forall, (Values){op_results(wider).at, forall->num_results, 0});
    return wider;
}

Op *forall_without(Op *forall, int output)
{
    Values results = forall_outputs(forall), kept = {0};
    for (int i = 0; i < results.count; i++)
        if (i != output)
            PUSH(kept, results.at[i]);
    Value *shared = forall_shared(forall, output);
    replace_uses_within(shared, results.at[output], forall);
    block_erase_argument(op_body(forall), shared->index);
    Op *narrower = take_over_body(forall, kept);
    for (int i = 0; i < kept.count; i++)
        results.at[i + (i >= output)] = result(narrower, i);
    replace_op(forall, results);
    return narrower;
}

void build_parallel_insert(Op *forall, Value *part, int output, Slice slice)
{
    Op *end = op_body(forall)->last;
    Values operands = {0};
    Attr *attrs = build_insertion_operands(builder_before(end), part, forall_shared(forall, output),
                                           slice, &operands);
    build(builder_at_end(op_body(end), end->location), TENSOR_PARALLEL_INSERT_SLICE, operands,
          NO_TYPES, attrs);
}

Op *build_parallel(Builder *at, Exprs lower, Exprs upper, Exprs steps)
{
    Exprs bounds = exprs_copy(lower);
    PUSH_ALL(bounds, upper);
    PUSH_ALL(bounds, steps);
    Op *loop = build(at, SCF_PARALLEL, build_indices(at, bounds), NO_TYPES,
                     ATTRS(SEGMENTS(lower.count, upper.count, steps.count, 0)));
    build(builder_at_end(add_body(loop, lower.count), at->location), SCF_REDUCE, NO_VALUES,
          NO_TYPES, NULL);
    return loop;
}

int index_count(const Op *loop)
{
    return op_body(loop)->arguments.count - loop->num_results;
}
