/* ir-schedule: prints the schedule that ir-compile would run. */
#include "cli/compile.h"

int main(int argc, char **argv)
{
    return schedule_main(argc, argv);
}
