/*
 * Places the largest buffers first, each in the lowest gap among those that it is alive with. That
 * compares every pair, so past a few thousand buffers they are taken in order of birth instead, and
 * reuse the room of dead ones of the same size.
 */
#include <stdlib.h>

#include "emit/prepare/preparer.h"

enum { MAX_COMPARED = 3000 };

typedef VEC(Interval *) Intervals;

/* Until it is placed, an interval's `offset` is its position in the input, which settles ties. */
static int compare(int64_t a, int64_t b, const Interval *first, const Interval *second)
{
    return a != b ? (a > b) - (a < b)
                  : (first->offset > second->offset) - (first->offset < second->offset);
}

static int largest_first(const void *a, const void *b)
{
    const Interval *first = *(Interval *const *)a, *second = *(Interval *const *)b;
    return compare(second->size, first->size, first, second);
}

static int by_birth(const void *a, const void *b)
{
    const Interval *first = *(Interval *const *)a, *second = *(Interval *const *)b;
    return compare(first->life.start, second->life.start, first, second);
}

static int by_death(const void *a, const void *b)
{
    const Interval *first = *(Interval *const *)a, *second = *(Interval *const *)b;
    return compare(first->life.end, second->life.end, first, second);
}

static Intervals sorted(Interval *const *intervals, int count,
                        int (*order)(const void *, const void *))
{
    Intervals copy = {arena_copy(intervals, (size_t)count * sizeof(Interval *)), count, 0};
    qsort(copy.at, (size_t)count, sizeof(Interval *), order);
    return copy;
}

static int64_t end_of(const Interval *interval)
{
    return interval->size > INT64_MAX - interval->offset ? INT64_MAX
                                                         : interval->offset + interval->size;
}

/* Those that are placed are kept at the front, by offset. */
static void fill_lowest_gaps(Intervals all)
{
    for (int i = 0; i < all.count; i++) {
        Interval *next = all.at[i];
        next->offset = 0;
        for (int j = 0; j < i && all.at[j]->offset < end_of(next); j++)
            if (all.at[j]->life.start <= next->life.end &&
                next->life.start <= all.at[j]->life.end && end_of(all.at[j]) > next->offset)
                next->offset = end_of(all.at[j]);
        int position = i;
        for (; position > 0 && all.at[position - 1]->offset > next->offset; position--)
            all.at[position] = all.at[position - 1];
        all.at[position] = next;
    }
}

static Ints *free_offsets(Map *by_size, int64_t size)
{
    Ints *offsets = map_get(by_size, expr_constant(size));
    if (!offsets)
        map_put(by_size, expr_constant(size), offsets = NEW(Ints));
    return offsets;
}

static void reuse_equal_sizes(Intervals born, Intervals dying)
{
    Map by_size = {0};
    int64_t total = 0;
    for (int i = 0, dead = 0; i < born.count; i++) {
        Interval *next = born.at[i];
        for (; dying.at[dead]->life.end < next->life.start; dead++) {
            Ints *offsets = free_offsets(&by_size, dying.at[dead]->size);
            PUSH(*offsets, dying.at[dead]->offset);
        }
        Ints *offsets = free_offsets(&by_size, next->size);
        next->offset = offsets->count ? offsets->at[--offsets->count] : total;
        total = end_of(next) > total ? end_of(next) : total;
    }
}

int64_t peak_of_intervals(Interval *const *intervals, int count)
{
    Intervals born = sorted(intervals, count, by_birth), dying = sorted(intervals, count, by_death);
    int64_t alive = 0, peak = 0;
    for (int i = 0, dead = 0; i < count; i++) {
        for (; dying.at[dead]->life.end < born.at[i]->life.start; dead++)
            alive -= dying.at[dead]->size;
        if (__builtin_add_overflow(alive, born.at[i]->size, &alive))
            return INT64_MAX;
        peak = alive > peak ? alive : peak;
    }
    return peak;
}

int64_t pack_intervals(Interval *const *intervals, int count)
{
    for (int i = 0; i < count; i++)
        intervals[i]->offset = i;
    if (count <= MAX_COMPARED)
        fill_lowest_gaps(sorted(intervals, count, largest_first));
    else
        reuse_equal_sizes(sorted(intervals, count, by_birth), sorted(intervals, count, by_death));
    int64_t total = 0;
    for (int i = 0; i < count; i++)
        total = end_of(intervals[i]) > total ? end_of(intervals[i]) : total;
    return total;
}
