#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

func.func @linear(%x: tensor<3x5xf32>, %w: tensor<7x5xf32>, %bias: tensor<7xf32>, %out: tensor<3x7xf32>) -> tensor<3x7xf32> {
  %e = tensor.empty() : tensor<5x7xf32>
  %t = linalg.transpose ins(%w : tensor<7x5xf32>) outs(%e : tensor<5x7xf32>) permutation = [1, 0]
  %product = linalg.matmul {ir.tag = "mm"} ins(%x, %t : tensor<3x5xf32>, tensor<5x7xf32>) outs(%out : tensor<3x7xf32>) -> tensor<3x7xf32>
  %wide = linalg.broadcast ins(%bias : tensor<7xf32>) outs(%out : tensor<3x7xf32>) dimensions = [0]
  %y = linalg.add ins(%product, %wide : tensor<3x7xf32>, tensor<3x7xf32>) outs(%out : tensor<3x7xf32>) -> tensor<3x7xf32>
  return %y : tensor<3x7xf32>
}

func.func @batched(%a: tensor<2x?x5xi32>, %b: tensor<2x5x7xi32>, %c: tensor<2x?x7xi32>) -> tensor<2x?x7xi32> {
  %r = linalg.batch_matmul ins(%a, %b : tensor<2x?x5xi32>, tensor<2x5x7xi32>) outs(%c : tensor<2x?x7xi32>) -> tensor<2x?x7xi32>
  return %r : tensor<2x?x7xi32>
}

func.func @weights(%x: tensor<3x3xi32>, %e: tensor<3x2xi32>) -> tensor<3x2xi32> {
  %w = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %t = linalg.transpose ins(%w : tensor<2x3xi32>) outs(%e : tensor<3x2xi32>) permutation = [1, 0]
  %r = linalg.matmul ins(%x, %t : tensor<3x3xi32>, tensor<3x2xi32>) outs(%e : tensor<3x2xi32>) -> tensor<3x2xi32>
  return %r : tensor<3x2xi32>
}

func.func @conv(%image: tensor<5x5xf32>, %w: tensor<2x2xf32>, %out: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %t = linalg.transpose ins(%w : tensor<2x2xf32>) outs(%w : tensor<2x2xf32>) permutation = [1, 0]
  %r = linalg.conv_2d ins(%image, %t : tensor<5x5xf32>, tensor<2x2xf32>) outs(%out : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

func.func @buffers(%a: memref<3x5xf32>, %b: memref<5x7xf32>, %c: memref<3x7xf32>) {
  linalg.matmul ins(%a, %b : memref<3x5xf32>, memref<5x7xf32>) outs(%c : memref<3x7xf32>)
  return
}

func.func @spare(%a: tensor<3x5xi32>, %unread: tensor<3x5xi32>, %c: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.generic {indexing_maps = [#all, #all, #all, #all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%a, %unread, %a, %c : tensor<3x5xi32>, tensor<3x5xi32>, tensor<3x5xi32>, tensor<3x5xi32>) outs(%c : tensor<3x5xi32>) {
  ^bb0(%x: i32, %u: i32, %y: i32, %z: i32, %out: i32):
    %p = arith.muli %x, %y : i32
    %s = arith.subi %p, %z : i32
    linalg.yield %s : i32
  } -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

// One input gives j its extent, and the other keeps its value while the init changes.
func.func @needed(%bound: tensor<3x5xi32>, %c: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.generic {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%bound, %c : tensor<3x5xi32>, tensor<3xi32>) outs(%c : tensor<3xi32>) {
  ^bb0(%u: i32, %x: i32, %out: i32):
    %s = arith.addi %out, %x : i32
    linalg.yield %s : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}
