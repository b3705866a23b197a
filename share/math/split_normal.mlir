// x = 2^e (1 + f) with 1 + f between sqrt(1/2) and sqrt(2), for a positive normal x.
func.func @split_normal(%x: f32) -> (f32, f32) {
  %root_half_bits = arith.constant 0x3f3504f3 : i32
  %fraction_mask = arith.constant 0x007fffff : i32
  %fraction_bits = arith.constant 23 : i32
  %one = arith.constant 1.0 : f32
  %bits = arith.bitcast %x : f32 to i32
  %offset = arith.subi %bits, %root_half_bits : i32
  %exponent = arith.shrsi %offset, %fraction_bits : i32
  %e = arith.sitofp %exponent : i32 to f32
  %fraction = arith.andi %offset, %fraction_mask : i32
  %mantissa_bits = arith.addi %fraction, %root_half_bits : i32
  %mantissa = arith.bitcast %mantissa_bits : i32 to f32
  %f = arith.subf %mantissa, %one : f32
  return %e, %f : f32, f32
}
