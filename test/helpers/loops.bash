# Programs for the tests of ir-split, ir-peel, ir-interchange and ir-unroll.

setup() {
    enter_test_folder
    cp "${data:?}"/loops/*.mlir .
    sed -E 's/<[0-9]+x[0-9]+x/<?x?x/g' matmul.mlir >dynamic.mlir
}

# fold_all TYPE OP: reduces a 4 x 6 tensor to one number, by `element OP accumulator`.
fold_all() {
    cat <<END
func.func @fold(%x: tensor<4x6x$1>, %init: tensor<$1>) -> tensor<$1> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
                       iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4x6x$1>) outs(%init : tensor<$1>) {
  ^bb0(%a: $1, %acc: $1):
    %next = $2 %a, %acc : $1
    linalg.yield %next : $1
  } -> tensor<$1>
  return %r : tensor<$1>
}
END
}

# transpose_into OPERAND: transposes the memref %x into %y, or into itself.
transpose_into() {
    cat <<END
func.func @turn(%x: memref<5x5xf32>, %y: memref<5x5xf32>) {
  linalg.transpose ins(%x : memref<5x5xf32>) outs($1 : memref<5x5xf32>) permutation = [1, 0]
  return
}
END
}

# count_from LOWER UPPER STEP TYPE [unsigned]: prints each index of one loop.
count_from() {
    cat <<END
func.func @main() {
  %lower = arith.constant $1 : $4
  %upper = arith.constant $2 : $4
  %step = arith.constant $3 : $4
  scf.for ${5:-} %i = %lower to %upper step %step : $4 {
    vector.print %i : $4
  }
  return
}
END
}

# same_for_sizes BEFORE AFTER M,K,N...: for dynamic.mlir.
same_for_sizes() {
    local sizes m k n
    for sizes in "${@:3}"; do
        IFS=, read -r m k n <<<"$sizes"
        assert_same_results "$1" "$2" --shape "${m}x$k" --shape "${k}x$n" --shape "${m}x$n"
    done
}

same_output() {
    ir-run "$1" >expected
    ir-run "$2" | diff expected -
}
