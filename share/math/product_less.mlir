// a b - c, where c is so close to the product that the product's rounding error matters.
func.func @product_less_fused(%a: f32, %b: f32, %c: f32) -> f32 attributes {ir.fused} {
  %minus_c = arith.negf %c : f32
  %excess = math.fma %a, %b, %minus_c : f32
  return %excess : f32
}

// Halves of 12 bits have exact products.
func.func @product_less(%a: f32, %b: f32, %c: f32) -> f32 {
  %top_half = arith.constant -4096 : i32
  %a_bits = arith.bitcast %a : f32 to i32
  %a_top = arith.andi %a_bits, %top_half : i32
  %a_high = arith.bitcast %a_top : i32 to f32
  %a_low = arith.subf %a, %a_high : f32
  %b_bits = arith.bitcast %b : f32 to i32
  %b_top = arith.andi %b_bits, %top_half : i32
  %b_high = arith.bitcast %b_top : i32 to f32
  %b_low = arith.subf %b, %b_high : f32
  %0 = arith.mulf %a_high, %b_high : f32
  %1 = arith.subf %0, %c : f32
  %2 = math.fma %a_high, %b_low, %1 : f32
  %3 = math.fma %a_low, %b_high, %2 : f32
  %excess = math.fma %a_low, %b_low, %3 : f32
  return %excess : f32
}
