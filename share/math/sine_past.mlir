// sin(x - n pi), negated if the last bit of `rounded` is set; and whether x is too large for this.
func.func @sine_past(%x: f32, %n: f32, %rounded: f32) -> (f32, i1) {
  %one = arith.constant 1.0 : f32
  %minus_one = arith.constant -1.0 : f32
  %sign_bit = arith.constant 31 : i32
  %r, %limit = call @less_pis(%x, %n) : (f32, f32) -> (f32, f32)
  %square = arith.mulf %r, %r : f32
  %sin_c0 = arith.constant 1.00000000e+00 : f32
  %sin_c1 = arith.constant -1.66666582e-01 : f32
  %sin_c2 = arith.constant 8.33303016e-03 : f32
  %sin_c3 = arith.constant -1.98068417e-04 : f32
  %sin_c4 = arith.constant 2.59946614e-06 : f32
  %0 = math.fma %sin_c4, %square, %sin_c3 : f32
  %1 = math.fma %0, %square, %sin_c2 : f32
  %2 = math.fma %1, %square, %sin_c1 : f32
  %p = math.fma %2, %square, %sin_c0 : f32
  %sine = arith.mulf %p, %r : f32
  %above = arith.maximumf %sine, %minus_one : f32
  %clamped = arith.minimumf %above, %one : f32
  %turns = arith.bitcast %rounded : f32 to i32
  %sign = arith.shli %turns, %sign_bit : i32
  %bits = arith.bitcast %clamped : f32 to i32
  %signed = arith.xori %bits, %sign : i32
  %y = arith.bitcast %signed : i32 to f32
  %size = math.absf %x : f32
  %is_huge = arith.cmpf ogt, %size, %limit : f32
  return %y, %is_huge : f32, i1
}

func.func private @less_pis(f32, f32) -> (f32, f32)
