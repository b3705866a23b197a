func.func @reads(%m: memref<4xi32>, %other: memref<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %first = memref.load %m[%c0] : memref<4xi32>
  memref.store %first, %other[%c0] : memref<4xi32>
  %again = memref.load %m[%c0] : memref<4xi32>
  scf.for %i = %c0 to %c3 step %c1 {
    %each = memref.load %m[%c0] : memref<4xi32>
    %next = arith.addi %each, %again : i32
    memref.store %next, %m[%c0] : memref<4xi32>
  }
  %last = memref.load %m[%c0] : memref<4xi32>
  return %last : i32
}

func.func @bodies(%x: tensor<5xi32>) -> (tensor<5xi32>, tensor<5xi32>, tensor<5xi32>) {
  %a = linalg.map ins(%x : tensor<5xi32>) outs(%x : tensor<5xi32>) (%v: i32, %o: i32) {
    %w = arith.muli %v, %v : i32
    linalg.yield %w : i32
  }
  %b = linalg.map ins(%x : tensor<5xi32>) outs(%x : tensor<5xi32>) (%v: i32, %o: i32) {
    %w = arith.muli %v, %v : i32
    linalg.yield %w : i32
  }
  %c = linalg.map ins(%x : tensor<5xi32>) outs(%x : tensor<5xi32>) (%v: i32, %o: i32) {
    %w = arith.muli %v, %v : i32
    linalg.yield %v : i32
  }
  return %a, %b, %c : tensor<5xi32>, tensor<5xi32>, tensor<5xi32>
}

func.func @invariants(%m: memref<3xi32>, %x: i32, %t: tensor<3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %square = arith.muli %x, %x : i32
    %twice = linalg.add ins(%t, %t : tensor<3xi32>, tensor<3xi32>) outs(%t : tensor<3xi32>) -> tensor<3xi32>
    %quotient = arith.divsi %square, %x : i32
    %element = tensor.extract %twice[%i] : tensor<3xi32>
    %sum = arith.addi %quotient, %element : i32
    memref.store %sum, %m[%i] : memref<3xi32>
  }
  return
}

func.func @once(%t: tensor<4xi32>, %x: i32, %m: memref<2x3xi32>) -> (tensor<4xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.forall (%i) = (2) to (3) step (1) shared_outs(%o = %t) -> tensor<4xi32> {
    %part = tensor.splat %x : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %o[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  %s = scf.parallel (%i) = (%c1) to (%c3) step (%c3) init(%x) -> i32 {
    %v = tensor.extract %t[%i] : tensor<4xi32>
    scf.reduce(%v : i32) {
    ^bb0(%a: i32, %b: i32):
      %d = arith.subi %a, %b : i32
      scf.reduce.return %d : i32
    }
  }
  affine.for %i = 1 to 2 {
    scf.for %k = %c0 to %c1 step %c1 {
      scf.forall (%unit, %j) in (1, 3) {
        %row = arith.addi %i, %unit : index
        memref.store %x, %m[%row, %j] : memref<2x3xi32>
      } {ir.tag = "columns"}
    } {ir.tag = "single"}
  }
  return %r, %s : tensor<4xi32>, i32
}
