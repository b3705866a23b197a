// sin(x) = (-1)^n sin(x - n pi).
func.func @sin(%x: f32) -> f32 {
  %inverse_pi = arith.constant 0.318309873 : f32
  %rounder = arith.constant 12582912.0 : f32 // 1.5 * 2^23 leaves n in the low bits
  %rounded = math.fma %x, %inverse_pi, %rounder : f32
  %n = arith.subf %rounded, %rounder : f32
  %usual, %is_huge = call @sine_past(%x, %n, %rounded) : (f32, f32, f32) -> (f32, i1)
  %y = scf.if %is_huge -> f32 {
    %from_libm = math.sin %x : f32
    scf.yield %from_libm : f32
  } else {
    scf.yield %usual : f32
  }
  return %y : f32
}

func.func private @sine_past(f32, f32, f32) -> (f32, i1)
