#!/usr/bin/env bats
# ir-check: what it lets through, and what it catches.
load helpers/common

# sums TYPE FIRST END INDEX UPDATE [FINISH]: 5 dot products of 4000 terms, taken in loop order.
sums() {
    cat <<END
func.func @sums(%a: memref<5x4000x$1>, %b: memref<4000x$1>, %out: memref<5x$1>) {
  %zero = arith.constant 0.0 : $1
  affine.for %i = 0 to 5 {
    %total = affine.for %k = $2 to $3 iter_args(%sum = %zero) -> $1 {
      %x = affine.load %a[%i, $4] : memref<5x4000x$1>
      %y = affine.load %b[$4] : memref<4000x$1>
      %product = arith.mulf %x, %y : $1
      %next = $5 : $1
      affine.yield %next : $1
    }
    %result = ${6:-arith.addf %total, %zero : $1}
    affine.store %result, %out[%i] : memref<5x$1>
  }
  return
}
END
}

add='arith.addf %sum, %product'
fused='math.fma %x, %y, %sum'

# differs MESSAGE ARGUMENTS...
differs() {
    run -1 --separate-stderr ir-check "${@:2}"
    [ -z "$output" ]
    # shellcheck disable=SC2154 # bats sets it
    [[ $stderr == *"$1"* ]]
}

@test "FILE is copied byte for byte" {
    sums f32 0 4000 %k "$add" >reference.mlir
    { printf '\xef\xbb\xbf//  kept\r\n' && cat reference.mlir; } >odd.mlir
    ir-check reference.mlir <odd.mlir >copy.mlir
    cmp copy.mlir odd.mlir
}

@test "a long sum may be reordered and fused, except under strict" {
    for type in f32 f64; do
        sums $type 0 4000 %k "$add" >reference.mlir
        sums $type 0 4000 '3999 - %k' "$fused" >reordered.mlir
        for seed in 1 2 3; do
            assert_same_results reference.mlir reordered.mlir --seed $seed
        done
        differs "--fp strict allows no difference" --fp strict reference.mlir reordered.mlir
    done
    { echo 'module attributes {ir.fp = "strict"} {' && cat reordered.mlir && echo '}'; } >strict.mlir
    differs "--fp strict" reference.mlir strict.mlir
}

@test "one dropped or repeated term of 4000 is caught" {
    sums f32 0 4000 %k "$add" >reference.mlir
    sums f32 1 4000 %k "$add" >dropped.mlir
    sums f32 0 4001 '%k mod 4000' "$add" >repeated.mlir
    for seed in 1 2 3; do
        differs "@sums differs: argument 2 (%out) at [0] is" --seed $seed reference.mlir dropped.mlir
        differs "(%out) at [0]" --seed $seed reference.mlir repeated.mlir
    done
}

@test "a result that magnifies rounding errors gets a tolerance to match" {
    magnify='arith.mulf %total, %total : f32 %wave = math.sin %result : f32'
    sums f32 0 4000 %k "$add" "$magnify" | sed 's/store %result/store %wave/' >reference.mlir
    sed 's/%k\]/3999 - %k]/' reference.mlir >reordered.mlir
    run -0 ir-check -v reference.mlir reordered.mlir
    [[ $output == *'measuring how sensitive'* ]]
    sed 's/%k = 0/%k = 1/' reference.mlir >dropped.mlir
    differs "(%out) at" reference.mlir dropped.mlir
}

# constant TYPE VALUE [print]
constant() {
    echo "func.func @f() -> $1 { %x = arith.constant $2 : $1 ${3:+vector.print %x : $1} return %x : $1 }"
}

@test "integers are exact, NaNs match NaNs and infinities only themselves" {
    differs "result 0 is 1000001, but the reference has 1000000" \
        <(constant i32 1000000) <(constant i32 1000001)
    assert_same_results <(constant f32 0x7FC00000) <(constant f32 0xFFC00001) --fp strict
    differs "is nan" <(constant f32 1.0) <(constant f32 0x7FC00000)
    differs "has inf" <(constant f32 0x7F800000) <(constant f32 3.0e38)
    differs "is -0" --fp strict <(constant f32 0.0) <(constant f32 -0.0)
}

