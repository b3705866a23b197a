#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&tile_step, argc, argv);
}
