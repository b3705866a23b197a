// The sum of a vector.
func.func @sum(%x: tensor<1000xf32>) -> tensor<f32> {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %total = linalg.reduce { arith.addf } ins(%x : tensor<1000xf32>) outs(%zero : tensor<f32>) dimensions = [0]
  return %total : tensor<f32>
}
