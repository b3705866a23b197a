# Programs for the tests of ir-pad and ir-pack.

# product M K N: writes in.mlir. A size may be ?.
product() {
    local a="tensor<$1x$2xf32>" b="tensor<$2x$3xf32>" c="tensor<$1x$3xf32>"
    cat >in.mlir <<END
func.func @f(%a: $a, %b: $b, %c: $c) -> $c {
  %r = linalg.matmul ins(%a, %b : $a, $b) outs(%c : $c) -> $c
  return %r : $c
}
END
}

# reduction TYPE BODY [COLUMN]: writes in.mlir, where BODY makes %r from %x = xs[i, COLUMN],
# %y = ys[i] and %acc over 3x5 points.
reduction() {
    cat >in.mlir <<END
func.func @f(%xs: tensor<3x5x$1>, %ys: tensor<3x$1>, %init: tensor<3x$1>) -> tensor<3x$1> {
  %out = linalg.generic {
      indexing_maps = [affine_map<(i, k) -> (i, ${3:-k})>, affine_map<(i, k) -> (i)>,
                       affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%xs, %ys, %xs : tensor<3x5x$1>, tensor<3x$1>, tensor<3x5x$1>) outs(%init : tensor<3x$1>) {
  ^bb0(%x: $1, %y: $1, %unread: $1, %acc: $1):
    $2
    linalg.yield %r : $1
  } -> tensor<3x$1>
  return %out : tensor<3x$1>
}
END
}
