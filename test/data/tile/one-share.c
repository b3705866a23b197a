/* Calls examples/share.mlir, tiled by 6 rows, as one worker: only that worker's rows may change. */
#include <assert.h>

#include "share.h"

enum { ROWS = 50, DEPTH = 17, COLUMNS = 32, TILE = 6 };

static float a[ROWS * DEPTH], b[DEPTH * COLUMNS];

static void check_share(int worker, int workers)
{
    float c[ROWS * COLUMNS] = {0};
    assert(share(a, b, c, worker, workers) == 0);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        assert(c[i] == (i / COLUMNS / TILE % workers == worker ? DEPTH : 0));
}

int main(void)
{
    for (int i = 0; i < ROWS * DEPTH; i++)
        a[i] = 1;
    for (int i = 0; i < DEPTH * COLUMNS; i++)
        b[i] = 1;
    for (int workers = FEWEST; workers <= MOST; workers++)
        for (int worker = 0; worker < workers; worker++)
            check_share(worker, workers);

    float c[ROWS * COLUMNS] = {0};
    assert(share(a, b, c, -1, MOST) != 0);
    assert(share(a, b, c, MOST, MOST) != 0);
    assert(share(a, b, c, 0, FEWEST - 1) != 0);
    return 0;
}
