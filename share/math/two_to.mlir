// 2^(high + low) for a small low part. 2^n is applied in two halves, each a normal number.
func.func @two_to(%high: f32, %low: f32) -> f32 {
  %exp2_min = arith.constant -200.0 : f32
  %exp2_max = arith.constant 200.0 : f32
  %rounder = arith.constant 12583166.0 : f32 // 1.5 * 2^23 + 254 leaves n + 254 in the low bits
  %one_bit = arith.constant 1 : i32
  %fraction_bits = arith.constant 23 : i32
  %above = arith.maximumf %high, %exp2_min : f32
  %clamped = arith.minimumf %above, %exp2_max : f32
  %rounded = arith.addf %clamped, %rounder : f32
  %n = arith.subf %rounded, %rounder : f32
  %rough = arith.subf %clamped, %n : f32
  %r = arith.addf %rough, %low : f32
  %exp2_c0 = arith.constant 1.00000000e+00 : f32
  %exp2_c1 = arith.constant 6.93147182e-01 : f32
  %exp2_c2 = arith.constant 2.40226477e-01 : f32
  %exp2_c3 = arith.constant 5.55035993e-02 : f32
  %exp2_c4 = arith.constant 9.61850584e-03 : f32
  %exp2_c5 = arith.constant 1.33907946e-03 : f32
  %exp2_c6 = arith.constant 1.53263652e-04 : f32
  %0 = math.fma %exp2_c6, %r, %exp2_c5 : f32
  %1 = math.fma %0, %r, %exp2_c4 : f32
  %2 = math.fma %1, %r, %exp2_c3 : f32
  %3 = math.fma %2, %r, %exp2_c2 : f32
  %4 = math.fma %3, %r, %exp2_c1 : f32
  %p = math.fma %4, %r, %exp2_c0 : f32
  %bits = arith.bitcast %rounded : f32 to i32
  %half = arith.shrui %bits, %one_bit : i32
  %rest = arith.subi %bits, %half : i32
  %half_field = arith.shli %half, %fraction_bits : i32
  %rest_field = arith.shli %rest, %fraction_bits : i32
  %half_scale = arith.bitcast %half_field : i32 to f32
  %rest_scale = arith.bitcast %rest_field : i32 to f32
  %halfway = arith.mulf %p, %half_scale : f32
  %y = arith.mulf %halfway, %rest_scale : f32
  return %y : f32
}
