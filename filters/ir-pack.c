#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&pack_step, argc, argv);
}
