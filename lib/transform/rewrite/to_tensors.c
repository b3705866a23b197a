/*
 * An op on memrefs as one on tensors, which can be fused and packed. What an earlier such op left
 * in a memref is taken from it directly, so that a sequence of them becomes one graph.
 *
 *   fill %c; matmul %a, %b, %c   =>   materialize (matmul (to_tensor %a, to_tensor %b, fill)) in %c
 */
#include "analysis/effects.h"
#include "ir/rewriter.h"
#include "transform/canonicalize/simplify.h"
#include "transform/common/build_index.h"
#include "transform/common/legality.h"
#include "transform/common/transfers.h"
#include "transform/rewrite/rewrite.h"

/* How far back the last writer of a memref is looked for, so that time stays linear. */
enum { MAX_LOOK_BACK = 256 };

bool works_on_memrefs(const Op *op)
{
    return (has_trait(op, STRUCTURED) || op->kind == LINALG_SOFTMAX) && op->num_operands &&
           is_memref(operand(op, op->num_operands - 1)->type);
}

static bool can_lift(Op *op, Diagnostic *why)
{
    if (!works_on_memrefs(op))
        return refuse(why, op, "expected a structured op or a softmax on memrefs, found %s",
                      op->name);
    for (int i = 0; i < op->num_operands; i++) {
        Type *type = operand(op, i)->type;
        if (is_tensor(type) ||
            (is_memref(type) && (type->memory_space || !is_scalar(type->element) ||
                                 (type->rank && !has_dense_rows(operand(op, i))))))
            return refuse(why, op, "operand %d is not a plain memref of dense rows", i);
    }
    if (op->kind == LINALG_SOFTMAX)
        return !may_alias(operand(op, 0), operand(op, 1)) ||
               refuse(why, op, "its operands may share memory");
    Structured s = structured_of(op);
    FOR_OPS (inner, s.body)
        if (!is_pure(inner))
            return refuse(why, op, "its body has the side effects of %s", inner->name);
    for (int i = s.num_inputs; i < op->num_operands; i++)
        for (int j = s.num_inputs; j < i; j++)
            if (operand(op, i) == operand(op, j))
                return refuse(why, op, "operands %d and %d are the same output", j, i);
    return has_independent_points(&s, why);
}

/* The op that put a tensor in all of `memref`, if that is still what it holds at `user`. */
static Op *last_materialization(const Op *user, Value *memref, bool *is_read_since)
{
    Op *op = user->previous;
    for (int i = 0; op && i < MAX_LOOK_BACK; i++, op = op->previous) {
        if (op->kind == BUFFERIZATION_MATERIALIZE_IN_DESTINATION && operand(op, 1) == memref)
            return op;
        if (may_write_to(op, memref))
            return NULL;
        *is_read_since |= may_access(op, memref);
    }
    return NULL;
}

/* Above the ops on tensors before it, in whose loops `user` may come to be. */
static Op *earliest_place(Op *user, Value *memref, bool is_written)
{
    Op *place = user, *op = user->previous;
    for (int i = 0; op && op != memref->op && i < MAX_LOOK_BACK; i++, op = op->previous) {
        if (is_written ? may_access(op, memref) : may_write_to(op, memref))
            break;
        if (may_write_memory(op) && op->kind != BUFFERIZATION_MATERIALIZE_IN_DESTINATION)
            break;
        if (has_trait(op, STRUCTURED) || op->kind == LINALG_SOFTMAX)
            place = op;
    }
    return place;
}

/* A temporary that is overwritten is not read, so it may turn out not to be needed. */
static bool overwrites_temporary(Op *op, Value *memref)
{
    if (!memref->op || !has_trait(memref->op, ALLOCATES))
        return false;
    if (op->kind == LINALG_SOFTMAX)
        return memref == operand(op, 1);
    Structured s = structured_of(op);
    for (int i = 0; i < op->num_operands; i++)
        if (operand(op, i) == memref &&
            (i < s.num_inputs || reads_operand(&s, i) || !writes_every_element(&s, i)))
            return false;
    return true;
}

static Value *build_contents(Op *user, Value *memref, bool is_written)
{
    Type *type = tensor_type(shape_of(memref->type), memref->type->element);
    if (overwrites_temporary(user, memref))
        return named(
            build_shaped_cast(builder_before(user),
                              build_empty(builder_before(user), extents_of(memref), type->element),
                              type),
            memref->name);
    bool is_read_since = false;
    Op *earlier = last_materialization(user, memref, &is_read_since);
    if (earlier && operand(earlier, 0)->type == type && !(is_written && is_read_since)) {
        Value *contents = operand(earlier, 0);
        if (is_written)
            erase_op(earlier);
        return contents;
    }
    Attr *attrs = is_written ? ATTRS({"restrict", unit_attr()}, {"writable", unit_attr()}) : NULL;
    return named(build_value(builder_before(earliest_place(user, memref, is_written)),
                             BUFFERIZATION_TO_TENSOR, VALUES(memref), type, attrs),
                 memref->name);
}

bool lift_to_tensors(Op *op, Op **made, Diagnostic *why)
{
    if (!can_lift(op, why))
        return false;
    int num_inputs = op->kind == LINALG_SOFTMAX ? 1 : input_count(op);
    Values operands = op_operands(op);
    Map contents = {0};
    for (int i = operands.count - 1; i >= 0; i--) {
        Value *memref = operands.at[i];
        if (is_memref(memref->type) && !map_get(&contents, memref))
            map_put(&contents, memref, build_contents(op, memref, i >= num_inputs));
        operands.at[i] = mapped(&contents, memref);
    }
    Builder *at = builder_before(op);
    Values inits = {operands.at + num_inputs, operands.count - num_inputs, 0};
    *made = build_clone_with(at, op, operands, types_of(inits));
    for (int i = 0; i < inits.count; i++)
        build(at, BUFFERIZATION_MATERIALIZE_IN_DESTINATION,
              VALUES(result(*made, i), operand(op, num_inputs + i)), NO_TYPES,
              ATTRS({"writable", unit_attr()}));
    erase_op(op);
    return true;
}

void erase_unread_temporaries(Op *root)
{
    Ops stores = ops_of_kind(root, BUFFERIZATION_MATERIALIZE_IN_DESTINATION);
    for (int i = 0; i < stores.count; i++) {
        Op *source = is_erased(stores.at[i]) ? NULL : operand(stores.at[i], 1)->op;
        if (source && (source->kind == MEMREF_ALLOC || source->kind == MEMREF_ALLOCA))
            erase_unread(source);
    }
}
