load helpers/common

# rewrite FILE ROW [OPTIONS]: writes out.mlir, which must compute what the file does.
rewrite() {
    ir-rewrite --do "${@:2}" "$data/rewrite/$1.mlir" -o out.mlir
    assert_same_results "$data/rewrite/$1.mlir" out.mlir
}

# body FUNCTION: its lines in out.mlir.
body() {
    sed -n "/func.func @$1(/,/^ *return/p" out.mlir
}

# ops FUNCTION: the names of its linalg and tensor ops that do more than ask or declare sizes.
ops() {
    body "$1" | grep -oE '\b(linalg|tensor)\.\w+' |
        grep -vE '\.(yield|dim|cast|empty|index|type_fn|elementwise_kind)$' | cut -d. -f2 | xargs
}

# refuses FILE FUNCTION OP PATTERN ROW [OPTIONS]
refuses() {
    fails_with 1 "$4" ir-rewrite --func "$2" --op "$3" --do "${@:5}" "$data/rewrite/$1.mlir"
}

@test "generalize leaves only generics, and their tags" {
    rewrite inputs generalize
    [ "$(ops linear)" = "generic generic generic generic" ]
    grep -q 'linalg.generic.*ir.tag = "mm"' out.mlir
}

@test "specialize finds every named op again, with its strides and casts" {
    local unsigned='{cast = #linalg.type_fn<cast_unsigned>}'
    for types in "f32 f32" "i32 i32" "i8 i32 $unsigned"; do
        read -r input output attrs <<<"$types"
        awk -v input="$input" -v output="$output" -v attrs="$attrs" \
            -f "$root/test/helpers/named-ops.awk" "$root/share/linalg/ops.txt" |
            ir-rewrite --do generalize -o generic.mlir
        ir-rewrite --do specialize generic.mlir -o named.mlir
        [ "$(count linalg.generic named.mlir)" = 0 ]
        diff <(grep -oP 'func.func @\K\w+' named.mlir) <(grep -oP '^ *linalg\.\K\w+' named.mlir)
        ir-rewrite --do generalize named.mlir | diff -u generic.mlir -
    done
}

@test "specialize sees through the order of loops, inputs and factors" {
    rewrite generics specialize
    for name in matmul sub fill transpose broadcast elementwise generic; do
        [ "$(ops $name)" = $name ]
    done
    body matmul | grep -q 'cast_unsigned.*ir.tag = "mm"} ins(%a, %b '
    refuses generics generic linalg.generic "no named op has these maps and this body" specialize
}

@test "specialize keeps the order of a strict sum" {
    ir-rewrite --func conv "$data/rewrite/inputs.mlir" |
        ir-interchange --func conv --op linalg.generic --nth 1 --order 0,1,3,2 -o swapped.mlir
    ir-rewrite --do specialize swapped.mlir -o out.mlir
    [ "$(ops conv)" = "transpose conv_2d" ]
    ir-rewrite --do specialize --fp strict swapped.mlir -o out.mlir
    [ "$(ops conv)" = "transpose generic" ]
}

@test "decompose-interface turns a softmax into four ops and tags the last" {
    rewrite loops decompose-interface
    [ "$(ops softmax)" = "fill generic generic fill generic generic" ]
    grep -q '%shares = linalg.generic.*ir.tag = "soft"' out.mlir
    refuses loops chain linalg.add "expected linalg.softmax" decompose-interface
}

@test "transpose-matmul transposes either input and keeps the op's name" {
    rewrite inputs transpose-matmul
    [ "$(ops batched)" = "transpose batch_matmul" ]
    body batched | grep -q 'ins(%a_t, %b : tensor<2x5x?xi32>'
    rewrite inputs transpose-matmul --input rhs
    body batched | grep -q 'ins(%a, %b_t : .*tensor<2x7x5xi32>)'
    [ "$(ops weights)" = matmul ]
    refuses inputs buffers linalg.matmul "before bufferizing" transpose-matmul
    refuses inputs linear linalg.add "no product" transpose-matmul
}

