/* The small changes by which the search gets from one variant to the next. */
#include <math.h>

#include "run/inputs.h"
#include "schedule/tune/variant.h"
#include "support/integer.h"

enum { MOST_VECTORS = 8 };

typedef struct {
    const Target *target;
    Variant *variant;
    const Site *site; /* these two are NULL if there is no site */
    Choice *choice;
    uint64_t *random;
} Mover;

static int64_t below(const Mover *m, int64_t limit)
{
    return (int64_t)(next_random(m->random) % (uint64_t)limit);
}

/* -1 if there is none. */
static int64_t one_of(const Mover *m, Ints list)
{
    return list.count ? list.at[below(m, list.count)] : -1;
}

static Level *tile_of(const Mover *m)
{
    return &LAST(m->choice->tiles.levels);
}

/* A size of 0 leaves the loop whole. */
static int64_t size_in(const Mover *m, const Level *level, int64_t loop)
{
    return level->sizes.at[loop] ? level->sizes.at[loop] : m->site->extents.at[loop];
}

static void set_size(const Mover *m, Level *level, int64_t loop, int64_t size)
{
    level->sizes.at[loop] = size >= m->site->extents.at[loop] ? 0 : max_int(size, 1);
}

/* Those of `set` with more than one trip. */
static Ints long_loops(const Mover *m, LoopSet set)
{
    Ints loops = {0};
    for (int loop = 0; loop < m->site->extents.count; loop++)
        if (has_loop(set, loop) && m->site->extents.at[loop] > 1)
            PUSH(loops, loop);
    return loops;
}

/* Blocks hold whole tiles, or every block would end in a remainder. */
static void align_blocks(const Mover *m)
{
    for (int i = m->choice->tiles.levels.count - 2; i >= 0; i--) {
        Level *blocks = &m->choice->tiles.levels.at[i];
        for (int loop = 0; loop < blocks->sizes.count; loop++) {
            int64_t unit = tile_of(m)->sizes.at[loop], size = blocks->sizes.at[loop];
            if (size && unit)
                set_size(m, blocks, loop, max_int((size + unit / 2) / unit, 1) * unit);
        }
    }
}

/* Some vectors along the lanes, by about as many rows as the registers then hold. */
static bool change_register_tile(const Mover *m)
{
    int lane = m->choice->lane_loop;
    if (m->site->is_row_block || lane < 0)
        return false;
    Ints others = long_loops(m, ~m->site->sequential & ~loop_bit(lane)), rows = {0};
    int64_t lanes = m->site->vectors.lanes, vectors = 1;
    for (int i = 0; i < others.count; i++) {
        if (size_in(m, tile_of(m), others.at[i]) > 1)
            PUSH(rows, others.at[i]);
        set_size(m, tile_of(m), others.at[i], 1);
    }
    if (!has_loop(m->site->sequential, lane)) {
        vectors = 1 + below(m, min_int(ceil_div(m->site->extents.at[lane], lanes), MOST_VECTORS));
        set_size(m, tile_of(m), lane, vectors * lanes);
    }
    int64_t row = one_of(m, rows.count && below(m, 4) ? rows : others);
    int64_t most = max_int((m->target->registers - vectors - 1) / vectors, 1);
    if (row >= 0 && !m->site->sequential && m->site->vectors.tile.sizes.at[row] == lanes) {
        /* An operand is transposed, in squares. */
        set_size(m, tile_of(m), row, (1 + below(m, 2)) * lanes);
        set_size(m, tile_of(m), lane, (1 + below(m, 2)) * lanes);
    } else if (row >= 0) {
        most = min_int(most, m->site->extents.at[row]);
        int64_t least = m->site->vectors.has_reuse ? (most + 1) / 2 : 1;
        set_size(m, tile_of(m), row, least + below(m, most - least + 1));
    }
    return true;
}

/* One row or one vector more or less. */
static bool nudge_register_tile(const Mover *m)
{
    int64_t loop = one_of(m, long_loops(m, ~m->site->sequential));
    if (m->site->is_row_block || loop < 0)
        return false;
    int64_t unit = loop == m->choice->lane_loop ? m->site->vectors.lanes : 1;
    int64_t units = ceil_div(size_in(m, tile_of(m), loop), unit) + (below(m, 2) ? 1 : -1);
    set_size(m, tile_of(m), loop, units * unit);
    return units > 0;
}

static bool change_lane_loop(const Mover *m)
{
    int old = m->choice->lane_loop;
    if (m->site->is_row_block || old < 0 || m->site->vectors.lanes == 1)
        return false;
    int loop = (int)one_of(m, long_loops(m, ~loop_bit(old)));
    if (loop < 0 || 2 * m->site->extents.at[loop] < m->site->vectors.lanes)
        return false;
    m->choice->lane_loop = m->choice->tiles.lane_dim = loop;
    return change_register_tile(m);
}

