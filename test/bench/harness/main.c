/*
 * Checks and times the contestants of one row, interleaved in one process:
 *
 *   harness FAMILY DIM... CONTESTANT... [FAMILY DIM... CONTESTANT...]...
 *
 *   --peer NAME PLUGIN LIBRARY       a shared object that defines enter_peer()
 *   --kernel NAME OBJECT SYMBOL      a function of the inputs and the output that returns 0
 *   --procedure NAME OBJECT SYMBOL   one that returns nothing
 *
 * The first contestant of a problem is its reference. Prints tab-separated lines: `flops N`,
 * `peak FLOP/S`, `about NAME TEXT`, and for each entrant `time NAME SECONDS` or `wrong NAME`.
 */
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

enum { MAX_ENTRANTS = 64, CONTESTANT_WORDS = 4 };

static Entrant entrants[MAX_ENTRANTS];
static int num_entrants;
static const Problem *latest_problem;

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
    entrants[num_entrants] = (Entrant){name, latest_problem, .seconds = INFINITY};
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
    int (*function)(void *, void *, void *, void *);
    void *operands[MAX_INPUTS + 1];
    bool returns_status;
} Kernel;

/* Arguments and status travel in registers, so a function with fewer of them comes to no harm. */
static void run_kernel(void *state)
{
    const Kernel *k = state;
    if (k->function(k->operands[0], k->operands[1], k->operands[2], k->operands[3]) &&
        k->returns_status)
        die("a kernel failed", "it returned an error code");
}

void enter_kernel(const char *name, void *function, bool returns_status)
{
    Entrant *entrant = enter(name);
    const Problem *p = entrant->problem;
    Kernel kernel = {function, {p->in[0], p->in[1], p->in[2]}, returns_status};
    kernel.operands[p->num_inputs] = p->out;
    entrant->is_kernel = true;
    add_call(entrant, CALL(run_kernel, kernel));
}

static _Noreturn void usage(void)
{
    die("usage", "FAMILY DIM... [--peer|--kernel|--procedure NAME FILE LIBRARY|SYMBOL]...");
}

static void load_contestant(char **words)
{
    bool returns_status = !strcmp(words[0], "--kernel");
    if (returns_status || !strcmp(words[0], "--procedure")) {
        enter_kernel(words[1], symbol_in(words[2], words[3]), returns_status);
    } else if (!strcmp(words[0], "--peer")) {
        __typeof__(enter_peer) *peer = symbol_in(words[2], "enter_peer");
        printf("about\t%s\t%s\n", words[1], peer(words[1], words[3], latest_problem));
    } else {
        usage();
    }
}

void load_contestants(int count, char **words)
{
    pin_to_cores();
    for (int at = 0; at < count;) {
        int start = at;
        while (at < count && words[at][0] != '-')
            at++;
        if (at > start) {
            Problem problem = make_problem(at - start, words + start);
            latest_problem = kept(&problem, sizeof problem);
        }
        if (!latest_problem || at + CONTESTANT_WORDS > count)
            usage();
        load_contestant(words + at);
        at += CONTESTANT_WORDS;
    }
}

void race_contestants(void)
{
    if (!num_entrants)
        usage();
    race(entrants, num_entrants);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    load_contestants(argc - 1, argv + 1);
    race_contestants();
    return 0;
}
