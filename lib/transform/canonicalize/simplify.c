#include "transform/canonicalize/simplify.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "analysis/effects.h"
#include "transform/canonicalize/patterns.h"

enum { MAX_ROUNDS = 32 };

typedef struct {
    Block *entry;
    Op *last_constant;
    uint64_t placed; /* marks the constants that this round has put at the entry */
    Map by_hash;
    bool changed;
} Simplifier;

static bool apply_patterns(Op *op)
{
    switch (op->kind) {
    case AFFINE_APPLY:
    case AFFINE_MIN:
    case AFFINE_MAX:
        return simplify_affine(op);
    case TENSOR_DIM:
    case MEMREF_DIM:
        return simplify_dim(op);
    case ARITH_CMPI:
        return simplify_comparison(op);
    case TENSOR_EMPTY:
        return simplify_empty(op);
    case TENSOR_CAST:
    case MEMREF_CAST:
        return simplify_cast(op);
    case TENSOR_EXTRACT_SLICE:
    case MEMREF_SUBVIEW:
        return simplify_extract_slice(op);
    case TENSOR_INSERT_SLICE:
        return simplify_insert_slice(op) || simplify_inserted_write(op);
    case TENSOR_EXTRACT:
        return simplify_element_read(op);
    case VECTOR_TRANSFER_READ:
        return simplify_transfer_read(op);
    case VECTOR_TRANSFER_WRITE:
        return simplify_transfer_write(op);
    case VECTOR_CREATE_MASK:
        return simplify_create_mask(op);
    case SCF_FOR:
        return simplify_for(op);
    case SCF_IF:
        return simplify_if(op);
    default:
        return has_trait(op, STRUCTURED) && simplify_structured(op);
    }
}

static bool fold(Op *op)
{
    Builder at = {op->block, op, op->location};
    Value *folded = op->info->fold ? op->info->fold(&at, op) : NULL;
    if (folded)
        replace_op(op, VALUES(folded));
    return folded != NULL;
}

/* Computed tensors stay apart: merged, they could be neither fused nor updated in place. */
static bool is_mergeable(const Op *op)
{
    if (op->num_regions || !op->num_results || op->kind == LINALG_INDEX || !is_pure(op))
        return false;
    return !is_tensor(result(op, 0)->type) || op->kind == ARITH_CONSTANT ||
           op->kind == TENSOR_EXTRACT_SLICE || op->kind == TENSOR_CAST;
}

static const void *hash_of(const Op *op)
{
    const void *parts[] = {op->info, op->attrs, result(op, 0)->type};
    XXH64_hash_t hash = XXH3_64bits(parts, sizeof parts);
    for (int i = 0; i < op->num_operands; i++)
        hash = XXH3_64bits_withSeed(&op->operands[i].value, sizeof(Value *), hash);
    return (const void *)(uintptr_t)(hash | 1);
}

static bool are_equal(const Op *a, const Op *b)
{
    if (a->kind != b->kind || a->attrs != b->attrs || a->num_operands != b->num_operands ||
        a->num_results != b->num_results)
        return false;
    for (int i = 0; i < a->num_operands; i++)
        if (operand(a, i) != operand(b, i))
            return false;
    for (int i = 0; i < a->num_results; i++)
        if (result(a, i)->type != result(b, i)->type)
            return false;
    return true;
}

static bool merge_with_earlier(Simplifier *self, Op *op)
{
    if (!is_mergeable(op))
        return false;
    const void *hash = hash_of(op);
    Op *earlier = map_get(&self->by_hash, hash);
    if (earlier && !is_erased(earlier) && are_equal(earlier, op) &&
        is_available_at(result(earlier, 0), op)) {
        replace_op(op, op_results(earlier));
        return true;
    }
    map_put(&self->by_hash, hash, op);
    return false;
}

static void place_constant(Simplifier *self, Op *op)
{
    Op *before = self->last_constant ? self->last_constant->next : self->entry->first;
    move_op(op, &(Builder){self->entry, before, NULL});
    op->mark = self->placed;
    self->last_constant = op;
}

/* These two hold a fixed kind of op and nothing else. */
static bool has_closed_region(const Op *op)
{
    return op->kind == VECTOR_MASK || op->kind == SCF_FORALL_IN_PARALLEL;
}

static void visit_regions(Simplifier *self, Op *parent);

static void visit_block(Simplifier *self, Block *block)
{
    for (Op *op = block->first; op;) {
        visit_regions(self, op);
        Op *previous = op->previous, *next = op->next;
        if (fold(op) || apply_patterns(op) || merge_with_earlier(self, op)) {
            self->changed = true;
            next = previous ? previous->next : block->first;
        } else if (op->kind == ARITH_CONSTANT && op->mark != self->placed) {
            place_constant(self, op);
        }
        op = next;
    }
}

static void visit_regions(Simplifier *self, Op *parent)
{
    for (int i = 0; i < parent->num_regions && !has_closed_region(parent); i++)
        FOR_BLOCKS (block, &parent->regions[i])
            visit_block(self, block);
}

void simplify(Op *function)
{
    Simplifier self = {.entry = op_body(function), .changed = true};
    for (int round = 0; self.entry && self.changed && round < MAX_ROUNDS; round++) {
        erase_dead_code(function);
        self.changed = false;
        self.last_constant = NULL;
        self.placed = fresh_mark();
        visit_regions(&self, function);
    }
}
