// e and l such that ln(x) = e ln(2) + l.
func.func @log_parts(%x: f32) -> (f32, f32) {
  %e, %f = call @split(%x) : (f32) -> (f32, f32)
  %log_c0 = arith.constant -4.99999911e-01 : f32
  %log_c1 = arith.constant 3.33339453e-01 : f32
  %log_c2 = arith.constant -2.50017762e-01 : f32
  %log_c3 = arith.constant 1.99622706e-01 : f32
  %log_c4 = arith.constant -1.65703699e-01 : f32
  %log_c5 = arith.constant 1.49158835e-01 : f32
  %log_c6 = arith.constant -1.43067941e-01 : f32
  %log_c7 = arith.constant 8.73913169e-02 : f32
  %0 = math.fma %log_c7, %f, %log_c6 : f32
  %1 = math.fma %0, %f, %log_c5 : f32
  %2 = math.fma %1, %f, %log_c4 : f32
  %3 = math.fma %2, %f, %log_c3 : f32
  %4 = math.fma %3, %f, %log_c2 : f32
  %5 = math.fma %4, %f, %log_c1 : f32
  %p = math.fma %5, %f, %log_c0 : f32
  %square = arith.mulf %f, %f : f32
  %l = math.fma %p, %square, %f : f32
  return %e, %l : f32, f32
}

func.func private @split(f32) -> (f32, f32)
