#include "cli/run_main.h"

int main(int argc, char **argv)
{
    return run_main(argc, argv);
}
