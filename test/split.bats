# ir-split: ops cut at points, and reductions cut into partial results.
load helpers/common
load helpers/loops

@test "a split makes two ops, and tags the second as a tail" {
    ir-split --dim 0 --at 4 --set-tag rows matmul.mlir >out.mlir
    grep -q 'matmul {ir.tag = "rows"}.*-> tensor<4x7xf32>' out.mlir
    grep -q 'matmul {ir.tag = "rows.tail"}.*-> tensor<6x7xf32>' out.mlir
    assert_same_results matmul.mlir out.mlir
}

@test "a point at either end changes nothing" {
    for at in 0 10 99; do
        ir-split --op linalg.matmul --dim 0 --at $at --target scalar matmul.mlir >out.mlir
        ir-fmt --target scalar --fp default matmul.mlir | cmp - out.mlir
    done
}

@test "dynamic extents may end before the point" {
    ir-split --dim 2 --at 4 --fp strict dynamic.mlir >out.mlir
    [ "$(count ' = linalg.matmul' out.mlir)" -eq 2 ]
    same_for_sizes dynamic.mlir out.mlir 3,9,2 3,4,2 3,1,2 3,0,2
}

@test "a point may be a value, also a negative or large one" {
    sed 's/@maps(/&%at: index, /' maps.mlir | ir-split --name r --dim 0 --at %at >split.mlir
    [ "$(count ' = linalg.generic' split.mlir)" -eq 2 ]
    for at in -3 0 4 10 30; do
        sed "/func.func/{s/%at: index, //;s/ attributes.*/ {/;s/\$/ %at = arith.constant $at : index/}" split.mlir >out.mlir
        assert_same_results maps.mlir out.mlir
    done
    fails_with 1 "no index value %nowhere" ir-split --op linalg.matmul --dim 0 --at nowhere matmul.mlir
}

@test "chunks make an op each, and one for any rest" {
    ir-split --dim 0 --chunks 2,3 matmul.mlir >out.mlir
    [ "$(grep linalg.matmul out.mlir | grep -o '[0-9]*x7xf32>$' | xargs)" = '2x7xf32> 3x7xf32> 5x7xf32>' ]
    assert_same_results matmul.mlir out.mlir
    ir-split --do multiway --dim 0 --chunks 6,6,6 matmul.mlir >out.mlir
    [ "$(count linalg.matmul out.mlir)" -eq 2 ]
    assert_same_results matmul.mlir out.mlir
}

@test "reversed, divided and sliding maps and linalg.index follow the split" {
    for dim in 0 1; do
        ir-split --dim $dim --chunks 1,4 maps.mlir >out.mlir
        [ "$(count linalg.generic out.mlir)" -eq 3 ]
        assert_same_results maps.mlir out.mlir
    done
}

@test "memrefs are split into subviews, unless they overlap" {
    transpose_into %y >in.mlir
    ir-split --dim 1 --at 2 in.mlir >out.mlir
    [ "$(count memref.subview out.mlir)" -eq 4 ]
    assert_same_results in.mlir out.mlir
    transpose_into %x >in.mlir
    fails_with 1 "may share memory" ir-split --op linalg.transpose --dim 1 --at 2 in.mlir
}

@test "with no options, whole vectors are split from the rest" {
    sed 's/x7x/x19x/g' matmul.mlir >in.mlir
    ir-split --target avx2 in.mlir >out.mlir
    grep -q 'matmul.*-> tensor<10x16xf32>' out.mlir
    grep -q 'matmul.*-> tensor<10x3xf32>' out.mlir
    assert_same_results in.mlir out.mlir
}

@test "a subtraction is split only where its order stays" {
    fold_all i32 arith.subi >in.mlir
    ir-split --name r --dim 0 --at 1 in.mlir >out.mlir
    assert_same_results in.mlir out.mlir
    fails_with 1 "not known to be associative" ir-split --name r --dim 1 --at 1 in.mlir
    fails_with 1 "not known to be associative" ir-split --name r --factor 2 in.mlir
}

@test "what cannot be cut is refused when named, and else passes through" {
    fails_with 1 "has no dim 3" ir-split --name r --dim 3 --at 1 matmul.mlir
    ir-split --dim 3 --at 1 matmul.mlir >out.mlir
    [ "$(count linalg.matmul out.mlir)" -eq 1 ]
    fails_with 1 "found func.return" ir-split --op func.return --dim 0 --at 1 matmul.mlir
    sed 's/x7x/x0x/g' matmul.mlir >in.mlir
    fails_with 1 "no iterations" ir-split --name r --dim 0 --at 1 in.mlir
    sed 's/(i, k) -> (9 - i)/(i, k) -> (i)/; s/(i, k) -> (i)>\]/(i, k) -> (i floordiv 2)>]/' maps.mlir >in.mlir
    fails_with 1 "operand 4 is not a slice" ir-split --name r --dim 0 --at 3 in.mlir
    fold_all i32 arith.addi >in.mlir
    fails_with 1 "no parallel loop" ir-split --name r in.mlir
}

