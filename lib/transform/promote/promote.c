/*
 *   matmul ins(%a : ?x8 strided)   =>   %local = alloc : 4x8
 *                                       copy %a to %local[0, 0][%rows, 8]
 *                                       matmul ins(%local[0, 0][%rows, 8])
 *                                       dealloc %local
 *
 * With full tiles the op runs on all of %local, whose border holds a neutral value.
 */
#include "transform/promote/promote.h"

#include <inttypes.h>

#include "analysis/effects.h"
#include "transform/common/padding.h"
#include "transform/common/size_checks.h"
#include "transform/expand/composite.h"
#include "transform/pad/pad.h"

typedef struct {
    Structured s;
    Promotion how;
    Ints is_promoted; /* per operand */
    Exprs extents;    /* per loop, as the op will run */
    LoopSet grown;
    Filler filler;
} Promoter;

static bool is_subview(Value *memref)
{
    while (defined_by(memref, MEMREF_CAST))
        memref = operand(memref->op, 0);
    return defined_by(memref, MEMREF_SUBVIEW);
}

static bool choose_operands(Promoter *self, Diagnostic *why)
{
    Op *op = self->s.op;
    Ints listed = self->how.operands;
    for (int i = 0; i < op->num_operands; i++) {
        Type *type = operand(op, i)->type;
        if (is_tensor(type))
            return refuse(why, op, "only memrefs are promoted; for tensors use ir-pad");
        PUSH(self->is_promoted, is_memref(type) && (listed.count ? ints_find(listed, i) >= 0
                                                                 : is_subview(operand(op, i))));
    }
    for (int i = 0; i < listed.count; i++)
        if (listed.at[i] >= op->num_operands)
            return refuse(why, op, "it has no operand %" PRId64, listed.at[i]);
    return ints_find(self->is_promoted, true) >= 0 ||
           refuse(why, op,
                  listed.count
                      ? "none of those operands is a memref"
                      : "none of its operands is a subview; tile it first, or list operands");
}

static bool may_overlap(Value *a, Value *b)
{
    Op *cut_a = defined_by(a, MEMREF_SUBVIEW), *cut_b = defined_by(b, MEMREF_SUBVIEW);
    if (!cut_a || !cut_b)
        return may_alias(a, b);
    if (operand(cut_a, 0) == operand(cut_b, 0))
        return !slices_disjoint(slice_of(cut_a), slice_of(cut_b));
    return may_overlap(operand(cut_a, 0), operand(cut_b, 0));
}

/* A copy does not see what is written to the original while the op runs, nor the reverse. */
static bool can_copy(const Structured *s, int index, Diagnostic *why)
{
    Value *copied = operand(s->op, index);
    bool is_written = index >= s->num_inputs;
    for (Op *op = s->body->first; op != s->body->last; op = op->next)
        if (is_written ? may_access(op, copied) : may_write_to(op, copied))
            return refuse(why, s->op, "%s in its body may use the memory of operand %d", op->name,
                          index);
    for (int i = is_written ? 0 : s->num_inputs; i < s->maps.count; i++) {
        Value *other = operand(s->op, i);
        bool is_read_first = other == copied && s->maps.at[i] == s->maps.at[index] &&
                             !sequential_loops(s) && (i < s->num_inputs || !is_written);
        if (i != index && is_memref(other->type) && !is_read_first && may_overlap(other, copied))
            return refuse(why, s->op,
                          "operands %d and %d may share memory, and a copy would miss the writes",
                          index, i);
    }
    return true;
}

static bool is_full(const Promoter *self, int index)
{
    Ints full = self->how.full_tiles;
    return self->is_promoted.at[index] &&
           (index < full.count ? full.at[index] : self->how.full_tiles_default);
}

/* The extents must stay equal, so a loop grows only if all that it indexes is a full tile. */
static void grow_loops(Promoter *self)
{
    const Structured *s = &self->s;
    LoopSet fixed = 0;
    for (int i = 0; i < s->maps.count; i++)
        fixed |= is_full(self, i) ? unpaddable_loops(s, i) : loops_of_operand(s, i);
    self->extents = loop_extents(s);
    Exprs bounds = bounding_sizes(self->extents);
    for (int loop = 0; loop < s->num_loops; loop++) {
        Expr *bound = bounds.at[loop];
        if (has_loop(fixed, loop) || bound == self->extents.at[loop])
            continue;
        self->extents.at[loop] = bound;
        self->grown |= loop_bit(loop);
    }
}

static Op *build_buffer(Builder *at, const Promotion *how, Exprs needed, Value *original)
{
    Exprs sizes = bounding_sizes(needed);
    Values dynamic = {0};
    struct TypeData type = *memref_type(build_mixed(at, sizes, &dynamic), original->type->element);
    type.memory_space = how->memory_space;
    Op *buffer =
        build(at, how->on_stack ? MEMREF_ALLOCA : MEMREF_ALLOC, dynamic, TYPES(type_intern(type)),
              ATTRS({"alignment", how->alignment ? i64_attr(how->alignment) : NULL},
                    SEGMENTS(dynamic.count, 0)));
    name_after(result(buffer, 0), view_root(original), "_local", "local");
    return buffer;
}

static Op *build_memory_copy(Builder *at, Value *from, Value *to)
{
    return build_named(at, "linalg.copy", VALUES(from), to, NULL);
}

/* Returns what the op uses in the operand's place. */
static Value *promote_operand(const Promoter *self, int index, Builder *after, Promoted *made)
{
    const Structured *s = &self->s;
    Builder *at = builder_before(s->op);
    Value *original = operand(s->op, index);
    Slice real = whole_slice(original);
    Slice used = slice_at(real.offsets, padded_sizes(s, index, self->extents, self->grown));
    PUSH(made->allocations, build_buffer(at, &self->how, used.sizes, original));
    Value *buffer = result(LAST(made->allocations), 0), *copy = build_slice(at, buffer, real);

    bool is_output = index >= s->num_inputs;
    if (!is_output || reads_operand(s, index) || !is_elementwise(s))
        PUSH(made->copies_in, build_memory_copy(at, original, copy));
    if (is_full(self, index)) {
        Attr *value = self->filler.values.at[index];
        build_border(at, buffer, real, build_any_constant(at, value->type, value->bits));
    }
    if (is_output)
        PUSH(made->copies_out, build_memory_copy(after, copy, original));
    if (!self->how.on_stack)
        build(after, MEMREF_DEALLOC, VALUES(buffer), NO_TYPES, NULL);
    return build_slice(at, buffer, used);
}

bool promote_operands(const Context *context, Op *op, Promotion how, Promoted *made,
                      Diagnostic *why)
{
    Promoter self = {.s = structured_of(op), .how = how};
    if (!choose_operands(&self, why))
        return false;
    if (ints_find(static_values(loop_extents(&self.s)), 0) >= 0)
        return refuse(why, op, "it has no iterations");
    bool fills = false;
    for (int i = 0; i < op->num_operands; i++) {
        if (self.is_promoted.at[i] && !can_copy(&self.s, i, why))
            return false;
        fills |= is_full(&self, i);
    }
    grow_loops(&self);
    if (fills && !choose_filler(context, &self.s, self.grown, (Strings){0}, &self.filler, why))
        return false;

    build_size_checks(op);
    op = guard_padding(op, self.filler.guarded);
    self.s = structured_of(op);
    *made = (Promoted){.op = op};
    Builder *after = builder_after(op);
    Values operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
        if (self.is_promoted.at[i])
            operands.at[i] = promote_operand(&self, i, after, made);
    set_operands(op, operands);
    return true;
}
