#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&fuse_step, argc, argv);
}
