// e^x = 2^n e^r, where a product with 2^n is one instruction. With n rounded down, e^r is at
// least 1, so 2^n overflows only where the result does.
func.func @exp_by_scaling(%x: f32) -> f32 attributes {ir.row = "scaled arith.mulf"} {
  %exp_min = arith.constant -176.0 : f32
  %exp_max = arith.constant 100.0 : f32
  %log2_e = arith.constant 1.44269502 : f32
  %minus_ln2 = arith.constant -0.693147182 : f32
  %ln2_excess = arith.constant 1.90465421e-9 : f32
  %above = arith.maximumf %x, %exp_min : f32
  %clamped = arith.minimumf %above, %exp_max : f32
  %twos = arith.mulf %clamped, %log2_e : f32
  %n = math.floor %twos : f32
  %rough = math.fma %n, %minus_ln2, %clamped : f32
  %r = math.fma %n, %ln2_excess, %rough : f32
  %exp_c0 = arith.constant 1.00000000e+00 : f32
  %exp_c1 = arith.constant 1.00000596e+00 : f32
  %exp_c2 = arith.constant 4.99870867e-01 : f32
  %exp_c3 = arith.constant 1.67554647e-01 : f32
  %exp_c4 = arith.constant 3.90632898e-02 : f32
  %exp_c5 = arith.constant 1.16688712e-02 : f32
  %0 = math.fma %exp_c5, %r, %exp_c4 : f32
  %1 = math.fma %0, %r, %exp_c3 : f32
  %2 = math.fma %1, %r, %exp_c2 : f32
  %3 = math.fma %2, %r, %exp_c1 : f32
  %p = math.fma %3, %r, %exp_c0 : f32
  %scale = math.exp2 %n : f32
  %y = arith.mulf %p, %scale : f32
  return %y : f32
}

// e^x = (2^n e^(r/2))^2. This 2^n always fits the exponent field, and the last product overflows
// or rounds to a denormal by itself. At the lower limit the field is 0.
func.func @exp(%x: f32) -> f32 {
  %exp_min = arith.constant -176.0 : f32
  %exp_max = arith.constant 100.0 : f32
  %log4_e = arith.constant 0.72134751 : f32
  %minus_ln4 = arith.constant -1.38629150390625 : f32 // 16 bits, so that n times it is exact
  %minus_ln4_rest = arith.constant -2.85721353e-6 : f32
  %rounder = arith.constant 12583039.0 : f32 // 1.5 * 2^23 + 127 leaves n + 127 in the low bits
  %fraction_bits = arith.constant 23 : i32
  %above = arith.maximumf %x, %exp_min : f32
  %clamped = arith.minimumf %above, %exp_max : f32
  %rounded = math.fma %clamped, %log4_e, %rounder : f32
  %n = arith.subf %rounded, %rounder : f32
  %rough = math.fma %n, %minus_ln4, %clamped : f32
  %r = math.fma %n, %minus_ln4_rest, %rough : f32
  %half_exp_c0 = arith.constant 1.00000000e+00 : f32
  %half_exp_c1 = arith.constant 5.00000000e-01 : f32
  %half_exp_c2 = arith.constant 1.24999985e-01 : f32
  %half_exp_c3 = arith.constant 2.08331533e-02 : f32
  %half_exp_c4 = arith.constant 2.60426803e-03 : f32
  %half_exp_c5 = arith.constant 2.61516398e-04 : f32
  %half_exp_c6 = arith.constant 2.15915425e-05 : f32
  %0 = math.fma %half_exp_c6, %r, %half_exp_c5 : f32
  %1 = math.fma %0, %r, %half_exp_c4 : f32
  %2 = math.fma %1, %r, %half_exp_c3 : f32
  %3 = math.fma %2, %r, %half_exp_c2 : f32
  %4 = math.fma %3, %r, %half_exp_c1 : f32
  %p = math.fma %4, %r, %half_exp_c0 : f32
  %bits = arith.bitcast %rounded : f32 to i32
  %field = arith.shli %bits, %fraction_bits : i32
  %scale = arith.bitcast %field : i32 to f32
  %root = arith.mulf %p, %scale : f32
  %y = arith.mulf %root, %root : f32
  return %y : f32
}
