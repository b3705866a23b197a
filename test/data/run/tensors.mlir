// Tensor and linalg ops. Updating a tensor never changes one that is still needed.
func.func private @printMemrefI32(tensor<*xi32> {bufferization.access = "read"})
func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

func.func private @show(%t: tensor<?x?xi32>) {
  %any = tensor.cast %t : tensor<?x?xi32> to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %nine = arith.constant 9 : i32
  %grid = tensor.generate %c2, %c3 {
  ^bb0(%i: index, %j: index):
    %n = affine.apply affine_map<(i, j) -> (i * 3 + j)>(%i, %j)
    %element = arith.index_cast %n : index to i32
    tensor.yield %element : i32
  } : tensor<?x?xi32>
  %changed = tensor.insert %nine into %grid[%c1, %c0] : tensor<?x?xi32>
  call @show(%changed) : (tensor<?x?xi32>) -> ()

  %reversed = scf.for %j = %c0 to %c3 step %c1 iter_args(%out = %grid) -> tensor<?x?xi32> {
    %column = tensor.extract_slice %grid[0, %j] [2, 1] [1, 1] : tensor<?x?xi32> to tensor<2xi32>
    %to = arith.subi %c2, %j : index
    %next = tensor.insert_slice %column into %out[0, %to] [2, 1] [1, 1] : tensor<2xi32> into tensor<?x?xi32>
    scf.yield %next : tensor<?x?xi32>
  }
  %padded = tensor.pad %reversed low[0, %c1] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i32
  } : tensor<?x?xi32> to tensor<?x?xi32>
  call @show(%padded) : (tensor<?x?xi32>) -> ()

  %ones = arith.constant dense<1> : tensor<2x4xi32>
  %init = tensor.cast %ones : tensor<2x4xi32> to tensor<?x?xi32>
  %product = linalg.matmul ins(%grid, %padded : tensor<?x?xi32>, tensor<?x?xi32>) outs(%init : tensor<?x?xi32>) -> tensor<?x?xi32>
  call @show(%product) : (tensor<?x?xi32>) -> ()

  %spread = linalg.generic {indexing_maps = [affine_map<(i, j) -> (1 - i, j floordiv 2)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%grid : tensor<?x?xi32>) outs(%init : tensor<?x?xi32>) {
  ^bb0(%in: i32, %out: i32):
    %j = linalg.index 1 : index
    %scale = arith.index_cast %j : index to i32
    %scaled = arith.muli %in, %scale : i32
    %sum = arith.addi %scaled, %out : i32
    linalg.yield %sum : i32
  } -> tensor<?x?xi32>
  call @show(%spread) : (tensor<?x?xi32>) -> ()

  %doubled = scf.forall (%i) in (2) shared_outs(%out = %grid) -> tensor<?x?xi32> {
    %row = tensor.extract_slice %out[%i, 0] [1, 2] [1, 2] : tensor<?x?xi32> to tensor<2xi32>
    %twice = arith.addi %row, %row : tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %twice into %out[%i, 0] [1, 2] [1, 2] : tensor<2xi32> into tensor<?x?xi32>
    }
  }
  call @show(%doubled) : (tensor<?x?xi32>) -> ()

  %fixed = tensor.cast %grid : tensor<?x?xi32> to tensor<2x3xi32>
  %tiles = tensor.empty() : tensor<2x2x2xi32>
  %packed = linalg.pack %fixed padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %tiles : tensor<2x3xi32> -> tensor<2x2x2xi32>
  %any = tensor.cast %packed : tensor<2x2x2xi32> to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  %plain = tensor.empty() : tensor<2x3xi32>
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %plain : tensor<2x2x2xi32> -> tensor<2x3xi32>
  %flat = tensor.collapse_shape %unpacked [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  %tall = tensor.expand_shape %flat [[0, 1]] output_shape [3, 2] : tensor<6xi32> into tensor<3x2xi32>
  %loose = tensor.cast %tall : tensor<3x2xi32> to tensor<?x?xi32>
  call @show(%loose) : (tensor<?x?xi32>) -> ()

  %logits = arith.constant dense<[[0.0, 1000.0], [0.0, 999.0]]> : tensor<2x2xf32>
  %empty = tensor.empty() : tensor<2x2xf32>
  %shares = linalg.softmax dimension(0) ins(%logits : tensor<2x2xf32>) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  %floats = tensor.cast %shares : tensor<2x2xf32> to tensor<*xf32>
  call @printMemrefF32(%floats) : (tensor<*xf32>) -> ()
  return
}
