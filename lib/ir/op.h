/*
 * Ops, values, blocks and regions. Only this file and the rewriter edit their links.
 *
 * An op's operands, attributes and regions are exactly those of MLIR's generic form, with
 * properties and attributes in one dictionary. An attribute that has its default value is absent.
 */
#pragma once

#include "ir/attribute.h"
#include "ir/op_info.h"
#include "support/diagnostic.h"

typedef struct Block Block;
typedef struct Use Use;
typedef VEC(Value *) Values;
typedef VEC(Op *) Ops;
typedef VEC(Block *) BlockList;
#define VALUES(...) LIST(Values, Value *, __VA_ARGS__)
#define NO_VALUES ((Values){0})

struct Value {
    Type *type;
    const char *name; /* interned, without the %; NULL for a numbered value */
    Use *uses;
    Op *op;       /* NULL for a block argument */
    Block *block; /* NULL for a result */
    int index;    /* among the results or arguments */
    int id;       /* orders values the same way on every run */
    /* How `normalize_module` has it printed: %NUMBER#PLACE, both counted from 1; 0 for none. */
    int number, place;
};

struct Use {
    Value *value;
    Op *user;
    Use *next, **link;
};

typedef struct Region {
    Op *op;
    Block *first, *last;
} Region;

struct Block {
    Region *region;
    Block *next;
    Values arguments;
    Op *first, *last;
};

struct Op {
    int kind; /* an OpKind */
    int num_operands, num_results;
    short num_regions, num_successors;
    const OpInfo *info;
    const char *name; /* the row's, unless the row stands for many ops */
    Use *operands;
    Value *results;
    Region *regions;
    Block **successors;
    Attr *attrs; /* a dictionary, or NULL if there are none */
    Location location;
    Block *block; /* NULL for a module, and once erased */
    Op *previous, *next;
    uint64_t order; /* increases along the block */
    uint64_t mark;  /* for one walk to flag ops with `fresh_mark` */
};

/* The current op or use may be erased, moved or redirected in these loops, but not the next one. */
#define FOR_OPS(op, block)                                                                         \
    for (Op *op = (block)->first, *op##_next; op && (op##_next = op->next, true); op = op##_next)
#define FOR_USES(use, value)                                                                       \
    for (Use *use = (value)->uses, *use##_next; use && (use##_next = use->next, true);             \
         use = use##_next)
#define FOR_BLOCKS(block, region) for (Block *block = (region)->first; block; block = block->next)

/* An op in no block, with as many empty regions as its row has. `attrs` may be NULL. */
Op *op_create(int kind, Location location, Values operands, Types results, Attr *attrs);
/* For the few ops whose number of regions varies. Call before filling any. */
void op_set_region_count(Op *op, int count);
void op_set_successors(Op *op, Block *const *successors, int count);
/* Before `before`, or at the end of `block` if that is NULL. */
void op_insert(Op *op, Block *block, Op *before);
/* Takes the op out of its block and leaves its operands alone. */
void op_unlink(Op *op);

Block *block_create(void);
void region_append(Region *region, Block *block);
Block *region_add_block(Region *region, Types argument_types);
Value *block_add_argument(Block *block, Type *type);
/* The argument has no uses. */
void block_erase_argument(Block *block, int index);

static inline Value *operand(const Op *op, int index)
{
    return op->operands[index].value;
}
static inline Value *result(const Op *op, int index)
{
    return &op->results[index];
}
static inline int use_index(const Use *use)
{
    return (int)(use - use->user->operands);
}
static inline bool has_trait(const Op *op, unsigned traits)
{
    return (op->info->traits & traits) != 0;
}
/* The entry block of the first region. */
static inline Block *op_body(const Op *op)
{
    return op->regions[0].first;
}
static inline Op *block_owner(const Block *block)
{
    return block->region ? block->region->op : NULL;
}
static inline Op *op_parent(const Op *op)
{
    return op->block ? block_owner(op->block) : NULL;
}
static inline Block *value_block(const Value *value)
{
    return value->op ? value->op->block : value->block;
}
/* The op that defines `value` if it is of this kind, else NULL. */
static inline Op *defined_by(const Value *value, int kind)
{
    return value->op && value->op->kind == kind ? value->op : NULL;
}
static inline bool has_one_use(const Value *value)
{
    return value->uses && !value->uses->next;
}

Values op_operands(const Op *op);
Values operand_range(const Op *op, int start, int count);
Values op_results(const Op *op);
Types types_of(Values values);
bool op_has_uses(const Op *op);
void set_operand(Op *op, int index, Value *value);
void set_operands(Op *op, Values operands);

/* For ops with `operandSegmentSizes`. */
int segment_start(const Op *op, int segment);
int segment_size(const Op *op, int segment);
Values op_segment(const Op *op, int segment);
#define SEGMENTS(...)                                                                              \
    {                                                                                              \
        "operandSegmentSizes", dense_array_attr(32, INTS(__VA_ARGS__))                             \
    }

/* NULL if absent. */
Attr *op_attr(const Op *op, const char *name);
/* A NULL value removes the attribute. */
void set_attr(Op *op, const char *name, Attr *value);

/* Names `value` after `base` plus `suffix`, or `fallback` if `base` is numbered. Returns `value`.
 */
Value *name_after(Value *value, const Value *base, const char *suffix, const char *fallback);
Value *named(Value *value, const char *name);

/* The nearest op of this kind that encloses `op`, or NULL. */
Op *enclosing(const Op *op, int kind);
/* The module that `op` is in, or the outermost of several. */
Op *outermost(Op *op);
/* `op` or the op round it that stands in `block`; NULL if there is none. */
Op *ancestor_in(const Block *block, Op *op);
/* `op` is `ancestor` or is nested in it. */
bool is_within(const Op *op, const Op *ancestor);
/* `value` is defined in one of `op`'s regions. */
bool is_defined_inside(const Value *value, const Op *op);
/* `value` can be an operand of `op`. Across the blocks of a region only the entry block counts. */
bool is_available_at(const Value *value, Op *op);

/* A value that no op's `mark` has yet. */
uint64_t fresh_mark(void);

/* Everything nested in `root`, each op before its own regions. */
Ops ops_within(const Op *root);
Ops ops_of_kind(const Op *root, int kind);
/* Each after one that branches to it, so that definitions come before their uses. */
BlockList reachable_blocks(const Region *region);

/* Makes value ids and use lists depend on the text alone, not on how the module was made. */
void renumber(Op *op);
