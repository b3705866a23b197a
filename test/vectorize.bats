# ir-vectorize: structured ops, pads and copies as vector ops.
load helpers/common

# pick NAME: writes in.mlir, which holds that function of the data file.
pick() {
    sed -n -e '/^#/p' -e "/^func.func @$1(/,/^}/p" "$data/vectorize.mlir" >in.mlir
}

# vectorizes NAME OPTIONS...: out.mlir has the same results and none of the ops that it replaces.
vectorizes() {
    pick "$1"
    ir-vectorize --target avx2 "${@:2}" in.mlir -o out.mlir
    cat out.mlir
    ir-fmt out.mlir | cmp - out.mlir
    assert_same_results in.mlir out.mlir ${shape:+--shape "$shape"}
    is_all_vectors
}

holds() {
    [ "$(count "$2" out.mlir)" -eq "$1" ]
}

is_all_vectors() {
    holds 0 '^[^"]*\(linalg\.\|tensor.pad\|memref.copy\)'
}

# refuses NAME OP PATTERN OPTIONS...
refuses() {
    pick "$1"
    fails_with 1 "$3" ir-vectorize --target avx2 --op "$2" "${@:4}" in.mlir
}

@test "all: a product is a contraction, unless to-contract is off" {
    vectorizes matmul --set-tag kernel
    holds 1 vector.contract
    holds 1 'transfer_write.*ir.tag = "kernel"'
    vectorizes matmul --no-to-contract
    holds 0 vector.contract
    holds 1 vector.multi_reduction
}

@test "all: a permutation is a transpose, unless permutation-maps is off" {
    vectorizes transpose
    holds 1 vector.transpose
    vectorizes transpose --no-permutation-maps
    holds 0 vector.transpose
    holds 1 permutation_map
}

@test "all: reversed, dividing and diagonal inputs are gathered, and an invariant op stays scalar" {
    vectorizes crooked
    grep -q vector.gather out.mlir
    grep -q 'scf.if .* -> (f32)' out.mlir
}

@test "all: a dynamic remainder of a division is masked, and an empty source is padded" {
    shape=13 vectorizes divide
    holds 0 'divsi.* : i32'
    vectorizes empty_pad
}

@test "all: what cannot be reordered or has no vector form is refused" {
    refuses difference linalg.reduce 'its combiner is not' --sizes 8
    refuses sum linalg.reduce '--fp strict forbids' --sizes 8 --fp strict
    pick crooked
    sed -i 's/scf.yield %two/scf.yield %x/' in.mlir
    fails_with 1 'scf.if in its body has no vector form' ir-vectorize --op linalg.generic in.mlir
    pick crooked
    sed -i 's/memref<21xf32>/memref<21xf32, strided<[2]>>/g' in.mlir
    fails_with 1 'operand 0 needs a gather' ir-vectorize --op linalg.generic in.mlir
}

@test "masked: every dim is masked, the reduced one too" {
    vectorizes matmul --sizes 4,8,8
    grep -q 'vector<4x8xi1>' out.mlir
    holds 0 scf.for
    vectorizes matmul --sizes 4,8,8 --no-to-contract --no-permutation-maps
    vectorizes matmul --do masked
    holds 0 mask
}

@test "masked: lanes that are off never trap, and a larger extent fails at run time" {
    for shape in 0 5 8; do
        vectorizes divide --sizes 8
        vectorizes sum --sizes 8
    done
    ir-check in.mlir out.mlir >/dev/null
    run ! ir-run --entry sum --shape 9 out.mlir
    [[ $output == *'dim 0 of linalg.reduce is larger than its vector size'* ]]
}

@test "masked: scalable sizes are right for every vscale" {
    vectorizes matmul --sizes 4,8,5 --scalable false,true
    grep -q 'vector<4x\[8\]xf32>' out.mlir
    assert_same_results in.mlir out.mlir --vscale 3
    pick divide
    ir-tile --sizes 4 --scalable true in.mlir | ir-vectorize --sizes 4 --scalable true >out.mlir
    grep -q 'divsi.*vector<\[4\]xi32>' out.mlir
    holds 0 cf.assert
    for vscale in 1 2 5; do
        assert_same_results in.mlir out.mlir --shape 23 --vscale $vscale
    done
}

@test "masked: pads, packs and unpacks" {
    vectorizes border --sizes 8,8
    vectorizes pack --sizes 2,4
    vectorizes pack --sizes 3,3,4,2
    vectorizes unpack --sizes 8,8
    vectorizes unpack --do masked
    holds 1 vector.transpose
}

@test "masked: sizes that do not fit are refused" {
    refuses matmul linalg.matmul 'dim 1 has extent 7, which is more than the size 4' --sizes 4,4,8
    refuses matmul linalg.matmul 'needs 3 sizes' --sizes 4,8
    refuses matmul linalg.matmul 'must be at least 1' --sizes 4,0,8
    refuses sum linalg.reduce 'dim 0 is dynamic, so it needs sizes' --do masked
    refuses large linalg.matmul 'too large; run ir-tile --sizes [1-9]*,* first' --do masked
    refuses matmul linalg.matmul 'too large' --sizes 2000000000,2000000000,2000000000
    refuses pack linalg.pack 'cannot have scalable sizes' --sizes 2,4 --scalable true
    fails_with 2 "'scalable' has more entries" ir-vectorize --scalable true in.mlir
}

