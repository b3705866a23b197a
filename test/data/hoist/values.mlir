func.func @slices(%t: tensor<3x4xi32>, %x: tensor<4xi32>) -> tensor<3x4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %pad = arith.constant 0 : i32
  %r = scf.for %k = %c0 to %c3 step %c1 iter_args(%all = %t) -> tensor<3x4xi32> {
    %row = tensor.extract_slice %all[2, 0] [1, 4] [1, 1] : tensor<3x4xi32> to tensor<4xi32>
    %sum = linalg.add ins(%row, %x : tensor<4xi32>, tensor<4xi32>) outs(%row : tensor<4xi32>) -> tensor<4xi32>
    %put = tensor.insert_slice %sum into %all[2, 0] [1, 4] [1, 1] : tensor<4xi32> into tensor<3x4xi32>
    %v = vector.transfer_read %put[%c0, %c0], %pad {in_bounds = [true]} : tensor<3x4xi32>, vector<4xi32>
    %lone = vector.transfer_read %put[%c1, %c0], %pad {in_bounds = [true]} : tensor<3x4xi32>, vector<4xi32>
    %w = arith.subi %v, %lone : vector<4xi32>
    %written = vector.transfer_write %w, %put[%c0, %c0] {in_bounds = [true]} : vector<4xi32>, tensor<3x4xi32>
    scf.yield %written : tensor<3x4xi32>
  }
  return %r : tensor<3x4xi32>
}

func.func @overlapping(%t: tensor<6xi32>) -> tensor<6xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %k = %c0 to %c3 step %c1 iter_args(%all = %t) -> tensor<6xi32> {
    %a = tensor.extract_slice %all[0] [3] [1] : tensor<6xi32> to tensor<3xi32>
    %b = tensor.extract_slice %all[%k] [3] [1] : tensor<6xi32> to tensor<3xi32>
    %sum = linalg.add ins(%a, %b : tensor<3xi32>, tensor<3xi32>) outs(%a : tensor<3xi32>) -> tensor<3xi32>
    %put = tensor.insert_slice %sum into %all[0] [3] [1] : tensor<3xi32> into tensor<6xi32>
    scf.yield %put : tensor<6xi32>
  }
  return %r : tensor<6xi32>
}

func.func private @spread(%v: vector<3x4xi32>, %trips: index) -> vector<3x4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %k = %c0 to %trips step %c1 iter_args(%all = %v) -> vector<3x4xi32> {
    %row = vector.extract %all[1] : vector<4xi32> from vector<3x4xi32>
    %twice = arith.addi %row, %row : vector<4xi32>
    %wide = vector.broadcast %twice : vector<4xi32> to vector<3x4xi32>
    scf.yield %wide : vector<3x4xi32>
  }
  return %r : vector<3x4xi32>
}

func.func @never_and_twice(%v: vector<3x4xi32>) -> (vector<3x4xi32>, vector<3x4xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %a = call @spread(%v, %c0) : (vector<3x4xi32>, index) -> vector<3x4xi32>
  %b = call @spread(%v, %c2) : (vector<3x4xi32>, index) -> vector<3x4xi32>
  return %a, %b : vector<3x4xi32>, vector<3x4xi32>
}

func.func @wandering(%v: vector<3xi32>) -> vector<3xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %k = %c0 to %c3 step %c1 iter_args(%all = %v) -> vector<3xi32> {
    %x = vector.extract %all[%k] : i32 from vector<3xi32>
    %wide = vector.broadcast %x : i32 to vector<3xi32>
    scf.yield %wide : vector<3xi32>
  }
  return %r : vector<3xi32>
}
