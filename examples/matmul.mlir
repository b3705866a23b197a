// A matrix product whose sizes divide nothing.
func.func @matmul(%a: tensor<250x129xf32>, %b: tensor<129x387xf32>) -> tensor<250x387xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<250x387xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<250x387xf32>) -> tensor<250x387xf32>
  %c = linalg.matmul ins(%a, %b : tensor<250x129xf32>, tensor<129x387xf32>)
      outs(%zeros : tensor<250x387xf32>) -> tensor<250x387xf32>
  return %c : tensor<250x387xf32>
}
