#all = affine_map<(i, j) -> (i, j)>
#turned = affine_map<(i, j) -> (j, i)>

// Each function is named after the op that it should become.
func.func @matmul(%a: tensor<3x5xi8>, %b: tensor<5x7xi8>, %c: tensor<3x7xi32>) -> tensor<3x7xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(k, n, m) -> (k, n)>, affine_map<(k, n, m) -> (m, k)>, affine_map<(k, n, m) -> (m, n)>], iterator_types = ["reduction", "parallel", "parallel"]}
      ins(%b, %a : tensor<5x7xi8>, tensor<3x5xi8>) outs(%c : tensor<3x7xi32>) attrs = {ir.tag = "mm"} {
  ^bb0(%y: i8, %x: i8, %out: i32):
    %wide_y = arith.extui %y : i8 to i32
    %wide_x = arith.extui %x : i8 to i32
    %p = arith.muli %wide_y, %wide_x : i32
    %s = arith.addi %p, %out : i32
    linalg.yield %s : i32
  } -> tensor<3x7xi32>
  return %r : tensor<3x7xi32>
}

func.func @sub(%a: tensor<3x5xf32>, %b: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %r = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : tensor<3x5xf32>, tensor<3x5xf32>) outs(%a : tensor<3x5xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %d = arith.subf %y, %x : f32
    linalg.yield %d : f32
  } -> tensor<3x5xf32>
  return %r : tensor<3x5xf32>
}

func.func @fill(%a: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %r = linalg.generic {indexing_maps = [#turned], iterator_types = ["parallel", "parallel"]} outs(%a : tensor<3x5xf32>) {
  ^bb0(%out: f32):
    %two = arith.constant 2.0 : f32
    linalg.yield %two : f32
  } -> tensor<3x5xf32>
  return %r : tensor<3x5xf32>
}

func.func @transpose(%a: tensor<2x3x4xf32>, %b: tensor<3x4x2xf32>) -> tensor<3x4x2xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (j, k, i)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : tensor<2x3x4xf32>) outs(%b : tensor<3x4x2xf32>) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> tensor<3x4x2xf32>
  return %r : tensor<3x4x2xf32>
}

func.func @broadcast(%a: tensor<3xf32>, %b: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, #turned], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<3xf32>) outs(%b : tensor<3x5xf32>) {
  ^bb0(%x: f32, %out: f32):
    linalg.yield %x : f32
  } -> tensor<3x5xf32>
  return %r : tensor<3x5xf32>
}

func.func @elementwise(%a: tensor<5x3xf32>, %b: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %r = linalg.generic {indexing_maps = [#turned, #all], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<5x3xf32>) outs(%b : tensor<3x5xf32>) {
  ^bb0(%x: f32, %out: f32):
    %n = arith.negf %x : f32
    linalg.yield %n : f32
  } -> tensor<3x5xf32>
  return %r : tensor<3x5xf32>
}

// linalg.max treats a NaN differently.
func.func @generic(%a: tensor<3x5xf32>, %b: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %r = linalg.generic {indexing_maps = [#all, #all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : tensor<3x5xf32>, tensor<3x5xf32>) outs(%a : tensor<3x5xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %m = arith.maxnumf %x, %y : f32
    linalg.yield %m : f32
  } -> tensor<3x5xf32>
  return %r : tensor<3x5xf32>
}
