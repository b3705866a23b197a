func.func @folds(%n: i32, %x: f32, %v: vector<4xf32>, %w: vector<3x4xf32>, %u: vector<2x3x4xf32>, %column: vector<3x1xf32>)
    -> (i32, i32, f32, f32, f32, vector<4xf32>, f32, vector<2xi32>, vector<3x2x4xf32>, vector<3x4xf32>, vector<2xf32>, vector<1x2xf32>, vector<2x4xf32>, vector<2x2xf32>) {
  %zero = arith.constant 0 : i32
  %ones = arith.constant -1 : i32
  %sum = arith.addi %zero, %n : i32
  %masked = arith.andi %sum, %ones : i32
  %wide = arith.extsi %masked : i32 to i64
  %same = arith.trunci %wide : i64 to i32
  %equal = arith.cmpi sle, %same, %n : i32
  %chosen = arith.select %equal, %same, %zero : i32
  // These three only look like identities.
  %negated = arith.subi %zero, %n : i32
  %float_zero = arith.constant 0.0 : f32
  %unsigned_zero = arith.addf %x, %float_zero : f32
  %half = arith.truncf %x : f32 to bf16
  %rounded = arith.extf %half : bf16 to f32

  %stretched = vector.broadcast %column : vector<3x1xf32> to vector<2x3x4xf32>
  %of_broadcast = vector.extract %stretched[1, 2, 3] : f32 from vector<2x3x4xf32>
  %first = vector.insert %v, %w [0] : vector<4xf32> into vector<3x4xf32>
  %second = vector.insert %x, %first [1, 2] : f32 into vector<3x4xf32>
  %of_insert = vector.extract %second[0] : vector<4xf32> from vector<3x4xf32>
  %pair = vector.from_elements %float_zero, %x : vector<2xf32>
  %of_elements = vector.extract %pair[1] : f32 from vector<2xf32>
  %table = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %of_constant = vector.extract %table[1] : vector<2xi32> from vector<2x2xi32>

  %turned = vector.transpose %u, [1, 2, 0] : vector<2x3x4xf32> to vector<3x4x2xf32>
  %turned_again = vector.transpose %turned, [0, 2, 1] : vector<3x4x2xf32> to vector<3x2x4xf32>
  %flat = vector.shape_cast %w : vector<3x4xf32> to vector<12xf32>
  %unflat = vector.shape_cast %flat : vector<12xf32> to vector<3x4xf32>
  %splat = vector.broadcast %x : f32 to vector<4xf32>
  %of_splat = vector.extract_strided_slice %splat {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>

  %blank = arith.constant dense<0.0> : vector<5x6xf32>
  %placed = vector.insert_strided_slice %w, %blank {offsets = [2, 1], strides = [1, 1]} : vector<3x4xf32> into vector<5x6xf32>
  %inside = vector.extract_strided_slice %placed {offsets = [3, 3], sizes = [1, 2], strides = [1, 1]} : vector<5x6xf32> to vector<1x2xf32>
  %apart = vector.extract_strided_slice %placed {offsets = [0, 1], sizes = [2, 4], strides = [1, 1]} : vector<5x6xf32> to vector<2x4xf32>
  %across = vector.extract_strided_slice %placed {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<5x6xf32> to vector<2x2xf32>
  return %chosen, %negated, %unsigned_zero, %rounded, %of_broadcast, %of_insert, %of_elements, %of_constant, %turned_again, %unflat, %of_splat, %inside, %apart, %across
      : i32, i32, f32, f32, f32, vector<4xf32>, f32, vector<2xi32>, vector<3x2x4xf32>, vector<3x4xf32>, vector<2xf32>, vector<1x2xf32>, vector<2x4xf32>, vector<2x2xf32>
}
