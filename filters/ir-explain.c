#include "cli/run_main.h"

int main(int argc, char **argv)
{
    return explain_main(argc, argv);
}
