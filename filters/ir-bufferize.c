#include "cli/filter.h"

int main(int argc, char **argv)
{
    return filter_main(&bufferize_step, argc, argv);
}
