/* Common subexpressions. */
#include "transform/canonicalize/merge.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "analysis/effects.h"
#include "transform/canonicalize/simplify.h"

/* Past this many writes between two reads, they are taken to differ. */
enum { MAX_WRITES_BETWEEN = 64 };

/* Only the sign of a zero tells maxnumf(a, b) from maxnumf(b, a), but values stay exact. */
static bool commutes(const Op *op)
{
    return has_trait(op, COMMUTATIVE) && op->num_operands == 2 && op->kind != ARITH_MAXNUMF &&
           op->kind != ARITH_MINNUMF;
}

/* Values from inside `root` differ between equal ops, so they are left out. */
static XXH64_hash_t hash_of(const Op *op, const Op *root)
{
    const void *parts[] = {op->name, op->attrs, op->num_results ? result(op, 0)->type : NULL};
    XXH64_hash_t hash = XXH3_64bits(parts, sizeof parts), seed = hash;
    for (int i = 0; i < op->num_operands; i++)
        if (op == root || !is_defined_inside(operand(op, i), root))
            hash += XXH3_64bits_withSeed(&op->operands[i].value, sizeof(Value *),
                                         seed + (commutes(op) ? 0 : (XXH64_hash_t)i));
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            FOR_OPS (inner, block)
                hash = 31 * hash + hash_of(inner, root);
    return hash;
}

static bool have_equal_operands(const Op *a, const Op *b, const Map *twins, int turn)
{
    for (int i = 0; i < a->num_operands; i++)
        if (mapped(twins, operand(a, i)) != operand(b, i ^ turn))
            return false;
    return true;
}

static bool are_equal(const Op *a, const Op *b, Map *twins);

static bool are_equal_blocks(const Block *a, const Block *b, Map *twins)
{
    if (!a || !b || a->next || b->next || a->arguments.count != b->arguments.count)
        return a == b;
    for (int i = 0; i < a->arguments.count; i++)
        if (a->arguments.at[i]->type != b->arguments.at[i]->type)
            return false;
    map_values(twins, a->arguments, b->arguments);
    const Op *x = a->first, *y = b->first;
    for (; x && y && are_equal(x, y, twins); x = x->next, y = y->next)
        map_values(twins, op_results(x), op_results(y));
    return !x && !y;
}

static bool are_equal(const Op *a, const Op *b, Map *twins)
{
    if (a->kind != b->kind || a->name != b->name || a->attrs != b->attrs ||
        a->num_operands != b->num_operands || a->num_results != b->num_results ||
        a->num_regions != b->num_regions)
        return false;
    for (int i = 0; i < a->num_results; i++)
        if (result(a, i)->type != result(b, i)->type)
            return false;
    for (int i = 0; i < a->num_regions; i++)
        if (!are_equal_blocks(a->regions[i].first, b->regions[i].first, twins))
            return false;
    return have_equal_operands(a, b, twins, 0) ||
           (commutes(a) && have_equal_operands(a, b, twins, 1));
}

bool have_equal_bodies(const Op *a, const Op *b)
{
    Map twins = {0};
    bool are_same = are_equal_blocks(op_body(a), op_body(b), &twins);
    map_clear(&twins);
    return are_same;
}

uint64_t hash_op(const Op *op)
{
    return hash_of(op, op);
}

static const void *key_of(const Op *op)
{
    return (const void *)(uintptr_t)(hash_op(op) | 1);
}

Op *find_equal_op(Map *seen, Op *op)
{
    const void *hash = key_of(op);
    Op *earlier = map_get(seen, hash);
    if (earlier && !is_erased(earlier) && are_equal(earlier, op, &(Map){0}) &&
        is_available_at(result(earlier, 0), op))
        return earlier;
    map_put(seen, hash, op);
    return NULL;
}

/* Merged, computed tensors could be neither fused nor updated in place. */
bool is_cheaply_merged(const Op *op)
{
    if (op->num_regions || !op->num_results || op->kind == LINALG_INDEX || !is_pure(op))
        return false;
    return !is_tensor(result(op, 0)->type) || op->kind == ARITH_CONSTANT ||
           op->kind == TENSOR_EXTRACT_SLICE || op->kind == TENSOR_CAST;
}

typedef struct {
    Map seen;
    Ops writers;       /* in the order of the walk; NULL for what may write anything */
    Map writers_ahead; /* from a read to how many of them come before it */
} Merger;

static bool is_overwritten(const Merger *self, const Op *read)
{
    int first = (int)map_get_int(&self->writers_ahead, read);
    if (self->writers.count - first > MAX_WRITES_BETWEEN)
        return true;
    for (int i = first; i < self->writers.count; i++)
        for (int j = 0; j < read->num_operands; j++)
            if (is_memref(operand(read, j)->type) &&
                (!self->writers.at[i] || may_write_to(self->writers.at[i], operand(read, j))))
                return true;
    return false;
}

static void merge_read(Merger *self, Op *read)
{
    Op *earlier = find_equal_op(&self->seen, read);
    if (earlier && !is_overwritten(self, earlier)) {
        replace_op(read, op_results(earlier));
        return;
    }
    map_put(&self->seen, key_of(read), read);
    map_put_int(&self->writers_ahead, read, self->writers.count);
}

static void merge_pure(Merger *self, Op *op)
{
    Op *earlier = find_equal_op(&self->seen, op);
    /* In a nested body, a linalg.index speaks of other loops. */
    if (earlier && (op->kind != LINALG_INDEX || earlier->block == op->block))
        replace_op(op, op_results(earlier));
}

static void add_writer(Merger *self, Op *op)
{
    if ((!op->num_regions || has_trait(op, WRITES)) && may_write_memory(op))
        PUSH(self->writers, op);
}

static void merge_within(Merger *self, Op *parent);

static void merge_op(Merger *self, Op *op)
{
    add_writer(self, op);
    /* What a body writes late in one trip comes before what it reads early in the next. */
    Ops repeated = op->num_regions && op->kind != SCF_IF ? ops_within(op) : (Ops){0};
    for (int i = 0; i < repeated.count; i++)
        add_writer(self, repeated.at[i]);
    if (op->kind != VECTOR_MASK)
        merge_within(self, op);
    if (op->num_results && is_pure(op))
        merge_pure(self, op);
    else if (op->num_results && !op->num_regions && has_trait(op, READS) && !may_write_memory(op))
        merge_read(self, op);
}

static void merge_within(Merger *self, Op *parent)
{
    for (int i = 0; i < parent->num_regions; i++)
        FOR_BLOCKS (block, &parent->regions[i]) {
            if (block != parent->regions[i].first)
                PUSH(self->writers, NULL);
            FOR_OPS (op, block)
                merge_op(self, op);
        }
}

void merge_equal_ops(Op *root)
{
    merge_within(&(Merger){0}, root);
}
