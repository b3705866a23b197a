func.func @pairs(%a: memref<5x4xi32>, %c: memref<3x4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %pad = arith.constant 0 : i32
  scf.for %twice = %c0 to %c2 step %c1 {
    scf.for %k = %c0 to %c5 step %c1 {
      %last = memref.subview %c[2, 0] [1, 4] [1, 1] : memref<3x4xi32> to memref<4xi32, strided<[1], offset: 8>>
      %row = vector.transfer_read %a[%k, %c0], %pad {in_bounds = [true]} : memref<5x4xi32>, vector<4xi32>
      %lone = vector.transfer_read %last[%c0], %pad {in_bounds = [true]} : memref<4xi32, strided<[1], offset: 8>>, vector<4xi32>
      %x = vector.transfer_read %c[%c0, %c0], %pad {in_bounds = [true]} : memref<3x4xi32>, vector<4xi32>
      %y = vector.transfer_read %c[%c1, %c0], %pad {in_bounds = [true]} : memref<3x4xi32>, vector<4xi32>
      %sum = arith.addi %x, %row : vector<4xi32>
      vector.transfer_write %sum, %c[%c0, %c0] {in_bounds = [true]} : vector<4xi32>, memref<3x4xi32>
      %fresh = vector.transfer_read %c[%c0, %c0], %pad {in_bounds = [true]} : memref<3x4xi32>, vector<4xi32>
      %scaled = arith.muli %fresh, %lone : vector<4xi32>
      %other = arith.subi %scaled, %y : vector<4xi32>
      vector.transfer_write %other, %c[%c1, %c0] {in_bounds = [true]} : vector<4xi32>, memref<3x4xi32>
    }
  }
  return
}

func.func @aliased(%buffer: memref<6xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %pad = arith.constant 0 : i32
  %shifted = memref.subview %buffer[1] [4] [1] : memref<6xi32> to memref<4xi32, strided<[1], offset: 1>>
  scf.for %trip = %c0 to %c3 step %c1 {
    %a = vector.transfer_read %buffer[%c0], %pad {in_bounds = [true]} : memref<6xi32>, vector<4xi32>
    %b = vector.transfer_read %shifted[%c0], %pad {in_bounds = [true]} : memref<4xi32, strided<[1], offset: 1>>, vector<4xi32>
    %s = arith.subi %a, %b : vector<4xi32>
    vector.transfer_write %s, %buffer[%c0] {in_bounds = [true]} : vector<4xi32>, memref<6xi32>
  }
  return
}

// The last two lanes lie outside, and must read as 7 on every trip.
func.func @ragged(%m: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 7 : i32
  affine.for %trip = 0 to 3 {
    %a = vector.transfer_read %m[%c0], %pad : memref<2xi32>, vector<4xi32>
    %turned = vector.shuffle %a, %a [3, 2, 1, 0] : vector<4xi32>, vector<4xi32>
    %s = arith.addi %a, %turned : vector<4xi32>
    vector.transfer_write %s, %m[%c0] : vector<4xi32>, memref<2xi32>
  }
  return
}

func.func private @maybe(%m: memref<?xi32>, %trips: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant 0 : i32
  scf.for %trip = %c0 to %trips step %c1 {
    %a = vector.transfer_read %m[%c0], %pad {in_bounds = [true]} : memref<?xi32>, vector<4xi32>
    %s = arith.addi %a, %a : vector<4xi32>
    vector.transfer_write %s, %m[%c0] {in_bounds = [true]} : vector<4xi32>, memref<?xi32>
  }
  return
}

func.func @never_and_twice(%short: memref<1xi32>, %long: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %a = memref.cast %short : memref<1xi32> to memref<?xi32>
  %b = memref.cast %long : memref<4xi32> to memref<?xi32>
  call @maybe(%a, %c0) : (memref<?xi32>, index) -> ()
  call @maybe(%b, %c2) : (memref<?xi32>, index) -> ()
  return
}

func.func @stream(%from: memref<100xf32>, %to: memref<100xf32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c97 = arith.constant 97 : index
  %pad = arith.constant 0.0 : f32
  scf.for %i = %c1 to %c97 step %c4 {
    %v = vector.transfer_read %from[%i], %pad {in_bounds = [true]} : memref<100xf32>, vector<4xf32>
    vector.transfer_write %v, %to[%i] {in_bounds = [true]} : vector<4xf32>, memref<100xf32>
  }
  return
}
