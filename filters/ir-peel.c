#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&peel_step, argc, argv);
}
