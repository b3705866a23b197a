func.func private @walk(%m: memref<4x5xi32>, %n: index) {
  %zero = arith.constant 0 : i32
  %total = affine.for %i = max affine_map<()[s] -> (0, s - 5)>()[%n] to min affine_map<()[s] -> (4, s)>()[%n] iter_args(%sum = %zero) -> i32 {
    %element = affine.load %m[%i, (%i * 3 - 1) mod 5] : memref<4x5xi32>
    %chosen = affine.if affine_set<(d)[s] : (d mod 2 == 0, s - d - 2 >= 0)>(%i)[%n] -> i32 {
      affine.yield %element : i32
    } else {
      %twice = arith.addi %element, %element : i32
      affine.yield %twice : i32
    }
    affine.if affine_set<(d) : (d - 1 >= 0)>(%i) {
      affine.store %chosen, %m[%i - 1, 4] : memref<4x5xi32>
    }
    %next = arith.addi %sum, %chosen : i32
    affine.yield %next : i32
  }
  vector.print %total : i32
  %both:2 = affine.parallel (%i, %j) = (0, max(1, symbol(%n) - 4)) to (min(4, symbol(%n)), 5) step (1, 2) reduce ("addi", "ori") -> (i32, i32) {
    %element = affine.load %m[%i, %j] : memref<4x5xi32>
    affine.yield %element, %element : i32, i32
  }
  vector.print %both#0 : i32
  vector.print %both#1 : i32
  %linear = arith.constant 59 : index
  %parts:3 = affine.delinearize_index %linear into (%n, 4) : index, index, index
  vector.print %parts#0 : index
  vector.print %parts#1 : index
  vector.print %parts#2 : index
  %r1 = affine.linearize_index [%parts#2, %parts#1, %parts#0] by (4, %n, 9) : index
  vector.print %r1 : index
  return
}

memref.global "private" @table : memref<4x5xi32> = dense<[[1, 2, 3, 4, 5], [6, 7, 8, 9, 10], [11, 12, 13, 14, 15], [16, 17, 18, 19, 20]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %m = memref.get_global @table : memref<4x5xi32>
  call @walk(%m, %c3) : (memref<4x5xi32>, index) -> ()
  call @walk(%m, %c6) : (memref<4x5xi32>, index) -> ()
  affine.for %i = 0 to 3 step 2 {
    affine.prefetch %m[%i, 0], read, locality<3>, data : memref<4x5xi32>
    %row = affine.vector_load %m[%i, 1] : memref<4x5xi32>, vector<3xi32>
    affine.vector_store %row, %m[%i + 1, 0] : memref<4x5xi32>, vector<3xi32>
  }
  %seven = arith.constant 7 : i32
  %r2 = memref.atomic_rmw muli %seven, %m[%c1, %c2] : (i32, memref<4x5xi32>) -> i32
  vector.print %r2 : i32
  %r3 = memref.atomic_rmw assign %seven, %m[%c0, %c0] : (i32, memref<4x5xi32>) -> i32
  vector.print %r3 : i32
  %r4 = memref.atomic_rmw mins %seven, %m[%c3, %c3] : (i32, memref<4x5xi32>) -> i32
  vector.print %r4 : i32
  %r5 = vector.transfer_read %m[%c0, %c0], %seven : memref<4x5xi32>, vector<4x5xi32>
  vector.print %r5 : vector<4x5xi32>
  return
}
