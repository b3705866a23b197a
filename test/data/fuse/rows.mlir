// Rows are read and written as tensors of a lower rank, and the producer has two results.
#id = affine_map<(i, j) -> (i, j)>
func.func @rows(%x: tensor<5x3xi32>) -> tensor<5x3xi32> {
  %empty = tensor.empty() : tensor<5x3xi32>
  %sum, %place = linalg.generic {indexing_maps = [affine_map<(i, j) -> (4 - i, j)>, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<5x3xi32>) outs(%empty, %empty : tensor<5x3xi32>, tensor<5x3xi32>) {
  ^bb0(%a: i32, %s: i32, %p: i32):
    %twice = arith.addi %a, %a : i32
    %i = linalg.index 0 : index
    %row = arith.index_cast %i : index to i32
    linalg.yield %twice, %row : i32, i32
  } -> (tensor<5x3xi32>, tensor<5x3xi32>)
  %all = scf.forall (%n) in (5) shared_outs(%out = %sum) -> tensor<5x3xi32> {
    %own = tensor.extract_slice %out[%n, 0] [1, 3] [1, 1] : tensor<5x3xi32> to tensor<3xi32>
    %other = tensor.extract_slice %place[%n, 0] [1, 3] [1, 1] : tensor<5x3xi32> to tensor<3xi32>
    %less = arith.subi %own, %other : tensor<3xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %less into %out[%n, 0] [1, 3] [1, 1] : tensor<3xi32> into tensor<5x3xi32>
    }
  }
  %scaled = linalg.mul ins(%all, %x : tensor<5x3xi32>, tensor<5x3xi32>) outs(%empty : tensor<5x3xi32>) -> tensor<5x3xi32>
  return %scaled : tensor<5x3xi32>
}
