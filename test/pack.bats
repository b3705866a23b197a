#!/usr/bin/env bats
# ir-pack: blocked layouts.
load helpers/common
load helpers/padding

@test "operands are packed, padded only where tiles are partial, and unpacked" {
    product 10 8 9
    ir-pack --sizes 4,0,2 --set-tag blocked in.mlir -o out.mlir
    grep -q 'linalg.pack %a padding_value.*tensor<3x4x4x2xf32>' out.mlir
    grep -q 'linalg.pack %b inner_dims_pos = \[0\].*tensor<4x9x2xf32>' out.mlir
    grep -q 'linalg.generic.*ir.tag = "blocked"' out.mlir
    grep -q '%r = linalg.unpack' out.mlir
    assert_same_results in.mlir out.mlir
}

@test "sizes and tiles may be dynamic" {
    product '?' '?' '?'
    sed -i '1a %c0 = arith.constant 0 : index  %depth = tensor.dim %b, %c0 : tensor<?x?xf32>' in.mlir
    ir-pack --sizes 4,depth,2 in.mlir -o out.mlir
    grep -q 'tensor<?x?x?x2xf32>' out.mlir
    ir-pack --do lower-pack out.mlir | ir-pack --do lower-unpack -o lowered.mlir
    ir-pack --operand 2 --inner-perm 1,0 out.mlir -o transposed.mlir
    for file in out lowered transposed; do
        assert_same_results in.mlir $file.mlir --shape 5x3,3x7,5x7
    done
}

@test "padding is neutral or guarded, and linalg.index counts as before" {
    reduction f32 '%r = arith.maximumf %x, %acc : f32'
    ir-pack --sizes 2,4 in.mlir -o out.mlir
    grep -q 0xFF800000 out.mlir
    assert_same_results in.mlir out.mlir
    reduction i32 '%k = linalg.index 1 : index  %n = arith.index_cast %k : index to i32
        %d = arith.subi %x, %acc : i32  %r = arith.addi %d, %n : i32'
    ir-pack --sizes 2,4 in.mlir -o out.mlir
    grep -q is_real out.mlir
    assert_same_results in.mlir out.mlir
}

@test "a constant is packed and transposed at compile time" {
    product 2 2 3
    sed -i 's/%b: tensor<2x3xf32>, //; 1a %b = arith.constant dense<[[1., 2., 3.], [4., 5., 6.]]> : tensor<2x3xf32>' in.mlir
    ir-pack --sizes 0,2 in.mlir | ir-pack --operand 1 --outer-perm 1,0 -o out.mlir
    sed 's/\.000000e+00//g' out.mlir | grep -qF '[[[1, 2], [4, 5]], [[3, 0], [6, 0]]]'
    [ "$(count 'linalg.pack\|linalg.transpose' out.mlir)" = 1 ]
    assert_same_results in.mlir out.mlir
}

@test "greedy finds the product in a convolution, and orders and rounds its loops" {
    kernel conv 6 3 7 3 1 >conv.mlir
    ir-pack --do greedy --sizes 2,4,2 conv.mlir -o out.mlir
    grep -q linalg.unpack out.mlir
    assert_same_results conv.mlir out.mlir
    product 10 7 9
    ir-pack --sizes 4,0,2 --next-multiple-of 0,6,0 --inner-order 2,0,1 in.mlir -o out.mlir
    grep -q '\["reduction", "parallel", "parallel", "reduction", "parallel", "parallel"\]' out.mlir
    grep -q 'linalg.pack %b.*tensor<4x1x2x12xf32>' out.mlir
    assert_same_results in.mlir out.mlir
}

@test "transpose permutes a pack, and an init's unpack with it" {
    product 10 7 9
    ir-pack --sizes 4,8,2 in.mlir | ir-pack --operand 1 --outer-perm 1,0 |
        ir-pack --operand 2 --outer-perm 1,0 --inner-perm 1,0 -o out.mlir
    grep -q 'linalg.pack %b.*outer_dims_perm = \[1, 0\].*tensor<2x4x8x2xf32>' out.mlir
    grep -q 'linalg.unpack.*outer_dims_perm = \[1, 0\] inner_dims_pos = \[1, 0\]' out.mlir
    [ "$(count linalg.transpose out.mlir)" = 0 ]
    assert_same_results in.mlir out.mlir
}

