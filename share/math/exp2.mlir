func.func @exp2(%x: f32) -> f32 {
  %nothing = arith.constant -0.0 : f32
  %y = call @two_to(%x, %nothing) : (f32, f32) -> f32
  return %y : f32
}

func.func private @two_to(f32, f32) -> f32
