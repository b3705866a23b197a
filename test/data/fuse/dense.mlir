func.func @dense(%x: tensor<10x9xf32>, %w: tensor<9x7xf32>, %y: tensor<10x7xf32>) -> tensor<10x7xf32> {
  %start = arith.constant 3.0 : f32
  %empty = tensor.empty() : tensor<10x7xf32>
  %init = linalg.fill ins(%start : f32) outs(%empty : tensor<10x7xf32>) -> tensor<10x7xf32>
  %product = linalg.matmul ins(%x, %w : tensor<10x9xf32>, tensor<9x7xf32>) outs(%init : tensor<10x7xf32>) -> tensor<10x7xf32>
  %top = linalg.max ins(%product, %y : tensor<10x7xf32>, tensor<10x7xf32>) outs(%empty : tensor<10x7xf32>) -> tensor<10x7xf32>
  return %top : tensor<10x7xf32>
}