@test "fold-transpose reads through transposes and broadcasts, but not of constants" {
    rewrite inputs fold-transpose
    [ "$(ops linear)" = "matmul generic" ]
    body linear | grep -q 'ir.tag = "mm"} ins(%x, %w '
    [ "$(ops weights)" = "transpose matmul" ]
    refuses inputs conv linalg.conv_2d "convolution" fold-transpose
}

@test "flatten gives elementwise ops one loop, with no reshape between them" {
    rewrite loops flatten
    body chain | grep -q 'linalg.mul {ir.tag = "last"}.* -> tensor<15xf32>'
    [ "$(body chain | grep -c expand_shape)" = 1 ]
    [ "$(ops positions)" = "collapse_shape generic expand_shape" ]
    body buffer | grep -q 'linalg.fill.*memref<6xf32>'
}

@test "flatten refuses reductions, transposes and gaps" {
    refuses loops window linalg.conv_1d "not elementwise" flatten
    refuses loops turn linalg.transpose "operand 0 does not have the dims of the output" flatten
    refuses loops gaps linalg.generic "contiguous" flatten
}

@test "unit-dims drops dims by reshapes or by slices" {
    rewrite loops unit-dims
    [ "$(ops positions)" = "collapse_shape generic expand_shape" ]
    body gaps | grep -q 'memref.collapse_shape.* into memref<4x3xf32'
    rewrite loops unit-dims --via slices
    [ "$(ops positions)" = "extract_slice generic insert_slice" ]
    body gaps | grep -q 'outs(.* : memref<4x3xf32'
}

@test "unit-dims trims an image that a window of 1 does not cover" {
    rewrite loops unit-dims --op linalg.conv_1d
    body window | grep -q 'ins(.* : tensor<6xf32>, tensor<f32>)'
}

@test "unit-dims refuses a layout without strides" {
    sed 's/2x1x3xf32/&, affine_map<(i, j, k) -> (i, j, k mod 3)>/' "$data/rewrite/loops.mlir" >in.mlir
    fails_with 1 "layout without strides" ir-rewrite --do unit-dims --op linalg.fill in.mlir
}

@test "erase-inputs drops what is unread or repeated, and keeps what is needed" {
    rewrite inputs erase-inputs
    body spare | grep -q 'ins(%a : tensor<3x5xi32>) outs(%c '
    body needed | grep -q 'ins(%bound, %c '
}

@test "dps writes pads, lists and generated tensors into empty ones" {
    rewrite tensors dps
    [ "$(ops uniform)" = "fill insert_slice" ]
    [ "$(ops varying)" = "generic insert_slice" ]
    [ "$(ops made)" = "insert insert insert insert generic" ]
    refuses slices shared tensor.extract_slice "expected tensor.pad, generate" dps
}

@test "insert-to-copy adds one copy, which takes the tag" {
    rewrite tensors insert-to-copy
    [ "$(ops inserts)" = "extract_slice copy insert_slice extract_slice copy parallel_insert_slice" ]
    grep -q 'linalg.copy {ir.tag = "put"}' out.mlir
    ir-rewrite --do insert-to-copy out.mlir | diff -u out.mlir -
    refuses tensors uniform tensor.pad "expected tensor.insert_slice" insert-to-copy
}

@test "pad-to-insert fills, generates or branches" {
    rewrite tensors pad-to-insert
    grep -q '%padded = tensor.insert_slice.*ir.tag = "pad"' out.mlir
    [ "$(ops varying)" = "generate insert_slice" ]
    [ "$(ops unsafe)" = "generic extract extract" ]
    refuses tensors made tensor.generate "expected tensor.pad" pad-to-insert
}

@test "pad-to-generic copies to an offset" {
    rewrite tensors pad-to-generic
    [ "$(ops uniform)" = "fill extract_slice generic insert_slice" ]
    [ "$(ops varying)" = "generic generic" ]
    grep -q '(d0 + 1, d1)' out.mlir
    refuses tensors unsafe tensor.pad "cannot run where the source goes" pad-to-generic
}

