// The last trip pads by -1, which would put the source before the start of the result.
func.func @shift(%x: tensor<4xf32>, %acc: tensor<8xf32>) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%sum = %acc) -> tensor<8xf32> {
    %low = affine.apply affine_map<(i) -> (2 - i)>(%i)
    %high = arith.subi %c4, %low : index
    %padded = tensor.pad %x low[%low] high[%high] {
    ^bb0(%j: index):
      tensor.yield %zero : f32
    } : tensor<4xf32> to tensor<8xf32>
    %next = arith.addf %sum, %padded : tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}
