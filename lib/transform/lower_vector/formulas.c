/* Copies a function of share/math op by op, by the rules that ir-math(7) gives for those files. */
#include "transform/lower_vector/formulas.h"

#include <assert.h>

#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "ir/syntax.h"
#include "support/intern.h"
#include "support/share.h"

typedef struct {
    const Lowering *lowering;
    Type *type; /* what stands for f32 */
    Map copies;
} Inliner;

static const Source *source_of(const char *name)
{
    return share_source(formatted("math/%s.mlir", name));
}

bool has_formula(const char *name)
{
    return source_of(name) != NULL;
}

static Op *module_of(const char *name)
{
    static Map modules;
    name = intern_string(name);
    if (!map_get(&modules, name))
        map_put(&modules, name, read_module(source_of(name), &(Diagnostic){0}));
    assert(map_get(&modules, name));
    return map_get(&modules, name);
}

static bool suits_target(const Inliner *self, const Op *function)
{
    const Target *target = self->lowering->context->target;
    Attr *row = op_attr(function, "ir.row");
    return (!row || target_has_row(target, self->type, row->text)) &&
           (!op_attr(function, "ir.fused") || (target->has_fma && is_vector(self->type)));
}

static Block *best_version(const Inliner *self, const char *name)
{
    Op *function = op_body(module_of(name))->first;
    while (!suits_target(self, function))
        function = function->next;
    return op_body(function);
}

static Values copied_operands(const Inliner *self, const Op *op)
{
    Values operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
        operands.at[i] = mapped(&self->copies, operands.at[i]);
    return operands;
}

/* Scalar calls in a loop, which a second lowering leaves alone. Trip i sets the lanes from i on. */
static Value *build_libm_calls(Builder *at, OpKind kind, Value *vector)
{
    Type *type = vector->type;
    Value *zero = build_index_constant(at, 0), *one = build_index_constant(at, 1);
    Value *lanes = build_index_constant(at, type->shape[0]);
    if (type->scalable)
        lanes = build_binary(at, ARITH_MULI, lanes,
                             build_value(at, VECTOR_VSCALE, NO_VALUES, index_type(), NULL));
    Op *loop = build_for(at, zero, lanes, one, VALUES(vector));
    at = builder_at_end(op_body(loop), at->location);
    Value *lane = named(for_index(loop), "lane");
    Value *argument = build_value(at, VECTOR_EXTRACT, VALUES(vector, lane), type->element,
                                  ATTRS({"static_position", dense_array_attr(64, INTS(DYNAMIC))}));
    Value *answer = build_broadcast(at, build_unary(at, kind, argument), type);
    Value *is_done = build_value(at, VECTOR_CREATE_MASK, VALUES(lane),
                                 with_element(type, integer_type(1)), NULL);
    build_yield(at, VALUES(build_select(at, is_done, for_carried(loop, 0), answer)));
    return result(loop, 0);
}

static Values copy_block(Inliner *self, Builder *at, const Block *block);

/* The first arm runs if any lane wants it, and serves just those lanes. The other only yields. */
static Values copy_branch(Inliner *self, Builder *at, const Op *op)
{
    Value *wants = mapped(&self->copies, operand(op, 0)), *any = wants;
    Values usual = copy_block(self, at, op->regions[1].first);
    if (is_vector(self->type))
        any = build_value(at, VECTOR_REDUCTION, VALUES(wants), integer_type(1),
                          ATTRS({"kind", vector_kind_attr(ARITH_ORI)}));
    Op *branch = build_if(at, any, types_of(usual));
    Builder *arm = builder_at_end(op_body(branch), at->location);
    Values rare = copy_block(self, arm, op_body(op));
    for (int i = 0; i < rare.count && is_vector(self->type); i++)
        rare.at[i] = build_select(arm, wants, rare.at[i], usual.at[i]);
    build_yield(arm, rare);
    build_yield(builder_at_end(branch->regions[1].first, at->location), usual);
    return op_results(branch);
}

static Value *copy_elementwise(const Inliner *self, Builder *at, const Op *op)
{
    Values in = copied_operands(self, op);
    Type *type = with_element(self->type, result(op, 0)->type);
    if (op->kind == ARITH_CONSTANT)
        return build_splat_constant(at, type, op_attr(op, "value")->bits);
    if (op->kind == MATH_FMA)
        return build_multiply_add(self->lowering, at, in.at[0], in.at[1], in.at[2]);
    if ((op->kind == MATH_SIN || op->kind == MATH_COS) && is_vector(type))
        return build_libm_calls(at, op->kind, in.at[0]);
    return build_value(at, op->kind, in, type, op->attrs);
}

static Values copy_op(Inliner *self, Builder *at, const Op *op)
{
    if (op->kind == SCF_IF)
        return copy_branch(self, at, op);
    if (op->kind == FUNC_CALL)
        return build_formula(self->lowering, at, op_attr(op, "callee")->text,
                             copied_operands(self, op));
    Values copy = {0};
    PUSH(copy, copy_elementwise(self, at, op));
    return copy;
}

static Values copy_block(Inliner *self, Builder *at, const Block *block)
{
    for (const Op *op = block->first; op != block->last; op = op->next) {
        Values copies = copy_op(self, at, op);
        map_values(&self->copies, op_results(op), copies);
        /* The C then has a variable only for what is used twice. */
        for (int i = 0; i < copies.count; i++)
            if (op->kind == ARITH_CONSTANT || !has_one_use(result(op, i)))
                named(copies.at[i], result(op, i)->name);
    }
    return copied_operands(self, block->last);
}

Values build_formula(const Lowering *self, Builder *at, const char *name, Values arguments)
{
    Inliner inliner = {.lowering = self, .type = arguments.at[0]->type};
    Block *body = best_version(&inliner, name);
    map_values(&inliner.copies, body->arguments, arguments);
    return copy_block(&inliner, at, body);
}
