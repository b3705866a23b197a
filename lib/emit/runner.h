/* The functions of MLIR's runner, which the C file defines itself. None writes to a memref. */
#pragma once

#include "ir/op.h"

/* The row that defines it, or NULL unless it has the name and the type of one of them. */
const char *runner_row(const Op *declaration);
