#matmul = {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j, i)>], iterator_types = ["parallel", "parallel", "reduction"]}
#dot = {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<maxnumf>}

func.func private @compute(%m: vector<2x3xf32>, %v: vector<4xf32>, %b: vector<2x3xi8>, %n: index) {
  %s = arith.constant 0.5 : f32
  %acc = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xf32>
  %iacc = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %pair = arith.constant dense<[3.0, 4.0]> : vector<2xf32>
  %squares = vector.fma %m, %m, %m : vector<2x3xf32>
  %r1 = vector.contract #matmul %m, %squares, %acc : vector<2x3xf32>, vector<2x3xf32> into vector<2x2xf32>
  vector.print %r1 : vector<2x2xf32>
  %r2 = vector.contract #matmul %b, %b, %iacc : vector<2x3xi8>, vector<2x3xi8> into vector<2x2xi32>
  vector.print %r2 : vector<2x2xi32>
  %r3 = vector.contract #dot %v, %v, %s : vector<4xf32>, vector<4xf32> into f32
  vector.print %r3 : f32
  %space = vector.create_mask %n, %n, %n : vector<2x2x3xi1>
  %r4 = vector.mask %space { vector.contract #matmul %m, %squares, %acc : vector<2x3xf32>, vector<2x3xf32> into vector<2x2xf32> } : vector<2x2x3xi1> -> vector<2x2xf32>
  vector.print %r4 : vector<2x2xf32>
  %r5 = vector.outerproduct %pair, %v : vector<2xf32>, vector<4xf32>
  vector.print %r5 : vector<2x4xf32>
  %r6 = vector.outerproduct %pair, %pair, %acc {kind = #vector.kind<mul>} : vector<2xf32>, vector<2xf32>
  vector.print %r6 : vector<2x2xf32>
  %r7 = vector.outerproduct %v, %s, %v : vector<4xf32>, f32
  vector.print %r7 : vector<4xf32>
  %corner = vector.constant_mask [1, 2] : vector<2x2xi1>
  %r8 = vector.mask %corner { vector.outerproduct %pair, %pair, %acc : vector<2xf32>, vector<2xf32> } : vector<2x2xi1> -> vector<2x2xf32>
  vector.print %r8 : vector<2x2xf32>
  %r9 = vector.reduction <mul>, %v : vector<4xf32> into f32
  vector.print %r9 : f32
  %r10 = vector.reduction <add>, %v, %s : vector<4xf32> into f32
  vector.print %r10 : f32
  %front = vector.create_mask %n : vector<4xi1>
  %r11 = vector.mask %front { vector.reduction <maximumf>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  vector.print %r11 : f32
  %r12 = vector.multi_reduction <add>, %m, %pair [1] : vector<2x3xf32> to vector<2xf32>
  vector.print %r12 : vector<2xf32>
  %least = arith.constant 100 : i8
  %r13 = vector.multi_reduction <minsi>, %b, %least [0, 1] : vector<2x3xi8> to i8
  vector.print %r13 : i8
  %box = vector.create_mask %n, %n : vector<2x3xi1>
  %r14 = vector.mask %box { vector.multi_reduction <mul>, %m, %pair [1] : vector<2x3xf32> to vector<2xf32> } : vector<2x3xi1> -> vector<2xf32>
  vector.print %r14 : vector<2xf32>
  %r15 = vector.mask %box, %m { vector.yield %squares : vector<2x3xf32> } : vector<2x3xi1> -> vector<2x3xf32>
  vector.print %r15 : vector<2x3xf32>
  %inclusive:2 = vector.scan <add>, %m, %pair {inclusive = true, reduction_dim = 1 : i64} : vector<2x3xf32>, vector<2xf32>
  %exclusive:2 = vector.scan <mul>, %acc, %pair {inclusive = false, reduction_dim = 0 : i64} : vector<2x2xf32>, vector<2xf32>
  vector.print %inclusive#0 : vector<2x3xf32>
  vector.print %inclusive#1 : vector<2xf32>
  vector.print %exclusive#0 : vector<2x2xf32>
  vector.print %exclusive#1 : vector<2xf32>

  %r16 = vector.bitcast %v : vector<4xf32> to vector<4xi32>
  vector.print %r16 : vector<4xi32>
  %r17 = vector.bitcast %v : vector<4xf32> to vector<2xi64>
  vector.print %r17 : vector<2xi64>
  %r18 = vector.bitcast %b : vector<2x3xi8> to vector<2x8xi3>
  vector.print %r18 : vector<2x8xi3>
  %r19 = vector.bitcast %b : vector<2x3xi8> to vector<2x2xi12>
  vector.print %r19 : vector<2x2xi12>
  %bits = vector.bitcast %b : vector<2x3xi8> to vector<2x24xi1>
  %r20 = vector.bitcast %bits : vector<2x24xi1> to vector<2x4xi6>
  vector.print %r20 : vector<2x4xi6>
  %bytes = vector.shape_cast %b : vector<2x3xi8> to vector<6xi8>
  %nibbles = vector.bitcast %bytes : vector<6xi8> to vector<12xui4>
  %greatest = vector.reduction <maxui>, %nibbles : vector<12xui4> into ui4
  vector.print %greatest : ui4
  %low, %high = arith.mulsi_extended %b, %b : vector<2x3xi8>
  %r21 = arith.subi %low, %high : vector<2x3xi8>
  vector.print %r21 : vector<2x3xi8>
  %r22 = math.powf %v, %v : vector<4xf32>
  vector.print %r22 : vector<4xf32>
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %m = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf32>
  %v = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf32>
  %b = arith.constant dense<[[-128, 77, 3], [-5, 127, 90]]> : vector<2x3xi8>
  call @compute(%m, %v, %b, %c2) : (vector<2x3xf32>, vector<4xf32>, vector<2x3xi8>, index) -> ()
  return
}
