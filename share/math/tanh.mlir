// With x = n ln(2)/2 + r, s = 2^n and t = tanh(r), the addition formula gives
// tanh(x) = ((s + 1) t + (s - 1)) / ((s - 1) t + (s + 1)).
func.func @tanh(%x: f32) -> f32 {
  %tanh_min = arith.constant -10.0 : f32
  %tanh_max = arith.constant 10.0 : f32
  %twice_log2_e = arith.constant 2.88539004 : f32
  %minus_half_ln2 = arith.constant -0.346573591 : f32
  %rounder = arith.constant 12583039.0 : f32 // 1.5 * 2^23 + 127 leaves n + 127 in the low bits
  %one = arith.constant 1.0 : f32
  %fraction_bits = arith.constant 23 : i32
  %above = arith.maximumf %x, %tanh_min : f32
  %clamped = arith.minimumf %above, %tanh_max : f32
  %rounded = math.fma %clamped, %twice_log2_e, %rounder : f32
  %n = arith.subf %rounded, %rounder : f32
  %r = math.fma %n, %minus_half_ln2, %clamped : f32
  %square = arith.mulf %r, %r : f32
  %tanh_c0 = arith.constant 1.00000000e+00 : f32
  %tanh_c1 = arith.constant -3.33312750e-01 : f32
  %tanh_c2 = arith.constant 1.31107777e-01 : f32
  %0 = math.fma %tanh_c2, %square, %tanh_c1 : f32
  %p = math.fma %0, %square, %tanh_c0 : f32
  %t = arith.mulf %p, %r : f32
  %bits = arith.bitcast %rounded : f32 to i32
  %field = arith.shli %bits, %fraction_bits : i32
  %scale = arith.bitcast %field : i32 to f32
  %more = arith.addf %scale, %one : f32
  %lack = arith.subf %one, %scale : f32
  %less = arith.negf %lack : f32 // -0 for n = 0, which keeps the sign of a zero
  %top = math.fma %more, %t, %less : f32
  %bottom = math.fma %less, %t, %more : f32
  %y = arith.divf %top, %bottom : f32
  return %y : f32
}
