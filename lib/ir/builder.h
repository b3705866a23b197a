/* Makes ops at a place in a block. The dialects' headers have a typed builder for each common op.
 */
#pragma once

#include "ir/op.h"
#include "support/map.h"

struct Builder {
    Block *block;
    Op *before; /* NULL for the end of the block */
    Location location;
};

Builder *builder_before(Op *op);
/* Inserts before the op that follows `op` now. */
Builder *builder_after(Op *op);
Builder *builder_at_start(Block *block, Location location);
/* Before the terminator, if the block has one. */
Builder *builder_at_end(Block *block, Location location);

Op *build(Builder *at, int kind, Values operands, Types results, Attr *attrs);
/* An op with one result and no regions, or what it folds to. */
Value *build_value(Builder *at, int kind, Values operands, Type *type, Attr *attrs);

/* What `mapping` has for `value`, or `value` itself. */
Value *mapped(const Map *mapping, Value *value);
void map_values(Map *mapping, Values from, Values to);
/* A deep copy with operands looked up in `mapping`, which gains the new values. It may be NULL. */
Op *build_clone(Builder *at, const Op *op, Map *mapping);
/* A deep copy on other operands and with other result types. */
Op *build_clone_with(Builder *at, const Op *op, Values operands, Types results);
/* Copies a block's ops with `arguments` for its own, and returns what its terminator yields. */
Values build_inlined(Builder *at, const Block *block, Values arguments);
void clone_region(const Region *from, Region *into, Map *mapping);
Op *clone_module(const Op *module);
