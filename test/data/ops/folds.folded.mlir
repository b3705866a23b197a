module attributes {ir.fp = "default", ir.target = "scalar"} {
  func.func @folds(%n: i32, %x: f32, %v: vector<4xf32>, %w: vector<3x4xf32>, %u: vector<2x3x4xf32>, %column: vector<3x1xf32>) -> (i32, i32, f32, f32, f32, vector<4xf32>, f32, vector<2xi32>, vector<3x2x4xf32>, vector<3x4xf32>, vector<2xf32>, vector<1x2xf32>, vector<2x4xf32>, vector<2x2xf32>) {
    %zero = arith.constant 0 : i32
    %float_zero = arith.constant 0.000000e+00 : f32
    %of_constant = arith.constant dense<[3, 4]> : vector<2xi32>
    %blank = arith.constant dense<0.000000e+00> : vector<5x6xf32>
    %apart = arith.constant dense<0.000000e+00> : vector<2x4xf32>
    %negated = arith.subi %zero, %n : i32
    %unsigned_zero = arith.addf %x, %float_zero : f32
    %half = arith.truncf %x : f32 to bf16
    %rounded = arith.extf %half : bf16 to f32
    %of_broadcast = vector.extract %column[2, 0] : f32 from vector<3x1xf32>
    %turned_again = vector.transpose %u, [1, 0, 2] : vector<2x3x4xf32> to vector<3x2x4xf32>
    %of_splat = vector.broadcast %x : f32 to vector<2xf32>
    %placed = vector.insert_strided_slice %w, %blank {offsets = [2, 1], strides = [1, 1]} : vector<3x4xf32> into vector<5x6xf32>
    %inside = vector.extract_strided_slice %w {offsets = [1, 2], sizes = [1, 2], strides = [1, 1]} : vector<3x4xf32> to vector<1x2xf32>
    %across = vector.extract_strided_slice %placed {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<5x6xf32> to vector<2x2xf32>
    return %n, %negated, %unsigned_zero, %rounded, %of_broadcast, %v, %x, %of_constant, %turned_again, %w, %of_splat, %inside, %apart, %across : i32, i32, f32, f32, f32, vector<4xf32>, f32, vector<2xi32>, vector<3x2x4xf32>, vector<3x4xf32>, vector<2xf32>, vector<1x2xf32>, vector<2x4xf32>, vector<2x2xf32>
  }
}
