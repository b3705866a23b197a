func.func @moves(%x: f32, %i: index, %z: vector<f32>, %v: vector<4xf32>, %w: vector<3x4xf32>, %s: vector<[4]xf32>) {
  %0 = vector.broadcast %x : f32 to vector<f32>
  %1 = vector.broadcast %v : vector<4xf32> to vector<2x4xf32>
  %2 = vector.shape_cast %w : vector<3x4xf32> to vector<2x6xf32>
  %3 = vector.bitcast %w : vector<3x4xf32> to vector<3x8xi16>
  %4 = vector.transpose %w, [1, 0] : vector<3x4xf32> to vector<4x3xf32>
  %5 = vector.extract %z[] : f32 from vector<f32>
  %6 = vector.extract %w[%i, 3] : f32 from vector<3x4xf32>
  %7 = vector.extract %w[-1] : vector<4xf32> from vector<3x4xf32>
  %8 = vector.insert %x, %z [] : f32 into vector<f32>
  %9 = vector.insert %v, %w [%i] : vector<4xf32> into vector<3x4xf32>
  %10 = vector.extract_strided_slice %w {offsets = [1], sizes = [2], strides = [1]} : vector<3x4xf32> to vector<2x4xf32>
  %11 = vector.insert_strided_slice %v, %w {offsets = [2, 0], strides = [1]} : vector<4xf32> into vector<3x4xf32>
  %12 = vector.from_elements %x, %x : vector<1x2xf32>
  %13:4 = vector.to_elements %v : vector<4xf32>
  %14 = vector.shuffle %v, %v [7, -1, 0] : vector<4xf32>, vector<4xf32>
  %15 = vector.shuffle %w, %1 [4, 0] : vector<3x4xf32>, vector<2x4xf32>
  %16 = vector.shuffle %z, %z [1, 0] : vector<f32>, vector<f32>
  %17 = vector.interleave %z, %z : vector<f32> -> vector<2xf32>
  %18:2 = vector.deinterleave %w : vector<3x4xf32> -> vector<3x2xf32>
  %19 = vector.step : vector<5xindex>
  %20 = vector.outerproduct %v, %s : vector<4xf32>, vector<[4]xf32>
  %21 = vector.extract %20[1] : vector<[4]xf32> from vector<4x[4]xf32>
  return
}
func.func @arithmetic(%x: f32, %u: vector<3xf32>, %v: vector<4xf32>, %w: vector<3x4xf32>, %b: vector<4xi8>, %n: i32) {
  %0 = vector.fma %w, %w, %w : vector<3x4xf32>
  %1 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"], kind = #vector.kind<maxnumf>} %w, %v, %u : vector<3x4xf32>, vector<4xf32>, vector<3xf32> into vector<3xf32>
  %2 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %b, %b, %n {note = "kept"} : vector<4xi8>, vector<4xi8> into i32
  %3 = vector.outerproduct %u, %v, %w {kind = #vector.kind<mul>} : vector<3xf32>, vector<4xf32>
  %4 = vector.outerproduct %u, %x : vector<3xf32>, f32
  %5 = vector.reduction <add>, %v, %x fastmath<reassoc> : vector<4xf32> into f32
  %6 = vector.reduction <xor>, %b : vector<4xi8> into i8
  %7 = vector.multi_reduction <minimumf>, %w, %v [0] : vector<3x4xf32> to vector<4xf32>
  %8 = vector.multi_reduction <add>, %w, %x [0, 1] : vector<3x4xf32> to f32
  %9:2 = vector.scan <add>, %w, %u {inclusive = false, reduction_dim = 1 : i64} : vector<3x4xf32>, vector<3xf32>
  return
}
func.func @memory(%x: f32, %i: index, %v: vector<4xf32>, %k: vector<4xi1>, %lanes: vector<4xi32>, %m: memref<?x?xf32>, %t: tensor<?xf32>, %cell: memref<f32>, %rows: memref<3xvector<4xf32>>) {
  %0 = vector.transfer_read %m[%i, %i], %x : memref<?x?xf32>, vector<4xf32>
  %1 = vector.create_mask %i, %i : vector<2x3xi1>
  %2 = vector.transfer_read %m[%i, %i], %x, %1 {in_bounds = [false, true, true], permutation_map = affine_map<(a, b) -> (b, 0, a)>} : memref<?x?xf32>, vector<3x5x2xf32>
  %3 = vector.transfer_read %cell[], %x : memref<f32>, vector<f32>
  %4 = vector.transfer_read %rows[%i], %v : memref<3xvector<4xf32>>, vector<2x4xf32>
  %5 = vector.transfer_write %v, %t[%i], %k {in_bounds = [true]} : vector<4xf32>, tensor<?xf32>
  vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(a, b) -> (a)>} : vector<4xf32>, memref<?x?xf32>
  %6 = vector.load %m[%i, %i] {alignment = 16 : i64, nontemporal = true} : memref<?x?xf32>, vector<2x4xf32>
  vector.store %v, %rows[%i] : memref<3xvector<4xf32>>, vector<4xf32>
  %7 = vector.maskedload %m[%i, %i], %k, %v : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %8 = vector.expandload %m[%i, %i], %k, %v : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i, %i], %k, %v : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
  vector.compressstore %m[%i, %i], %k, %v : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
  %9 = vector.gather %t[%i] [%lanes], %k, %v : tensor<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %10 = vector.scatter %t[%i] [%lanes], %k, %v : tensor<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<?xf32>
  vector.scatter %m[%i, %i] [%lanes], %k, %v : memref<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %11 = vector.type_cast %rows : memref<3xvector<4xf32>> to memref<vector<3x4xf32>>
  %12 = vector.constant_mask [1, 2] : vector<2x3xi1>
  %13 = vector.mask %k, %v { vector.transfer_read %t[%i], %x : tensor<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %k { vector.transfer_write %v, %m[%i, %i] : vector<4xf32>, memref<?x?xf32> } : vector<4xi1>
  %14 = vector.mask %k { vector.yield %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.print punctuation <newline>
  %15 = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  vector.print %v : vector<4xf32>
  vector.print %x : f32 punctuation <comma>
  vector.print str "done\0A"
  return
}

func.func @scale() -> index {
  %vscale = vector.vscale
  return %vscale : index
}
