/*
 * Checks and times one row, in one process on one core:
 *
 *   harness FAMILY DIM... [--peer NAME PLUGIN LIBRARY | --kernel NAME OBJECT SYMBOL]...
 *
 * The first contestant is the reference. Prints tab-separated lines: `flops N`, `peak FLOP/S`,
 * `about NAME TEXT`, and for each entrant `time NAME SECONDS` or `wrong NAME`.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench.h"

enum { MAX_ENTRANTS = 64, MIN_ROUNDS = 10, ROUNDS_FOR_ALL = 3 };
static const double sample_seconds = 2e-3;
/* Relative to the largest element of the reference. */
static const float tolerance = 1e-4F;

static Entrant entrants[MAX_ENTRANTS];
static int num_entrants;
static bool is_ours[MAX_ENTRANTS];

void die(const char *what, const char *detail)
{
    fprintf(stderr, "harness: %s: %s\n", what, detail);
    exit(1);
}

static void *resized(void *memory, size_t size)
{
    memory = realloc(memory, size);
    if (!memory)
        die("out of memory", "try a smaller row");
    return memory;
}

Entrant *enter(const char *name)
{
    if (num_entrants == MAX_ENTRANTS)
        die("too many entrants", name);
    entrants[num_entrants] = (Entrant){.name = name, .seconds = INFINITY};
    return &entrants[num_entrants++];
}

void *kept(const void *bytes, size_t size)
{
    return memcpy(resized(NULL, size), bytes, size);
}

void add_call(Entrant *entrant, Call call)
{
    entrant->calls = resized(entrant->calls, (size_t)(entrant->num_calls + 1) * sizeof call);
    entrant->calls[entrant->num_calls++] = call;
    entrant->is_dropped |= !call.run;
}

/* Local, so that one BLAS never answers for another. */
void *open_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        die("cannot load", dlerror());
    return library;
}

static void *symbol_in(const char *path, const char *name)
{
    void *symbol = dlsym(open_library(path), name);
    if (!symbol)
        die("cannot load", dlerror());
    return symbol;
}

typedef struct {
    void *function;
    Problem problem;
} Kernel;

static void run_kernel(void *state)
{
    typedef const float *In;
    const Kernel *kernel = state;
    float *const *in = kernel->problem.in, *out = kernel->problem.out;
    int count = kernel->problem.num_inputs;
    int status = count == 1 ? ((int (*)(In, float *))kernel->function)(in[0], out)
                 : count == 2
                     ? ((int (*)(In, In, float *))kernel->function)(in[0], in[1], out)
                     : ((int (*)(In, In, In, float *))kernel->function)(in[0], in[1], in[2], out);
    if (status)
        die("a kernel failed", "it returned an error code");
}

static void load_contestant(char **words, const Problem *problem)
{
    if (!strcmp(words[0], "--kernel")) {
        Kernel kernel = {symbol_in(words[2], words[3]), *problem};
        is_ours[num_entrants] = true;
        add_call(enter(words[1]), CALL(run_kernel, kernel));
    } else {
        __typeof__(enter_peer) *peer = symbol_in(words[2], "enter_peer");
        printf("about\t%s\t%s\n", words[1], peer(words[1], words[3], problem));
    }
}

static void pin_to_this_core(void)
{
#ifdef __linux__
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    if (sched_setaffinity(0, sizeof cores, &cores) != 0)
        perror("harness: cannot pin to one core");
#endif
}

/* Unlike the wall clock, this does not count the turns of other processes on the core. */
static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double seconds_per_run(const Entrant *entrant, long repeats)
{
    double start = now();
    for (long i = 0; i < repeats; i++)
        for (int j = 0; j < entrant->num_calls; j++)
            entrant->calls[j].run(entrant->calls[j].state);
    return (now() - start) / (double)repeats;
}

static void run_on_poison(const Entrant *entrant, const Problem *problem)
{
    for (long i = 0; i < problem->out_size; i++)
        problem->out[i] = NAN;
    seconds_per_run(entrant, 1);
}

static bool agrees(const float *reference, const Problem *problem)
{
    float largest = 0;
    for (long i = 0; i < problem->out_size; i++)
        largest = fmaxf(largest, fabsf(reference[i]));
    for (long i = 0; i < problem->out_size; i++)
        if (!(fabsf(problem->out[i] - reference[i]) <= tolerance * largest))
            return false;
    return true;
}

static void check_results(const Problem *problem)
{
    float *reference = new_floats(problem->out_size);
    for (Entrant *entrant = entrants; entrant < entrants + num_entrants; entrant++) {
        if (entrant->is_dropped)
            continue;
        run_on_poison(entrant, problem);
        if (entrant == entrants)
            memcpy(reference, problem->out, (size_t)problem->out_size * sizeof *reference);
        entrant->is_dropped = entrant->is_wrong = !agrees(reference, problem);
    }
    free(reference);
}

/* A sample lasts long enough for the clock, and a short run first gets the caches back. */
static void take_sample(Entrant *entrant)
{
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
static void drop_the_hopeless(void)
{
    double best = INFINITY;
    for (int i = 0; i < num_entrants; i++)
        if (!is_ours[i])
            best = fmin(best, entrants[i].seconds);
    for (int i = 0; i < num_entrants; i++)
        if (!is_ours[i] && entrants[i].seconds > fmax(3 * best, 2 * sample_seconds))
            entrants[i].is_dropped = true;
}

static double race(void)
{
    const char *budget = getenv("BENCH_SECONDS");
    double peak_flops, start = now(), row_seconds = budget ? strtod(budget, NULL) : 1;
    Call call = peak_call(&peak_flops);
    Entrant peak = {.calls = &call, .num_calls = 1};
    for (int round = 0; round < MIN_ROUNDS || now() - start < row_seconds; round++) {
        if (round == ROUNDS_FOR_ALL)
            drop_the_hopeless();
        take_sample(&peak);
        for (int i = 0; i < num_entrants; i++)
            if (!entrants[i].is_dropped)
                take_sample(&entrants[i]);
    }
    return peak_flops / peak.seconds;
}

int main(int argc, char **argv)
{
    int at = 1;
    while (at < argc && argv[at][0] != '-')
        at++;
    if (at == 1 || at == argc || (argc - at) % 4)
        die("usage", "FAMILY DIM... [--peer NAME PLUGIN LIBRARY | --kernel NAME OBJECT SYMBOL]...");
    pin_to_this_core();
    Problem problem = make_problem(at - 1, argv + 1);
    for (; at < argc; at += 4)
        load_contestant(argv + at, &problem);
    check_results(&problem);
    printf("flops\t%.0f\npeak\t%.6g\n", problem.flops, race());
    for (const Entrant *entrant = entrants; entrant < entrants + num_entrants; entrant++) {
        if (entrant->is_wrong)
            printf("wrong\t%s\n", entrant->name);
        else if (entrant->repeats)
            printf("time\t%s\t%.6g\n", entrant->name, entrant->seconds);
    }
    return 0;
}
