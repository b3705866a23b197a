#!/usr/bin/env bats
# What the planner makes of each kind of kernel, and the rows that it needs for them.
load helpers/common

contraction() {
    python3 "$root/test/helpers/contraction.py" "$@"
}

# planned TARGET: plans k.mlir into out.mlir and out.c, and checks the compiled result.
planned() {
    require_target "$1"
    ir-compile --target "$1" --print-ir k.mlir -o out.mlir
    ir-emit-c out.mlir -o out.c
    assert_same_results_native k.mlir out.mlir
}

@test "a narrow product becomes dot products, which --fp strict forbids" {
    contraction 'ik,kj->ij' f32 f32 131 3 147 >k.mlir
    ir-schedule --target avx2 k.mlir | grep 'lane-dim: 2'
    run -1 grep 'lane-dim: 2' <(ir-schedule --target avx2 --fp strict k.mlir)
    planned avx2
    [ "$(count vector.reduction out.mlir)" -eq 0 ]
}

@test "any loop can run along the lanes" {
    contraction 'ki,jk->ij' f32 f32 21 13 37 >k.mlir
    for loop in 0 1 2; do
        ir-tile --target avx2 --sizes 9,6 --lane-dim $loop k.mlir | ir-pad | ir-vectorize |
            ir-lower-vector >$loop.mlir
        assert_same_results k.mlir $loop.mlir
    done
    run -1 cmp 0.mlir 1.mlir
    run -1 cmp 1.mlir 2.mlir
}

@test "products of bytes are taken in pairs, exactly, for odd and dynamic lengths too" {
    contraction 'ik,kj->ij' i8 i32 13 35 41 >k.mlir
    planned avx2
    grep -q madd_epi16 out.c
    [ "$(count mullo out.c)" -eq 0 ]
    contraction 'ik,jk->ij' i16 i32 5 9 '?' >k.mlir
    ir-pack --do pairs --op linalg.contract k.mlir -o out.mlir
    assert_same_results k.mlir out.mlir --shape 5x7 --shape 9x7
}

@test "pairs need short factors and a reduction" {
    contraction 'ik,kj->ij' i32 i32 3 5 4 >k.mlir
    fails_with 1 'no i32 sum of products' ir-pack --do pairs --op linalg.contract k.mlir
    contraction 'ik,kj->ij' i8 i32 3 5 1 >k.mlir
    fails_with 1 'no reduction of two or more' ir-pack --do pairs --op linalg.contract k.mlir
}

@test "short loops are merged, after a transpose if that pays" {
    contraction 'ik,kjl->ijl' f32 f32 6 7 5 3 >k.mlir
    transforms k.mlir ir-rewrite --target avx2 --do merge-loops
    grep -q 'into tensor<5x21xf32>' out.mlir
    contraction 'ik,lkj->ijl' f32 f32 67 7 5 3 >k.mlir
    transforms k.mlir ir-rewrite --target avx2 --do merge-loops
    grep -q linalg.transpose out.mlir
    contraction 'ik,lkj->ijl' f32 f32 6 7 5 3 >k.mlir
    fails_with 1 'no short loop' ir-rewrite --target avx2 --do merge-loops --op linalg.contract k.mlir
}

@test "ops on memrefs are fused and packed, and their temporary goes away" {
    cat >k.mlir <<'EOF'
func.func @kernel(%a: memref<531x37xf32>, %b: memref<37x83xf32>, %c: memref<531x83xf32>) {
  %zero = arith.constant 0.0 : f32
  %t = memref.alloc() : memref<531x83xf32>
  linalg.fill ins(%zero : f32) outs(%t : memref<531x83xf32>)
  linalg.matmul ins(%a, %b : memref<531x37xf32>, memref<37x83xf32>) outs(%t : memref<531x83xf32>)
  linalg.add ins(%t, %c : memref<531x83xf32>, memref<531x83xf32>) outs(%c : memref<531x83xf32>)
  memref.dealloc %t : memref<531x83xf32>
  return
}
EOF
    planned avx2
    [ "$(count memref.alloc out.mlir)" -eq 0 ]
    ir-compile --target "$data/tiny-caches.yaml" k.mlir | grep -q _packed
}

@test "an op whose operands overlap stays on memrefs" {
    cat >k.mlir <<'EOF'
func.func @kernel(%a: memref<9x9xf32>) {
  linalg.matmul ins(%a, %a : memref<9x9xf32>, memref<9x9xf32>) outs(%a : memref<9x9xf32>)
  return
}
EOF
    fails_with 1 'may share memory' ir-rewrite --do to-tensors --op linalg.matmul k.mlir
}

