/* ir-compile: plans a schedule or reads one, runs it and emits C. */
#include "cli/compile.h"

int main(int argc, char **argv)
{
    return compile_main(argc, argv);
}
