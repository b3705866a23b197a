// Temporaries of dynamic size, in a function and in its callee.
func.func private @product(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %m = tensor.dim %a, %c0 : tensor<?x?xi32>
  %n = tensor.dim %b, %c1 : tensor<?x?xi32>
  %doubled = arith.addi %a, %a : tensor<?x?xi32>
  %empty = tensor.empty(%m, %n) : tensor<?x?xi32>
  %zeros = linalg.fill ins(%zero : i32) outs(%empty : tensor<?x?xi32>) -> tensor<?x?xi32>
  %sums = linalg.matmul ins(%doubled, %b : tensor<?x?xi32>, tensor<?x?xi32>) outs(%zeros : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %sums : tensor<?x?xi32>
}

func.func @chain(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>, %c: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %ab = call @product(%a, %b) : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %abc = call @product(%ab, %c) : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  return %abc : tensor<?x?xi32>
}