@test "swap-slice-pad pads the slice, and guards one that may be all padding" {
    rewrite slices swap-slice-pad
    [[ $(ops corner) == "extract_slice pad fill"* ]]
    grep -q 'low\[2, 0\] high\[0, 1\]' out.mlir
    body sliding | grep -q scf.if
    rewrite slices swap-slice-pad --zero-guard=false --func sliding --op tensor.pad
    [ "$(ops sliding)" = "extract_slice pad add" ]
    refuses slices varying tensor.pad "not one value" swap-slice-pad
    refuses slices shared tensor.extract_slice "no tensor.pad" swap-slice-pad
}

@test "bubble-slice computes only the slice, all the way up" {
    rewrite slices bubble-slice
    body product | grep -q '%part = linalg.matmul.*tensor<3x5xf32>, tensor<5x4xf32>'
    body product | grep -q 'linalg.fill.* -> tensor<3x4xf32>'
    refuses slices shared linalg.negf "other users" bubble-slice
    refuses slices strided tensor.extract_slice "strides" bubble-slice
    refuses slices varying tensor.extract_slice "not the result of a structured" bubble-slice
    refuses slices sliding linalg.add "an op that one reads" bubble-slice
}

@test "fold-scale leaves a product that its user only partly overwrites" {
    local T='tensor<2x2xf32>'
    cat >in.mlir <<END
func.func @f(%x: $T) -> $T {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : $T
  %zeros = arith.constant dense<0.0> : $T
  %three = arith.constant 3.0 : f32
  %p = linalg.matmul ins(%x, %w : $T, $T) outs(%zeros : $T) -> $T
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (0, j)>],
      iterator_types = ["reduction", "parallel"]} ins(%p : $T) outs(%p : $T) {
  ^bb0(%a: f32, %old: f32):
    %scaled = arith.mulf %a, %three : f32
    linalg.yield %scaled : f32
  } -> $T
  return %r : $T
}
END
    fails_with 1 'just one linalg.generic' ir-rewrite --do fold-scale --name p in.mlir
}

@test "fold-scale takes no weight out of range" {
    # The element type, the weights and two factors.
    scaled_product() {
        local T="tensor<2x2x$1>"
        ir-rewrite --do arith-to-generic <<END | ir-fuse -o in.mlir
func.func @f(%x: $T) -> $T {
  %w = arith.constant dense<[[$2, 0.0], [1.0, $2]]> : $T
  %zeros = arith.constant dense<0.0> : $T
  %first = arith.constant dense<$3> : $T
  %second = arith.constant dense<$4> : $T
  %p = linalg.matmul ins(%x, %w : $T, $T) outs(%zeros : $T) -> $T
  %q = arith.mulf %p, %first : $T
  %r = arith.mulf %q, %second : $T
  return %r : $T
}
END
    }
    local numbers
    for numbers in 'f32 1.0e-20 1.0e-30 2.0' 'f32 1.0e30 1.0e10 2.0' 'f64 2.0 1.0e-200 1.0e-200'; do
        # shellcheck disable=SC2086
        scaled_product $numbers
        fails_with 1 'underflow or overflow' ir-rewrite --do fold-scale --name p in.mlir
    done
    scaled_product f32 1.0e-10 1.0e-20 2.0
    ir-rewrite --do fold-scale --name p in.mlir -o out.mlir
    assert_same_results in.mlir out.mlir
}

@test "pad-to-insert inserts at no negative offset that a constant operand gives" {
    cat >in.mlir <<'END'
func.func @f(%x: tensor<8xf32>, %v: f32) -> tensor<?xf32> {
  %low = arith.constant -2 : index
  %p = tensor.pad %x low[%low] high[1] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<8xf32> to tensor<?xf32>
  return %p : tensor<?xf32>
}
END
    ir-rewrite --do pad-to-insert in.mlir -o out.mlir
    [ "$(ops f)" = "generic extract" ]
}

@test "unit-dims takes no slice of an operand without elements" {
    cat >empty.mlir <<'EOF'
func.func @f(%a: tensor<1x0xf32>, %b: tensor<1x0xf32>) -> tensor<1x0xf32> {
  %r = linalg.exp ins(%a : tensor<1x0xf32>) outs(%b : tensor<1x0xf32>) -> tensor<1x0xf32>
  return %r : tensor<1x0xf32>
}
EOF
    fails_with 1 'has no elements' ir-rewrite --do unit-dims --via slices --op linalg.exp empty.mlir
}
