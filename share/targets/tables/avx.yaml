# What AVX2 and AVX-512 share.

vectors:
  f32x8: [f32x8, 256, f32, float, any]
  f64x4: [f64x4, 256, f64, float, any]
  i32x8: [i32x8, 256, i32, wide, integer, any]
  i64x4: [i64x4, 256, i64, wide, integer, any]
  i16x16: [i16x16, i16, narrow, 256, integer, any]
  i8x32: [i8x32, i8, narrow, 256, integer, any]
  f16x8: [f16x8, f16, half]
  bf16x8: [bf16, half]
  i1x8: [i1]

tables:
  256:
    mm: _mm256
    width: 256

  float:
    vector.fma: ${mm}_fmadd_${s}($0, $1, $2)
    compare *: ${compare}($0, $1, _CMP_${predicate $*})
    predicate false: FALSE_OQ
    predicate oeq: EQ_OQ
    predicate ogt: GT_OQ
    predicate oge: GE_OQ
    predicate olt: LT_OQ
    predicate ole: LE_OQ
    predicate one: NEQ_OQ
    predicate ord: ORD_Q
    predicate ueq: EQ_UQ
    predicate ugt: NLE_UQ
    predicate uge: NLT_UQ
    predicate ult: NGE_UQ
    predicate ule: NGT_UQ
    predicate une: NEQ_UQ
    predicate uno: UNORD_Q
    predicate true: TRUE_UQ

  wide:
    arith.shli: ${mm}_sllv_${s}($0, $1)
    arith.shrui: ${mm}_srlv_${s}($0, $1)
    arith.shrsi: ${mm}_srav_${s}($0, $1)

  f16:
    widened: ${f32:mm}_cvtph_ps($0)
    narrowed: ${f32:mm}_cvtps_ph($0, _MM_FROUND_TO_NEAREST_INT)