@test "printed floats have a tolerance and printed integers have none" {
    printing() {
        echo "func.func @main() { %x = arith.constant $2 : $1 vector.print punctuation <newline> vector.print %x : $1 return }"
    }
    assert_same_results <(printing f32 500000.0) <(printing f32 500001.0)
    differs "line 2 of the output has '500001', but the reference has '500000'" \
        <(printing i32 500000) <(printing i32 500001)
    differs "line 2" --fp strict <(printing f32 500000.0) <(printing f32 500001.0)
    differs "line 2" <(printing f32 1.5) <(printing f32 1.501)
}

@test "every public function is checked, unless --entry names one" {
    { constant i8 1 && constant i8 2 | sed s/@f/@g/; } >reference.mlir
    sed 's/constant 2/constant 3/' reference.mlir >changed.mlir
    differs "@g differs" reference.mlir changed.mlir
    assert_same_results reference.mlir changed.mlir --entry f
    differs "FILE does not define @g" reference.mlir <(constant i8 1)
    differs "@f has the type () -> i16" --entry f reference.mlir <(constant i16 1)
}

@test "a function that fails on random arguments is an error, unless @main calls it" {
    cat >helper.mlir <<'END'
func.func @helper(%x: i32) {
  %zero = arith.constant 0 : i32
  %is_zero = arith.cmpi eq, %x, %zero : i32
  cf.assert %is_zero, "needs zero"
  return
}
END
    differs "helper.mlir:4:3: error: assertion failed: needs zero" helper.mlir helper.mlir
    echo 'func.func @main() { %x = arith.constant 0 : i32 call @helper(%x) : (i32) -> () return }' >>helper.mlir
    run -0 ir-check helper.mlir helper.mlir
    [[ $output == *'warning: @helper is checked only through its callers'* ]]
}

@test "elements that the reference never wrote may be anything, and no others" {
    cat >reference.mlir <<'END'
func.func @f(%x: i32) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %start = tensor.empty() : tensor<2xi32>
  %t = tensor.insert %x into %start[%c0] : tensor<2xi32>
  return %t : tensor<2xi32>
}
END
    sed 's/tensor.empty()/arith.constant dense<0>/' reference.mlir >zeroed.mlir
    assert_same_results reference.mlir zeroed.mlir
    differs "result 0 at [1]" zeroed.mlir reference.mlir
    sed 's/%t = tensor.insert.*/%bits = tensor.splat %x : tensor<2xi32> %t = arith.maxsi %bits, %start : tensor<2xi32>/
         s/%c0 = .*/%x = arith.constant 2000000000 : i32/; s/%x: i32//' reference.mlir >hidden.mlir
    assert_same_results hidden.mlir <(sed 's/tensor.empty()/arith.constant dense<2000000001>/' hidden.mlir)
    sed 's/return %t/return %start/' reference.mlir >nothing.mlir
    run -0 ir-check nothing.mlir zeroed.mlir
    [[ $output == *'warning: nothing of @f was compared'* ]]
}

@test "--native compiles FILE" {
    sums f32 0 4000 %k "$add" >reference.mlir
    assert_same_results_native reference.mlir reference.mlir --fp strict --target scalar
    CC=false differs "the C compiler" --native reference.mlir reference.mlir
    differs "(%out) at [0]" --native --target scalar reference.mlir <(sums f32 1 4000 %k "$add")
}

@test "a large reference is compiled" {
    cat >large.mlir <<'END'
func.func @f(%a: tensor<301x300xf32>, %b: tensor<300x299xf32>, %c: tensor<301x299xf32>) -> tensor<301x299xf32> {
  %d = linalg.matmul ins(%a, %b : tensor<301x300xf32>, tensor<300x299xf32>) outs(%c : tensor<301x299xf32>) -> tensor<301x299xf32>
  return %d : tensor<301x299xf32>
}
END
    run -0 ir-check -v --target scalar large.mlir large.mlir
    [[ $output == *'the reference is compiled (scalar, strict)'* ]]
    differs "result 0 at [0, 0]" --target scalar large.mlir <(sed 's/return %d/return %c/' large.mlir)
}
