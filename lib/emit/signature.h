/* How a public function looks from C. ir-c(7) describes the same for users. */
#pragma once

#include "ir/op.h"

/* What a generated function returns. */
typedef enum {
    STATUS_OK,
    STATUS_BAD_SIZES,
    STATUS_NO_MEMORY,
    STATUS_ASSERTION,
    STATUS_BAD_WEIGHTS
} Status;

typedef enum {
    PARAMETER_VALUE,  /* a scalar argument */
    PARAMETER_DATA,   /* points to the first element of any other argument, or of a result */
    PARAMETER_SIZE,   /* an argument's dynamic size */
    PARAMETER_STRIDE, /* an argument's dynamic stride, in elements */
} ParameterKind;

typedef struct {
    ParameterKind kind;
    bool is_result;
    int position;     /* among the arguments or the results */
    int dim;          /* of a size or stride */
    const char *type; /* "int64_t", "const float *" */
} Parameter;
typedef VEC(Parameter) Parameters;

/* Of `int NAME(...)`, from the function's type as it was written. */
Parameters public_parameters(Type *signature);
/* The C type that holds a scalar: as many bytes as `storage_bytes` says. */
const char *c_scalar_type(Type *scalar);
/* The dims whose stride only run time knows, and that the sizes do not decide. */
Ints dynamic_stride_dims(Type *shaped);
/* Whether the function becomes C's `int main(void)`. */
bool is_c_main(const char *name, Type *signature);
/*
 * NAME. `prefix` may be NULL. Where two functions would share a name, emit_c keeps it for the one
 * that is spelled so in the IR, or else for the first, and the header shows the other's.
 */
const char *public_c_name(const char *name, Type *signature, const char *prefix);
