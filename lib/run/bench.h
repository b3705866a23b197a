/* Times functions against each other, and against the most that their target can do. */
#pragma once

#include "analysis/work.h"
#include "run/inputs.h"
#include "run/native.h"

typedef struct {
    Op *function;
    Arrays inputs;
    Work work;
    Executable *executable;
    double bytes;   /* of arguments, results and constants, each counted once */
    Timing best;    /* 0 seconds until it has been timed */
    double slowest; /* the seconds of its worst round */
} Contestant;

/* Counts the work, and builds the function as it is. Takes over `inputs`. */
bool enter_contestant(Contestant *contestant, Op *function, Arrays inputs, const char *runner,
                      Diagnostic *error);
/* Independent multiply-adds that fill one core of the module's target, for data of `element`. */
bool enter_peak(Contestant *peak, const Op *module, Type *element, const char *runner,
                Diagnostic *error);
/* One more round. */
bool time_contestant(Contestant *contestant, double seconds, Diagnostic *error);
