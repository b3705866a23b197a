func.func @uniform(%a: tensor<3x?xf32>, %x: f32) -> tensor<6x?xf32> {
  %padded = tensor.pad %a low[1, 0] high[2, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } {ir.tag = "pad"} : tensor<3x?xf32> to tensor<6x?xf32>
  return %padded : tensor<6x?xf32>
}

func.func @varying(%a: tensor<3xindex>) -> tensor<6xindex> {
  %padded = tensor.pad %a low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<3xindex> to tensor<6xindex>
  return %padded : tensor<6xindex>
}

// The region would read outside %edge if it ran where the source goes.
func.func @unsafe(%a: tensor<3xf32>, %edge: tensor<2xf32>) -> tensor<5xf32> {
  %padded = tensor.pad %a low[2] high[0] {
  ^bb0(%i: index):
    %x = tensor.extract %edge[%i] : tensor<2xf32>
    tensor.yield %x : f32
  } : tensor<3xf32> to tensor<5xf32>
  return %padded : tensor<5xf32>
}

func.func @made(%x: f32, %y: f32) -> (tensor<2x2xf32>, tensor<3xindex>) {
  %listed = tensor.from_elements %x, %y, %y, %y : tensor<2x2xf32>
  %counted = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<3xindex>
  return %listed, %counted : tensor<2x2xf32>, tensor<3xindex>
}

func.func @inserts(%row: tensor<3xf32>, %t: tensor<4x7xf32>) -> tensor<4x7xf32> {
  %one = tensor.insert_slice %row into %t[1, 1] [1, 3] [1, 2] {ir.tag = "put"} : tensor<3xf32> into tensor<4x7xf32>
  %all = scf.forall (%i) in (4) shared_outs(%s = %one) -> tensor<4x7xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %s[%i, 4] [1, 3] [1, 1] : tensor<3xf32> into tensor<4x7xf32>
    }
  }
  return %all : tensor<4x7xf32>
}
