// With no trips, nothing of %x is read, so it may be shorter than the slice.
func.func @sum(%x: tensor<?xf32>, %acc: tensor<8xf32>) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %zero = arith.constant 0.0 : f32
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %r = scf.for %i = %c6 to %size step %c6 iter_args(%sum = %acc) -> tensor<8xf32> {
    %head = tensor.extract_slice %x[1] [5] [1] : tensor<?xf32> to tensor<5xf32>
    %padded = tensor.pad %head low[0] high[3] {
    ^bb0(%j: index):
      tensor.yield %zero : f32
    } : tensor<5xf32> to tensor<8xf32>
    %next = arith.addf %sum, %padded : tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}
