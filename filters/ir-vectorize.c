#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&vectorize_step, argc, argv);
}
