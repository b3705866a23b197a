# ir-peel: loops cut into full steps and a remainder.
load helpers/common
load helpers/loops

# peels_into SHAPES OPTIONS...: the results of the matmuls, once it is tiled by 4 x 4 and peeled.
peels_into() {
    ir-tile --sizes 4,4 --set-tag tile --loop-tags rows,columns matmul.mlir | ir-peel "${@:2}" >out.mlir
    shapes=$(sed -n 's/.*linalg.matmul.*-> tensor<\(.*\)xf32>$/\1/p' out.mlir | xargs)
    echo "${*:2} gave $shapes"
    [ "$shapes" = "$1" ]
    assert_same_results matmul.mlir out.mlir
}

@test "an op stands for all the loops round it, and every tile becomes static" {
    peels_into '4x4 4x3 2x4 2x3' --op linalg.matmul --set-tag full
    [ "$(count 'matmul {ir.tag = "full"}' out.mlir)" -eq 1 ]
    [ "$(count 'matmul {ir.tag = "full.tail"}' out.mlir)" -eq 3 ]
    [ "$(count '"rows"' out.mlir)" -eq 1 ]
    [ "$(count affine.min out.mlir)" -eq 0 ]
}

@test "loops are chosen by tag, index, position or being innermost" {
    peels_into '?x4 ?x3'
    peels_into '4x? 2x?' --tag rows
    peels_into '4x? 2x?' --name i
    peels_into '4x? 2x?' --tag tile --loops 0
    peels_into '4x4 4x3 2x4 2x3' --op scf.for
    peels_into '4x4 4x3 2x4 2x3' --loops 0,1,5
}

@test "skip-partial leaves the loops in a remainder alone" {
    peels_into '4x4 4x3 2x?' --tag tile --skip-partial
}

@test "front peels the first trip" {
    peels_into '4x? ?x?' --tag rows --front
    grep -q 'scf.for %i = %c4 to %c10' out.mlir
}

@test "a loop round two matched ops is peeled once" {
    ir-tile --sizes 4 matmul.mlir | ir-peel --front --op linalg.matmul,tensor.insert_slice >out.mlir
    [ "$(count linalg.matmul out.mlir)" -eq 2 ]
}

@test "a step that divides changes nothing" {
    ir-tile --sizes 5 matmul.mlir >tiled.mlir
    ir-peel --op scf.for tiled.mlir | cmp - tiled.mlir
}

@test "dynamic extents get static full tiles" {
    ir-tile --sizes 4,4 dynamic.mlir | ir-peel --op linalg.matmul >out.mlir
    grep -q 'matmul.*-> tensor<4x4xf32>' out.mlir
    same_for_sizes dynamic.mlir out.mlir 9,3,6 8,3,4 1,3,0
}

@test "any bounds and step keep their trips, and only the remainder has a min" {
    ir-peel --func hash counting.mlir >out.mlir
    [ "$(count affine.min out.mlir)" -eq 1 ]
    [ "$(count scf.for out.mlir)" -eq 4 ]
    same_output counting.mlir out.mlir
    ir-peel --func hash --front counting.mlir >out.mlir
    same_output counting.mlir out.mlir
}

@test "what has no loop to peel is refused" {
    fails_with 1 "no scf.for is round this linalg.matmul" ir-peel --name r matmul.mlir
    fails_with 1 "has no loop 2" ir-peel --name hash --loops 2 counting.mlir
    count_from 0 10 4 i32 >in.mlir
    fails_with 1 "does not count in signed index" ir-peel --op scf.for in.mlir
    echo 'func.func @f() { scf.forall (%i) in (4) {} return }' >in.mlir
    fails_with 1 "expected scf.for, found scf.forall" ir-peel --op scf.forall in.mlir
}

@test "a deep nest is refused before its copies fill the memory" {
    {
        echo 'func.func @deep(%n: index, %step: index) { %c0 = arith.constant 0 : index'
        seq -f 'scf.for %%i%g = %%c0 to %%n step %%step {' 40
        echo 'vector.print %n : index'
        printf '}%.0s' {1..40}
        echo 'return }'
    } >in.mlir
    fails_with 1 "holds more than 65536 ops" ir-peel --op vector.print in.mlir
}

@test "the example option file works" {
    ir-tile --sizes 4,4 matmul.mlir | ir-peel -c "$root/examples/options/peel.yaml" >out.mlir
    grep -q '"full".*-> tensor<4x4xf32>' out.mlir
    assert_same_results matmul.mlir out.mlir
}
