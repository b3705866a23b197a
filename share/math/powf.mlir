// |x|^y = 2^(y log2 |x|), and then C's rules for the sign and for what that leaves as NaN.
func.func @powf(%x: f32, %y: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %exp2_max = arith.constant 200.0 : f32
  %size = math.absf %x : f32
  %log_high, %log_low = call @long_log2(%size) : (f32) -> (f32, f32)
  %high = arith.mulf %y, %log_high : f32
  %error = call @product_less(%y, %log_high, %high) : (f32, f32, f32) -> f32
  %rest = math.fma %y, %log_low, %error : f32
  %reach = math.absf %high : f32
  %is_in_range = arith.cmpf olt, %reach, %exp2_max : f32
  %low = arith.select %is_in_range, %rest, %zero : f32
  %usual = call @two_to(%high, %low) : (f32, f32) -> f32

  %is_not_positive = arith.cmpf ole, %x, %zero : f32
  %is_nan = math.isnan %high : f32
  %is_rare = arith.ori %is_not_positive, %is_nan : i1
  %power = scf.if %is_rare -> f32 {
    %one = arith.constant 1.0 : f32
    %half = arith.constant 0.5 : f32
    %minus_infinity = arith.constant 0xFF800000 : f32
    %nan = arith.constant 0x7FC00000 : f32
    %whole_y = math.trunc %y : f32
    %is_whole = arith.cmpf oeq, %whole_y, %y : f32
    %half_y = arith.mulf %y, %half : f32
    %whole_half = math.trunc %half_y : f32
    %is_not_even = arith.cmpf one, %whole_half, %half_y : f32
    %signed = math.copysign %usual, %x : f32
    %of_whole = arith.select %is_not_even, %signed, %usual : f32
    %is_negative = arith.cmpf olt, %x, %zero : f32
    %is_bounded = arith.cmpf ogt, %x, %minus_infinity : f32
    %has_no_root = arith.andi %is_negative, %is_bounded : i1
    %of_fraction = arith.select %has_no_root, %nan, %usual : f32
    %general = arith.select %is_whole, %of_whole, %of_fraction : f32

    %is_zeroth = arith.cmpf oeq, %y, %zero : f32
    %is_of_one = arith.cmpf oeq, %x, %one : f32
    %is_unit = arith.cmpf oeq, %size, %one : f32
    %is_endless = math.isinf %y : f32
    %is_endless_unit = arith.andi %is_unit, %is_endless : i1
    %is_trivial = arith.ori %is_zeroth, %is_of_one : i1
    %gives_one = arith.ori %is_trivial, %is_endless_unit : i1
    %rare = arith.select %gives_one, %one, %general : f32
    scf.yield %rare : f32
  } else {
    scf.yield %usual : f32
  }
  return %power : f32
}

func.func private @long_log2(f32) -> (f32, f32)
func.func private @product_less(f32, f32, f32) -> f32
func.func private @two_to(f32, f32) -> f32
