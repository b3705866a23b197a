/* The programs that run IR, or need a call's arguments. */
#pragma once

#include "cli/program.h"
#include "run/inputs.h"

int run_main(int argc, char **argv);
int check_main(int argc, char **argv);
int bench_main(int argc, char **argv);
int tune_main(int argc, char **argv);
int explain_main(int argc, char **argv);

/* `program_main`, with the options that choose a function's arguments. */
int main_with_inputs(Program program, int argc, char **argv);
const InputOptions *given_inputs(void);