@test "a window that strides along the lanes is read by whole registers" {
    cat >k.mlir <<'EOF'
!image = tensor<1x2x7x33xf32>
!pooled = tensor<1x2x3x16xf32>
func.func @kernel(%x: !image, %w: tensor<3x3xf32>, %y: !pooled) -> !pooled {
  %r = linalg.pooling_nchw_max {strides = dense<2> : tensor<2xi64>}
    ins(%x, %w : !image, tensor<3x3xf32>) outs(%y : !pooled) -> !pooled
  return %r : !pooled
}
EOF
    planned avx2
    [ "$(count from_elements out.mlir)" -eq 0 ]
}

@test "a stencil over another is computed in bands, each row of the first once per band" {
    cat >k.mlir <<'EOF'
!tall = tensor<69x37xf32>
!image = tensor<67x37xf32>
func.func @kernel(%x: !tall) -> !image {
  %e = tensor.empty() : !tall
  %square = linalg.square ins(%x : !tall) outs(%e : !tall) -> !tall
  %above = tensor.extract_slice %square[0, 0] [67, 37] [1, 1] : !tall to !image
  %below = tensor.extract_slice %square[2, 0] [67, 37] [1, 1] : !tall to !image
  %f = tensor.empty() : !image
  %r = linalg.sub ins(%above, %below : !image, !image) outs(%f : !image) -> !image
  return %r : !image
}
EOF
    ir-schedule --target "$data/tiny-caches.yaml" k.mlir | grep 'fuse: .*sizes'
    transforms k.mlir ir-compile --print-ir --target "$data/tiny-caches.yaml"
    transforms k.mlir ir-fuse --name r --sizes 16
    [ "$(count linalg.square out.mlir)" -eq 1 ]
    [ "$(count 'linalg.square.*69x37' out.mlir)" -eq 0 ]
}

@test "one channel of an interleaved image is read by whole registers" {
    cat >k.mlir <<'EOF'
func.func @kernel(%image: tensor<3x32x3xf32>, %green: tensor<3x32xf32>) -> tensor<3x32xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j, 1)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%image : tensor<3x32x3xf32>) outs(%green : tensor<3x32xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<3x32xf32>
  return %r : tensor<3x32xf32>
}
EOF
    planned avx2
    [ "$(count from_elements out.mlir)" -eq 0 ]
}

@test "short rows that are turned move as whole registers, at every width" {
    for target in avx512 avx2 sse4; do
        for width in 2 3 4 5 6 7 8 10 12; do
            kernel softmax 37 $width | sed "s/@kernel/@softmax$width/"
            kernel transpose 35 $width | sed "s/@kernel/@apart$width/"
            kernel transpose $width 35 | sed "s/@kernel/@together$width/"
        done >k.mlir
        ir-compile --target $target --print-ir k.mlir -o out.mlir
        assert_same_results k.mlir out.mlir
        [ "$(count_in softmax3 'transfer_write.*tensor<111xf32>' out.mlir)" -ge 3 ]
    done
    kernel layernorm 37 6 >k.mlir
    planned avx2
    [ "$(count malloc out.c)" -eq 0 ]
}

@test "short rows of a wider tensor are not flattened, which would copy it" {
    cat >k.mlir <<'EOF'
func.func @kernel(%x: tensor<64x4xf32>) -> tensor<3x64xf32> {
  %part = tensor.extract_slice %x[0, 1] [64, 3] [1, 1] : tensor<64x4xf32> to tensor<64x3xf32>
  %empty = tensor.empty() : tensor<3x64xf32>
  %r = linalg.transpose ins(%part : tensor<64x3xf32>) outs(%empty : tensor<3x64xf32>)
      permutation = [1, 0]
  return %r : tensor<3x64xf32>
}
EOF
    planned avx2
    [ "$(count collapse_shape out.mlir)" -eq 0 ]
}

@test "streams and the next block of rows are prefetched, from the argument itself" {
    printf 'extends: avx2\nl1-bytes: 8192\nl2-bytes: 8192\n' >small.yaml
    for row in 'gemv 9 531' 'softmax 13 531'; do
        # shellcheck disable=SC2086
        kernel $row >k.mlir
        transforms k.mlir ir-compile --print-ir --target small.yaml
        ir-emit-c out.mlir | grep -q '__builtin_prefetch(.*ir_address'
        run -1 grep -i cop <(ir-emit-c -v out.mlir 2>&1 >/dev/null)
    done
    fails_with 1 'no loop streams' ir-hoist --do prefetch-rows --op func.func k.mlir
}

