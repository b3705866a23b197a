#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&rewrite_step, argc, argv);
}
