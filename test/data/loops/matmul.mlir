func.func @matmul(%a: tensor<10x12xf32>, %b: tensor<12x7xf32>, %c: tensor<10x7xf32>) -> tensor<10x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<10x12xf32>, tensor<12x7xf32>) outs(%c : tensor<10x7xf32>) -> tensor<10x7xf32>
  return %r : tensor<10x7xf32>
}
