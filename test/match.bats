# ir-match, and the options that choose ops for every filter, seen through ir-tile.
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
    ir-tile --target scalar --set-tag unused same.mlir >out.mlir
    ir-fmt --target scalar --fp default same.mlir | cmp - out.mlir
    ir-tile out.mlir | cmp - out.mlir
    fails_with 1 "same.mlir:1:1: error: nothing matches: @same has no op" ir-tile --func same same.mlir
    fails_with 1 "nothing matches: @first has no op" ir-unroll --func first --factor 4 in.mlir
}

@test "ir-match prints the chosen ops in place of the module" {
    ir-match --op linalg.matmul in.mlir >listed
    [ "$(wc -l <listed) $(count '^%.* = linalg.matmul' listed)" = '2 2' ]
    ir-match --func first in.mlir >listed
    [ "$(grep -o 'linalg\.[a-z]*' listed | xargs)" = 'linalg.matmul linalg.transpose' ]
    fails_with 1 "nothing matches" ir-match --op linalg.fill in.mlir
    fails_with 2 "'set-tag' is not an option" ir-match --do list --set-tag x in.mlir
}

@test "loops are chosen by interface and by their index" {
    ir-tile --name square --sizes 2,2 in.mlir >tiled.mlir
    [ "$(ir-match --interface loop-like tiled.mlir | grep -c '^%.*scf.for')" -eq 2 ]
    ir-match --name j tiled.mlir | head -1 | grep -q 'scf.for %j'
}

@test "in a schedule, a listing checks that something matches and changes nothing" {
    printf -- '- match: {op: linalg.matmul, target: scalar}\n- tile: {sizes: 2}\n' >steps.yaml
    ir-compile -v -c steps.yaml in.mlir >out.c 2>notes
    [ "$(count 'matched linalg.matmul' notes)" -eq 2 ]
    ir-compile -c steps.yaml --print-pipeline in.mlir | bash | cmp - out.c
    echo '- match: {op: linalg.fill}' >steps.yaml
    fails_with 1 "step 1 (match): nothing matches" ir-compile -c steps.yaml in.mlir
}

@test "ir-match tags ops for a later step" {
    ir-match --name turned --set-tag mine in.mlir >tagged.mlir
    ir-match --tag mine tagged.mlir | grep -q '^%turned = linalg.transpose'
    assert_same_results in.mlir tagged.mlir
    fails_with 2 "needs the option 'set-tag'" ir-match --do tag in.mlir
}

write_replaceable() {
    cat >in.mlir <<'END'
func.func private @seven() -> i32 {
  %seven = arith.constant 7 : i32
  return %seven : i32
}
func.func @main() {
  %scale = arith.constant {ir.tag = "knob"} 2 : i32
  %called = func.call @seven() : () -> i32
  %product = scf.execute_region -> i32 {
    %0 = arith.muli %scale, %called : i32
    scf.yield %0 : i32
  }
  vector.print %product : i32
  return
}
END
}

@test "a replacement takes over the name and tag, and may use the module's symbols" {
    write_replaceable
    ir-match --name scale --with '%c = arith.constant 3 : i32' in.mlir >out.mlir
    grep -q '%scale = arith.constant {ir.tag = "knob"} 3' out.mlir
    [ "$(ir-run out.mlir)" = 21 ]
    [ "$(ir-match --tag knob --with 'func.call @seven() : () -> i32' in.mlir | ir-run)" = 49 ]
}

@test "without a match, a function replaces its namesake" {
    write_replaceable
    ir-match --with 'func.func private @seven() -> i32 { %0 = arith.constant 8 : i32 return %0 : i32 }' in.mlir >out.mlir
    [ "$(ir-run out.mlir)" = 16 ]
}

@test "a replacement that does not fit is refused" {
    write_replaceable
    one='arith.constant 1 : i32'
    fails_with 1 "uses no value from outside" ir-match --op arith.muli --with "$one" in.mlir
    fails_with 1 "uses no value from outside" ir-match --name product --with "$one" in.mlir
    fails_with 1 "has 0 results" ir-match --op func.func --with "$one" in.mlir
    fails_with 1 "replacement gives i64" ir-match --name scale --with 'arith.constant 1 : i64' in.mlir
    fails_with 1 "does not fit*eight" ir-match --name scale --with 'func.call @eight() : () -> i32' in.mlir
    fails_with 2 "with:1:*%a" ir-match --name scale --with 'arith.addi %a, %a : i32' in.mlir
    fails_with 2 "exactly one op" ir-match --name scale --with "$one $one" in.mlir
}

@test "the example option file works" {
    ir-match -c "$root/examples/options/match.yaml" in.mlir | grep -q 'linalg.matmul.*"first"'
}

@test "a named function in which every op refuses the options is an error" {
    kernel gemm 5 7 9 >k.mlir
    ir-tile --func kernel --sizes 0,0,4 k.mlir | grep -q scf.for
    fails_with 1 'no loop has a tile size' ir-tile --func kernel --sizes 0,0,0,4 k.mlir
}
