// A matrix product that adds to the caller's buffer.
func.func @gemm(%a: memref<30x17xf32>, %b: memref<17x45xf32>, %c: memref<30x45xf32>) {
  linalg.matmul ins(%a, %b : memref<30x17xf32>, memref<17x45xf32>) outs(%c : memref<30x45xf32>)
  return
}
