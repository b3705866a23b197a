#id = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

func.func @chain(%x: tensor<3x5xi32>, %y: tensor<5x3xi32>) -> tensor<5x3xi32> {
  %numbered = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<3x5xi32>) outs(%x : tensor<3x5xi32>) {
  ^bb0(%a: i32, %out: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %s = arith.addi %a, %n : i32
    linalg.yield %s : i32
  } -> tensor<3x5xi32>
  %turned = linalg.transpose ins(%numbered : tensor<3x5xi32>) outs(%y : tensor<5x3xi32>) permutation = [1, 0]
  %scaled = linalg.mul ins(%turned, %y : tensor<5x3xi32>, tensor<5x3xi32>) outs(%y : tensor<5x3xi32>) -> tensor<5x3xi32>
  return %scaled : tensor<5x3xi32>
}

func.func @unbounded(%s: i16, %y: tensor<3xi32>) -> tensor<3xi32> {
  %empty = tensor.empty() : tensor<3x5xi32>
  %same = linalg.generic {indexing_maps = [affine_map<(i, j) -> ()>, #id], iterator_types = ["parallel", "parallel"]}
      ins(%s : i16) outs(%empty : tensor<3x5xi32>) {
  ^bb0(%a: i16, %out: i32):
    %wide = arith.extsi %a : i16 to i32
    linalg.yield %wide : i32
  } -> tensor<3x5xi32>
  %sum = linalg.reduce { arith.addi } ins(%same : tensor<3x5xi32>) outs(%y : tensor<3xi32>) dimensions = [1]
  return %sum : tensor<3xi32>
}

func.func @splats(%x: tensor<3x5xi32>, %y: tensor<3xi32>) -> (tensor<3x5xi32>, tensor<3xi32>) {
  %sevens = arith.constant dense<7> : tensor<3x5xi32>
  %scaled = linalg.mul ins(%x, %sevens : tensor<3x5xi32>, tensor<3x5xi32>) outs(%x : tensor<3x5xi32>) -> tensor<3x5xi32>
  %sum = linalg.reduce { arith.addi } ins(%sevens : tensor<3x5xi32>) outs(%y : tensor<3xi32>) dimensions = [1]
  return %scaled, %sum : tensor<3x5xi32>, tensor<3xi32>
}

func.func @filled(%x: tensor<3x5xi32>, %s: i32) -> tensor<3x5xi32> {
  %same = linalg.fill ins(%s : i32) outs(%x : tensor<3x5xi32>) -> tensor<3x5xi32>
  %scaled = linalg.mul ins(%x, %same : tensor<3x5xi32>, tensor<3x5xi32>) outs(%same : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %scaled : tensor<3x5xi32>
}

func.func @diagonal(%x: tensor<3xi32>, %y: tensor<3x3xi32>) -> tensor<3x3xi32> {
  %set = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<3xi32>) outs(%y : tensor<3x3xi32>) {
  ^bb0(%a: i32, %out: i32):
    linalg.yield %a : i32
  } -> tensor<3x3xi32>
  return %set : tensor<3x3xi32>
}

func.func @constant(%y: tensor<3x2xi32>) -> tensor<3x2xi32> {
  %table = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %turned = linalg.transpose ins(%table : tensor<2x3xi32>) outs(%y : tensor<3x2xi32>) permutation = [1, 0]
  return %turned : tensor<3x2xi32>
}
