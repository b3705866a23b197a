/* Calls scores.mlir from C, and prints the best class of each row. */
#include <stdio.h>

#include "scores.h"

enum { ROWS = 3, FEATURES = 20, CLASSES = 10 };

static float x[ROWS][FEATURES], weights[FEATURES][CLASSES], bias[CLASSES], y[ROWS][CLASSES];

int main(void)
{
    /* Each pair of features votes for one class. */
    for (int feature = 0; feature < FEATURES; feature++)
        weights[feature][feature / 2] = 1;
    x[0][6] = x[1][19] = 2;
    bias[5] = 0.5f;

    /* A dynamic size follows its pointer, and the result comes last. */
    int status = scores(x[0], ROWS, weights[0], bias, y[0]);
    if (status) {
        fprintf(stderr, "scores failed with status %d\n", status);
        return 1;
    }
    for (int row = 0; row < ROWS; row++) {
        int best = 0;
        for (int i = 1; i < CLASSES; i++)
            best = y[row][i] > y[row][best] ? i : best;
        printf("row %d: class %d, score %g\n", row, best, y[row][best]);
    }
    return 0;
}
