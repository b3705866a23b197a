func.func @padded(%x: tensor<5xf32>, %y: tensor<12xf32>) -> tensor<12xf32> {
  %one = arith.constant 1.0 : f32
  %wide = tensor.pad %x low[5] high[2] {
  ^bb0(%i: index):
    tensor.yield %one : f32
  } : tensor<5xf32> to tensor<12xf32>
  %sum = linalg.add ins(%wide, %y : tensor<12xf32>, tensor<12xf32>) outs(%y : tensor<12xf32>) -> tensor<12xf32>
  return %sum : tensor<12xf32>
}

func.func @untileable(%x: tensor<6xf32>, %y: tensor<12xf32>) -> tensor<12xf32> {
  %joined = tensor.concat dim(0) %x, %x : (tensor<6xf32>, tensor<6xf32>) -> tensor<12xf32>
  %sum = linalg.add ins(%joined, %y : tensor<12xf32>, tensor<12xf32>) outs(%y : tensor<12xf32>) -> tensor<12xf32>
  return %sum : tensor<12xf32>
}

func.func @impure(%m: memref<f32>, %y: tensor<12xf32>) -> tensor<12xf32> {
  %loaded = memref.load %m[] : memref<f32>
  %sum = linalg.fill ins(%loaded : f32) outs(%y : tensor<12xf32>) -> tensor<12xf32>
  return %sum : tensor<12xf32>
}

func.func @shared(%x: tensor<12xf32>) -> (tensor<12xf32>, tensor<12xf32>) {
  %empty = tensor.empty() : tensor<12xf32>
  %power = linalg.exp ins(%x : tensor<12xf32>) outs(%empty : tensor<12xf32>) -> tensor<12xf32>
  %sum = linalg.add ins(%power, %x : tensor<12xf32>, tensor<12xf32>) outs(%x : tensor<12xf32>) -> tensor<12xf32>
  return %sum, %power : tensor<12xf32>, tensor<12xf32>
}

func.func @reused(%x: tensor<6x5xf32>, %w: tensor<5x8xf32>, %c: tensor<6x8xf32>) -> tensor<6x8xf32> {
  %power = linalg.exp ins(%w : tensor<5x8xf32>) outs(%w : tensor<5x8xf32>) -> tensor<5x8xf32>
  %sum = linalg.matmul ins(%x, %power : tensor<6x5xf32>, tensor<5x8xf32>) outs(%c : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %sum : tensor<6x8xf32>
}
