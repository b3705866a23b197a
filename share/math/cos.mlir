// cos(x) = (-1)^k sin(|x| - n pi) for n = k - 1/2.
func.func @cos(%signed_x: f32) -> f32 {
  %inverse_pi = arith.constant 0.318309873 : f32
  %rounder = arith.constant 12582912.0 : f32 // 1.5 * 2^23 leaves k in the low bits
  %half = arith.constant 0.5 : f32
  %x = math.absf %signed_x : f32
  %turns = math.fma %x, %inverse_pi, %half : f32
  %rounded = arith.addf %turns, %rounder : f32
  %k = arith.subf %rounded, %rounder : f32
  %n = arith.subf %k, %half : f32
  %usual, %is_huge = call @sine_past(%x, %n, %rounded) : (f32, f32, f32) -> (f32, i1)
  %y = scf.if %is_huge -> f32 {
    %from_libm = math.cos %x : f32
    scf.yield %from_libm : f32
  } else {
    scf.yield %usual : f32
  }
  return %y : f32
}

func.func private @sine_past(f32, f32, f32) -> (f32, i1)
