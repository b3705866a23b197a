// log2(x) as a sum of two floats, to about 30 bits. With s = f / (2 + f) and k = 2 / ln(2),
// log2(1 + f) = s w for w = k + s^2 p(s^2).
func.func @long_log2(%x: f32) -> (f32, f32) {
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %minus_two = arith.constant -2.0 : f32
  %k = arith.constant 2.88539004 : f32
  %k_rest = arith.constant 3.85192598e-8 : f32
  %e, %f = call @split(%x) : (f32) -> (f32, f32)
  %divisor = arith.addf %f, %two : f32
  %inverse = arith.divf %one, %divisor : f32
  %s = arith.mulf %f, %inverse : f32
  %remainder = math.fma %s, %minus_two, %f : f32
  %overshoot = call @product_less(%s, %f, %remainder) : (f32, f32, f32) -> f32
  %s_excess = arith.mulf %overshoot, %inverse : f32

  %square = arith.mulf %s, %s : f32
  %atanh_c0 = arith.constant 9.61796701e-01 : f32
  %atanh_c1 = arith.constant 5.77078819e-01 : f32
  %atanh_c2 = arith.constant 4.11927372e-01 : f32
  %atanh_c3 = arith.constant 3.36485773e-01 : f32
  %0 = math.fma %atanh_c3, %square, %atanh_c2 : f32
  %1 = math.fma %0, %square, %atanh_c1 : f32
  %p = math.fma %1, %square, %atanh_c0 : f32
  %w = math.fma %square, %p, %k : f32
  %minus_kept = arith.subf %k, %w : f32
  %dropped = math.fma %square, %p, %minus_kept : f32
  %w_rest = arith.addf %dropped, %k_rest : f32

  %l = arith.mulf %s, %w : f32
  %l_error = call @product_less(%s, %w, %l) : (f32, f32, f32) -> f32
  %l_more = math.fma %s, %w_rest, %l_error : f32
  %slope = math.fma %square, %k, %k : f32
  %minus_slope = arith.negf %slope : f32
  %l_rest = math.fma %s_excess, %minus_slope, %l_more : f32

  %high = arith.addf %e, %l : f32
  %minus_added = arith.subf %e, %high : f32
  %sum_error = arith.addf %minus_added, %l : f32
  %low = arith.addf %sum_error, %l_rest : f32
  return %high, %low : f32, f32
}

func.func private @split(f32) -> (f32, f32)
func.func private @product_less(f32, f32, f32) -> f32
