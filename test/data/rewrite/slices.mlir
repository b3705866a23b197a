func.func @corner(%a: tensor<4x5xf32>, %x: f32) -> (tensor<5x3xf32>, tensor<2xf32>) {
  %padded = tensor.pad %a low[2, 0] high[2, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<4x5xf32> to tensor<8x6xf32>
  %corner = tensor.extract_slice %padded[0, 3] [5, 3] [1, 1] : tensor<8x6xf32> to tensor<5x3xf32>
  %border = tensor.extract_slice %padded[7, 0] [1, 2] [1, 1] : tensor<8x6xf32> to tensor<2xf32>
  return %corner, %border : tensor<5x3xf32>, tensor<2xf32>
}

func.func @sliding(%a: tensor<4xf32>, %x: f32, %sum: tensor<2xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %padded = tensor.pad %a low[3] high[3] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<10xf32>
  %r = scf.for %i = %c0 to %c9 step %c1 iter_args(%s = %sum) -> tensor<2xf32> {
    %window = tensor.extract_slice %padded[%i] [2] [1] : tensor<10xf32> to tensor<2xf32>
    %next = linalg.add ins(%s, %window : tensor<2xf32>, tensor<2xf32>) outs(%s : tensor<2xf32>) -> tensor<2xf32>
    scf.yield %next : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

func.func @varying(%a: tensor<3xindex>) -> tensor<2xindex> {
  %padded = tensor.pad %a low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<3xindex> to tensor<6xindex>
  %part = tensor.extract_slice %padded[3] [2] [1] : tensor<6xindex> to tensor<2xindex>
  return %part : tensor<2xindex>
}

func.func @product(%a: tensor<7x5xf32>, %b: tensor<5x9xf32>, %x: f32) -> tensor<3x4xf32> {
  %empty = tensor.empty() : tensor<7x9xf32>
  %start = linalg.fill ins(%x : f32) outs(%empty : tensor<7x9xf32>) -> tensor<7x9xf32>
  %all = linalg.matmul ins(%a, %b : tensor<7x5xf32>, tensor<5x9xf32>) outs(%start : tensor<7x9xf32>) -> tensor<7x9xf32>
  %part = tensor.extract_slice %all[2, 5] [3, 4] [1, 1] : tensor<7x9xf32> to tensor<3x4xf32>
  return %part : tensor<3x4xf32>
}

func.func @shared(%a: tensor<7xf32>) -> (tensor<7xf32>, tensor<3xf32>) {
  %all = linalg.negf ins(%a : tensor<7xf32>) outs(%a : tensor<7xf32>) -> tensor<7xf32>
  %part = tensor.extract_slice %all[2] [3] [1] : tensor<7xf32> to tensor<3xf32>
  return %all, %part : tensor<7xf32>, tensor<3xf32>
}

func.func @strided(%a: tensor<7xf32>) -> tensor<3xf32> {
  %all = linalg.negf ins(%a : tensor<7xf32>) outs(%a : tensor<7xf32>) -> tensor<7xf32>
  %part = tensor.extract_slice %all[1] [3] [2] : tensor<7xf32> to tensor<3xf32>
  return %part : tensor<3xf32>
}
