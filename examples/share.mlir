// c += a * b. The two last arguments are unused until `ir-tile --proc-ids` makes the product
// depend on them.
func.func @share(%a: memref<50x17xf32>, %b: memref<17x32xf32>, %c: memref<50x32xf32>,
                 %worker: index, %workers: index) {
  linalg.matmul ins(%a, %b : memref<50x17xf32>, memref<17x32xf32>) outs(%c : memref<50x32xf32>)
  return
}
