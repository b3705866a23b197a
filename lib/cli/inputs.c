/* Gives a program --input, --shape and their kin. */
#include "cli/run_main.h"

static OptionGroup group;
static bool (*check_own_options)(void *options, Diagnostic *error);

const InputOptions *given_inputs(void)
{
    return group.values;
}

static bool check_all_options(void *options, Diagnostic *error)
{
    return check_input_options(given_inputs(), error) &&
           (!check_own_options || check_own_options(options, error));
}

int main_with_inputs(Program program, int argc, char **argv)
{
    group = option_group("Arguments", input_options, sizeof(InputOptions));
    PUSH(program.groups, group);
    check_own_options = program.check;
    program.check = check_all_options;
    return program_main(&program, argc, argv);
}
