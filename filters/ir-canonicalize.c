#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&canonicalize_step, argc, argv);
}
