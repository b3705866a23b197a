// Ops that differ in each way that a match can tell apart.
func.func @first(%a: tensor<5x7xf32>, %b: tensor<7x9xf32>, %c: tensor<5x9xf32>,
                 %t: tensor<9x5xf32>) -> tensor<9x5xf32> {
  %product = linalg.matmul {ir.tag = "hot"} ins(%a, %b : tensor<5x7xf32>, tensor<7x9xf32>)
      outs(%c : tensor<5x9xf32>) -> tensor<5x9xf32>
  %turned = linalg.transpose ins(%product : tensor<5x9xf32>) outs(%t : tensor<9x5xf32>)
      permutation = [1, 0]
  return %turned : tensor<9x5xf32>
}

func.func @second(%a: tensor<5x5xi32>, %c: tensor<5x5xi32>) -> (tensor<5x5xi32>, tensor<5x5xi32>) {
  %square = linalg.matmul ins(%a, %a : tensor<5x5xi32>, tensor<5x5xi32>)
      outs(%c : tensor<5x5xi32>) -> tensor<5x5xi32>
  %spelled = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %a : tensor<5x5xi32>, tensor<5x5xi32>) outs(%c : tensor<5x5xi32>)
      attrs = {ir.tag = "cold", layer = 3 : i32} {
  ^bb0(%x: i32, %y: i32, %sum: i32):
    %0 = arith.muli %x, %y : i32
    %1 = arith.addi %sum, %0 : i32
    linalg.yield %1 : i32
  } -> tensor<5x5xi32>
  return %square, %spelled : tensor<5x5xi32>, tensor<5x5xi32>
}
