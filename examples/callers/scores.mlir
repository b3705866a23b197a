// A score for each of ten classes, for any number of rows: x * weights + bias.
func.func @scores(%x: tensor<?x20xf32>, %weights: tensor<20x10xf32>, %bias: tensor<10xf32>)
    -> tensor<?x10xf32> {
  %first = arith.constant 0 : index
  %rows = tensor.dim %x, %first : tensor<?x20xf32>
  %empty = tensor.empty(%rows) : tensor<?x10xf32>
  %start = linalg.broadcast ins(%bias : tensor<10xf32>) outs(%empty : tensor<?x10xf32>) dimensions = [0]
  %y = linalg.matmul ins(%x, %weights : tensor<?x20xf32>, tensor<20x10xf32>)
      outs(%start : tensor<?x10xf32>) -> tensor<?x10xf32>
  return %y : tensor<?x10xf32>
}
