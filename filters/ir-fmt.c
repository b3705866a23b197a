/* ir-fmt: checks IR and prints its canonical text. */
#include "cli/program.h"
#include "ir/syntax.h"

static bool format(Job *job, void *options, Diagnostic *error)
{
    (void)options;
    (void)error;
    print_module(&job->output, job->module);
    return true;
}

int main(int argc, char **argv)
{
    const Program program = {
        .name = "ir-fmt",
        .summary = "check IR and print its canonical text",
        .run = format,
    };
    return program_main(&program, argc, argv);
}
