// A layer as a framework writes it: transposed weights, and a batch that the product sees as rows.
#id = affine_map<(b, i, j) -> (b, i, j)>
func.func @linear(%x: tensor<40x2xf32>, %y: tensor<4x10x3xf32>, %c: tensor<40x3xf32>) -> tensor<4x10x3xf32> {
  %weights = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>
  %flat = tensor.empty() : tensor<2x3xf32>
  %turned = linalg.transpose ins(%weights : tensor<3x2xf32>) outs(%flat : tensor<2x3xf32>) permutation = [1, 0]
  %product = linalg.matmul ins(%x, %turned : tensor<40x2xf32>, tensor<2x3xf32>) outs(%c : tensor<40x3xf32>) -> tensor<40x3xf32>
  %batch = tensor.expand_shape %product [[0, 1], [2]] output_shape [4, 10, 3] : tensor<40x3xf32> into tensor<4x10x3xf32>
  %top = linalg.max ins(%batch, %y : tensor<4x10x3xf32>, tensor<4x10x3xf32>) outs(%y : tensor<4x10x3xf32>) -> tensor<4x10x3xf32>
  return %top : tensor<4x10x3xf32>
}
