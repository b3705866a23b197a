
/*
 * What follows driver.c in a program that is timed. The function is called for as long as
 * `driver_again` says: once for its results, then in batches that are long enough for the clock.
 */
#include <time.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#define LEAST_BATCH_SECONDS 1e-4

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double thread_count(void)
{
#ifdef _OPENMP
    return omp_get_max_threads() < omp_get_num_procs() ? omp_get_max_threads()
                                                       : omp_get_num_procs();
#else
    return 1;
#endif
}

static void *workspace;
static int64_t batch, calls_left;
static double batch_start, deadline, best;

/* The last thing before the first call. */
void *driver_workspace(size_t size)
{
    workspace = allocate(size);
    require(workspace != NULL, "allocate the workspace");
    batch_start = now();
    return workspace;
}

/* Arguments that the function changes are put back, so that their values do not run away. */
static void start_batch(void)
{
    for (Block *block = blocks; block; block = block->next)
        if (block->original)
            memcpy(block->bytes, block->original, (size_t)block->size);
    calls_left = batch;
    batch_start = now();
}

static void finish_first_call(void)
{
    write_results(0);
    require(freopen("/dev/null", "w", stdout) != NULL, "silence the timed calls");
    for (Block *block = blocks; block; block = block->next) {
        if (block->original && !memcmp(block->bytes, block->original, (size_t)block->size)) {
            free(block->original);
            block->original = NULL;
        }
    }
    batch = 1;
    deadline = now() + timed_seconds;
}

bool driver_again(void)
{
    if (--calls_left > 0)
        return true;
    double end = now(), seconds = end - batch_start;
    if (!batch) {
        finish_first_call();
    } else if (seconds < LEAST_BATCH_SECONDS) {
        batch *= 2;
    } else {
        best = best > 0 && best < seconds / (double)batch ? best : seconds / (double)batch;
        if (end >= deadline) {
            fwrite((double[]){best, thread_count()}, sizeof(double), 2, output);
            release(workspace);
            return false;
        }
    }
    start_batch();
    return true;
}
