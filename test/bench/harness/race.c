/* Checks the entrants' results, then times them in turns and keeps the best turn of each. */
#define _GNU_SOURCE
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "bench.h"

enum { MIN_ROUNDS = 10, ROUNDS_FOR_ALL = 3 };

static int num_threads = 1;
static double sample_seconds = 2e-3;

static double setting(const char *name, double otherwise)
{
    const char *text = getenv(name);
    return text && *text ? strtod(text, NULL) : otherwise;
}

void pin_to_cores(void)
{
    num_threads = (int)setting("BENCH_THREADS", 1);
    if (num_threads > 1)
        sample_seconds = 1e-2;
#ifdef __linux__
    cpu_set_t allowed, cores;
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    for (int core = 0; core < CPU_SETSIZE && CPU_COUNT(&cores) < num_threads; core++)
        if (CPU_ISSET(core, &allowed))
            CPU_SET(core, &cores);
    if (CPU_COUNT(&cores) < num_threads)
        die("too few cores", "each thread needs its own");
    if (sched_setaffinity(0, sizeof cores, &cores) != 0)
        perror("harness: cannot pin");
#endif
}

static double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* One thread is timed by a clock that does not count the turns of other processes on its core. */
static double now(void)
{
    return read_clock(num_threads > 1 ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID);
}

/* A library's threads spin for a while after a call, and would slow the next entrant's. */
static void wait_until_idle(void)
{
    enum { NAP_NANOSECONDS = 10000000, MOST_NAPS = 100 };
    for (int naps = 0; naps < MOST_NAPS; naps++) {
        double before = read_clock(CLOCK_PROCESS_CPUTIME_ID);
        nanosleep(&(struct timespec){0, NAP_NANOSECONDS}, NULL);
        if (read_clock(CLOCK_PROCESS_CPUTIME_ID) - before < 0.1e-9 * NAP_NANOSECONDS)
            return;
    }
    die("some threads never rest", "unset OMP_WAIT_POLICY");
}

static double seconds_per_run(const Entrant *entrant, long repeats)
{
    double start = now();
    for (long i = 0; i < repeats; i++)
        for (int j = 0; j < entrant->num_calls; j++)
            entrant->calls[j].run(entrant->calls[j].state);
    return (now() - start) / (double)repeats;
}

/* The tolerance is relative to the largest element of the reference. */
static bool agrees(const double *reference, const Problem *problem)
{
    double largest = 0;
    double tolerance = problem->traits & I8 ? 0 : problem->traits & F64 ? 1e-12 : 1e-4;
    for (long i = 0; i < problem->out_size; i++)
        largest = fmax(largest, fabs(reference[i]));
    for (long i = 0; i < problem->out_size; i++)
        if (!(fabs(output_element(problem, i) - reference[i]) <= tolerance * largest))
            return false;
    return true;
}

static double *copy_of_output(const Problem *problem)
{
    double *copy = (void *)new_floats(2 * problem->out_size);
    for (long i = 0; i < problem->out_size; i++)
        copy[i] = output_element(problem, i);
    return copy;
}

static void check_results(Entrant *entrants, int count)
{
    double *reference = NULL;
    const Problem *problem = NULL;
    for (Entrant *entrant = entrants; entrant < entrants + count; entrant++) {
        if (entrant->is_dropped)
            continue;
        reset_output(entrant->problem);
        seconds_per_run(entrant, 1);
        if (!reference || entrant->problem != problem) {
            free(reference);
            problem = entrant->problem;
            reference = copy_of_output(problem);
        }
        entrant->is_dropped = entrant->is_wrong = !agrees(reference, problem);
    }
    free(reference);
}

/* A sample lasts long enough for the clock, and a run before it gets caches and threads back. */
static void take_sample(Entrant *entrant)
{
    if (num_threads > 1) {
        wait_until_idle();
        seconds_per_run(entrant, entrant->repeats + 1);
    }
    if (!entrant->repeats) {
        entrant->repeats = 1;
        while ((entrant->seconds = seconds_per_run(entrant, entrant->repeats)) *
                   (double)entrant->repeats <
               sample_seconds / 2)
            entrant->repeats *= 2;
        return;
    }
    if (entrant->seconds < 2 * sample_seconds)
        seconds_per_run(entrant, 1);
    entrant->seconds = fmin(entrant->seconds, seconds_per_run(entrant, entrant->repeats));
}

/* Time is not spent on slow peers that have no chance of being the best. */
static void drop_the_hopeless(Entrant *entrants, int count)
{
    double best = INFINITY;
    for (int i = 0; i < count; i++)
        if (!entrants[i].is_kernel)
            best = fmin(best, entrants[i].seconds);
    for (int i = 0; i < count; i++)
        if (!entrants[i].is_kernel && entrants[i].seconds > fmax(3 * best, 2e-3))
            entrants[i].is_dropped = true;
}

/* Returns the FMA peak of the cores in use, on the first problem's floats. */
static double take_rounds(Entrant *entrants, int count)
{
    double peak_flops, start = now(), row_seconds = setting("BENCH_SECONDS", 1);
    Call call = peak_call(&peak_flops);
    Entrant peak = {.calls = &call, .num_calls = 1};
    for (int round = 0; round < MIN_ROUNDS || now() - start < row_seconds; round++) {
        if (round == ROUNDS_FOR_ALL)
            drop_the_hopeless(entrants, count);
        take_sample(&peak);
        for (int i = 0; i < count; i++)
            if (!entrants[i].is_dropped)
                take_sample(&entrants[i]);
    }
    return num_threads * peak_flops / peak.seconds / (entrants->problem->traits & F64 ? 2 : 1);
}

void race(Entrant *entrants, int count)
{
    check_results(entrants, count);
    printf("flops\t%.0f\npeak\t%.6g\n", entrants->problem->flops, take_rounds(entrants, count));
    for (const Entrant *entrant = entrants; entrant < entrants + count; entrant++) {
        if (entrant->is_wrong)
            printf("wrong\t%s\n", entrant->name);
        else if (entrant->repeats)
            printf("time\t%s\t%.6g\n", entrant->name, entrant->seconds);
    }
}
