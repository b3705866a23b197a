#id = affine_map<(i, j) -> (i, j)>

func.func @collapsed(%x: tensor<2x3x5xi32>, %y: tensor<6x5xi32>) -> tensor<6x5xi32> {
  %flat = tensor.collapse_shape %x [[0, 1], [2]] : tensor<2x3x5xi32> into tensor<6x5xi32>
  %made = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%flat : tensor<6x5xi32>) outs(%y : tensor<6x5xi32>) {
  ^bb0(%a: i32, %out: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %s = arith.addi %a, %n : i32
    linalg.yield %s : i32
  } -> tensor<6x5xi32>
  return %made : tensor<6x5xi32>
}

func.func @result(%x: tensor<6xi32>) -> tensor<2x3xi32> {
  %made = linalg.mul ins(%x, %x : tensor<6xi32>, tensor<6xi32>) outs(%x : tensor<6xi32>) -> tensor<6xi32>
  %rows = tensor.expand_shape %made [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  return %rows : tensor<2x3xi32>
}

func.func @expanded(%x: tensor<6xi32>, %y: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %rows = tensor.expand_shape %x [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  %made = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%rows : tensor<2x3xi32>) outs(%y : tensor<2x3xi32>) {
  ^bb0(%a: i32, %out: i32):
    %j = linalg.index 1 : index
    %n = arith.index_cast %j : index to i32
    %s = arith.addi %a, %n : i32
    linalg.yield %s : i32
  } -> tensor<2x3xi32>
  return %made : tensor<2x3xi32>
}

func.func @window(%x: tensor<2x3xi32>, %w: tensor<2xi32>, %y: tensor<5xi32>) -> tensor<5xi32> {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  %made = linalg.conv_1d ins(%flat, %w : tensor<6xi32>, tensor<2xi32>) outs(%y : tensor<5xi32>) -> tensor<5xi32>
  return %made : tensor<5xi32>
}

func.func @mixed(%x: tensor<6xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %rows = tensor.expand_shape %x [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  %made = linalg.reduce { arith.addi } ins(%rows : tensor<2x3xi32>) outs(%y : tensor<2xi32>) dimensions = [1]
  return %made : tensor<2xi32>
}

func.func @by_columns(%x: tensor<6xi32>, %y: tensor<i32>) -> tensor<i32> {
  %rows = tensor.expand_shape %x [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  %made = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%rows : tensor<2x3xi32>) outs(%y : tensor<i32>) {
  ^bb0(%a: i32, %out: i32):
    %s = arith.subi %a, %out : i32
    linalg.yield %s : i32
  } -> tensor<i32>
  return %made : tensor<i32>
}

func.func @shared(%x: tensor<2x3xi32>, %y: tensor<6xi32>) -> (tensor<6xi32>, tensor<6xi32>) {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  %made = linalg.mul ins(%flat, %y : tensor<6xi32>, tensor<6xi32>) outs(%y : tensor<6xi32>) -> tensor<6xi32>
  return %made, %flat : tensor<6xi32>, tensor<6xi32>
}

func.func @across(%x: tensor<2x3xi32>, %y: tensor<6xi32>) -> tensor<6xi32> {
  %sevens = arith.constant dense<7> : tensor<2x3xi32>
  %scaled = linalg.mul ins(%x, %sevens : tensor<2x3xi32>, tensor<2x3xi32>) outs(%x : tensor<2x3xi32>) -> tensor<2x3xi32>
  %flat = tensor.collapse_shape %scaled [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  %made = linalg.add ins(%flat, %y : tensor<6xi32>, tensor<6xi32>) outs(%y : tensor<6xi32>) -> tensor<6xi32>
  return %made : tensor<6xi32>
}
