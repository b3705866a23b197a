/*
 * Runs each worker's share of a product on a thread of its own, and checks the whole. An MPI
 * program would pass its rank and the number of ranks instead.
 */
#include <pthread.h>
#include <stdio.h>

#include "share.h"

enum { ROWS = 50, DEPTH = 17, COLUMNS = 32, WORKERS = 4 };

static float a[ROWS * DEPTH], b[DEPTH * COLUMNS], c[ROWS * COLUMNS];

typedef struct {
    pthread_t thread;
    int id, status;
} Worker;

static void *run_share(void *argument)
{
    Worker *worker = argument;
    worker->status = share(a, b, c, worker->id, WORKERS);
    return NULL;
}

static int run_workers(void)
{
    Worker workers[WORKERS];
    int status = 0;
    for (int id = 0; id < WORKERS; id++) {
        workers[id].id = id;
        if (pthread_create(&workers[id].thread, NULL, run_share, &workers[id]))
            return 1;
    }
    for (int id = 0; id < WORKERS; id++) {
        pthread_join(workers[id].thread, NULL);
        status |= workers[id].status;
    }
    return status;
}

/* The inputs are small whole numbers, so the sums are exact in any order. */
static int count_wrong_elements(void)
{
    int wrong = 0;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++) {
            float sum = 0;
            for (int k = 0; k < DEPTH; k++)
                sum += a[i * DEPTH + k] * b[k * COLUMNS + j];
            wrong += c[i * COLUMNS + j] != sum;
        }
    return wrong;
}

int main(void)
{
    for (int i = 0; i < ROWS * DEPTH; i++)
        a[i] = (float)(i % 7 + 1);
    for (int i = 0; i < DEPTH * COLUMNS; i++)
        b[i] = (float)(i % 5 + 1);
    if (run_workers() || count_wrong_elements()) {
        fputs("the shares do not add up to the product\n", stderr);
        return 1;
    }
    return 0;
}
