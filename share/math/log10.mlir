// log10(2) is in two parts, so that powers of ten give whole numbers. Both are positive, since e
// may be infinite.
func.func @log10(%x: f32) -> f32 {
  %log10_e = arith.constant 0.434294492 : f32
  %log10_2 = arith.constant 0.301025390625 : f32
  %log10_2_rest = arith.constant 4.60503898e-6 : f32
  %e, %l = call @log_parts(%x) : (f32) -> (f32, f32)
  %rest = arith.mulf %e, %log10_2_rest : f32
  %small = math.fma %l, %log10_e, %rest : f32
  %y = math.fma %e, %log10_2, %small : f32
  return %y : f32
}

func.func private @log_parts(f32) -> (f32, f32)
