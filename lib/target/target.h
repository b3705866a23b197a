/* The machine that code is planned and emitted for, read from share/targets/ or a user's file. */
#pragma once

#include "dialect/ops.h"

typedef enum { FP_STRICT, FP_DEFAULT, FP_FAST } FpMode;

typedef struct Target {
    const char *name;
    int64_t vector_bits; /* 0 if there are no vector registers */
    int64_t registers;   /* vector registers; without them, those for floats */
    bool has_fma;
    bool has_mask_registers; /* masked loads and stores cost about as much as whole ones */
    int64_t fma_per_cycle, fma_latency, loads_per_cycle;
    int64_t l1_bytes, l2_bytes, l3_bytes, line_bytes;
    const struct Intrinsics *intrinsics;
    const struct Target *fallback; /* the next of a list, for processors that cannot run this one */
} Target;

/* `native`, built-in targets between commas, or the path of a YAML file. NULL on failure. */
const Target *target_find(const char *name, Diagnostic *error);
/* What the module's `ir.target` says, else `native`. NULL on failure. */
const Target *module_target(const Op *module, Diagnostic *error);
/* Records all of the target in the module, so that no later stage needs the host or a file. */
void set_module_target(Op *module, const Target *target);
/* A copy of the module for each target of a list; for a lone target, the module itself. */
Ops module_per_target(Op *module, const Target *target);
bool module_fp(const Op *module, FpMode *mode, Diagnostic *error);
void set_module_fp(Op *module, FpMode mode);
/* "strict" */
const char *fp_name(FpMode mode);

/* How many of `element` the widest register holds; 1 if the target has no vectors of it. */
int64_t target_lanes(const Target *target, Type *element);
/* Whether `op`, an ELEMENTWISE op, has an intrinsic when its element types come `lanes` at a time.
 */
bool target_has_intrinsic(const Target *target, const Op *op, int64_t lanes);
/* Whether a value of this vector type fits one register. Such a type can be loaded and stored. */
bool target_holds_type(const Target *target, Type *type);
/* Whether the register that holds this type has a row of that key, such as "math.exp". */
bool target_has_row(const Target *target, Type *type, const char *key);
/* Whether `op`, which has a vector operand or result and no region, has a row in the tables. */
bool target_can_emit(const Target *target, const Op *op);
