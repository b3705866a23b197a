#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&split_step, argc, argv);
}
