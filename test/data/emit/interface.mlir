// Public functions for caller.c.
func.func @scale(%x: tensor<?x3xf32>, %y: tensor<?x3xf32>, %by: f32) -> (tensor<?x3xf32>, f32) {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x3xf32>
  %empty = tensor.empty(%rows) : tensor<?x3xf32>
  %sum = linalg.add ins(%x, %y : tensor<?x3xf32>, tensor<?x3xf32>) outs(%empty : tensor<?x3xf32>) -> tensor<?x3xf32>
  %twice = arith.addf %by, %by : f32
  return %sum, %twice : tensor<?x3xf32>, f32
}

// The square is a temporary, and so needs a workspace.
func.func @cube(%m: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %n = tensor.dim %m, %c0 : tensor<?x?xi32>
  %empty = tensor.empty(%n, %n) : tensor<?x?xi32>
  %zeros = linalg.fill ins(%zero : i32) outs(%empty : tensor<?x?xi32>) -> tensor<?x?xi32>
  %square = linalg.matmul ins(%m, %m : tensor<?x?xi32>, tensor<?x?xi32>) outs(%zeros : tensor<?x?xi32>) -> tensor<?x?xi32>
  %cube = linalg.matmul ins(%square, %m : tensor<?x?xi32>, tensor<?x?xi32>) outs(%zeros : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %cube : tensor<?x?xi32>
}

func.func @switch(%out: memref<?xf64, strided<[?], offset: ?>>, %double: f64, %unused: i1) {
  linalg.fill ins(%double : f64) outs(%out : memref<?xf64, strided<[?], offset: ?>>)
  return
}

func.func @halves(%v: vector<3xf32>, %h: f16, %small: i4) -> (vector<3xf32>, i4) {
  %wide = arith.extf %h : f16 to f32
  %all = vector.broadcast %wide : f32 to vector<3xf32>
  %product = arith.mulf %v, %all : vector<3xf32>
  %sum = arith.addi %small, %small : i4
  return %product, %sum : vector<3xf32>, i4
}

func.func @first(%raw: memref<*xi8>, %is_allowed: i1) -> i8 {
  cf.assert %is_allowed, "not allowed"
  %one = memref.reinterpret_cast %raw to offset: [1], sizes: [], strides: []
      : memref<*xi8> to memref<i8, strided<[], offset: 1>>
  %byte = memref.load %one[] : memref<i8, strided<[], offset: 1>>
  return %byte : i8
}
