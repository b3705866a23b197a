// x = 2^e (1 + f) for any x. f is always finite, so e is the logarithm wherever that is not.
func.func @split(%x: f32) -> (f32, f32) {
  // This sum moves the positive normal numbers to the bottom of the signed integers.
  %to_bottom = arith.constant 0x7f800000 : i32
  %last_normal = arith.constant -16777217 : i32
  %bits = arith.bitcast %x : f32 to i32
  %rank = arith.addi %bits, %to_bottom : i32
  %is_rare = arith.cmpi sgt, %rank, %last_normal : i32
  %usual_e, %usual_f = call @split_normal(%x) : (f32) -> (f32, f32)
  %e, %f = scf.if %is_rare -> (f32, f32) {
    %zero = arith.constant 0.0 : f32
    %boost = arith.constant 8388608.0 : f32
    %log2_boost = arith.constant 23.0 : f32
    %minus_infinity = arith.constant 0xFF800000 : f32
    %nan = arith.constant 0x7FC00000 : f32
    %boosted = arith.mulf %x, %boost : f32
    %boosted_e, %denormal_f = func.call @split_normal(%boosted) : (f32) -> (f32, f32)
    %denormal_e = arith.subf %boosted_e, %log2_boost : f32
    %is_small = arith.cmpf olt, %x, %boost : f32
    %is_zero = arith.cmpf oeq, %x, %zero : f32
    %is_negative = arith.cmpf olt, %x, %zero : f32
    %0 = arith.select %is_small, %denormal_e, %x : f32
    %1 = arith.select %is_zero, %minus_infinity, %0 : f32
    %rare_e = arith.select %is_negative, %nan, %1 : f32
    scf.yield %rare_e, %denormal_f : f32, f32
  } else {
    scf.yield %usual_e, %usual_f : f32, f32
  }
  return %e, %f : f32, f32
}

func.func private @split_normal(f32) -> (f32, f32)
