// x - n pi for a whole or half-whole n, and the size of x up to which that is accurate.
// Each part of pi is rounded down, which keeps the sign of a zero.
func.func @less_pis_fused(%x: f32, %n: f32) -> (f32, f32) attributes {ir.fused} {
  %trig_limit = arith.constant 131072.0 : f32
  %minus_pi_0 = arith.constant -3.14159250e+00 : f32
  %minus_pi_1 = arith.constant -1.50995788e-07 : f32
  %minus_pi_2 = arith.constant -1.07806051e-14 : f32
  %0 = math.fma %n, %minus_pi_0, %x : f32
  %1 = math.fma %n, %minus_pi_1, %0 : f32
  %r = math.fma %n, %minus_pi_2, %1 : f32
  return %r, %trig_limit : f32, f32
}

// All parts but the last have 11 bits, so that their products with n are exact.
func.func @less_pis(%x: f32, %n: f32) -> (f32, f32) {
  %trig_limit = arith.constant 8192.0 : f32
  %minus_pi_0 = arith.constant -3.14062500e+00 : f32
  %minus_pi_1 = arith.constant -9.67502594e-04 : f32
  %minus_pi_2 = arith.constant -1.50990672e-07 : f32
  %minus_pi_3 = arith.constant -5.12656584e-12 : f32
  %minus_pi_4 = arith.constant -1.22464672e-16 : f32
  %0 = math.fma %n, %minus_pi_0, %x : f32
  %1 = math.fma %n, %minus_pi_1, %0 : f32
  %2 = math.fma %n, %minus_pi_2, %1 : f32
  %3 = math.fma %n, %minus_pi_3, %2 : f32
  %r = math.fma %n, %minus_pi_4, %3 : f32
  return %r, %trig_limit : f32, f32
}
