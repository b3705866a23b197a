// Inputs that run backwards, divide and slide, and a body that asks where it is.
func.func @maps(%x: tensor<10xi32>, %y: tensor<4xi32>, %z: tensor<24xi32>, %w: tensor<6xi32>, %init: tensor<10xi32>) -> tensor<10xi32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, k) -> (9 - i)>, affine_map<(i, k) -> (i floordiv 3)>,
                       affine_map<(i, k) -> (2 * i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x, %y, %z, %w : tensor<10xi32>, tensor<4xi32>, tensor<24xi32>, tensor<6xi32>) outs(%init : tensor<10xi32>) {
  ^bb0(%a: i32, %b: i32, %c: i32, %d: i32, %sum: i32):
    %i = linalg.index 0 : index
    %k = linalg.index 1 : index
    %place = affine.apply affine_map<(i, k) -> (7 * i + k + 1)>(%i, %k)
    %weight = arith.index_cast %place : index to i32
    %0 = arith.subi %a, %b : i32
    %1 = arith.muli %c, %d : i32
    %2 = arith.xori %0, %1 : i32
    %3 = arith.muli %2, %weight : i32
    %4 = arith.addi %sum, %3 : i32
    linalg.yield %4 : i32
  } -> tensor<10xi32>
  return %r : tensor<10xi32>
}
