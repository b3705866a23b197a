func.func @log(%x: f32) -> f32 {
  %ln2 = arith.constant 0.693147182 : f32
  %e, %l = call @log_parts(%x) : (f32) -> (f32, f32)
  %y = math.fma %e, %ln2, %l : f32
  return %y : f32
}

func.func private @log_parts(f32) -> (f32, f32)
