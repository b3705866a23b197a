/* The head of a block on the heap. The blocks of one call form a ring, so that none is lost. */
struct ir_block {
    struct ir_block *previous, *next;
};
