// ln(1 + x) = ln(u) + d / u, where u is 1 + x rounded and d is what the rounding dropped.
func.func @log1p(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %minus_one = arith.constant -1.0 : f32
  %u = arith.addf %x, %one : f32
  %kept = arith.subf %u, %one : f32
  %dropped = arith.subf %x, %kept : f32
  %ratio = arith.divf %dropped, %u : f32
  %correction = arith.maxnumf %ratio, %minus_one : f32 // not NaN where u is 0 or infinite
  %rough = call @log(%u) : (f32) -> f32
  %size = arith.addf %rough, %correction : f32
  %y = math.copysign %size, %x : f32
  return %y : f32
}

func.func private @log(f32) -> f32
