/* ir-emit-c: turns IR at any level into C. */
#include "cli/emit_c.h"

static bool emit(Job *job, void *options, Diagnostic *error)
{
    return emit_job(job, options, error);
}

int main(int argc, char **argv)
{
    const Program program = {
        .name = "ir-emit-c",
        .summary = "turn IR at any level into one C file",
        .options = c_options,
        .options_size = sizeof(COptions),
        .run = emit,
    };
    return program_main(&program, argc, argv);
}
