/* What the math ops mean: libm's float function for f32, f16 and bf16, its double one for f64. */
#pragma once

#include "dialect/arith/evaluate.h"

Evaluate evaluate_absf, evaluate_copysign, evaluate_clampf, evaluate_fma;
Evaluate evaluate_ceil, evaluate_floor, evaluate_round, evaluate_roundeven, evaluate_trunc;
Evaluate evaluate_sqrt, evaluate_rsqrt, evaluate_cbrt, evaluate_powf, evaluate_fpowi;
Evaluate evaluate_exp, evaluate_exp2, evaluate_expm1, evaluate_erf, evaluate_erfc;
Evaluate evaluate_log, evaluate_log2, evaluate_log10, evaluate_log1p;
Evaluate evaluate_sin, evaluate_cos, evaluate_sincos, evaluate_tan;
Evaluate evaluate_asin, evaluate_acos, evaluate_atan, evaluate_atan2;
Evaluate evaluate_sinh, evaluate_cosh, evaluate_tanh, evaluate_asinh, evaluate_acosh,
    evaluate_atanh;
Evaluate evaluate_isfinite, evaluate_isinf, evaluate_isnan, evaluate_isnormal;
Evaluate evaluate_absi, evaluate_ctlz, evaluate_cttz, evaluate_ctpop, evaluate_ipowi;
