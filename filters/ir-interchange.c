#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&interchange_step, argc, argv);
}
