#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&pad_step, argc, argv);
}
