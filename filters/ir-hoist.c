#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&hoist_step, argc, argv);
}
