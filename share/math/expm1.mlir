// e^x - 1 = 2 (s (e^r - 1) + (s - 1/2)), where s = 2^(n-1) is finite even if 2^n is not.
func.func @expm1(%x: f32) -> f32 {
  %expm1_min = arith.constant -20.0 : f32
  %expm1_max = arith.constant 89.0 : f32
  %log2_e = arith.constant 1.44269502 : f32
  %minus_ln2 = arith.constant -0.693145751953125 : f32 // 16 bits, so that n times it is exact
  %minus_ln2_rest = arith.constant -1.42860677e-6 : f32
  %rounder = arith.constant 12583038.0 : f32 // 1.5 * 2^23 + 126 leaves n + 126 in the low bits
  %half = arith.constant 0.5 : f32
  %fraction_bits = arith.constant 23 : i32
  %above = arith.maximumf %x, %expm1_min : f32
  %clamped = arith.minimumf %above, %expm1_max : f32
  %rounded = math.fma %clamped, %log2_e, %rounder : f32
  %n = arith.subf %rounded, %rounder : f32
  %rough = math.fma %n, %minus_ln2, %clamped : f32
  %r = math.fma %n, %minus_ln2_rest, %rough : f32
  %expm1_c0 = arith.constant 5.00000000e-01 : f32
  %expm1_c1 = arith.constant 1.66665450e-01 : f32
  %expm1_c2 = arith.constant 4.16664034e-02 : f32
  %expm1_c3 = arith.constant 8.36638641e-03 : f32
  %expm1_c4 = arith.constant 1.39406754e-03 : f32
  %0 = math.fma %expm1_c4, %r, %expm1_c3 : f32
  %1 = math.fma %0, %r, %expm1_c2 : f32
  %2 = math.fma %1, %r, %expm1_c1 : f32
  %p = math.fma %2, %r, %expm1_c0 : f32
  %square = arith.mulf %r, %r : f32
  %growth = math.fma %p, %square, %r : f32
  %bits = arith.bitcast %rounded : f32 to i32
  %field = arith.shli %bits, %fraction_bits : i32
  %scale = arith.bitcast %field : i32 to f32
  %base = arith.subf %scale, %half : f32
  %halved = math.fma %scale, %growth, %base : f32
  %size = arith.addf %halved, %halved : f32
  %y = math.copysign %size, %x : f32
  return %y : f32
}