@test "conv: the taps share one read of the image for each phase of the stride" {
    vectorizes conv --do conv
    holds 1 'transfer_read %x.*vector<10xf32>'
    holds 3 extract_strided_slice
    vectorizes strided --do conv
    vectorizes strided --sizes 1,8,4,3,4
    holds 4 extract_strided_slice
    holds 4 transfer_read.%f
    vectorizes pool --do conv
    grep -q scf.for out.mlir
}

@test "conv: a depthwise one is flattened or masked" {
    vectorizes depthwise --flatten-depthwise
    holds 3 'mulf.*vector<24xf32>'
    vectorizes depthwise --do conv --sizes 1,8,4,3 --scalable false,false,true
    assert_same_results in.mlir out.mlir --vscale 2
}

@test "conv: other ops, dynamic windows and strict reordering are refused" {
    refuses matmul linalg.matmul '' --do conv
    refuses dynamic_conv linalg.conv_1d 'its window is dynamic' --do conv
    refuses strided linalg.conv_1d_ncw_fcw '--fp strict forbids' --do conv --fp strict
}

@test "extract: a broadcast, a contiguous read and a gather" {
    vectorizes extracts --do extract --nd-extract
    holds 1 'tensor.extract %'
    holds 1 'transfer_read.*xf32>'
    holds 1 'vector.gather %whole'
    vectorizes extracts --sizes 4,16
    refuses extracts linalg.generic "needs 'nd-extract'" --do extract
    refuses matmul linalg.matmul 'has no tensor.extract' --do extract
}

@test "pad: it folds into a read, a trimmed write and an insertion, or else is filled and copied" {
    vectorizes pad_users --do pad
    holds 0 'tensor.empty\|_slice'
    vectorizes pad_add --padding
    holds 1 'transfer_read %a.*, %p : tensor<5xf32>, vector<8xf32>'
    vectorizes border --do pad
    refuses ramp_pad tensor.pad 'does not pad with one scalar value' --do pad
}

@test "copy: a small one is a read and a write, and a dynamic one loops" {
    vectorizes copies --do copy
    holds 2 'vector<3x5xf32>'
    grep -q scf.for out.mlir
    refuses matmul linalg.matmul 'expected a memref.copy' --do copy
}

@test "forward: both staging buffers go" {
    vectorizes staged --do forward
    holds 0 memref.alloc
    holds 1 'transfer_read %in'
    holds 1 'transfer_write .*, %out'
}

@test "forward: a change in between, another padding or a partial write is refused" {
    edited() {
        pick staged
        sed -i "$1" in.mlir
        fails_with 1 "$3" ir-vectorize --do forward --op "vector.transfer_$2" in.mlir
    }
    edited 's|// between|memref.store %p, %in[%zero] : memref<5xf32>|' read 'may change'
    edited 's|// between|memref.store %p, %staging[%zero] : memref<8xf32>|' read 'is not a copy'
    edited 's|// between|%q = arith.negf %p : f32|; s|], %p :|], %q :|' read 'another value'
    edited 's|vector<9xf32>|vector<6xf32>|' write 'may not write exactly'
}

@test "masks, gathers, taps and scalable vectors compile" {
    : >all.mlir
    for name in extracts strided divide pad_users; do
        pick $name
        grep -v '^#' in.mlir >>all.mlir
    done
    grep '^#' in.mlir | cat - all.mlir >before.mlir
    ir-vectorize --func extracts --sizes 4,8 before.mlir |
        ir-vectorize --do conv |
        ir-vectorize --func divide --sizes 16 --scalable true |
        ir-vectorize --do pad | ir-lower-vector >out.mlir
    is_all_vectors
    assert_same_results_native before.mlir out.mlir --shape 11
}

@test "a gather from a slice of a tensor keeps its meaning in a buffer" {
    cat >in.mlir <<'IR'
func.func @diagonal(%whole: tensor<9x20xf32>) -> vector<4xf32> {
  %zero = arith.constant 0 : index
  %offsets = arith.constant dense<[0, 5, 10, 15]> : vector<4xindex>
  %on = arith.constant dense<true> : vector<4xi1>
  %rest = arith.constant dense<0.0> : vector<4xf32>
  %t = tensor.extract_slice %whole[1, 2] [4, 4] [1, 1] : tensor<9x20xf32> to tensor<4x4xf32>
  %r = vector.gather %t[%zero, %zero] [%offsets], %on, %rest
    : tensor<4x4xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return %r : vector<4xf32>
}
IR
    transforms in.mlir ir-bufferize
}

@test "a tile of a dynamic memref is gathered from the whole" {
    cat >skew.mlir <<'EOF'
func.func @skew(%a: memref<?x?xf32>, %b: memref<?x?xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i + j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<?x?xf32>) outs(%b : memref<?x?xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  }
  return
}
EOF
    ir-vectorize --target avx2 skew.mlir -o out.mlir
    grep -q vector.gather out.mlir
    assert_same_results skew.mlir out.mlir --shape 37x39 --shape 3x37
}

@test "a pad that crops is neither folded into a read nor masked" {
    cat >crop.mlir <<'EOF'
func.func @f(%x: tensor<8xf32>, %v: f32) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %p = tensor.pad %x low[0] high[-3] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<8xf32> to tensor<5xf32>
  %r = vector.transfer_read %p[%c0], %v : tensor<5xf32>, vector<8xf32>
  return %r : vector<8xf32>
}
EOF
    ir-vectorize --do pad crop.mlir -o out.mlir
    assert_same_results crop.mlir out.mlir
    sed -i 's/low\[0\] high\[-3\]/low[-3] high[0]/' crop.mlir
    fails_with 1 'crops its source' ir-vectorize --do masked --name p crop.mlir
}
