#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                   affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]}
#batch_max = {
  indexing_maps = [affine_map<(b, m, k) -> (k, m, b)>, affine_map<(b, m, k) -> (b, k)>,
                   affine_map<(b, m, k) -> (m, b)>],
  iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<maxui>}

func.func @matmul(%a: vector<2x3xf32>, %b: vector<3x4xf32>, %c: vector<2x4xf32>) -> vector<2x4xf32> {
  %r = vector.contract #matmul %a, %b, %c : vector<2x3xf32>, vector<3x4xf32> into vector<2x4xf32>
  return %r : vector<2x4xf32>
}

func.func @widening(%a: vector<2x3x2xi8>, %b: vector<2x2xi8>, %c: vector<3x2xi32>) -> vector<3x2xi32> {
  %r = vector.contract #batch_max %a, %b, %c : vector<2x3x2xi8>, vector<2x2xi8> into vector<3x2xi32>
  return %r : vector<3x2xi32>
}

// The lanes that are off hold infinities.
func.func @masked(%b: vector<3x4xf32>, %c: vector<2x4xf32>) -> vector<2x4xf32> {
  %a = arith.constant dense<[[1.0, 2.0, 0x7F800000], [0x7F800000, 3.0, 0x7F800000]]> : vector<2x3xf32>
  %on = vector.constant_mask [1, 3, 2] : vector<2x4x3xi1>
  %r = vector.mask %on {
    vector.contract #matmul %a, %b, %c : vector<2x3xf32>, vector<3x4xf32> into vector<2x4xf32>
  } : vector<2x4x3xi1> -> vector<2x4xf32>
  return %r : vector<2x4xf32>
}

func.func @outer(%a: vector<3xf32>, %b: vector<4xf32>, %c: vector<3x4xf32>) -> vector<3x4xf32> {
  %r = vector.outerproduct %a, %b, %c : vector<3xf32>, vector<4xf32>
  return %r : vector<3x4xf32>
}

func.func @reduce(%v: vector<2x3x2xf32>, %c: vector<3xf32>) -> vector<3xf32> {
  %r = vector.multi_reduction <add>, %v, %c [0, 2] : vector<2x3x2xf32> to vector<3xf32>
  return %r : vector<3xf32>
}

func.func @nan_max(%c: vector<2xf32>) -> (vector<2xf32>, vector<2xf32>) {
  %v = arith.constant dense<[[-1.0, 0x7FC00000, 9.0], [-2.0, -3.0, 0x7FC00000]]> : vector<2x3xf32>
  %on = vector.constant_mask [2, 2] : vector<2x3xi1>
  %r = vector.mask %on {
    vector.multi_reduction <maximumf>, %v, %c [1] : vector<2x3xf32> to vector<2xf32>
  } : vector<2x3xi1> -> vector<2xf32>
  %s = vector.multi_reduction <maxnumf>, %v, %c [1] : vector<2x3xf32> to vector<2xf32>
  return %r, %s : vector<2xf32>, vector<2xf32>
}

func.func @scan(%v: vector<2x3xi32>, %first: vector<2xi32>) -> (vector<2x3xi32>, vector<2x3xi32>, vector<2xi32>) {
  %a:2 = vector.scan <add>, %v, %first {inclusive = true, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  %b:2 = vector.scan <xor>, %v, %first {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  return %a#0, %b#0, %b#1 : vector<2x3xi32>, vector<2x3xi32>, vector<2xi32>
}

func.func @box(%v: vector<3x4xf32>, %w: vector<3x4xf32>, %m: index, %n: index) -> vector<3x4xf32> {
  %on = vector.create_mask %m, %n : vector<3x4xi1>
  %r = arith.select %on, %v, %w : vector<3x4xi1>, vector<3x4xf32>
  return %r : vector<3x4xf32>
}

func.func @products(%a: vector<2x3xi8>, %b: vector<3x4xi32>, %c: vector<2x4xi32>) -> vector<2x4xi32> {
  %0 = vector.broadcast %a : vector<2x3xi8> to vector<4x2x3xi8>
  %1 = vector.transpose %0, [1, 2, 0] : vector<4x2x3xi8> to vector<2x3x4xi8>
  %2 = arith.extui %1 : vector<2x3x4xi8> to vector<2x3x4xi32>
  %3 = vector.broadcast %b : vector<3x4xi32> to vector<2x3x4xi32>
  %4 = arith.muli %2, %3 : vector<2x3x4xi32>
  %r = vector.multi_reduction <add>, %4, %c [1] : vector<2x3x4xi32> to vector<2x4xi32>
  return %r : vector<2x4xi32>
}
