#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @softmax(%x: tensor<10x7xf32>) -> tensor<10x7xf32> {
  %least = arith.constant 0xFF800000 : f32
  %zero = arith.constant 0.0 : f32
  %column = tensor.empty() : tensor<10xf32>
  %empty = tensor.empty() : tensor<10x7xf32>
  %lows = linalg.fill ins(%least : f32) outs(%column : tensor<10xf32>) -> tensor<10xf32>
  %peak = linalg.reduce { arith.maximumf } ins(%x : tensor<10x7xf32>) outs(%lows : tensor<10xf32>) dimensions = [1]
  %power = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x, %peak : tensor<10x7xf32>, tensor<10xf32>) outs(%empty : tensor<10x7xf32>) {
  ^bb0(%a: f32, %top: f32, %out: f32):
    %below = arith.subf %a, %top : f32
    %e = math.exp %below : f32
    linalg.yield %e : f32
  } -> tensor<10x7xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%column : tensor<10xf32>) -> tensor<10xf32>
  %total = linalg.reduce { arith.addf } ins(%power : tensor<10x7xf32>) outs(%zeros : tensor<10xf32>) dimensions = [1]
  %kept = tensor.expand_shape %total [[0, 1]] output_shape [10, 1] : tensor<10xf32> into tensor<10x1xf32>
  %share = linalg.generic {indexing_maps = [#all, affine_map<(i, j) -> (i, 0)>, #all], iterator_types = ["parallel", "parallel"]}
      ins(%power, %kept : tensor<10x7xf32>, tensor<10x1xf32>) outs(%empty : tensor<10x7xf32>) {
  ^bb0(%a: f32, %sum: f32, %out: f32):
    %q = arith.divf %a, %sum : f32
    linalg.yield %q : f32
  } -> tensor<10x7xf32>
  return %share : tensor<10x7xf32>
}
