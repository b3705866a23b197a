#include "dialect/ops.h"

const OpInfo *const op_table[] = {
#define OP(KIND, ...) &KIND##_info,
#include "dialect/all.def"
};

const int op_table_size = OP_KIND_COUNT;
