#same = affine_map<(i, j, k) -> (i, j, k)>
#turned = affine_map<(i, j, k) -> (k, i, j)>

func.func @chain(%a: tensor<3x5xf32>, %b: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %empty = tensor.empty() : tensor<3x5xf32>
  %sum = linalg.add ins(%a, %b : tensor<3x5xf32>, tensor<3x5xf32>) outs(%empty : tensor<3x5xf32>) -> tensor<3x5xf32>
  %scaled = linalg.mul {ir.tag = "last"} ins(%sum, %b : tensor<3x5xf32>, tensor<3x5xf32>) outs(%empty : tensor<3x5xf32>) -> tensor<3x5xf32>
  return %scaled : tensor<3x5xf32>
}

func.func @positions(%a: tensor<?x1x?xindex>) -> tensor<?x1x?xindex> {
  %r = linalg.generic {indexing_maps = [#turned], iterator_types = ["parallel", "parallel", "parallel"]} outs(%a : tensor<?x1x?xindex>) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = linalg.index 2 : index
    %p = affine.apply affine_map<(i, j, k) -> (i * 10000 + j * 100 + k)>(%i, %j, %k)
    linalg.yield %p : index
  } -> tensor<?x1x?xindex>
  return %r : tensor<?x1x?xindex>
}

func.func @buffer(%x: f32, %m: memref<2x1x3xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<2x1x3xf32>)
  return
}

func.func @gaps(%m: memref<4x1x6xf32>) {
  %part = memref.subview %m[0, 0, 1] [4, 1, 3] [1, 1, 1] : memref<4x1x6xf32> to memref<4x1x3xf32, strided<[6, 6, 1], offset: 1>>
  linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel", "parallel"]} outs(%part : memref<4x1x3xf32, strided<[6, 6, 1], offset: 1>>) {
  ^bb0(%out: f32):
    %n = arith.negf %out : f32
    linalg.yield %n : f32
  }
  return
}

// The image is longer than the window reaches.
func.func @window(%image: tensor<9xf32>, %filter: tensor<1xf32>, %out: tensor<6xf32>) -> tensor<6xf32> {
  %r = linalg.conv_1d ins(%image, %filter : tensor<9xf32>, tensor<1xf32>) outs(%out : tensor<6xf32>) -> tensor<6xf32>
  return %r : tensor<6xf32>
}

func.func @turn(%a: tensor<3x5xf32>, %out: tensor<5x3xf32>) -> tensor<5x3xf32> {
  %r = linalg.transpose ins(%a : tensor<3x5xf32>) outs(%out : tensor<5x3xf32>) permutation = [1, 0]
  return %r : tensor<5x3xf32>
}

func.func @softmax(%a: tensor<3x?xf32>) -> tensor<3x?xf32> {
  %shares = linalg.softmax {ir.tag = "soft"} dimension(1) ins(%a : tensor<3x?xf32>) outs(%a : tensor<3x?xf32>) -> tensor<3x?xf32>
  return %shares : tensor<3x?xf32>
}
