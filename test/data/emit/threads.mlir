// Each trip fills a buffer that is too large for the stack.
func.func @scratch(%x: memref<7x5x2000xi32>, %sums: memref<7x5xi32>) {
  scf.forall (%i, %j) in (7, 5) {
    %row = memref.subview %x[%i, %j, 0] [1, 1, 2000] [1, 1, 1] : memref<7x5x2000xi32> to memref<2000xi32, strided<[1], offset: ?>>
    %sum = memref.subview %sums[%i, %j] [1, 1] [1, 1] : memref<7x5xi32> to memref<i32, strided<[], offset: ?>>
    %squares = memref.alloc() : memref<2000xi32>
    linalg.mul ins(%row, %row : memref<2000xi32, strided<[1], offset: ?>>, memref<2000xi32, strided<[1], offset: ?>>) outs(%squares : memref<2000xi32>)
    linalg.dot ins(%squares, %row : memref<2000xi32>, memref<2000xi32, strided<[1], offset: ?>>) outs(%sum : memref<i32, strided<[], offset: ?>>)
    memref.dealloc %squares : memref<2000xi32>
  }
  return
}

func.func @total(%x: memref<?x9xi32>, %start: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %n = memref.dim %x, %c0 : memref<?x9xi32>
  %r:2 = scf.parallel (%i, %j) = (%c0, %c1) to (%n, %c9) step (%c1, %c2) init(%start, %start) -> (i32, i32) {
    %v = memref.load %x[%i, %j] : memref<?x9xi32>
    scf.reduce(%v, %v : i32, i32) {
    ^bb0(%a: i32, %b: i32):
      %s = arith.addi %a, %b : i32
      scf.reduce.return %s : i32
    }, {
    ^bb0(%a: i32, %b: i32):
      %s = arith.minsi %a, %b : i32
      scf.reduce.return %s : i32
    }
  }
  return %r#0, %r#1 : i32, i32
}

func.func @difference(%x: memref<40xi32>, %start: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %r = scf.parallel (%i) = (%c0) to (%c40) step (%c1) init(%start) -> i32 {
    %v = memref.load %x[%i] : memref<40xi32>
    scf.reduce(%v : i32) {
    ^bb0(%a: i32, %b: i32):
      %s = arith.subi %b, %a : i32
      scf.reduce.return %s : i32
    }
  }
  return %r : i32
}

func.func @atomic(%x: memref<4000xi32>, %sum: memref<i32>) {
  scf.forall (%i) in (4000) {
    %v = memref.load %x[%i] : memref<4000xi32>
    %old = memref.atomic_rmw addi %v, %sum[] : (i32, memref<i32>) -> i32
  }
  return
}

// Two vectors come from outside, and the inner loop stays within its worker.
func.func @vectors(%bias: memref<8xf32>, %scale: f32, %y: memref<6x2x8xf32>) {
  %c0 = arith.constant 0 : index
  %loaded = vector.load %bias[%c0] : memref<8xf32>, vector<8xf32>
  %spread = vector.broadcast %scale : f32 to vector<8xf32>
  scf.forall (%i) in (6) {
    scf.forall (%j) in (2) {
      %v = arith.mulf %loaded, %spread : vector<8xf32>
      vector.store %v, %y[%i, %j, %c0] : memref<6x2x8xf32>, vector<8xf32>
    }
  }
  return
}

// The size of each buffer depends on data.
func.func @heap(%x: memref<50xi8>, %y: memref<50xi8>) {
  %c1 = arith.constant 1 : index
  scf.forall (%i) in (50) {
    %v = memref.load %x[%i] : memref<50xi8>
    %last = arith.index_castui %v : i8 to index
    %size = arith.addi %last, %c1 : index
    %buffer = memref.alloc(%size) : memref<?xi8>
    linalg.fill ins(%v : i8) outs(%buffer : memref<?xi8>)
    %w = memref.load %buffer[%last] : memref<?xi8>
    memref.store %w, %y[%i] : memref<50xi8>
  }
  return
}
