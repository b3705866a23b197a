// A main loop, a tail loop and a straight-line tail over one result, with a packed operand.
#rows = affine_map<(i, j) -> (i, j)>
func.func @tiled(%a: tensor<11x40xi32>, %b: tensor<40x70xi32>) -> tensor<770xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c11 = arith.constant 11 : index
  %c32 = arith.constant 32 : index
  %c40 = arith.constant 40 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  %out = tensor.empty() : tensor<11x70xi32>
  %columns = scf.for %j = %c0 to %c64 step %c32 iter_args(%by_column = %out) -> tensor<11x70xi32> {
    %panel = tensor.empty() : tensor<40x32xi32>
    %packed = scf.for %k = %c0 to %c40 step %c1 iter_args(%so_far = %panel) -> tensor<40x32xi32> {
      %row = vector.transfer_read %b[%k, %j], %zero {in_bounds = [true]} : tensor<40x70xi32>, vector<32xi32>
      %next = vector.transfer_write %row, %so_far[%k, %c0] {in_bounds = [true]} : vector<32xi32>, tensor<40x32xi32>
      scf.yield %next : tensor<40x32xi32>
    }
    %main = scf.for %i = %c0 to %c8 step %c4 iter_args(%by_row = %by_column) -> tensor<11x70xi32> {
      %lhs = tensor.extract_slice %a[%i, 0] [4, 40] [1, 1] : tensor<11x40xi32> to tensor<4x40xi32>
      %tile = tensor.extract_slice %by_row[%i, %j] [4, 32] [1, 1] : tensor<11x70xi32> to tensor<4x32xi32>
      %zeros = linalg.fill ins(%zero : i32) outs(%tile : tensor<4x32xi32>) -> tensor<4x32xi32>
      %sums = linalg.matmul ins(%lhs, %packed : tensor<4x40xi32>, tensor<40x32xi32>) outs(%zeros : tensor<4x32xi32>) -> tensor<4x32xi32>
      %relu = linalg.generic {indexing_maps = [#rows, #rows], iterator_types = ["parallel", "parallel"]}
          ins(%sums : tensor<4x32xi32>) outs(%sums : tensor<4x32xi32>) {
      ^bb0(%sum: i32, %unread: i32):
        %positive = arith.maxsi %sum, %zero : i32
        linalg.yield %positive : i32
      } -> tensor<4x32xi32>
      %next = tensor.insert_slice %relu into %by_row[%i, %j] [4, 32] [1, 1] : tensor<4x32xi32> into tensor<11x70xi32>
      scf.yield %next : tensor<11x70xi32>
    }
    %tail = scf.for %i = %c8 to %c11 step %c1 iter_args(%by_row = %main) -> tensor<11x70xi32> {
      %lhs = tensor.extract_slice %a[%i, 0] [1, 40] [1, 1] : tensor<11x40xi32> to tensor<40xi32>
      %tile = tensor.empty() : tensor<32xi32>
      %zeros = linalg.fill ins(%zero : i32) outs(%tile : tensor<32xi32>) -> tensor<32xi32>
      %sums = linalg.vecmat ins(%lhs, %packed : tensor<40xi32>, tensor<40x32xi32>) outs(%zeros : tensor<32xi32>) -> tensor<32xi32>
      %next = tensor.insert_slice %sums into %by_row[%i, %j] [1, 32] [1, 1] : tensor<32xi32> into tensor<11x70xi32>
      scf.yield %next : tensor<11x70xi32>
    }
    scf.yield %tail : tensor<11x70xi32>
  }
  %rhs = tensor.extract_slice %b[0, 64] [40, 6] [1, 1] : tensor<40x70xi32> to tensor<40x6xi32>
  %edge = tensor.extract_slice %columns[0, 64] [11, 6] [1, 1] : tensor<11x70xi32> to tensor<11x6xi32>
  %zeros = linalg.fill ins(%zero : i32) outs(%edge : tensor<11x6xi32>) -> tensor<11x6xi32>
  %sums = linalg.matmul ins(%a, %rhs : tensor<11x40xi32>, tensor<40x6xi32>) outs(%zeros : tensor<11x6xi32>) -> tensor<11x6xi32>
  %whole = tensor.insert_slice %sums into %columns[0, 64] [11, 6] [1, 1] : tensor<11x6xi32> into tensor<11x70xi32>
  %flat = tensor.collapse_shape %whole [[0, 1]] : tensor<11x70xi32> into tensor<770xi32>
  return %flat : tensor<770xi32>
}
