#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&promote_step, argc, argv);
}
