// One dense layer: relu(x * weights + bias).
#each = affine_map<(row, column) -> (row, column)>
#per_column = affine_map<(row, column) -> (column)>

func.func @dense(%x: tensor<128x256xf32>, %weights: tensor<256x512xf32>, %bias: tensor<512xf32>)
    -> tensor<128x512xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<128x512xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<128x512xf32>) -> tensor<128x512xf32>
  %product = linalg.matmul ins(%x, %weights : tensor<128x256xf32>, tensor<256x512xf32>)
      outs(%zeros : tensor<128x512xf32>) -> tensor<128x512xf32>
  %y = linalg.generic
      {indexing_maps = [#each, #per_column, #each], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : tensor<128x512xf32>, tensor<512xf32>)
      outs(%empty : tensor<128x512xf32>) {
  ^bb0(%sum: f32, %offset: f32, %unused: f32):
    %biased = arith.addf %sum, %offset : f32
    %relu = arith.maximumf %biased, %zero : f32
    linalg.yield %relu : f32
  } -> tensor<128x512xf32>
  return %y : tensor<128x512xf32>
}
