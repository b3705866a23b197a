// Inputs of vectorize.bats, which picks one function at a time.
#id = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
func.func @matmul(%a: tensor<3x5xf32>, %b: tensor<5x7xf32>, %c: tensor<3x7xf32>) -> tensor<3x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x5xf32>, tensor<5x7xf32>) outs(%c : tensor<3x7xf32>) -> tensor<3x7xf32>
  return %r : tensor<3x7xf32>
}
func.func @large(%a: memref<128x128xf32>, %b: memref<128x128xf32>, %c: memref<128x128xf32>) {
  linalg.matmul ins(%a, %b : memref<128x128xf32>, memref<128x128xf32>) outs(%c : memref<128x128xf32>)
  return
}
func.func @transpose(%a: tensor<4x8xf32>, %c: tensor<8x4xf32>) -> tensor<8x4xf32> {
  %r = linalg.transpose ins(%a : tensor<4x8xf32>) outs(%c : tensor<8x4xf32>) permutation = [1, 0]
  return %r : tensor<8x4xf32>
}
func.func @divide(%n: tensor<?xi32>) -> tensor<?xi32> {
  %r = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%n : tensor<?xi32>) {
  ^bb0(%x: i32):
    %zero = arith.constant 0 : index
    %i = linalg.index 0 : index
    %size = tensor.dim %n, %zero : tensor<?xi32>
    %left = arith.subi %size, %i : index
    %d = arith.index_cast %left : index to i32
    %q = arith.divsi %x, %d : i32
    linalg.yield %q : i32
  } -> tensor<?xi32>
  return %r : tensor<?xi32>
}
func.func @sum(%a: tensor<?xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.reduce { arith.addf } ins(%a : tensor<?xf32>) outs(%c : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}
func.func @difference(%a: tensor<5xi32>, %c: tensor<i32>) -> tensor<i32> {
  %r = linalg.reduce { arith.subi } ins(%a : tensor<5xi32>) outs(%c : tensor<i32>) dimensions = [0]
  return %r : tensor<i32>
}
func.func @border(%a: tensor<3x5xf32>, %p: f32) -> tensor<6x7xf32> {
  %r = tensor.pad %a low[1, 2] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %p : f32
  } : tensor<3x5xf32> to tensor<6x7xf32>
  return %r : tensor<6x7xf32>
}
func.func @empty_pad(%a: tensor<0x4xi64>, %p: i64) -> tensor<1x9xi64> {
  %r = tensor.pad %a low[1, 5] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %p : i64
  } : tensor<0x4xi64> to tensor<1x9xi64>
  return %r : tensor<1x9xi64>
}
func.func @ramp_pad(%a: tensor<3xindex>) -> tensor<5xindex> {
  %r = tensor.pad %a low[0] high[2] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<3xindex> to tensor<5xindex>
  return %r : tensor<5xindex>
}
func.func @pack(%a: tensor<5x7xf32>, %c: tensor<2x3x4x2xf32>, %p: f32) -> tensor<2x3x4x2xf32> {
  %r = linalg.pack %a padding_value(%p : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [4, 2] into %c : tensor<5x7xf32> -> tensor<2x3x4x2xf32>
  return %r : tensor<2x3x4x2xf32>
}
func.func @unpack(%a: tensor<2x3x4x2xf32>, %c: tensor<5x7xf32>) -> tensor<5x7xf32> {
  %r = linalg.unpack %a outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [4, 2] into %c : tensor<2x3x4x2xf32> -> tensor<5x7xf32>
  return %r : tensor<5x7xf32>
}
func.func @conv(%x: tensor<10xf32>, %f: tensor<3xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %r = linalg.conv_1d ins(%x, %f : tensor<10xf32>, tensor<3xf32>) outs(%y : tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
func.func @dynamic_conv(%x: tensor<10xf32>, %f: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.conv_1d ins(%x, %f : tensor<10xf32>, tensor<?xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
func.func @strided(%x: tensor<1x3x16xf32>, %f: tensor<5x3x4xf32>, %y: tensor<1x5x4xf32>) -> tensor<1x5x4xf32> {
  %r = linalg.conv_1d_ncw_fcw {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>} ins(%x, %f : tensor<1x3x16xf32>, tensor<5x3x4xf32>) outs(%y : tensor<1x5x4xf32>) -> tensor<1x5x4xf32>
  return %r : tensor<1x5x4xf32>
}
func.func @depthwise(%x: memref<1x10x3xf32>, %f: memref<3x3xf32>, %y: memref<1x8x3xf32>) {
  linalg.depthwise_conv_1d_nwc_wc ins(%x, %f : memref<1x10x3xf32>, memref<3x3xf32>) outs(%y : memref<1x8x3xf32>)
  return
}
func.func @pool(%x: tensor<2x75x9xi32>, %w: tensor<3xi32>, %y: tensor<2x37x9xi32>) -> tensor<2x37x9xi32> {
  %r = linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>} ins(%x, %w : tensor<2x75x9xi32>, tensor<3xi32>) outs(%y : tensor<2x37x9xi32>) -> tensor<2x37x9xi32>
  return %r : tensor<2x37x9xi32>
}
func.func @extracts(%whole: tensor<9x20xf32>, %picks: tensor<3x8xi8>, %c: tensor<3x8xf32>) -> tensor<3x8xf32> {
  %t = tensor.extract_slice %whole[1, 2] [8, 12] [1, 1] : tensor<9x20xf32> to tensor<8x12xf32>
  %r = linalg.generic {indexing_maps = [#ij, #ij], iterator_types = ["parallel", "parallel"]} ins(%picks : tensor<3x8xi8>) outs(%c : tensor<3x8xf32>) {
  ^bb0(%pick: i8, %o: f32):
    %two = arith.constant 2 : index
    %seven = arith.constant 7 : index
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %same = tensor.extract %t[%two, %seven] : tensor<8x12xf32>
    %k = arith.addi %j, %two : index
    %next = tensor.extract %t[%i, %k] : tensor<8x12xf32>
    %wide = arith.index_cast %pick : i8 to index
    %row = arith.andi %wide, %seven : index
    %picked = tensor.extract %t[%row, %j] : tensor<8x12xf32>
    %s = arith.addf %same, %next : f32
    %u = arith.subf %s, %picked : f32
    linalg.yield %u : f32
  } -> tensor<3x8xf32>
  return %r : tensor<3x8xf32>
}
func.func @crooked(%a: memref<21xf32>, %b: memref<11xf32>, %d: memref<21x21xf32>, %flag: i1, %c: memref<21xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (20 - i)>, affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i, i)>, #id], iterator_types = ["parallel"]} ins(%a, %b, %d : memref<21xf32>, memref<11xf32>, memref<21x21xf32>) outs(%c : memref<21xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32, %o: f32):
    %scale = scf.if %flag -> f32 {
      %zero = arith.constant 0 : index
      %first = memref.load %b[%zero] : memref<11xf32>
      scf.yield %first : f32
    } else {
      %two = arith.constant 2.0 : f32
      scf.yield %two : f32
    }
    %s = arith.subf %x, %y : f32
    %t = arith.mulf %z, %scale : f32
    %u = arith.addf %s, %t : f32
    linalg.yield %u : f32
  }
  return
}
func.func @pad_users(%a: tensor<3x5xf32>, %p: f32, %into: tensor<9x9xf32>) -> (tensor<3x5xf32>, tensor<9x9xf32>) {
  %zero = arith.constant 0 : index
  %other = arith.constant 1.5 : f32
  %padded = tensor.pad %a low[0, 0] high[1, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %p : f32
  } : tensor<3x5xf32> to tensor<4x8xf32>
  %v = vector.transfer_read %padded[%zero, %zero], %other {in_bounds = [true, true]} : tensor<4x8xf32>, vector<4x8xf32>
  %twice = arith.addf %v, %v : vector<4x8xf32>
  %written = vector.transfer_write %twice, %padded[%zero, %zero] {in_bounds = [true, true]} : vector<4x8xf32>, tensor<4x8xf32>
  %trimmed = tensor.extract_slice %written[0, 0] [3, 5] [1, 1] : tensor<4x8xf32> to tensor<3x5xf32>
  %inserted = tensor.insert_slice %padded into %into[2, 1] [4, 8] [1, 1] : tensor<4x8xf32> into tensor<9x9xf32>
  return %trimmed, %inserted : tensor<3x5xf32>, tensor<9x9xf32>
}
func.func @pad_add(%a: tensor<5xf32>, %p: f32, %c: tensor<8xf32>) -> tensor<8xf32> {
  %padded = tensor.pad %a low[0] high[3] {
  ^bb0(%i: index):
    tensor.yield %p : f32
  } : tensor<5xf32> to tensor<8xf32>
  %r = linalg.add ins(%padded, %c : tensor<8xf32>, tensor<8xf32>) outs(%c : tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
func.func @copies(%a: memref<3x5xf32>, %b: memref<3x5xf32>, %c: memref<?xi32>, %d: memref<?xi32>) {
  memref.copy %a, %b : memref<3x5xf32> to memref<3x5xf32>
  memref.copy %c, %d : memref<?xi32> to memref<?xi32>
  return
}
func.func @staged(%in: memref<5xf32>, %p: f32, %out: memref<7xf32>) {
  %zero = arith.constant 0 : index
  %staging = memref.alloc() : memref<8xf32>
  %head = memref.subview %staging[0] [5] [1] : memref<8xf32> to memref<5xf32, strided<[1]>>
  linalg.fill ins(%p : f32) outs(%staging : memref<8xf32>)
  memref.copy %in, %head : memref<5xf32> to memref<5xf32, strided<[1]>>
  // between
  %v = vector.transfer_read %staging[%zero], %p : memref<8xf32>, vector<9xf32>
  %result = memref.alloc() : memref<9xf32>
  %part = memref.subview %result[0] [7] [1] : memref<9xf32> to memref<7xf32, strided<[1]>>
  vector.transfer_write %v, %result[%zero] : vector<9xf32>, memref<9xf32>
  memref.copy %part, %out : memref<7xf32, strided<[1]>> to memref<7xf32>
  memref.dealloc %staging : memref<8xf32>
  memref.dealloc %result : memref<9xf32>
  return
}
