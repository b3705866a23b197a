#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&unroll_step, argc, argv);
}
