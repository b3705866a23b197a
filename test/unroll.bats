# ir-unroll: loop bodies repeated.
load helpers/common
load helpers/loops

# unrolls_into LOOPS PRINTS OPTIONS...: how many of each in.mlir then has.
unrolls_into() {
    ir-unroll "${@:3}" in.mlir >out.mlir
    [ "$(count scf.for out.mlir) $(count vector.print out.mlir)" = "$1 $2" ]
    same_output in.mlir out.mlir
}

@test "a factor repeats the body, and a remainder loop runs what is left" {
    count_from 3 24 2 index >in.mlir
    unrolls_into 2 5 --factor 4 --set-tag wide
    grep -q 'scf.for %i = .* to %c19 step %c8' out.mlir
    [ "$(grep -o 'ir.tag = .*"' out.mlir | xargs)" = 'ir.tag = wide ir.tag = wide.tail' ]
}

@test "a factor that divides the trips leaves no remainder" {
    count_from 0 11 2 index >in.mlir
    unrolls_into 1 3 --factor 3
    unrolls_into 1 1 --factor 1
}

@test "full, or a factor above the trips, leaves no loop" {
    count_from -4 7 2 index >in.mlir
    unrolls_into 0 6 --full
    unrolls_into 0 6 --factor 1000000
    count_from 7 0 2 index >in.mlir
    unrolls_into 0 0 --full
}

@test "any bounds and step keep their trips, in C too" {
    ir-unroll --name i --factor 3 counting.mlir >out.mlir
    [ "$(count arith.xori out.mlir)" -eq 4 ]
    same_output counting.mlir out.mlir
    ir-run --native out.mlir | diff expected -
}

@test "a narrow index does not wrap" {
    count_from -120 100 25 i8 >in.mlir
    unrolls_into 1 8 --factor 7
    unrolls_into 0 9 --full
}

@test "an op stands for the innermost loop round it, or for those of --loops" {
    ir-tile --sizes 2,1 matmul.mlir >tiled.mlir
    ir-unroll --op linalg.matmul --full tiled.mlir >out.mlir
    [ "$(count scf.for out.mlir) $(count linalg.matmul out.mlir)" = '1 7' ]
    assert_same_results matmul.mlir out.mlir
    ir-unroll --op linalg.matmul --loops 0,1 --full tiled.mlir >out.mlir
    [ "$(count scf.for out.mlir) $(count linalg.matmul out.mlir)" = '0 35' ]
    assert_same_results matmul.mlir out.mlir
}

@test "with no options, short loops go, long ones get 4 copies and large ones stay" {
    count_from 0 8 1 index >in.mlir
    unrolls_into 0 8
    count_from 0 100 1 index >in.mlir
    unrolls_into 1 4
    count_from 0 1000 1 index | ir-unroll --factor 200 >in.mlir
    unrolls_into 1 200
    fails_with 1 "large already" ir-unroll --op scf.for in.mlir
}

@test "what cannot be unrolled is refused" {
    fails_with 2 "at least 1" ir-unroll --factor 0 counting.mlir
    fails_with 1 "not a constant" ir-unroll --name i --full counting.mlir
    fails_with 1 "no scf.for is round" ir-unroll --name r matmul.mlir
    count_from 0 1000000000 1 index >in.mlir
    fails_with 1 "more than 65536 ops" ir-unroll --name i --full in.mlir
    count_from -9000000000000000000 9000000000000000000 4000000000000000000 index >in.mlir
    fails_with 1 "may wrap" ir-unroll --name i --full in.mlir
    count_from 0 9 1 i8 unsigned >in.mlir
    fails_with 1 "as unsigned" ir-unroll --name i --factor 2 in.mlir
}

@test "the example option file works" {
    ir-tile --sizes 0,1 --set-tag full matmul.mlir | ir-unroll -c "$root/examples/options/unroll.yaml" >out.mlir
    grep -q 'step %c2' out.mlir
    assert_same_results matmul.mlir out.mlir
}

@test "a schedule chains the loop steps by tags" {
    cat >steps.yaml <<'END'
- match: {op: linalg.matmul, set-tag: main}
- split: {tag: main, dim: 0, at: 9}
- interchange: {tag: main, order: [1, 0]}
- tile: {tag: main, sizes: [2, 2], loop-tags: [columns, rows]}
- peel: {tag: main}
- unroll: {tag: rows, full: true}
END
    ir-compile -c steps.yaml --print-ir matmul.mlir >out.mlir
    [ "$(count 'ir.tag = "main"}' out.mlir)" -eq 4 ]
    assert_same_results matmul.mlir out.mlir
}