@test "a layernorm subtracts its mean again, and stores nothing but its result" {
    kernel layernorm 13 531 >k.mlir
    planned avx2
    [ "$(count malloc out.c)" -eq 0 ]
    run -1 grep -E 'float .*\[[0-9]{3,}\];' out.c
}

@test "the taps of a small window share their reads" {
    kernel dwconv 10 8 3 1 >k.mlir
    planned avx2
    (($(count vector.transfer_read out.mlir) < $(count vector.fma out.mlir)))
}

@test "gcc is told not to keep a window's loads only where a window slides" {
    kernel conv_nchw 30 32 32 3 1 >k.mlir
    ir-compile --target avx512 k.mlir | grep -q no-predictive-commoning
    kernel gemm 13 35 9 >k.mlir
    run -1 grep pragma <(ir-compile --target avx2 k.mlir)
}

@test "narrow rows of a small product go two to a register" {
    kernel bmm 3 7 6 11 >k.mlir
    transforms k.mlir ir-compile --print-ir --target avx512
    [ "$(count 'vector.fma.*<16xf32>' out.mlir)" -eq $((4 * 11)) ]
}

@test "a transposed left factor, columns of a large matrix and its transpose are right in blocks" {
    for row in 'gemm_ta 13 83 71' 'colsum 23 131' 'transpose 131 139'; do
        # shellcheck disable=SC2086
        kernel $row >k.mlir
        printf 'extends: avx2\nl1-bytes: 2048\nl2-bytes: 8192\n' >small.yaml
        transforms k.mlir ir-compile --print-ir --target small.yaml
    done
}

@test "a window is not taken as dot products, whose totals each tap would pay for" {
    kernel conv 55 95 51 3 1 >k.mlir
    ir-schedule --target avx512 k.mlir >plan.yaml
    [ "$(count lane-dim plan.yaml)" -eq 0 ]
}

@test "the products of Winograd's method and of im2col fit the registers" {
    kernel conv 30 64 64 3 1 | ir-compile --target avx512 --fp fast --print-ir | ir-explain >outline
    ir-compile --target avx512 -c "$root/examples/im2col.yaml" --print-ir "$root/examples/conv.mlir" |
        ir-explain >>outline
    [ "$(count 'for %k:.* registers' outline)" -ge 2 ]
    [ "$(count 'for %k:.* spill' outline)" -eq 0 ]
}

@test "the next panel of a large factor is prefetched, and none of a small one" {
    printf 'extends: avx2\nl1-bytes: 1024\nl2-bytes: 16384\n' >small.yaml
    kernel gemm 25 203 37 >k.mlir
    transforms k.mlir ir-compile --print-ir --target small.yaml
    grep -q 'memref.prefetch.*locality<2>' out.mlir
    [ "$(count 'locality<3>' out.mlir)" -eq 0 ]
    ir-compile --print-ir --target avx2 k.mlir -o out.mlir
    [ "$(count memref.prefetch out.mlir)" -eq 0 ]
}

@test "a load that three rows share is kept in its register" {
    kernel gemm 3 37 50 >k.mlir
    planned avx2
    grep -q 'ir_keep_f32x8(_mm256_loadu_ps' out.c
}

@test "a last column that would fill one lane is taken as dot products, unless --fp is strict" {
    kernel dense 39 49 31 >k.mlir
    planned avx512
    ir-schedule --target avx512 k.mlir | grep -q 'sizes: \[[0-9]*, 48, 0\]'
    ir-schedule --target avx512 --fp strict k.mlir >plan.yaml
    [ "$(count ', 48, 0\]' plan.yaml)" -eq 0 ]
}

@test "a larger window is unrolled a row at a time" {
    kernel dwconv 19 19 5 2 >k.mlir
    planned avx2
    ir-explain out.mlir >outline
    grep -q 'for %k: 5 trips' outline
    [ "$(count 'for %l:' outline)" -eq 0 ]
}

@test "a filter too large for Winograd's tiles of 4 gets tiles of 2" {
    printf 'extends: avx2\nl2-bytes: 32768\n' >small.yaml
    kernel conv 30 64 64 3 1 | ir-schedule --target small.yaml --fp fast | grep 'winograd, m: 2'
}
