/* Drives the stages: checks what all of them need, and offers each its own output. */
#include "ir/syntax.h"
#include "transform/canonicalize/patterns.h"
#include "transform/canonicalize/simplify.h"
#include "transform/common/tags.h"
#include "transform/lower_vector/stages/parts.h"

/* Two stages may undo each other, as broadcast and leading-ones do. */
enum { MAX_ROUNDS = 8 };

static bool check_types(const Stage *stage, const Op *op, Diagnostic *why)
{
    for (int i = 0; i < op->num_operands + op->num_results; i++) {
        Type *type =
            (i < op->num_operands ? operand(op, i) : result(op, i - op->num_operands))->type;
        if (type->scalable && !(stage->traits & TAKES_SCALABLE))
            return refuse(why, op, "%s needs a fixed length, and %s is scalable", stage->name,
                          type_text(type));
        if (is_shaped(type) && (!is_scalar(type->element) || type->element->signedness != SIGNLESS))
            return refuse(why, op, "%s needs elements that are floats or signless integers, not %s",
                          stage->name, type_text(type->element));
    }
    return true;
}

/* Tries a copy of a masked op, so that a refusal leaves its vector.mask in place. */
static bool accepts_unmasked(const Stage *stage, Rewrite rewrite, Op *op)
{
    Op *trial = build(builder_before(op_parent(op)), SCF_EXECUTE_REGION, NO_VALUES, NO_TYPES, NULL);
    Builder *at = builder_at_end(region_add_block(trial->regions, NO_TYPES), op->location);
    Op *copy = build_clone(at, op, NULL);
    rewrite.at = builder_before(copy);
    bool accepts = stage->rewrite(&rewrite, copy);
    erase_op(trial);
    return accepts;
}

/* One rewrite. Adds the ops that it made to `pending`, the first of them last. */
static bool rewrite_once(const Stage *stage, Rewrite rewrite, Op *op, Ops *pending)
{
    if (!check_types(stage, op, rewrite.why))
        return false;
    const char *tag = tag_of(op);
    if (op_parent(op)->kind == VECTOR_MASK) {
        if (!(stage->traits & UNMASKS))
            return refuse(rewrite.why, op, "this op is in a vector.mask; run mask first");
        if (!accepts_unmasked(stage, rewrite, op))
            return false;
        stage = &mask_stage;
        op = op_parent(op);
    }
    Block *block = op->block;
    Op *previous = op->previous, *next = op->next;
    rewrite.at = builder_before(op);
    if (!stage->rewrite(&rewrite, op))
        return false;
    Op *last = next ? next->previous : block->last;
    if (previous && is_erased(previous))
        return true;
    for (Op *made = last; made != previous; made = made->previous) {
        if (tag)
            set_tag(made, made == last ? tag : NULL);
        Ops nested = ops_within(made);
        while (nested.count)
            PUSH(*pending, nested.at[--nested.count]);
        PUSH(*pending, made);
    }
    return true;
}

void rewrite_by_stage(const Context *context, const Stage *stage, const Strategies *how, Op *op)
{
    rewrite_once(stage, (Rewrite){context, how, NULL, &(Diagnostic){0}}, op, &(Ops){0});
}

bool apply_stage(const Context *context, const Stage *stage, const Strategies *how, Op *op,
                 Diagnostic *why)
{
    if (op->kind == VECTOR_MASK && !stage->is_for(op) && masked_op(op))
        op = masked_op(op);
    if (!stage->is_for(op))
        return refuse(why, op, "%s has nothing to do for this %s", stage->name, op->name);
    Ops pending = {0};
    Rewrite rewrite = {context, how, NULL, why};
    if (!rewrite_once(stage, rewrite, op, &pending))
        return false;
    rewrite.why = &(Diagnostic){0};
    while (pending.count) {
        Op *made = pending.at[--pending.count];
        if (!is_erased(made) && stage->is_for(made))
            rewrite_once(stage, rewrite, made, &pending);
    }
    return true;
}

static bool sweep(const Context *context, const Stage *stage, const Strategies *how, Op *function,
                  bool notes_refusals)
{
    bool changed = false;
    Ops ops = ops_within(function);
    for (int i = 0; i < ops.count; i++) {
        Diagnostic why = {0};
        if (is_erased(ops.at[i]) || !stage->is_for(ops.at[i]))
            continue;
        if (apply_stage(context, stage, how, ops.at[i], &why))
            changed = true;
        else if (notes_refusals)
            note(why.location, "%s skipped %s: %s", stage->name, ops.at[i]->name, why.message);
    }
    return changed;
}

void run_stages(const Context *context, Stages stages, const Strategies *how, Op *function)
{
    bool changed = true, keeps_views = false;
    for (int round = 0; changed && round < MAX_ROUNDS; round++) {
        changed = false;
        for (int i = 0; i < stages.count; i++) {
            const Stage *stage = stages.at[i];
            if ((round && (stage->traits & RAISES)) ||
                !sweep(context, stage, how, function, round == 0))
                continue;
            changed = true;
            keeps_views |= (stage->traits & MAKES_VIEWS) != 0;
            if (keeps_views)
                erase_dead_code(function);
            else
                simplify(function);
        }
    }
}
