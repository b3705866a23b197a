/* Vectors that meet in an op are cut alike, by the lanes of the widest element among them. */
#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "support/integer.h"
#include "transform/lower_vector/pieces.h"

/* A larger vector stays whole, and the emitter makes loops of it. */
enum { MAX_PIECES = 512 };

typedef struct Group {
    struct Group *parent;
    int64_t lanes;
    bool needs_lowering, stays_whole;
} Group;

static Group *group_of(const Lowering *self, const Value *vector)
{
    Group *group = map_get(&self->groups, vector);
    for (; group && group->parent; group = group->parent)
        if (group->parent->parent)
            group->parent = group->parent->parent;
    return group;
}

static void add_member(Lowering *self, const Value *value, Group **joint)
{
    if (!is_vector(value->type))
        return;
    Group *group = group_of(self, value);
    if (!group) {
        group = NEW(Group);
        Type *element = value->type->element;
        group->lanes = target_lanes(self->context->target,
                                    element == integer_type(1) ? float_type(TYPE_F32) : element);
        map_put(&self->groups, value, group);
    }
    if (!*joint)
        *joint = group;
    if (group != *joint) {
        group->parent = *joint;
        (*joint)->lanes = min_int((*joint)->lanes, group->lanes);
    }
}

static Values vectors_of(const Op *op)
{
    Values vectors = {0};
    for (int i = 0; i < op->num_operands + op->num_results; i++) {
        Value *value = i < op->num_operands ? operand(op, i) : result(op, i - op->num_operands);
        if (is_vector(value->type))
            PUSH(vectors, value);
    }
    return vectors;
}

static void join_all(Lowering *self, Values vectors)
{
    Group *joint = NULL;
    for (int i = 0; i < vectors.count; i++)
        add_member(self, vectors.at[i], &joint);
}

static bool is_register_op(const Op *op)
{
    if (is_transfer(op)) {
        Transfer transfer = transfer_of(op);
        return map_is_minor_identity(transfer.map) && is_in_bounds(&transfer);
    }
    return op->kind != VECTOR_CONTRACT && op->kind != VECTOR_MULTI_REDUCTION &&
           op->kind != VECTOR_OUTERPRODUCT;
}

/* Registers of i8 and i16 with more lanes than those of f32 serve only the plainest ops. */
static void narrow_to_fit(const Target *target, Group *group, const Op *op, Type *type)
{
    int64_t usual = target_lanes(target, float_type(TYPE_F32));
    bool only_moves = op->kind == ARITH_CONSTANT || op->kind == VECTOR_BROADCAST ||
                      is_transfer(op) || op->kind == VECTOR_LOAD || op->kind == VECTOR_STORE ||
                      op->num_regions || op->kind == VECTOR_CONTRACT || op->kind == FUNC_CALL ||
                      has_trait(op, TERMINATOR);
    if (group->lanes > usual && element_count(type) > usual && !only_moves &&
        !(has_trait(op, ELEMENTWISE) ? target_has_intrinsic(target, op, group->lanes)
                                     : target_can_emit(target, op))) {
        note(op->location, "%s takes %lld lanes at a time: %s has no wider instruction for it",
             op->name, (long long)usual, target->name);
        group->lanes = usual;
    }
}

static void judge(Group *group, const Op *op, Type *type)
{
    int64_t width = type->rank ? type->shape[type->rank - 1] : 1;
    group->needs_lowering |=
        type->rank != 1 || width > group->lanes || width == 1 || !is_register_op(op);
    group->stays_whole |=
        type->scalable || element_count(type) / width * ceil_div(width, group->lanes) > MAX_PIECES;
    /* The pieces would be combined by arith, which takes signless integers only. */
    group->stays_whole |= type->element->signedness != SIGNLESS;
}

/* An exponent of 64 bits would halve the lanes of its base. */
static Type *constant_type_for(const Op *user, Type *type, Bits *bits)
{
    if (user->kind != MATH_FPOWI || type->element != integer_type(64))
        return type;
    int64_t exponent = bits_to_int(type->element, *bits);
    if (exponent < INT32_MIN || exponent > INT32_MAX)
        return type;
    *bits = bits_from_int(integer_type(32), exponent);
    return with_element(type, integer_type(32));
}

void separate_splats(Op *function)
{
    Ops ops = ops_within(function);
    for (int i = 0; i < ops.count; i++)
        for (int j = 0; j < ops.at[i]->num_operands; j++) {
            Value *splat = operand(ops.at[i], j);
            Bits bits;
            if (!is_vector(splat->type) || !defined_by(splat, ARITH_CONSTANT) ||
                !is_uniform_constant(splat, &bits))
                continue;
            Type *type = constant_type_for(ops.at[i], splat->type, &bits);
            if (type == splat->type && has_one_use(splat))
                continue;
            Value *own = build_splat_constant(builder_before(splat->op), type, bits);
            set_operand(ops.at[i], j, named(own, splat->name));
        }
}

bool group_vectors(Lowering *self, Ops ops)
{
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        bool keeps_apart = op->kind == SCF_FOR || op->kind == SCF_IF || has_trait(op, TERMINATOR) ||
                           op->kind == FUNC_CALL;
        Values vectors = vectors_of(op);
        for (int j = 0; j < vectors.count; j++)
            join_all(self, VALUES(vectors.at[j], vectors.at[keeps_apart ? j : 0]));
        for (int j = 0; op->kind == SCF_FOR && vectors.count && j < op->num_results; j++)
            join_all(self, VALUES(result(op, j), for_init(op, j), for_carried(op, j),
                                  for_yielded(op, j)));
        for (int j = 0; op->kind == SCF_IF && vectors.count && j < op->num_results; j++)
            join_all(self, VALUES(result(op, j), operand(op_body(op)->last, j),
                                  operand(op->regions[1].first->last, j)));
    }
    for (int i = 0; i < ops.count && self->groups.count; i++) {
        Values vectors = vectors_of(ops.at[i]);
        for (int j = 0; j < vectors.count; j++)
            narrow_to_fit(self->context->target, group_of(self, vectors.at[j]), ops.at[i],
                          vectors.at[j]->type);
    }
    bool any = false;
    for (int i = 0; i < ops.count && self->groups.count; i++) {
        Values vectors = vectors_of(ops.at[i]);
        for (int j = 0; j < vectors.count; j++) {
            Group *group = group_of(self, vectors.at[j]);
            judge(group, ops.at[i], vectors.at[j]->type);
            any |= group->needs_lowering;
        }
    }
    return any;
}

int64_t lanes_for(const Lowering *self, const Value *vector)
{
    const Group *group = group_of(self, vector);
    return group && group->needs_lowering && !group->stays_whole ? group->lanes : 0;
}

void join_group(Lowering *self, const Value *newcomer, const Value *member)
{
    map_put(&self->groups, newcomer, group_of(self, member));
}
