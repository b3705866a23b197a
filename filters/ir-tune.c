#include "cli/run_main.h"

int main(int argc, char **argv)
{
    return tune_main(argc, argv);
}
