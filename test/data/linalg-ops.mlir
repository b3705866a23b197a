func.func @bodies(%a: tensor<3x5xf32>, %v: tensor<3xf32>, %at: tensor<3xindex>, %m: memref<3xf32>, %x: f32) {
  %best, %where = linalg.generic {doc = "argmax", indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} ins(%a : tensor<3x5xf32>) outs(%v, %at : tensor<3xf32>, tensor<3xindex>) attrs = {ir.tag = "top"} {
  ^bb0(%next: f32, %most: f32, %position: index):
    %j = linalg.index 1 : index
    linalg.yield %next, %j : f32, index
  } -> (tensor<3xf32>, tensor<3xindex>)
  linalg.generic {indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%x : f32) outs(%m : memref<3xf32>) {
  ^bb0(%value: f32, %old: f32):
    linalg.yield %value : f32
  }
  %difference = linalg.map { arith.subf {fastmath = #arith.fastmath<fast>} } ins(%v, %best : tensor<3xf32>, tensor<3xf32>) outs(%v : tensor<3xf32>)
  linalg.map outs(%m : memref<3xf32>) (%unused: f32) {
    linalg.yield %x : f32
  }
  %rest = linalg.reduce { arith.subf } ins(%a : tensor<3x5xf32>) outs(%v : tensor<3xf32>) dimensions = [1] {ir.tag = "rest"}
  return
}
func.func @no_bodies(%a: tensor<3x5xf32>, %b: tensor<5x3xf32>, %c: tensor<3x3xf32>, %v: tensor<5xf32>, %bytes: tensor<3x3xi8>, %m: memref<3xf32>, %x: f32, %image: tensor<1x7x1xf32>, %filter: tensor<2x1x1xf32>, %features: tensor<1x3x1xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<3xf32>)
  %plain = linalg.matmul ins(%a, %b : tensor<3x5xf32>, tensor<5x3xf32>) outs(%c : tensor<3x3xf32>) {ir.tag = "late"} -> tensor<3x3xf32>
  %unsigned = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes, %bytes : tensor<3x3xi8>, tensor<3x3xi8>) outs(%c : tensor<3x3xf32>) -> tensor<3x3xf32>
  %remapped = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (m, n)>] ins(%b, %v : tensor<5x3xf32>, tensor<5xf32>) outs(%c : tensor<3x3xf32>) -> tensor<3x3xf32>
  %gram = linalg.contract indexing_maps = [affine_map<(k, m, n) -> (m, k)>, affine_map<(k, m, n) -> (n, k)>, affine_map<(k, m, n) -> (m, n)>] ins(%a, %a : tensor<3x5xf32>, tensor<3x5xf32>) outs(%c : tensor<3x3xf32>) -> tensor<3x3xf32>
  %strided = linalg.conv_1d_nwc_wcf {dilations = dense<2> : tensor<1xi64>, strides = dense<2> : vector<1xi64>} ins(%image, %filter : tensor<1x7x1xf32>, tensor<2x1x1xf32>) outs(%features : tensor<1x3x1xf32>) -> tensor<1x3x1xf32>
  %scaled = linalg.mul ins(%a, %x : tensor<3x5xf32>, f32) outs(%a : tensor<3x5xf32>) -> tensor<3x5xf32>
  %grown = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%a : tensor<3x5xf32>) outs(%a : tensor<3x5xf32>) -> tensor<3x5xf32>
  %biased = linalg.elementwise kind=#linalg.elementwise_kind<add> indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>] ins(%b, %v : tensor<5x3xf32>, tensor<5xf32>) outs(%a : tensor<3x5xf32>) -> tensor<3x5xf32>
  %rows = linalg.broadcast ins(%v : tensor<5xf32>) outs(%a : tensor<3x5xf32>) dimensions = [0]
  %flipped = linalg.transpose ins(%a : tensor<3x5xf32>) outs(%b : tensor<5x3xf32>) permutation = [1, 0] {ir.tag = "flip"}
  return
}
func.func @composites(%a: tensor<3x5xf32>, %tiles: tensor<2x3x4xf32>, %any: tensor<?x5x?xf32>, %x: f32, %n: index) {
  %weights = linalg.softmax dimension(1) ins(%a : tensor<3x5xf32>) outs(%a : tensor<3x5xf32>) -> tensor<3x5xf32>
  %packed = linalg.pack %a padding_value(%x : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [4] into %tiles : tensor<3x5xf32> -> tensor<2x3x4xf32>
  %plain = linalg.unpack %any inner_dims_pos = [0] inner_tiles = [%n] into %a : tensor<?x5x?xf32> -> tensor<3x5xf32>
  return
}
