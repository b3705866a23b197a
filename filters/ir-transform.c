/* ir-transform: applies an MLIR transform script. */
#include "cli/transform.h"

int main(int argc, char **argv)
{
    return transform_main(argc, argv);
}
