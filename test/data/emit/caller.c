/* Calls the functions of interface.mlir as a user would. It is both C and C++. */
#include <assert.h>
#include <stdlib.h>

#include "interface.h"

static void check_dynamic_sizes(void)
{
    const float x[] = {1, 2, 3, 4, 5, 6}, y[] = {10, 20, 30, 40, 50, 60};
    float sum[6], twice;
    int64_t rows;
    assert(scale_shape(NULL, 2, NULL, 2, 0, &rows) == 0 && rows == 2);
    assert(scale(x, 2, y, 2, 1.5f, sum, &twice) == 0);
    assert(sum[0] == 11 && sum[5] == 66 && twice == 3);
    assert(scale(x, 2, y, 1, 0, sum, &twice) == IR_BAD_SIZES);
    assert(scale(x, -1, y, -1, 0, sum, &twice) == IR_BAD_SIZES);
    assert(scale(NULL, 0, NULL, 0, 0, NULL, &twice) == 0);
}

static void check_workspace(void)
{
    const int32_t m[] = {1, 1, 1, 0};
    int32_t result[4];
    assert(cube(m, 2, 2, result) == 0 && result[0] == 3 && result[3] == 1);

    size_t bytes = cube_workspace_size(2, 2);
    char *block = (char *)malloc(bytes + 1);
    result[0] = 0;
    assert(bytes >= sizeof result);
    assert(cube_with_workspace(m, 2, 2, result, block + 1) == 0 && result[0] == 3);
    free(block);

    assert(cube(m, 1, 4, result) == IR_BAD_SIZES);
    assert(cube(m, INT64_C(1) << 40, INT64_C(1) << 40, result) != 0);
}

static void check_other_types(void)
{
    double cells[5] = {0};
    assert(switch_(cells, 2, 3, 7, true) == 0);
    assert(cells[0] == 7 && cells[1] == 0 && cells[3] == 7 && cells[4] == 0);

    const float v[] = {2, 4, 6};
    float product[4] = {0, 0, 0, 9};
    int8_t small, bytes[] = {4, 5};
    assert(halves(v, 0x3800, 7, product, &small) == 0);
    assert(product[0] == 1 && product[2] == 3 && product[3] == 9 && small == 14);

    assert(first(bytes, true, &small) == 0 && small == 5);
    assert(first(bytes, false, &small) == IR_ASSERTION);
}

int main(void)
{
    check_dynamic_sizes();
    check_workspace();
    check_other_types();
    return 0;
}
