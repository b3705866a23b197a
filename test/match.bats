# The options that choose ops, and the driver that applies a step to them, seen through ir-tile.
load helpers/common

setup() {
    enter_test_folder
    cp "$data/choices.mlir" in.mlir
}

# chooses LINES OPTIONS...: the ops on just these lines of the input are tiled.
chooses() {
    ir-tile -v --sizes 2 "${@:2}" in.mlir 2>notes >out.mlir
    lines=$(sed -n 's/^in.mlir:\([0-9]*\):.*applied tile.*/\1/p' notes | xargs)
    echo "${*:2} chose lines $lines"
    [ "$lines" = "$1" ]
    [ "$(grep -c scf.for out.mlir)" -eq "$(wc -w <<<"$1")" ]
}

@test "ops are chosen by name, value, function and position" {
    chooses '4 12' --op linalg.matmul
    chooses '6 14' --op linalg.generic,linalg.transpose
    chooses '6 12' --name turned,%square
    chooses '12' --op linalg.matmul --func @second
    chooses '12' --op linalg.matmul --nth 1
    chooses '4 14' --interface linalg --nth 3,0
}

@test "ops are chosen by interface" {
    chooses '4 6 12 14' --interface linalg
    chooses '4 6 12 14' --interface tiling
    chooses '4 12 14' --interface contraction
    fails_with 1 "nothing matches" ir-tile --interface loop-like in.mlir
}

@test "ops are chosen by attributes and types" {
    chooses '6' --attrs '{permutation: [1, 0]}'
    chooses '6' --attrs '{permutation: "array<i64: 1, 0>"}'
    chooses '14' --attrs '{layer: 3, ir.tag: cold}'
    chooses '4 14' --attrs '{ir.tag: }'
    chooses '6' --result-type 'tensor<9x5xf32>'
    chooses '12 14' --interface linalg --operand-types 'tensor<5x5xi32>'
    chooses '6' --operand-types 'tensor<5x9xf32>,tensor<9x5xf32>'
    fails_with 1 "nothing matches" ir-tile --attrs '{permutation: [0, 1]}' in.mlir
}

@test "ops are chosen by tag" {
    chooses '4' --tag hot
    chooses '4 14' --tag cold,hot
    chooses '6 12' --untagged --interface linalg
    chooses '4 6 12' --tag hot --untagged --interface linalg
}

@test "tags chain steps, and the results stay the same" {
    ir-tile --name square --sizes 4 --set-tag outer in.mlir | ir-tile --tag outer --sizes 0,3 >out.mlir
    [ "$(grep -c scf.for out.mlir)" -ge 2 ]
    grep -q 'linalg.matmul.*ir.tag = "outer"' out.mlir
    assert_same_results in.mlir out.mlir
}

@test "matching nothing is an error that suggests the nearest name" {
    fails_with 1 "in.mlir:1:1: *did you mean 'linalg.matmul'?" ir-tile --op linalg.matmull in.mlir
    fails_with 1 "did you mean 'linalg.matmul'?" ir-tile --op matmul in.mlir
    fails_with 1 "did you mean 'cold'?" ir-tile --tag colt in.mlir
    fails_with 1 "did you mean 'turned'?" ir-tile --name turnd in.mlir
    fails_with 1 "no function 'secnd'; did you mean 'second'?" ir-tile --func secnd in.mlir
    fails_with 1 "no op meets all" ir-tile --op linalg.transpose --tag hot in.mlir
    fails_with 1 "'nth' is 2, and must be below 2" ir-tile --op linalg.matmul --nth 2 in.mlir
}

@test "a misfit is an error when it was named" {
    fails_with 1 "in.mlir:21:*error" ir-tile --op arith.muli --sizes 2 in.mlir
}

@test "a function with nothing to do passes through, with the target and mode recorded" {
    echo 'func.func @same(%x: f32) -> f32 { return %x : f32 }' >same.mlir
    ir-tile --func same --target scalar --set-tag unused same.mlir >out.mlir
    ir-fmt --target scalar --fp default same.mlir | cmp - out.mlir
    ir-tile out.mlir | cmp - out.mlir
}
