/*
 * Recognises a tensor that is written tile by tile, each element in one tile. It works from the IR
 * alone, so it covers any mix of loops and peeled remainders, whoever made it.
 */
#pragma once

#include "analysis/slice.h"

/* One update of the tensor: the insertion of a tile, or a loop whose body is a chain of its own. */
typedef struct Link Link;
typedef VEC(Link) Chain;

struct Link {
    Op *op;
    int index; /* of a loop's result */
    Chain body;
    Slice box;     /* all that it writes */
    bool revisits; /* a loop that updates the same box on every trip, as a reduction's does */
};

typedef struct {
    Value *start, *end; /* the tensor before the first tile and after the last */
    Chain chain;
} Partition;

typedef VEC(Link *) Links;

bool partition_ending_at(Value *end, Partition *partition);
/* The one whose first link has the tensor that it updates as this operand. */
bool partition_starting_at(const Use *use, Partition *partition);
/* What each trip of an scf.for does to a carried tensor, if it passes over all of it. */
bool partition_per_trip(const Op *loop, int index, Partition *partition);

/* In program order, the links after which a box is final: insertions, and loops that revisit. */
Links partition_tiles(const Partition *partition);
/* The operand that is the tensor before the link. */
Use *link_source(const Link *link);
/* The tensor in a loop's body before its first link. */
Value *link_carried(const Link *loop);
/* The extract_slice ops that read the tile which an insertion replaces. */
Ops reads_of_tile(const Link *insertion);
/* Nothing sees the unfinished tensor but the link that goes on with it, and that only its tile. */
bool has_private_source(const Link *link);

/* sweep.c */

/* From the box of one trip to that of the whole loop, if the trips' boxes lie end to end. */
bool sweep_box(Slice *box, const Op *loop, Exprs extents);
/* Each trip moves the box on by at least its size. */
bool moves_on(Slice box, const Op *loop);

/* narrow.c */

/* Makes each loop that revisits carry only its box. Every tile is then an insertion. */
void narrow_partition(const Partition *partition);
/*
 * Makes the first or last trip of an scf.for straight code; the loop is erased if it has no other.
 * `can_expose_trip` says whether that trip is sure to run.
 */
bool can_expose_trip(const Op *loop);
void expose_trip(Op *loop, bool is_first);
