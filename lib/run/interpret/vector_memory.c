/* The vector ops that read and write tensors and memrefs. A lane that is off touches nothing. */
#include <string.h>

#include "dialect/vector/build.h"
#include "run/interpret/machine.h"
#include "support/integer.h"

/* A transfer as it runs. Its items are the base's elements: lanes, or whole vectors. */
typedef struct {
    const Transfer *transfer;
    const Array *base;
    const int64_t *start;
    Ints shape;
    const Array *mask;
    int64_t mask_strides[MAX_RANK];
} Walk;

static const Transfer *cached_transfer(Instruction *in)
{
    if (!in->cache) {
        Transfer transfer = transfer_of(in->op);
        in->cache = arena_copy(&transfer, sizeof transfer);
    }
    return in->cache;
}

static Walk start_walk(Machine *m, Instruction *in, const Array *base, int first_index)
{
    const Transfer *transfer = cached_transfer(in);
    AffineMap *map = transfer->map;
    Walk walk = {transfer,
                 base,
                 index_operands(m, in, first_index, base->rank),
                 {(int64_t *)transfer->type->shape, map->count, 0},
                 transfer->mask ? array_operand(m, in, in->op->num_operands - 1) : m->mask,
                 {0}};
    /* A mask has the dims that are not broadcast, in the base's order. */
    int64_t stride = 1;
    for (int dim = base->rank - 1; walk.mask && dim >= 0; dim--) {
        int found = map_find_dim(map, dim);
        if (found >= 0) {
            walk.mask_strides[found] = stride;
            stride *= walk.shape.at[found];
        }
    }
    return walk;
}

/* False for an item that is masked off, or past the end of a dim that may overrun. */
static bool locate_item(Machine *m, const Walk *walk, const int64_t *item, int64_t *distance)
{
    int64_t position[MAX_RANK], mask_lane = 0;
    memcpy(position, walk->start, (size_t)walk->base->rank * sizeof *position);
    for (int i = 0; i < walk->shape.count; i++) {
        Expr *dim = walk->transfer->map->results[i];
        if (dim->kind != EXPR_DIM)
            continue;
        position[dim->number] = wrapping_add(position[dim->number], item[i]);
        if (!walk->transfer->in_bounds.at[i] &&
            position[dim->number] >= walk->base->sizes[dim->number])
            return false;
        mask_lane += item[i] * walk->mask_strides[i];
    }
    if (walk->mask && !array_get(walk->mask, mask_lane))
        return false;
    *distance = checked_distance(m, walk->base, position);
    return true;
}

/* `vector` as a flat list of the elements of `base`. */
static Array items_of(Machine *m, const Array *vector, const Array *base)
{
    if (element_of(base->element) != vector->element)
        trap(m, "%s changes the element type; use vector.bitcast", m->current->name);
    Array items = *vector;
    items.element = base->element;
    items.element_bytes = base->element_bytes;
    return items;
}

static void move_element(const Array *to, int64_t to_distance, const Array *from,
                         int64_t from_distance)
{
    memcpy(array_at(to, to_distance), array_at(from, from_distance), (size_t)to->element_bytes);
}

static void check_item_count(Machine *m, const Walk *walk, const Array *items)
{
    if (ints_product(walk->shape) * items->element_bytes != items->buffer->size)
        trap(m, "the trailing dims of the vector must be those of the memref's elements");
}

static void run_transfer_read(Machine *m, Instruction *in)
{
    const Array *base = readable(m, array_operand(m, in, 0));
    Array items = items_of(m, new_static_result(m, in), base);
    Walk walk = start_walk(m, in, base, 1);
    check_item_count(m, &walk, &items);
    int64_t next = 0, distance;
    FOR_POSITIONS (item, walk.shape) {
        if (locate_item(m, &walk, item, &distance))
            move_element(&items, next++, base, distance);
        else
            store_element(&items, next++, *operand_slot(m, in, 1 + base->rank));
    }
}

static void run_transfer_write(Machine *m, Instruction *in)
{
    const Array *base = destination(m, in, 1, 0);
    Array items = items_of(m, array_operand(m, in, 0), base);
    Walk walk = start_walk(m, in, base, 2);
    check_item_count(m, &walk, &items);
    int64_t next = 0, distance;
    FOR_POSITIONS (item, walk.shape) {
        if (locate_item(m, &walk, item, &distance))
            move_element(base, distance, &items, next);
        next++;
    }
}

/*
 * Memory from one position of a memref on. Loads, stores, gathers and scatters address it by
 * distance, so they may run on into the next row, but never outside the memref.
 */
typedef struct {
    const Array *base;
    const int64_t *position;
    int64_t start, least, greatest;
} Stretch;

static Stretch stretch_from(const Array *base, const int64_t *position)
{
    Stretch stretch = {.base = base, .position = position};
    for (int i = 0; i < base->rank; i++)
        stretch.start = wrapping_add(stretch.start, wrapping_mul(position[i], base->strides[i]));
    array_extent(base, &stretch.least, &stretch.greatest);
    return stretch;
}

