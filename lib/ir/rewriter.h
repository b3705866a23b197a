/* Edits to IR that exists: replacing, moving and erasing. */
#pragma once

#include "ir/builder.h"

/* A numbered replacement inherits the name of what it replaces. */
void replace_uses(Value *from, Value *to);
/* Only the uses in `scope` itself and in its regions. */
void replace_uses_within(Value *from, Value *to, const Op *scope);
/* Replaces the results and erases the op. */
void replace_op(Op *op, Values replacements);
/* The results have no uses. Afterwards `is_erased` holds for the op and all that it nested. */
void erase_op(Op *op);
bool is_erased(const Op *op);

void move_op(Op *op, const Builder *to);
/* Moves a block's ops but its terminator, with `arguments` for its own; returns what it yielded. */
Values inline_block(Block *block, Values arguments, const Builder *to);
/* Moves every block into an empty region. */
void move_region(Region *from, Region *into);
/* Puts the blocks in this order, and erases the others, whose values they do not use. */
void region_keep_blocks(Region *region, Block *const *blocks, int count);
