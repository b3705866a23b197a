func.func @rows(%a: memref<5x8xf32>, %b: memref<5x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant 7.0 : f32
  %v = vector.transfer_read %a[%c1, %c0], %pad {in_bounds = [true, true]} : memref<5x8xf32>, vector<3x8xf32>
  vector.transfer_write %v, %b[%c0, %c0] {in_bounds = [true, true]} : vector<3x8xf32>, memref<5x8xf32>
  return
}

// The tiles are inside, across and wholly past the ends.
func.func @edges(%a: memref<5x9xf32>, %b: memref<6x10xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %pad = arith.constant 7.0 : f32
  scf.for %i = %c0 to %c8 step %c2 {
    %v = vector.transfer_read %a[%i, %i], %pad : memref<5x9xf32>, vector<2x8xf32>
    vector.transfer_write %v, %b[%i, %i] : vector<2x8xf32>, memref<6x10xf32>
  }
  return
}

func.func @masked(%a: memref<3xf32>, %b: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 7.0 : f32
  %three = vector.constant_mask [3] : vector<8xi1>
  %five = vector.constant_mask [5] : vector<8xi1>
  %v = vector.mask %three {
    vector.transfer_read %a[%c0], %pad {in_bounds = [true]} : memref<3xf32>, vector<8xf32>
  } : vector<8xi1> -> vector<8xf32>
  vector.transfer_write %v, %b[%c0], %five {in_bounds = [true]} : vector<8xf32>, memref<8xf32>
  return
}

func.func @permuted(%a: tensor<3x2x5xf32>, %b: tensor<4x2x4xf32>) -> tensor<4x2x4xf32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 7.0 : f32
  %on = vector.constant_mask [4, 2] : vector<4x3xi1>
  %v = vector.transfer_read %a[%c0, %c0, %c0], %pad, %on
      {permutation_map = affine_map<(i, j, k) -> (k, 0, i)>, in_bounds = [true, true, false]}
      : tensor<3x2x5xf32>, vector<3x2x4xf32>
  %r = vector.transfer_write %v, %b[%c0, %c0, %c0]
      {permutation_map = affine_map<(i, j, k) -> (k, j, i)>} : vector<3x2x4xf32>, tensor<4x2x4xf32>
  return %r : tensor<4x2x4xf32>
}

func.func @units(%a: memref<1x6x1xf32>) -> vector<4x1xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant 7.0 : f32
  %v = vector.transfer_read %a[%c0, %c1, %c0], %pad : memref<1x6x1xf32>, vector<4x1xf32>
  return %v : vector<4x1xf32>
}

func.func @column(%a: memref<4x4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 7.0 : f32
  %t = memref.transpose %a (i, j) -> (j, i) : memref<4x4xf32> to memref<4x4xf32, strided<[1, 4]>>
  %v = vector.transfer_read %t[%c0, %c0], %pad : memref<4x4xf32, strided<[1, 4]>>, vector<4xf32>
  return %v : vector<4xf32>
}

func.func @again(%a: memref<8xf32>, %v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %pad = arith.constant 7.0 : f32
  vector.transfer_write %v, %a[%c0] {in_bounds = [true]} : vector<4xf32>, memref<8xf32>
  vector.transfer_write %v, %a[%c4] {in_bounds = [true]} : vector<4xf32>, memref<8xf32>
  %w = vector.transfer_read %a[%c0], %pad {in_bounds = [true]} : memref<8xf32>, vector<4xf32>
  %x = arith.addf %w, %w : vector<4xf32>
  vector.transfer_write %x, %a[%c0] {in_bounds = [true]} : vector<4xf32>, memref<8xf32>
  return
}

func.func @aliased(%a: memref<8xf32>, %v: vector<4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 7.0 : f32
  %view = memref.subview %a[2] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: 2>>
  vector.transfer_write %v, %a[%c0] {in_bounds = [true]} : vector<4xf32>, memref<8xf32>
  memref.store %pad, %view[%c0] : memref<2xf32, strided<[1], offset: 2>>
  %w = vector.transfer_read %a[%c0], %pad {in_bounds = [true]} : memref<8xf32>, vector<4xf32>
  return %w : vector<4xf32>
}
