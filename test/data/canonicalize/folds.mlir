func.func @reshapes(%x: tensor<6x?xf32>, %m: memref<2x3x4xf32>) -> (tensor<6x?xf32>, f32) {
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c1 : tensor<6x?xf32>
  %e = tensor.expand_shape %x [[0, 1], [2]] output_shape [2, 3, %n] : tensor<6x?xf32> into tensor<2x3x?xf32>
  %c = tensor.collapse_shape %e [[0, 1], [2]] : tensor<2x3x?xf32> into tensor<6x?xf32>
  %a = memref.collapse_shape %m [[0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
  %b = memref.collapse_shape %a [[0, 1]] : memref<6x4xf32> into memref<24xf32>
  %v = memref.load %b[%c1] : memref<24xf32>
  return %c, %v : tensor<6x?xf32>, f32
}

func.func @pads(%x: tensor<5xf32>, %p: f32, %q: f32) -> (tensor<?xf32>, tensor<10xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %none = tensor.pad %x low[%c0] high[0] {
  ^bb0(%i: index):
    tensor.yield %q : f32
  } : tensor<5xf32> to tensor<5xf32>
  %a = tensor.pad %none low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %p : f32
  } : tensor<5xf32> to tensor<7xf32>
  %same = tensor.pad %a low[%c2] high[1] {
  ^bb0(%i: index):
    tensor.yield %p : f32
  } : tensor<7xf32> to tensor<?xf32>
  %other = tensor.pad %a low[2] high[1] {
  ^bb0(%i: index):
    tensor.yield %q : f32
  } : tensor<7xf32> to tensor<10xf32>
  return %same, %other : tensor<?xf32>, tensor<10xf32>
}

func.func @buffers(%m: memref<4xi32>, %x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %unread = memref.alloc() : memref<4xi32>
  memref.store %x, %unread[%c1] : memref<4xi32>
  memref.dealloc %unread : memref<4xi32>
  %b = memref.alloc(%c4) : memref<?xi32>
  memref.copy %m, %m : memref<4xi32> to memref<4xi32>
  memref.copy %m, %b : memref<4xi32> to memref<?xi32>
  %v = memref.load %b[%c1] : memref<?xi32>
  memref.dealloc %b : memref<?xi32>
  return %v : i32
}

func.func @control(%c: i1, %x: i32, %y: i32, %t: tensor<4xi32>) -> (i32, i32, i32, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %a:2 = scf.if %c -> (i32, i32) {
    scf.yield %x, %x : i32, i32
  } else {
    scf.yield %x, %y : i32, i32
  }
  %s = scf.index_switch %c2 -> i32
  case 2 {
    %table = arith.constant dense<[4, 5, 6]> : tensor<3xi32>
    %six = tensor.extract %table[%c2] : tensor<3xi32>
    scf.yield %six : i32
  }
  default {
    scf.yield %y : i32
  }
  %r = scf.forall (%i) in (%c0) shared_outs(%o = %t) -> tensor<4xi32> {
    %part = tensor.splat %x : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %o[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  return %a#0, %a#1, %s, %r : i32, i32, i32, tensor<4xi32>
}

func.func @copies(%x: tensor<8xi32>, %y: tensor<8xi32>) -> (tensor<8xi32>, tensor<8xi32>) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %pad = arith.constant -1 : i32
  %mask = vector.create_mask %c5 : vector<8xi1>
  %all = vector.transfer_read %x[%c0], %pad : tensor<8xi32>, vector<8xi32>
  %copy = vector.transfer_write %all, %y[%c0] : vector<8xi32>, tensor<8xi32>
  %some = vector.transfer_read %x[%c0], %pad, %mask : tensor<8xi32>, vector<8xi32>
  %padded = vector.transfer_write %some, %y[%c0] : vector<8xi32>, tensor<8xi32>
  return %copy, %padded : tensor<8xi32>, tensor<8xi32>
}

func.func @floats(%x: f32) -> (f32, f32) {
  %zero = arith.constant 0.0 : f32
  %sum = arith.addf %x, %zero : f32
  %product = arith.mulf %x, %zero : f32
  return %sum, %product : f32, f32
}
