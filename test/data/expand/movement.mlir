func.func private @move(%m: vector<2x3xf32>, %v: vector<4xf32>, %z: vector<f32>, %n: index) -> vector<3x2xf32> {
  %s = vector.extract %z[] : f32 from vector<f32>
  %r1 = vector.broadcast %s : f32 to vector<f32>
  vector.print %r1 : vector<f32>
  %r2 = vector.broadcast %z : vector<f32> to vector<2x2xf32>
  vector.print %r2 : vector<2x2xf32>
  %column = vector.shape_cast %v : vector<4xf32> to vector<4x1xf32>
  %cube = vector.broadcast %column : vector<4x1xf32> to vector<2x4x3xf32>
  %r3 = vector.transpose %cube, [2, 0, 1] : vector<2x4x3xf32> to vector<3x2x4xf32>
  vector.print %r3 : vector<3x2x4xf32>
  %r4 = vector.shape_cast %m : vector<2x3xf32> to vector<3x1x2xf32>
  vector.print %r4 : vector<3x1x2xf32>
  %r5 = vector.extract %m[1] : vector<3xf32> from vector<2x3xf32>
  vector.print %r5 : vector<3xf32>
  %r6 = vector.extract %m[1, %n] : f32 from vector<2x3xf32>
  vector.print %r6 : f32
  %r7 = vector.extract %v[%n] : f32 from vector<4xf32>
  vector.print %r7 : f32
  %r8 = vector.insert %s, %v[%n] : f32 into vector<4xf32>
  vector.print %r8 : vector<4xf32>
  %r9 = vector.insert %s, %m[0, %n] : f32 into vector<2x3xf32>
  vector.print %r9 : vector<2x3xf32>
  %row = vector.extract_strided_slice %v {offsets = [1], sizes = [3], strides = [1]} : vector<4xf32> to vector<3xf32>
  %r10 = vector.insert %row, %m[0] : vector<3xf32> into vector<2x3xf32>
  vector.print %r10 : vector<2x3xf32>
  %r11 = vector.extract_strided_slice %m {offsets = [1], sizes = [1], strides = [1]} : vector<2x3xf32> to vector<1x3xf32>
  vector.print %r11 : vector<1x3xf32>
  %r12 = vector.insert_strided_slice %m, %cube {offsets = [1, 2, 0], strides = [1, 1]} : vector<2x3xf32> into vector<2x4x3xf32>
  vector.print %r12 : vector<2x4x3xf32>
  %lanes:6 = vector.to_elements %m : vector<2x3xf32>
  %r13 = vector.from_elements %lanes#5, %s, %lanes#3, %lanes#1 : vector<2x2xf32>
  vector.print %r13 : vector<2x2xf32>
  %r14 = vector.shuffle %v, %row [6, 0, 4, 3, 3] : vector<4xf32>, vector<3xf32>
  vector.print %r14 : vector<5xf32>
  %r15 = vector.shuffle %m, %m [3, 0, 1] : vector<2x3xf32>, vector<2x3xf32>
  vector.print %r15 : vector<3x3xf32>
  %r16 = vector.shuffle %z, %z [1, 0] : vector<f32>, vector<f32>
  vector.print %r16 : vector<2xf32>
  %negated = arith.negf %m : vector<2x3xf32>
  %mixed = vector.interleave %m, %negated : vector<2x3xf32> -> vector<2x6xf32>
  vector.print %mixed : vector<2x6xf32>
  %even, %odd = vector.deinterleave %mixed : vector<2x6xf32> -> vector<2x3xf32>
  vector.print %odd : vector<2x3xf32> punctuation <comma>
  vector.print %even : vector<2x3xf32>
  %r17 = vector.step : vector<5xindex>
  vector.print %r17 : vector<5xindex>
  %r18 = vector.create_mask %n, %n : vector<3x4xi1>
  vector.print %r18 : vector<3x4xi1>
  %r19 = vector.create_mask %n : vector<8xi1>
  vector.print %r19 : vector<8xi1>
  %r20 = vector.create_mask %n : vector<i1>
  vector.print %r20 : vector<i1>
  %r21 = vector.constant_mask [2, 1] : vector<3x2xi1>
  vector.print %r21 : vector<3x2xi1>
  %t = vector.transpose %m, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  return %t : vector<3x2xf32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %m = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf32>
  %v = arith.constant dense<[10.0, 11.0, 12.0, 13.0]> : vector<4xf32>
  %z = arith.constant dense<0.5> : vector<f32>
  %t = call @move(%m, %v, %z, %c2) : (vector<2x3xf32>, vector<4xf32>, vector<f32>, index) -> vector<3x2xf32>
  %zeros = arith.constant dense<0.0> : vector<3x2xf32>
  %pair:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %t, %b = %zeros) -> (vector<3x2xf32>, vector<3x2xf32>) {
    %sum = arith.addf %a, %b : vector<3x2xf32>
    scf.yield %sum, %a : vector<3x2xf32>, vector<3x2xf32>
  }
  %total = scf.parallel (%i, %j) = (%c0, %c1) to (%c2, %c3) step (%c1, %c1) init(%t) -> vector<3x2xf32> {
    scf.reduce(%pair#0 : vector<3x2xf32>) {
    ^bb0(%a: vector<3x2xf32>, %b: vector<3x2xf32>):
      %sum = arith.addf %a, %b : vector<3x2xf32>
      scf.reduce.return %sum : vector<3x2xf32>
    }
  }
  vector.print %total : vector<3x2xf32>
  %element = vector.extract %pair#1[0, 0] : f32 from vector<3x2xf32>
  %limit = arith.constant 1.5 : f32
  %is_large = arith.cmpf ogt, %element, %limit : f32
  cf.cond_br %is_large, ^done(%pair#0 : vector<3x2xf32>), ^done(%t : vector<3x2xf32>)
^done(%last: vector<3x2xf32>):
  %r22 = arith.select %is_large, %last, %zeros : vector<3x2xf32>
  vector.print %r22 : vector<3x2xf32>
  return
}