@test "bad options are usage errors" {
    fails_with 2 "at least 1" ir-split --dim 0 --chunks 2,0 matmul.mlir
    fails_with 2 "at least 1" ir-split --factor 0 matmul.mlir
    fails_with 2 "'at' takes a number" ir-split --dim 0 --at -1 matmul.mlir
    fails_with 2 "'at' takes a number" ir-split --dim 0 --at 1,2 matmul.mlir
    fails_with 2 "needs the option 'dim'" ir-split --at 1 matmul.mlir
    fails_with 2 "'dim' needs one of" ir-split --dim 1 matmul.mlir
    fails_with 2 "needs the option 'factor'" ir-split --scaling matmul.mlir
}

# splits_into PATTERN OPTIONS...: a line of the split matmul has the pattern.
splits_into() {
    ir-split --name r "${@:2}" matmul.mlir >out.mlir
    grep -q "$1" out.mlir
    assert_same_results matmul.mlir out.mlir
}

@test "each option of a reduction's split shapes the partial results" {
    splits_into 'ins(.*tensor<10x4x3xf32>, tensor<4x3x7xf32>) outs(.*tensor<4x10x7xf32>' --factor 4
    splits_into 'outs(.*tensor<10x7x4xf32>' --factor 4 --insert-dim 2
    splits_into 'ins(.*tensor<10x3x4xf32>.*outs(.*tensor<4x10x7xf32>' --factor 4 --inner-parallel
    splits_into 'd2 \* 4 + d3.*outs(.*tensor<3x10x7xf32>' --factor 4 --scaling
    splits_into 'alloc_tensor() : tensor<4x10x7xf32>' --factor 4 --use-alloc
    assert_same_results_native matmul.mlir out.mlir
}

@test "trips that the factor leaves over go to the op as it was" {
    splits_into 'matmul {ir.tag = "k.tail"}.*tensor<10x2xf32>' --factor 5 --set-tag k
    ir-split --name r --factor 4 dynamic.mlir >out.mlir
    grep -q expand_shape out.mlir
    same_for_sizes dynamic.mlir out.mlir 3,11,2 3,8,2 3,3,2 3,0,2
}

@test "partial results start from the combiner's identity, along either reduction" {
    for combiner in 'i32 arith.muli' 'i8 arith.maxsi' 'i8 arith.minui' 'i16 arith.andi' 'f32 arith.maximumf'; do
        # shellcheck disable=SC2086 # a type and an op
        fold_all $combiner >in.mlir
        ir-split --name r --factor 2 --dim 1 --fp strict in.mlir >out.mlir
        grep -q 'into tensor<4x2x3x' out.mlir
        assert_same_results in.mlir out.mlir
    done
}

@test "a sliding window and linalg.index follow a reduction's split" {
    for how in --scaling --inner-parallel --no-scaling; do
        ir-split --name r --factor 2 $how maps.mlir >out.mlir
        assert_same_results maps.mlir out.mlir
    done
}

@test "a reduction that cannot be split is refused" {
    fails_with 1 "--fp strict forbids" ir-split --name r --factor 4 --fp strict matmul.mlir
    fails_with 1 "fewer than 13 trips" ir-split --name r --factor 13 matmul.mlir
    fails_with 1 "dim 0 is not a reduction" ir-split --name r --factor 2 --dim 0 matmul.mlir
    fails_with 1 "at most 2" ir-split --name r --factor 2 --insert-dim 3 matmul.mlir
    transpose_into %y >in.mlir
    fails_with 1 "has no reduction" ir-split --op linalg.transpose --factor 2 in.mlir
    cat >in.mlir <<'END'
func.func @dot(%x: memref<8xi32>, %sum: memref<i32>) {
  linalg.dot ins(%x, %x : memref<8xi32>, memref<8xi32>) outs(%sum : memref<i32>)
  return
}
END
    fails_with 1 "works on memrefs" ir-split --op linalg.dot --factor 2 in.mlir
}

@test "the example option file works" {
    ir-split matmul.mlir -c "$root/examples/options/split.yaml" >out.mlir
    grep -q 'tensor<10x7x4xf32>' out.mlir
    assert_same_results matmul.mlir out.mlir
}
