memref.global "private" @grid : memref<3x4xf32> = dense<[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0], [9.0, 10.0, 11.0, 12.0]]>
memref.global "private" @line : memref<5xf32> = dense<[20.0, 21.0, 22.0, 23.0, 24.0]>

func.func private @transfers(%m: memref<?x?xf32>, %t: tensor<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %pad = arith.constant -1.0 : f32
  %v = arith.constant dense<[[50.0, 51.0, 52.0], [53.0, 54.0, 55.0]]> : vector<2x3xf32>
  %box = vector.create_mask %n, %c1 : vector<3x2xi1>
  %r1 = vector.transfer_read %m[%n, %n], %pad : memref<?x?xf32>, vector<2x3xf32>
  vector.print %r1 : vector<2x3xf32>
  %r2 = vector.transfer_read %m[%n, %c1], %pad : memref<?x?xf32>, vector<f32>
  vector.print %r2 : vector<f32>
  %r3 = vector.transfer_read %m[%c1, %n], %pad {permutation_map = affine_map<(i, j) -> (i)>} : memref<?x?xf32>, vector<4xf32>
  vector.print %r3 : vector<4xf32>
  %r4 = vector.transfer_read %t[%c0, %c1], %pad, %box {in_bounds = [false, true, false], permutation_map = affine_map<(i, j) -> (j, 0, i)>} : tensor<?x?xf32>, vector<2x2x3xf32>
  vector.print %r4 : vector<2x2x3xf32>
  %r5 = vector.mask %box { vector.transfer_read %m[%c1, %c3], %pad {in_bounds = [true, true]} : memref<?x?xf32>, vector<3x2xf32> } : vector<3x2xi1> -> vector<3x2xf32>
  vector.print %r5 : vector<3x2xf32>
  %clipped = vector.transfer_write %v, %t[%n, %n] : vector<2x3xf32>, tensor<?x?xf32>
  %turned = vector.mask %box { vector.transfer_write %v, %clipped[%c0, %c0] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x3xf32>, tensor<?x?xf32> } : vector<3x2xi1> -> tensor<?x?xf32>
  %r6 = vector.transfer_read %turned[%c0, %c0], %pad : tensor<?x?xf32>, vector<3x4xf32>
  vector.print %r6 : vector<3x4xf32>
  %r7 = vector.transfer_read %t[%c0, %c0], %pad : tensor<?x?xf32>, vector<3x4xf32>
  vector.print %r7 : vector<3x4xf32>
  vector.transfer_write %v, %m[%c1, %c3], %box {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x3xf32>, memref<?x?xf32>
  %block = vector.load %m[%c1, %c1] : memref<?x?xf32>, vector<2x3xf32>
  vector.store %block, %m[%c0, %c0] : memref<?x?xf32>, vector<2x3xf32>
  %r8 = vector.load %m[%c0, %c0] : memref<?x?xf32>, vector<3x4xf32>
  vector.print %r8 : vector<3x4xf32>

  // These run on into the next row.
  %long = vector.load %m[%c0, %n] : memref<?x?xf32>, vector<7xf32>
  vector.print %long : vector<7xf32>
  %offsets = arith.constant dense<[0, 9, 3, 4, 5, 1, 2]> : vector<7xindex>
  %all = arith.constant dense<true> : vector<7xi1>
  %gathered = vector.gather %t[%c0, %n][%offsets], %all, %long : tensor<?x?xf32>, vector<7xindex>, vector<7xi1>, vector<7xf32> into vector<7xf32>
  vector.print %gathered : vector<7xf32>
  return
}

// The lanes that are off point far outside the buffer.
func.func private @masked(%m: memref<5xf32>, %mask: vector<4xi1>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %v = arith.constant dense<[60.0, 61.0, 62.0, 63.0]> : vector<4xf32>
  %offsets = arith.constant dense<[2, 100000000, -1, -100000000]> : vector<4xi32>
  %r9 = vector.gather %m[%c1][%offsets], %mask, %v : memref<5xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %r9 : vector<4xf32>
  %r10 = vector.maskedload %m[%c2], %mask, %v : memref<5xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %r10 : vector<4xf32>
  %r11 = vector.expandload %m[%c3], %mask, %v : memref<5xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.print %r11 : vector<4xf32>
  vector.scatter %m[%c1][%offsets], %mask, %v : memref<5xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  vector.maskedstore %m[%c2], %mask, %v : memref<5xf32>, vector<4xi1>, vector<4xf32>
  %r12 = vector.load %m[%c0] : memref<5xf32>, vector<5xf32>
  vector.print %r12 : vector<5xf32>
  vector.compressstore %m[%c0], %mask, %v : memref<5xf32>, vector<4xi1>, vector<4xf32>
  %r13 = vector.load %m[%c0] : memref<5xf32>, vector<5xf32>
  vector.print %r13 : vector<5xf32>
  return
}

func.func private @rows(%rows: memref<?xvector<4xf32>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v = arith.constant dense<[80.0, 81.0, 82.0, 83.0]> : vector<4xf32>
  memref.store %v, %rows[%c0] : memref<?xvector<4xf32>>
  %tail = memref.subview %rows[1] [2] [1] : memref<?xvector<4xf32>> to memref<2xvector<4xf32>, strided<[1], offset: 1>>
  %first = memref.load %rows[%c0] : memref<?xvector<4xf32>>
  %squares = arith.mulf %first, %first : vector<4xf32>
  memref.store %squares, %tail[%c0] : memref<2xvector<4xf32>, strided<[1], offset: 1>>
  vector.store %v, %rows[%c2] : memref<?xvector<4xf32>>, vector<4xf32>
  %r14 = vector.transfer_read %rows[%c1], %v : memref<?xvector<4xf32>>, vector<3x4xf32>
  vector.print %r14 : vector<3x4xf32>
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %grid = memref.get_global @grid : memref<3x4xf32>
  %m = memref.cast %grid : memref<3x4xf32> to memref<?x?xf32>
  %values = arith.constant dense<[[30.0, 31.0, 32.0, 33.0], [34.0, 35.0, 36.0, 37.0], [38.0, 39.0, 40.0, 41.0]]> : tensor<3x4xf32>
  %t = tensor.cast %values : tensor<3x4xf32> to tensor<?x?xf32>
  call @transfers(%m, %t, %c2) : (memref<?x?xf32>, tensor<?x?xf32>, index) -> ()
  %line = memref.get_global @line : memref<5xf32>
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  call @masked(%line, %mask) : (memref<5xf32>, vector<4xi1>) -> ()
  %rows = memref.alloc(%c3) : memref<?xvector<4xf32>>
  call @rows(%rows) : (memref<?xvector<4xf32>>) -> ()
  memref.dealloc %rows : memref<?xvector<4xf32>>
  %whole = vector.type_cast %grid : memref<3x4xf32> to memref<vector<3x4xf32>>
  %r15 = memref.load %whole[] : memref<vector<3x4xf32>>
  vector.print %r15 : vector<3x4xf32>
  return
}
