// A function per kind of op that can be tiled. Tests choose one with --func and --entry.
#id = affine_map<(i) -> (i)>
#id2 = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

func.func @matmul(%a: tensor<10x7xi32>, %b: tensor<7x9xi32>, %c: tensor<10x9xi32>) -> tensor<10x9xi32> {
  %product = linalg.matmul ins(%a, %b : tensor<10x7xi32>, tensor<7x9xi32>)
      outs(%c : tensor<10x9xi32>) -> tensor<10x9xi32>
  return %product : tensor<10x9xi32>
}

func.func @buffers(%a: memref<10x7xi32>, %b: memref<7x9xi32>, %c: memref<10x9xi32>) {
  linalg.matmul ins(%a, %b : memref<10x7xi32>, memref<7x9xi32>) outs(%c : memref<10x9xi32>)
  return
}

func.func @add(%x: tensor<54xi32>) -> tensor<54xi32> {
  %empty = tensor.empty() : tensor<54xi32>
  %sum = linalg.add ins(%x, %x : tensor<54xi32>, tensor<54xi32>)
      outs(%empty : tensor<54xi32>) -> tensor<54xi32>
  return %sum : tensor<54xi32>
}

// Adds each element's row number.
func.func @dynamic(%x: tensor<?x5xi32>, %y: tensor<?x5xi32>) -> tensor<?x5xi32> {
  %r = linalg.generic {indexing_maps = [#id2, #id2], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<?x5xi32>) outs(%y : tensor<?x5xi32>) {
  ^bb0(%in: i32, %out: i32):
    %i = linalg.index 0 : index
    %row = arith.index_cast %i : index to i32
    %sum = arith.addi %in, %row : i32
    linalg.yield %sum : i32
  } -> tensor<?x5xi32>
  return %r : tensor<?x5xi32>
}

func.func @reversed(%x: tensor<10xi32>, %scale: tensor<4xi32>, %y: tensor<10xi32>) -> tensor<10xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (9 - i)>, affine_map<(i) -> (i floordiv 3)>, #id],
                       iterator_types = ["parallel"]}
      ins(%x, %scale : tensor<10xi32>, tensor<4xi32>) outs(%y : tensor<10xi32>) {
  ^bb0(%a: i32, %b: i32, %out: i32):
    %product = arith.muli %a, %b : i32
    linalg.yield %product : i32
  } -> tensor<10xi32>
  return %r : tensor<10xi32>
}

func.func @halving(%x: tensor<10xi32>, %y: tensor<5xi32>) -> tensor<5xi32> {
  %r = linalg.generic {indexing_maps = [#id, affine_map<(i) -> (i floordiv 2)>], iterator_types = ["parallel"]}
      ins(%x : tensor<10xi32>) outs(%y : tensor<5xi32>) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> tensor<5xi32>
  return %r : tensor<5xi32>
}

func.func @window(%x: tensor<1x15x2xi32>, %w: tensor<3x2x2xi32>, %y: tensor<1x6x2xi32>) -> tensor<1x6x2xi32> {
  %r = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
      ins(%x, %w : tensor<1x15x2xi32>, tensor<3x2x2xi32>) outs(%y : tensor<1x6x2xi32>) -> tensor<1x6x2xi32>
  return %r : tensor<1x6x2xi32>
}

func.func @sums(%x: tensor<3x25xf32>, %sum: tensor<3xf32>, %max: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %r:2 = linalg.generic {indexing_maps = [#id2, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<3x25xf32>) outs(%sum, %max : tensor<3xf32>, tensor<3xf32>) {
  ^bb0(%in: f32, %a: f32, %b: f32):
    %total = arith.addf %a, %in : f32
    %highest = arith.maximumf %b, %in fastmath<ninf> : f32
    linalg.yield %total, %highest : f32, f32
  } -> (tensor<3xf32>, tensor<3xf32>)
  return %r#0, %r#1 : tensor<3xf32>, tensor<3xf32>
}

func.func @subtract(%x: tensor<5x7xi32>, %y: tensor<i32>) -> tensor<i32> {
  %r = linalg.reduce ins(%x : tensor<5x7xi32>) outs(%y : tensor<i32>) dimensions = [0, 1]
    (%in: i32, %acc: i32) {
      %difference = arith.subi %in, %acc : i32
      linalg.yield %difference : i32
    }
  return %r : tensor<i32>
}

func.func @shifted(%m: memref<11xi32>) {
  %from = memref.subview %m[0] [10] [1] : memref<11xi32> to memref<10xi32, strided<[1]>>
  %to = memref.subview %m[1] [10] [1] : memref<11xi32> to memref<10xi32, strided<[1], offset: 1>>
  linalg.copy ins(%from : memref<10xi32, strided<[1]>>) outs(%to : memref<10xi32, strided<[1], offset: 1>>)
  return
}

func.func @pad(%x: tensor<?x5xi32>) -> tensor<?x12xi32> {
  %r = tensor.pad %x low[5, 1] high[2, 6] {
  ^bb0(%i: index, %j: index):
    %seven = arith.constant 7 : i32
    tensor.yield %seven : i32
  } : tensor<?x5xi32> to tensor<?x12xi32>
  return %r : tensor<?x12xi32>
}

func.func @varying_pad(%x: tensor<5xindex>) -> tensor<8xindex> {
  %r = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<5xindex> to tensor<8xindex>
  return %r : tensor<8xindex>
}

func.func @high_pad(%x: tensor<3x13xi32>, %value: i32) -> tensor<4x16xi32> {
  %r = tensor.pad %x low[0, 0] high[1, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %value : i32
  } : tensor<3x13xi32> to tensor<4x16xi32>
  return %r : tensor<4x16xi32>
}

func.func @copy(%x: tensor<6x16xf16>, %y: tensor<6x16xf16>) -> tensor<6x16xf16> {
  %r = linalg.copy ins(%x : tensor<6x16xf16>) outs(%y : tensor<6x16xf16>) -> tensor<6x16xf16>
  return %r : tensor<6x16xf16>
}

func.func @softmax(%x: tensor<7x5xf32>, %y: tensor<7x5xf32>) -> tensor<7x5xf32> {
  %r = linalg.softmax dimension(1) ins(%x : tensor<7x5xf32>) outs(%y : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %r : tensor<7x5xf32>
}

func.func @pack(%x: tensor<10x7xi32>, %y: tensor<4x3x4x2xi32>, %value: i32) -> tensor<4x3x4x2xi32> {
  %r = linalg.pack %x padding_value(%value : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1]
      inner_tiles = [4, 2] into %y : tensor<10x7xi32> -> tensor<4x3x4x2xi32>
  return %r : tensor<4x3x4x2xi32>
}

func.func @unpack(%x: tensor<4x3x4x2xi32>, %y: tensor<10x7xi32>) -> tensor<10x7xi32> {
  %r = linalg.unpack %x outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, 2]
      into %y : tensor<4x3x4x2xi32> -> tensor<10x7xi32>
  return %r : tensor<10x7xi32>
}
