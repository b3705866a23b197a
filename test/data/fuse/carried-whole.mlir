// Every loop carries the whole result, the reduction's too, as after MLIR's tiling.
func.func @dense(%x: tensor<10x9xf32>, %w: tensor<9x6xf32>) -> tensor<10x6xf32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %c9 = arith.constant 9 : index
  %c10 = arith.constant 10 : index
  %start = arith.constant 3.0 : f32
  %empty = tensor.empty() : tensor<10x6xf32>
  %init = linalg.fill ins(%start : f32) outs(%empty : tensor<10x6xf32>) -> tensor<10x6xf32>
  %product = scf.for %i = %c0 to %c10 step %c4 iter_args(%rows = %init) -> tensor<10x6xf32> {
    %height = affine.min affine_map<(i) -> (4, 10 - i)>(%i)
    %summed = scf.for %k = %c0 to %c9 step %c3 iter_args(%sums = %rows) -> tensor<10x6xf32> {
      %swept = scf.for %j = %c0 to %c6 step %c3 iter_args(%out = %sums) -> tensor<10x6xf32> {
        %a = tensor.extract_slice %x[%i, %k] [%height, 3] [1, 1] : tensor<10x9xf32> to tensor<?x3xf32>
        %b = tensor.extract_slice %w[%k, %j] [3, 3] [1, 1] : tensor<9x6xf32> to tensor<3x3xf32>
        %c = tensor.extract_slice %out[%i, %j] [%height, 3] [1, 1] : tensor<10x6xf32> to tensor<?x3xf32>
        %tile = linalg.matmul ins(%a, %b : tensor<?x3xf32>, tensor<3x3xf32>) outs(%c : tensor<?x3xf32>) -> tensor<?x3xf32>
        %next = tensor.insert_slice %tile into %out[%i, %j] [%height, 3] [1, 1] : tensor<?x3xf32> into tensor<10x6xf32>
        scf.yield %next : tensor<10x6xf32>
      }
      scf.yield %swept : tensor<10x6xf32>
    }
    scf.yield %summed : tensor<10x6xf32>
  }
  %square = linalg.square ins(%product : tensor<10x6xf32>) outs(%empty : tensor<10x6xf32>) -> tensor<10x6xf32>
  return %square : tensor<10x6xf32>
}
