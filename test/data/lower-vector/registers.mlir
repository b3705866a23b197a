#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                   affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]}

func.func @mixture(%a: memref<6x16xf32>, %b: memref<16x6xf32>, %small: memref<6x16xi8>,
                   %sums: memref<6x16xi32>, %flag: i1, %n: index) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 7.0 : f32
  %v = vector.load %a[%c0, %c0] : memref<6x16xf32>, vector<6x16xf32>
  %row = vector.extract %v[1] : vector<16xf32> from vector<6x16xf32>
  %six = vector.shuffle %row, %row [15, 0, 9, 3, 20, 8] : vector<16xf32>, vector<16xf32>
  %outer = vector.outerproduct %six, %row, %v : vector<6xf32>, vector<16xf32>
  %chosen = scf.if %flag -> vector<6x16xf32> {
    %put = vector.insert %pad, %outer[2, 9] : f32 into vector<6x16xf32>
    scf.yield %put : vector<6x16xf32>
  } else {
    %put = vector.insert_strided_slice %six, %outer {offsets = [3, 5], strides = [1]} : vector<6xf32> into vector<6x16xf32>
    scf.yield %put : vector<6x16xf32>
  }
  %turned = vector.transpose %chosen, [1, 0] : vector<6x16xf32> to vector<16x6xf32>
  %some = vector.constant_mask [13, 5] : vector<16x6xi1>
  vector.mask %some {
    vector.transfer_write %turned, %b[%c0, %c0] {in_bounds = [true, true]} : vector<16x6xf32>, memref<16x6xf32>
  } : vector<16x6xi1>

  %flipped = vector.constant_mask [3, 11] : vector<7x16xi1>
  %across = vector.transfer_read %a[%c0, %n], %pad, %flipped
      {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<6x16xf32>, vector<16x7xf32>
  vector.transfer_write %across, %b[%n, %c0] : vector<16x7xf32>, memref<16x6xf32>

  %x = vector.load %small[%c0, %c0] : memref<6x16xi8>, vector<6x2xi8>
  %y = vector.load %small[%c0, %c0] : memref<6x16xi8>, vector<2x16xi8>
  %z = vector.load %sums[%c0, %c0] : memref<6x16xi32>, vector<6x16xi32>
  %box = vector.create_mask %n, %n, %n : vector<6x16x2xi1>
  %r = vector.mask %box {
    vector.contract #matmul %x, %y, %z : vector<6x2xi8>, vector<2x16xi8> into vector<6x16xi32>
  } : vector<6x16x2xi1> -> vector<6x16xi32>
  %c31 = arith.constant dense<31> : vector<6x16xi32>
  %all = vector.constant_mask [6, 15] : vector<6x16xi1>
  %lanes = arith.andi %z, %c31 : vector<6x16xi32>
  %picked = vector.gather %sums[%c0, %c0] [%lanes], %all, %r
      : memref<6x16xi32>, vector<6x16xi32>, vector<6x16xi1>, vector<6x16xi32> into vector<6x16xi32>
  %both = arith.addi %picked, %r : vector<6x16xi32>
  vector.store %both, %sums[%c0, %c0] : memref<6x16xi32>, vector<6x16xi32>
  return
}
