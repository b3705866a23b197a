#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&distribute_step, argc, argv);
}
