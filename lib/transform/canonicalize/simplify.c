#include "transform/canonicalize/simplify.h"

#include "transform/canonicalize/merge.h"
#include "transform/canonicalize/patterns.h"

enum { MAX_ROUNDS = 32 };

typedef struct {
    Block *entry;
    Op *last_constant;
    uint64_t placed; /* marks the constants that this round has put at the entry */
    Map by_hash;
    bool only_folds; /* with the further folds, and without merging or inlining */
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
        return simplify_element_access(op);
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
    case CF_ASSERT:
        return simplify_assertion(op);
    default:
        return has_trait(op, STRUCTURED) && simplify_structured(op);
    }
}

static bool (*const further_folds[OP_KIND_COUNT])(Op *) = {
    [TENSOR_COLLAPSE_SHAPE] = fold_reshape,
    [TENSOR_EXPAND_SHAPE] = fold_reshape,
    [MEMREF_COLLAPSE_SHAPE] = fold_reshape,
    [MEMREF_EXPAND_SHAPE] = fold_reshape,
    [TENSOR_EXTRACT_SLICE] = fold_view_of_known,
    [TENSOR_PAD] = fold_pad,
    [TENSOR_EXTRACT] = fold_element_read,
    [TENSOR_CONCAT] = fold_concat,
    [TENSOR_RANK] = fold_rank,
    [MEMREF_RANK] = fold_rank,
    [MEMREF_ALLOC] = fold_allocation,
    [MEMREF_ALLOCA] = fold_allocation,
    [MEMREF_COPY] = fold_copy,
    [MEMREF_LOAD] = fold_buffer_casts,
    [MEMREF_STORE] = fold_buffer_casts,
    [MEMREF_DEALLOC] = fold_buffer_casts,
    [VECTOR_TRANSFER_READ] = fold_in_bounds,
    [VECTOR_TRANSFER_WRITE] = fold_write,
    [SCF_FOR] = fold_bounds,
    [SCF_FORALL] = fold_bounds,
    [SCF_PARALLEL] = fold_bounds,
    [AFFINE_FOR] = fold_bounds,
    [SCF_IF] = fold_if_results,
    [SCF_INDEX_SWITCH] = fold_switch,
    [SCF_EXECUTE_REGION] = fold_execute_region,
    [SCF_WHILE] = fold_while,
};

bool fold_op(Op *op)
{
    Builder at = {op->block, op, op->location};
    Value *folded = op->info->fold ? op->info->fold(&at, op) : NULL;
    if (folded)
        replace_op(op, VALUES(folded));
    return folded != NULL;
}

static bool merge_with_earlier(Simplifier *self, Op *op)
{
    Op *earlier = is_cheaply_merged(op) ? find_equal_op(&self->by_hash, op) : NULL;
    if (earlier)
        replace_op(op, op_results(earlier));
    return earlier != NULL;
}

static bool rewrite(Simplifier *self, Op *op)
{
    if (!self->only_folds)
        return fold_op(op) || inline_untagged_trip(op) || apply_patterns(op) ||
               merge_with_earlier(self, op);
    return fold_op(op) || apply_patterns(op) ||
           (further_folds[op->kind] && further_folds[op->kind](op)) ||
           (op->kind == ARITH_CONSTANT && merge_with_earlier(self, op));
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
        if (rewrite(self, op)) {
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

static void rewrite_until_stable(Op *function, bool only_folds)
{
    Simplifier self = {.entry = op_body(function), .only_folds = only_folds, .changed = true};
    for (int round = 0; self.entry && self.changed && round < MAX_ROUNDS; round++) {
        erase_dead_code(function);
        self.changed = false;
        self.last_constant = NULL;
        self.placed = fresh_mark();
        visit_regions(&self, function);
    }
    map_clear(&self.by_hash);
}

void simplify(Op *function)
{
    rewrite_until_stable(function, false);
}

void fold_function(Op *function)
{
    rewrite_until_stable(function, true);
}
