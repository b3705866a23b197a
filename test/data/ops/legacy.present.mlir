module {
  func.func @old(%x: f32, %n: i32, %i: index, %a: tensor<3x5xf32>, %b: tensor<3x4xf32>, %c: tensor<5x4xf32>, %d: tensor<2x3x3xf32>, %e: tensor<3x4xi8>, %m: memref<6xf32>, %tiles: tensor<2x4x2xf32>) {
    %0 = vector.broadcast %x : f32 to vector<4xf32>
    %1 = arith.index_castui %n : i32 to index
    %2 = vector.extract %0[%1] : f32 from vector<4xf32>
    %3 = vector.insert %x, %0 [%i] : f32 into vector<4xf32>
    %4 = vector.broadcast %x : f32 to vector<f32>
    %5 = vector.extract %4[] : f32 from vector<f32>
    %6 = vector.extract %0[1] : f32 from vector<4xf32>
    %7 = arith.maximumf %x, %x : f32
    %8 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {note = "kept"} ins(%a, %b : tensor<3x5xf32>, tensor<3x4xf32>) outs(%c : tensor<5x4xf32>) -> tensor<5x4xf32>
    %9 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%b, %c : tensor<3x4xf32>, tensor<5x4xf32>) outs(%a : tensor<3x5xf32>) -> tensor<3x5xf32>
    %10 = linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>] ins(%d, %d : tensor<2x3x3xf32>, tensor<2x3x3xf32>) outs(%d : tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
    %11 = linalg.batch_matmul indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>] ins(%d, %d : tensor<2x3x3xf32>, tensor<2x3x3xf32>) outs(%d : tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
    %12 = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%a : tensor<3x5xf32>) outs(%a : tensor<3x5xf32>) -> tensor<3x5xf32>
    linalg.elementwise kind=#linalg.elementwise_kind<mul> ins(%m, %m : memref<6xf32>, memref<6xf32>) outs(%m : memref<6xf32>)
    %13 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%e, %x : tensor<3x4xi8>, f32) outs(%b : tensor<3x4xf32>) {
    ^bb0(%in: i8, %in_1: f32, %out: f32):
      %14 = arith.uitofp %in : i8 to f32
      %15 = arith.maximumf %14, %in_1 : f32
      linalg.yield %15 : f32
    } -> tensor<3x4xf32>
    %16 = linalg.map ins(%b : tensor<3x4xf32>) outs(%b : tensor<3x4xf32>) (%in: f32, %init: f32) {
      linalg.yield %x : f32
    }
    %17 = linalg.pack %b padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [2] into %tiles : tensor<3x4xf32> -> tensor<2x4x2xf32>
    %18 = linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<2x4x2xf32> -> tensor<3x4xf32>
    %19 = tensor.expand_shape %b [[0], [1, 2]] output_shape [3, 2, 2] : tensor<3x4xf32> into tensor<3x2x2xf32>
    %20 = memref.expand_shape %m [[0, 1]] output_shape [2, 3] : memref<6xf32> into memref<2x3xf32>
    return
  }
}
