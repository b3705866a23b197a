func.func @log2(%x: f32) -> f32 {
  %log2_e = arith.constant 1.44269502 : f32
  %e, %l = call @log_parts(%x) : (f32) -> (f32, f32)
  %y = math.fma %l, %log2_e, %e : f32
  return %y : f32
}

func.func private @log_parts(f32) -> (f32, f32)
