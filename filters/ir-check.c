#include "cli/run_main.h"

int main(int argc, char **argv)
{
    return check_main(argc, argv);
}
