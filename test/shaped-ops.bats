# The linalg, tensor, memref, bufferization and ml_program dialects: text, checks and meaning.
load helpers/common
load helpers/shaped-errors

@test "tensor, bufferization and ml_program ops print as they were written" {
    ir-fmt "$data/tensor-ops.mlir" | diff -u "$data/tensor-ops.mlir" -
}

@test "memref ops print as they were written" {
    ir-fmt "$data/memref-ops.mlir" | diff -u "$data/memref-ops.mlir" -
}

@test "linalg ops come to one canonical text" {
    ir-fmt "$data/linalg-ops.mlir" >once.mlir
    ir-fmt once.mlir | diff -u once.mlir -
    grep -qF 'linalg.matmul {ir.tag = "late"} ins(%a, %b' once.mlir
    grep -qF 'attrs = {ir.tag = "top"}' once.mlir
    grep -qE 'arith.subf %out[_0-9]*, %in[_0-9]* : f32' once.mlir
}

@test "every named op is read and printed" {
    for element in f32 i32; do
        awk -v input=$element -v output=$element -f "$root/test/helpers/named-ops.awk" \
            "$root/share/linalg/ops.txt" | ir-fmt >$element.mlir
        ir-fmt $element.mlir | diff -u $element.mlir -
    done
    awk '/^[a-z]/ { print "linalg." $1 }' "$root/share/linalg/ops.txt" | sort >expected
    grep -ohE 'linalg\.\w+' f32.mlir i32.mlir | sort -u | diff -u expected -
}

is_refused_with() {
    ! ir-fmt wrong.mlir >out 2>message && [ ! -s out ] &&
        grep -F -- "$1" message | grep -q '^wrong.mlir:2:[0-9]*: error: '
}

@test "each wrong op is refused at its line, with the reason" {
    each_wrong_op is_refused_with
}

@test "default indexing maps are dropped" {
    run -0 ir-fmt <<'EOF'
func.func @f(%m: memref<3x3xf32>) {
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] ins(%m, %m : memref<3x3xf32>, memref<3x3xf32>) outs(%m : memref<3x3xf32>)
  return
}
EOF
    [[ $output == *"linalg.matmul ins(%m, %m"* ]]
}

add_with_body() {
    cat <<EOF
func.func @f(%t: tensor<3xf32>) -> tensor<3xf32> {
  %r = "linalg.add"(%t, %t, %t) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%a: f32, %b: f32, %c: f32):
    %x = "$1"(%a, %b) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
    "linalg.yield"(%x) : (f32) -> ()
  }) : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
EOF
}

@test "a named op in generic form loses its standard body" {
    run -0 ir-fmt < <(add_with_body arith.addf)
    [[ $output == *"%r = linalg.add ins("* && $output != *arith.addf* ]]
}

@test "a named op with another body becomes a generic" {
    run -0 ir-fmt < <(add_with_body arith.subf)
    [[ $output == *"%r = linalg.generic"*"%x = arith.subf %a, %b : f32"* ]]
}

@test "a global that is not mutable cannot be stored to" {
    run -1 ir-fmt <<'EOF'
ml_program.global private @fixed(dense<0> : tensor<i64>) : tensor<i64>
func.func @f(%t: tensor<i64>) {
  ml_program.global_store @fixed = %t : tensor<i64>
  return
}
EOF
    [[ $output == *":3:3: error: "*"cannot change @fixed, which is not mutable"* ]]
}

@test "the cast attribute decides how a matmul widens its inputs" {
    cat >dot.mlir <<'EOF'
func.func @main() {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant dense<-2> : tensor<1x1xi8>
  %init = arith.constant dense<1> : tensor<1x1xi32>
  %signed = linalg.matmul ins(%bytes, %bytes : tensor<1x1xi8>, tensor<1x1xi8>) outs(%init : tensor<1x1xi32>) -> tensor<1x1xi32>
  %unsigned = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes, %bytes : tensor<1x1xi8>, tensor<1x1xi8>) outs(%init : tensor<1x1xi32>) -> tensor<1x1xi32>
  %small = tensor.extract %signed[%c0, %c0] : tensor<1x1xi32>
  %large = tensor.extract %unsigned[%c0, %c0] : tensor<1x1xi32>
  vector.print %small : i32
  vector.print %large : i32
  return
}
EOF
    run -0 ir-run dot.mlir
    [ "$output" = $'5\n64517' ]
}