static bool change_block(const Mover *m)
{
    Level *blocks = &m->choice->tiles.levels.at[0];
    int64_t loop = one_of(m, long_loops(m, ~(LoopSet)0));
    if (loop < 0 || (m->site->is_row_block && !blocks->sizes.at[loop]))
        return false;
    int64_t size = size_in(m, blocks, loop), extent = m->site->extents.at[loop];
    int64_t unit = m->site->is_row_block ? 1 : max_int(tile_of(m)->sizes.at[loop], 1);
    int64_t limit =
        one_of(m, INTS(size / 4, size / 2, size * 2 / 3, size * 3 / 2, size * 2, extent));
    set_size(m, blocks, loop, even_block(extent, max_int(limit, unit), unit));
    return size_in(m, blocks, loop) != size;
}

/* Two loops of one level change places. */
static bool change_order(const Mover *m)
{
    Level *level = &m->choice->tiles.levels.at[below(m, m->choice->tiles.levels.count)];
    Ints places = {0};
    for (int i = 0; i < level->order.count; i++)
        if (level->sizes.at[level->order.at[i]])
            PUSH(places, i);
    int64_t a = one_of(m, places), b = one_of(m, places);
    if (a == b)
        return false;
    int64_t loop = level->order.at[a];
    level->order.at[a] = level->order.at[b];
    level->order.at[b] = loop;
    return true;
}

static bool change_packed_input(const Mover *m)
{
    int64_t input = one_of(m, m->site->packable);
    if (input >= 0)
        m->choice->packed ^= (uint64_t)1 << input;
    return input >= 0;
}

static bool change_packing(const Mover *m)
{
    m->variant->skips_packing = !m->variant->skips_packing;
    return true;
}

static bool change_unrolling(const Mover *m)
{
    m->variant->unroll = one_of(m, INTS(0, 2, 2, 3, 4, 4, 8));
    return true;
}

static bool change_prefetching(const Mover *m)
{
    m->variant->prefetch = one_of(m, INTS(0, 4, 8, 16));
    return true;
}

static const struct {
    bool (*make)(const Mover *m); /* false if it does not suit the site */
    int percent;
    bool needs_site;
} moves[] = {
    {change_register_tile, 26, true}, {nudge_register_tile, 10, true},
    {change_lane_loop, 6, true},      {change_block, 22, true},
    {change_order, 14, true},         {change_packed_input, 7, true},
    {change_packing, 5, false},       {change_unrolling, 7, false},
    {change_prefetching, 3, false},
};

static Choice copy_of_choice(Choice choice)
{
    TilePlan old = choice.tiles;
    choice.tiles = (TilePlan){.lane_dim = old.lane_dim};
    for (int i = 0; i < old.levels.count; i++)
        PUSH(choice.tiles.levels,
             (Level){ints_copy(old.levels.at[i].sizes), ints_copy(old.levels.at[i].order)});
    return choice;
}

/* Those with more work come up more often, but less than in proportion. */
static int pick_site(const Space *space, const Mover *m)
{
    int picked = -1;
    double total = 0;
    for (int i = 0; i < space->sites.count; i++) {
        double share = pow(space->sites.at[i].weight, 0.75);
        total += share;
        picked = ldexp((double)(next_random(m->random) >> 11), -53) * total < share ? i : picked;
    }
    return picked;
}

static void make_move(const Space *space, Mover m, int site)
{
    int move = 0;
    for (int64_t draw = below(&m, 100); draw >= moves[move].percent; move++)
        draw -= moves[move].percent;
    if (!moves[move].needs_site) {
        moves[move].make(&m);
        return;
    }
    if (site < 0)
        return;
    Choice choice = copy_of_choice(m.variant->choices.at[site]);
    m.site = &space->sites.at[site];
    m.choice = &choice;
    if (!moves[move].make(&m))
        return;
    align_blocks(&m);
    choice.is_changed = true;
    m.variant->choices.at[site] = choice;
}

Variant planned_variant(const Space *space)
{
    Variant variant = {0};
    for (int i = 0; i < space->sites.count; i++)
        PUSH(variant.choices, (Choice){.tiles = space->sites.at[i].tiles,
                                       .lane_loop = space->sites.at[i].vectors.lane_loop});
    return variant;
}

Variant neighbour_of(const Space *space, const Variant *variant, uint64_t *random)
{
    Variant copy = *variant;
    copy.choices.at = NULL;
    copy.choices.count = copy.choices.capacity = 0;
    PUSH_ALL(copy.choices, variant->choices);
    Mover m = {.target = space->target, .variant = &copy};
    m.random = random;
    int site = pick_site(space, &m);
    do
        make_move(space, m, site);
    while (!below(&m, 4));
    return copy;
}

const char *variant_text(const Variant *variant)
{
    Text text = {0};
    text_printf(&text, "unroll %d, prefetch %d%s", (int)variant->unroll, (int)variant->prefetch,
                variant->skips_packing ? ", no packing" : "");
    for (int i = 0; i < variant->choices.count; i++) {
        const Choice *choice = &variant->choices.at[i];
        if (!choice->is_changed)
            continue;
        text_printf(&text, "; op %d, lanes along %d, packing 0x%llx", i, choice->lane_loop,
                    (unsigned long long)choice->packed);
        for (int j = 0; j < choice->tiles.levels.count; j++)
            text_printf(&text, ", [%s] in order [%s]", ints_text(choice->tiles.levels.at[j].sizes),
                        ints_text(choice->tiles.levels.at[j].order));
    }
    return text_finish(&text);
}
