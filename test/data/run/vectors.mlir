// Vector ops, masks and each form of vector.print.
memref.global "private" @grid : memref<3x4xf32> = dense<[[0.0, 1.0, 2.0, 3.0], [4.0, 5.0, 6.0, 7.0], [8.0, 9.0, 10.0, 11.0]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1.0 : f32
  %grid = memref.get_global @grid : memref<3x4xf32>
  %edge = vector.transfer_read %grid[%c2, %c2], %pad : memref<3x4xf32>, vector<2x3xf32>
  vector.print %edge : vector<2x3xf32>
  %mask = vector.create_mask %c1, %c2 : vector<2x3xi1>
  %turned = vector.transfer_read %grid[%c1, %c0], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x4xf32>, vector<3x2xf32>
  vector.print %turned : vector<3x2xf32>
  %column = vector.transfer_read %grid[%c0, %c1], %pad {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<3x4xf32>, vector<3x2xf32>

  %ones = arith.constant dense<1.0> : vector<2x2xf32>
  %product = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
      %edge, %column, %ones : vector<2x3xf32>, vector<3x2xf32> into vector<2x2xf32>
  vector.print %product : vector<2x2xf32>
  %start = arith.constant dense<[0.5, 0.25]> : vector<2xf32>
  %sums = vector.mask %mask { vector.multi_reduction <add>, %edge, %start [1] : vector<2x3xf32> to vector<2xf32> } : vector<2x3xi1> -> vector<2xf32>
  vector.print %sums : vector<2xf32>
  %near_one = arith.constant dense<1.000244140625> : vector<1xf32>
  %near_square = arith.constant dense<-1.00048828125> : vector<1x1xf32>
  %fused = vector.outerproduct %near_one, %near_one, %near_square : vector<1xf32>, vector<1xf32>
  vector.print %fused : vector<1x1xf32>

  %offsets = arith.constant dense<[5, 1000, 0]> : vector<3xi32>
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %others = vector.broadcast %pad : f32 to vector<3xf32>
  %gathered = vector.gather %grid[%c1, %c1] [%offsets], %ends, %others : memref<3x4xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  vector.print %gathered : vector<3xf32>
  vector.compressstore %grid[%c2, %c2], %ends, %gathered : memref<3x4xf32>, vector<3xi1>, vector<3xf32>
  %row = vector.load %grid[%c2, %c0] : memref<3x4xf32>, vector<4xf32>
  %mixed = vector.shuffle %row, %start [5, 3, 2, 0] : vector<4xf32>, vector<2xf32>
  %even, %odd = vector.deinterleave %mixed : vector<4xf32> -> vector<2xf32>
  %swapped = vector.interleave %odd, %even : vector<2xf32> -> vector<4xf32>
  vector.print %swapped : vector<4xf32>
  %placed = vector.insert_strided_slice %start, %edge {offsets = [1, 1], strides = [1]} : vector<2xf32> into vector<2x3xf32>
  %flipped = vector.transpose %placed, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %tail = vector.extract_strided_slice %flipped {offsets = [1], sizes = [2], strides = [1]} : vector<3x2xf32> to vector<2x2xf32>
  vector.print %tail : vector<2x2xf32>

  %nibbles = arith.constant dense<[1, 2, -1, 0]> : vector<4xi4>
  %bytes = vector.bitcast %nibbles : vector<4xi4> to vector<2xi8>
  vector.print %bytes : vector<2xi8>
  %least = vector.reduction <minsi>, %nibbles : vector<4xi4> into i4
  vector.print %least : i4 punctuation <comma>
  vector.print str "mask: "
  vector.print %ends : vector<3xi1>
  %odd_ones = arith.constant dense<[0xFF800000, -0.0, 1.0e10]> : vector<3xf32>
  vector.print %odd_ones : vector<3xf32>
  %lone = vector.broadcast %pad : f32 to vector<f32>
  vector.print %lone : vector<f32>
  return
}
