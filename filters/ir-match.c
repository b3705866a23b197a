#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&match_step, argc, argv);
}