static int64_t stretch_distance(Machine *m, const Stretch *stretch, int64_t further)
{
    int64_t distance = wrapping_add(stretch->start, further);
    if (distance < stretch->least || distance > stretch->greatest)
        trap(m, "%s is out of bounds: %" PRId64 " elements past index [%s] of shape %s",
             m->current->name, further,
             ints_text((Ints){(int64_t *)stretch->position, stretch->base->rank, 0}),
             shape_text(array_sizes(stretch->base)));
    return distance;
}

/* The vector's dims follow the trailing dims of the base. */
static int64_t lane_distance(const Array *base, const Array *vector, const int64_t *lane)
{
    int64_t distance = 0;
    for (int i = 0, dim = base->rank - vector->rank; i < vector->rank; i++, dim++)
        distance = wrapping_add(
            distance, wrapping_mul(lane[i], dim < 0 ? vector->strides[i] : base->strides[dim]));
    return distance;
}

typedef struct {
    const Array *mask;    /* or NULL */
    const Array *offsets; /* of a gather or scatter, else NULL */
    bool is_compressed;   /* the active lanes are adjacent in memory */
    bool is_store;
} Lanes;

static void move_lanes(Machine *m, const Array *vector, const Array *base, const int64_t *position,
                       Lanes lanes)
{
    Stretch stretch = stretch_from(base, position);
    int64_t index = -1, active = 0;
    FOR_POSITIONS (lane, array_sizes(vector)) {
        index++;
        if ((lanes.mask && !array_get(lanes.mask, index)) ||
            (m->mask && !array_get(m->mask, index)))
            continue;
        int64_t further = lanes.offsets
                              ? bits_to_int(lanes.offsets->element, array_get(lanes.offsets, index))
                          : lanes.is_compressed ? active++
                                                : lane_distance(base, vector, lane);
        int64_t distance = stretch_distance(m, &stretch, further);
        if (lanes.is_store)
            move_element(base, distance, vector, index);
        else
            move_element(vector, index, base, distance);
    }
}

void load_vector(Machine *m, const Instruction *in, Array *base, const int64_t *position)
{
    readable(m, base);
    if (is_vector(base->element))
        load_element(m, base, checked_distance(m, base, position), slot_at(m, in->results));
    else
        move_lanes(m, new_static_result(m, in), base, position, (Lanes){0});
}

void store_vector(Machine *m, const Array *vector, Array *base, const int64_t *position)
{
    writable(m, base);
    if (is_vector(base->element))
        store_element(base, checked_distance(m, base, position), (Slot){.array = (Array *)vector});
    else
        move_lanes(m, vector, base, position, (Lanes){.is_store = true});
}

static void run_vector_load(Machine *m, Instruction *in)
{
    Array *base = array_operand(m, in, 0);
    load_vector(m, in, base, index_operands(m, in, 1, base->rank));
}

static void run_vector_store(Machine *m, Instruction *in)
{
    Array *base = array_operand(m, in, 1);
    store_vector(m, array_operand(m, in, 0), base, index_operands(m, in, 2, base->rank));
}

/* The operands are the base, its indices, the offsets if any, the mask and the vector. */
static void run_masked_access(Machine *m, Instruction *in)
{
    int kind = in->op->kind, last = in->op->num_operands - 1;
    bool has_offsets = kind == VECTOR_GATHER || kind == VECTOR_SCATTER;
    Lanes lanes = {.mask = array_operand(m, in, last - 1),
                   .offsets = has_offsets ? array_operand(m, in, last - 2) : NULL,
                   .is_compressed = kind == VECTOR_EXPANDLOAD || kind == VECTOR_COMPRESSSTORE,
                   .is_store = has_trait(in->op, WRITES)};
    const Array *base =
        lanes.is_store ? destination(m, in, 0, 0) : readable(m, array_operand(m, in, 0));
    const Array *vector = lanes.is_store ? array_operand(m, in, last) : destination(m, in, last, 0);
    move_lanes(m, vector, base, index_operands(m, in, 1, base->rank), lanes);
}

static void run_type_cast(Machine *m, Instruction *in)
{
    set_retyped_result(m, in, 0, shape_of(result_type(in)));
}

const Rule vector_memory_rules[] = {
    {VECTOR_TRANSFER_READ, run_transfer_read},
    {VECTOR_TRANSFER_WRITE, run_transfer_write},
    {VECTOR_LOAD, run_vector_load},
    {VECTOR_STORE, run_vector_store},
    {VECTOR_MASKEDLOAD, run_masked_access},
    {VECTOR_MASKEDSTORE, run_masked_access},
    {VECTOR_GATHER, run_masked_access},
    {VECTOR_SCATTER, run_masked_access},
    {VECTOR_EXPANDLOAD, run_masked_access},
    {VECTOR_COMPRESSSTORE, run_masked_access},
    {VECTOR_TYPE_CAST, run_type_cast},
    {0},
};
