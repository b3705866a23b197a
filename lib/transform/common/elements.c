#include "transform/common/elements.h"

#include <stdlib.h>

#include "support/mapping.h"

void *allocate_elements(Type *shaped)
{
    return checked_memory(
        calloc((size_t)element_count(shaped) + 1, (size_t)storage_bytes(shaped->element)));
}

enum { SMALLEST_DISCARDED = 64 << 10 };

static Pieces adopted;

Attr *adopt_elements(Type *shaped, void *data)
{
    Attr *constant = elements_attr(shaped, data);
    size_t size = (size_t)constant->count * (size_t)storage_bytes(shaped->element);
    if (constant->data != data)
        free(data);
    else if (size >= SMALLEST_DISCARDED)
        PUSH(adopted, (Piece){data, size});
    return constant;
}

void keep_adopted_elements(void)
{
    adopted.count = 0;
}

static int by_address(const void *a, const void *b)
{
    uintptr_t x = (uintptr_t)((const Piece *)a)->bytes, y = (uintptr_t)((const Piece *)b)->bytes;
    return (x > y) - (x < y);
}

/* An attribute may hold just a part of another's elements. */
static int against_piece(const void *address, const void *piece)
{
    uintptr_t start = (uintptr_t)((const Piece *)piece)->bytes, at = (uintptr_t)address;
    return at < start ? -1 : at - start >= ((const Piece *)piece)->size;
}

static void mark_used(const Op *op, bool *is_used)
{
    for (int i = 0; op->attrs && i < op->attrs->count; i++) {
        Attr *attr = op->attrs->entries[i].value;
        const Piece *piece = attr->kind == ATTR_ELEMENTS && attr->data
                                 ? bsearch(attr->data, adopted.at, (size_t)adopted.count,
                                           sizeof(Piece), against_piece)
                                 : NULL;
        if (piece)
            is_used[piece - adopted.at] = true;
    }
}

void discard_unused_elements(const Op *module)
{
    if (!adopted.count)
        return;
    qsort(adopted.at, (size_t)adopted.count, sizeof(Piece), by_address);
    bool *is_used = NEW_ARRAY(bool, adopted.count);
    Ops ops = ops_within(module);
    for (int i = 0; i < ops.count; i++)
        mark_used(ops.at[i], is_used);
    int kept = 0;
    /* The table of interned data may still compare with these bytes, so they cannot be freed. */
    for (int i = 0; i < adopted.count; i++)
        if (is_used[i])
            adopted.at[kept++] = adopted.at[i];
        else
            discard_pages(adopted.at[i]);
    adopted.count = kept;
}