@test "pack and unpack lower to reshapes and transposes" {
    product 10 7 9
    ir-pack --sizes 4,8,2 in.mlir | ir-pack --do lower-pack -o packs.mlir
    for op in tensor.pad tensor.expand_shape linalg.transpose; do
        [ "$(count $op packs.mlir)" = 3 ]
    done
    ir-pack --do lower-unpack packs.mlir -o out.mlir
    grep -q 'tensor.collapse_shape.*tensor<12x16xf32>' out.mlir
    [ "$(count 'linalg.pack\|linalg.unpack' out.mlir)" = 0 ]
    assert_same_results in.mlir out.mlir
}

@test "a packed product becomes vector code, copies and all" {
    require_target avx2
    product 13 9 35
    ir-pack --target avx2 in.mlir -o packed.mlir
    [ "$(count linalg.pack packed.mlir)" = 3 ]
    run_stages packed avx2
    [ "$(count 'linalg\.' packed.4.mlir)" = 0 ]
    assert_same_results_native in.mlir packed.5.mlir
}

@test "a size of zero survives lowering and vectorizing" {
    product 0 7 9
    ir-pack --sizes 0,4,2 in.mlir -o packed.mlir
    ir-vectorize packed.mlir -o vector.mlir
    ir-pack --do lower-unpack packed.mlir -o lowered.mlir
    [ "$(count linalg.unpack lowered.mlir)" = 0 ]
    assert_same_results in.mlir vector.mlir
    assert_same_results in.mlir lowered.mlir
}

@test "what cannot be packed is refused" {
    local pack=(ir-pack --interface linalg in.mlir)
    reduction f32 '%r = arith.addf %x, %acc : f32' '4 - k'
    fails_with 1 "loop 1 does not index one dim of operand 0" "${pack[@]}" --sizes 0,2
    fails_with 1 "the sizes pack none" "${pack[@]}" --sizes 0
    fails_with 1 "two inputs and one init" "${pack[@]}" --do greedy --sizes 2,2,2
    fails_with 1 "operand 0 is not packed" "${pack[@]}" --operand 0 --inner-perm 0
    fails_with 1 "expected linalg.pack" "${pack[@]}" --do lower-pack
    fails_with 1 "expected linalg.unpack" "${pack[@]}" --do lower-unpack
    fails_with 2 "needs outer-perm" "${pack[@]}" --operand 0
    fails_with 2 "either a size or" "${pack[@]}" --sizes 2,2,2 --next-multiple-of 0,4,0
    product 4 4 4
    fails_with 1 "three sizes" "${pack[@]}" --do greedy --sizes 2
    ir-pack --sizes 2,2,2 in.mlir -o in.mlir
    fails_with 1 "2 outer and 2 tile dims" "${pack[@]}" --operand 0 --outer-perm 2,0,1
    fails_with 1 "--fp strict forbids" "${pack[@]}" --sizes 0,0,2 --fp strict
    echo 'func.func @f(%a: memref<4xf32>) { linalg.exp ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) return }' >in.mlir
    fails_with 1 "only plain tensors" "${pack[@]}" --sizes 2
}

@test "a dynamic operand that another shows to be empty is packed and vectorized" {
    cat >empty.mlir <<'EOF'
func.func @f(%a: tensor<?x13xf32>, %b: tensor<0x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.add ins(%a, %b : tensor<?x13xf32>, tensor<0x?xf32>)
      outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
EOF
    ir-pack --sizes 3,3 empty.mlir | ir-tile | ir-fuse | ir-pad | ir-vectorize -o out.mlir
    assert_same_results empty.mlir out.mlir --shape 0x13,0x13,0x13
}
