// erf(x) = 3w - 4w^3 for w = sin(asin(erf x) / 3), which is close to an odd polynomial. The cubic
// is flat where it reaches 1, so it hides the polynomial's errors just where they are large.
func.func @erf(%x: f32) -> f32 {
  %erf_min = arith.constant -3.875 : f32
  %erf_max = arith.constant 3.875 : f32
  %three = arith.constant 3.0 : f32
  %minus_four = arith.constant -4.0 : f32
  %above = arith.maximumf %x, %erf_min : f32
  %clamped = arith.minimumf %above, %erf_max : f32
  %square = arith.mulf %clamped, %clamped : f32
  %erf_c0 = arith.constant 3.76126379e-01 : f32
  %erf_c1 = arith.constant -5.44272251e-02 : f32
  %erf_c2 = arith.constant 6.81224372e-03 : f32
  %erf_c3 = arith.constant -6.42297149e-04 : f32
  %erf_c4 = arith.constant 4.61411910e-05 : f32
  %erf_c5 = arith.constant -2.52544874e-06 : f32
  %erf_c6 = arith.constant 1.01278694e-07 : f32
  %erf_c7 = arith.constant -2.65114219e-09 : f32
  %erf_c8 = arith.constant 3.33904258e-11 : f32
  %0 = math.fma %erf_c8, %square, %erf_c7 : f32
  %1 = math.fma %0, %square, %erf_c6 : f32
  %2 = math.fma %1, %square, %erf_c5 : f32
  %3 = math.fma %2, %square, %erf_c4 : f32
  %4 = math.fma %3, %square, %erf_c3 : f32
  %5 = math.fma %4, %square, %erf_c2 : f32
  %6 = math.fma %5, %square, %erf_c1 : f32
  %p = math.fma %6, %square, %erf_c0 : f32
  %w = arith.mulf %p, %clamped : f32
  %w_squared = arith.mulf %w, %w : f32
  %factor = math.fma %w_squared, %minus_four, %three : f32
  %y = arith.mulf %factor, %w : f32
  return %y : f32
}
