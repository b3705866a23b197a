func.func @old(%x: f32, %n: i32, %i: index, %a: tensor<3x5xf32>, %b: tensor<3x4xf32>, %c: tensor<5x4xf32>, %d: tensor<2x3x3xf32>, %e: tensor<3x4xi8>, %m: memref<6xf32>, %tiles: tensor<2x4x2xf32>) {
  %0 = vector.splat %x : vector<4xf32>
  %1 = vector.extractelement %0[%n : i32] : vector<4xf32>
  %2 = vector.insertelement %x, %0[%i : index] : vector<4xf32>
  %3 = vector.splat %x : vector<f32>
  %4 = vector.extractelement %3[] : vector<f32>
  %5 = vector.extract %0[1] : vector<4xf32>
  %6 = arith.maxf %x, %x : f32
  %7 = linalg.matmul_transpose_a {note = "kept"} ins(%a, %b : tensor<3x5xf32>, tensor<3x4xf32>) outs(%c : tensor<5x4xf32>) -> tensor<5x4xf32>
  %8 = linalg.matmul_transpose_b ins(%b, %c : tensor<3x4xf32>, tensor<5x4xf32>) outs(%a : tensor<3x5xf32>) -> tensor<3x5xf32>
  %9 = linalg.batch_matmul_transpose_a ins(%d, %d : tensor<2x3x3xf32>, tensor<2x3x3xf32>) outs(%d : tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
  %10 = linalg.batch_matmul_transpose_b ins(%d, %d : tensor<2x3x3xf32>, tensor<2x3x3xf32>) outs(%d : tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
  %11 = linalg.elemwise_unary ins(%a : tensor<3x5xf32>) outs(%a : tensor<3x5xf32>) -> tensor<3x5xf32>
  linalg.elemwise_binary {fun = #linalg.binary_fn<mul>} ins(%m, %m : memref<6xf32>, memref<6xf32>) outs(%m : memref<6xf32>)
  %12 = linalg.elemwise_binary {cast = #linalg.type_fn<cast_unsigned>, fun = #linalg.binary_fn<max_signed>} ins(%e, %x : tensor<3x4xi8>, f32) outs(%b : tensor<3x4xf32>) -> tensor<3x4xf32>
  %13 = linalg.map ins(%b : tensor<3x4xf32>) outs(%b : tensor<3x4xf32>) (%in: f32) {
    linalg.yield %x : f32
  }
  %14 = tensor.pack %b padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [2] into %tiles : tensor<3x4xf32> -> tensor<2x4x2xf32>
  %15 = tensor.unpack %tiles inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<2x4x2xf32> -> tensor<3x4xf32>
  %16 = tensor.expand_shape %b [[0], [1, 2]] : tensor<3x4xf32> into tensor<3x2x2xf32>
  %17 = memref.expand_shape %m [[0, 1]] : memref<6xf32> into memref<2x3xf32>
  return
}
