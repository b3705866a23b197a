#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&lower_loops_step, argc, argv);
}
