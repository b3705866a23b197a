func.func @transpose(%v: vector<2x3xf32>) -> vector<3x2xf32> {
  %r = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  return %r : vector<3x2xf32>
}

func.func @wide(%v: vector<4x1x8xf32>) -> vector<8x4x1xf32> {
  %r = vector.transpose %v, [2, 0, 1] : vector<4x1x8xf32> to vector<8x4x1xf32>
  return %r : vector<8x4x1xf32>
}

func.func @square(%v: vector<8x8xf32>) -> vector<8x8xf32> {
  %r = vector.transpose %v, [1, 0] : vector<8x8xf32> to vector<8x8xf32>
  return %r : vector<8x8xf32>
}

func.func @cast(%v: vector<2x6xi32>) -> vector<3x4xi32> {
  %r = vector.shape_cast %v : vector<2x6xi32> to vector<3x4xi32>
  return %r : vector<3x4xi32>
}

func.func @stretch(%v: vector<3x1xf32>) -> vector<2x3x4xf32> {
  %r = vector.broadcast %v : vector<3x1xf32> to vector<2x3x4xf32>
  return %r : vector<2x3x4xf32>
}

func.func @bits(%v: vector<4xi32>, %w: vector<8xi16>) -> (i16, vector<4xi16>, vector<4xi32>) {
  %halves = vector.bitcast %v : vector<4xi32> to vector<8xi16>
  %one = vector.extract %halves[5] : i16 from vector<8xi16>
  %some = vector.extract_strided_slice %halves {offsets = [2], sizes = [4], strides = [1]} : vector<8xi16> to vector<4xi16>
  %put = vector.insert_strided_slice %some, %w {offsets = [4], strides = [1]} : vector<4xi16> into vector<8xi16>
  %back = vector.bitcast %put : vector<8xi16> to vector<4xi32>
  return %one, %some, %back : i16, vector<4xi16>, vector<4xi32>
}

func.func @odd_bits(%v: vector<4xi32>) -> vector<2xi16> {
  %halves = vector.bitcast %v : vector<4xi32> to vector<8xi16>
  %some = vector.extract_strided_slice %halves {offsets = [1], sizes = [2], strides = [1]} : vector<8xi16> to vector<2xi16>
  return %some : vector<2xi16>
}

func.func @ones(%v: vector<1x1x4xf32>, %w: vector<1x2x8xf32>) -> vector<1x2x8xf32> {
  %sum = arith.addf %v, %v : vector<1x1x4xf32>
  %r = vector.insert_strided_slice %sum, %w {offsets = [0, 1, 3], strides = [1, 1, 1]} : vector<1x1x4xf32> into vector<1x2x8xf32>
  return %r : vector<1x2x8xf32>
}
