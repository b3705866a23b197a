#!/usr/bin/env bats
# Large functions in C: equal layers share a function, and buffers share a workspace.
load helpers/common

stack() {
    python3 "${data:?}/weights/stack.py" "$@"
}

# repeat COUNT: standard input that many times, with each N replaced by 1, 2, ... and M by N - 1.
repeat() {
    awk -v count="$1" '{ text = text $0 "\n" } END {
        for (i = 1; i <= count; i++) { s = text; gsub(/N/, i, s); gsub(/M/, i - 1, s); printf "%s", s } }'
}

@test "more layers add calls, and neither functions nor workspace" {
    for layers in 60 90; do
        stack $layers 70 | ir-emit-c -v --target scalar --weights weights >$layers.c 2>$layers.notes
    done
    [ "$(count noinline 60.c)" -eq "$(count noinline 90.c)" ]
    [ "$(count '^    stack_layer' 90.c)" -eq 270 ]
    [ "$(grep noinline 90.c | grep -vc restrict)" -eq 0 ]
    grep -q 'share 16128 bytes of workspace; at most 16128 are in use' 90.notes
}

@test "a small function stays whole" {
    stack 3 70 | ir-compile >small.c
    [ "$(count noinline small.c)" -eq 0 ]
}

@test "layers keep their results with threads and dynamic sizes" {
    stack 24 '?' >stack.mlir
    ir-compile --threads 2 --print-ir stack.mlir -o planned.mlir
    ir-emit-c planned.mlir >stack.c
    [ "$(count noinline stack.c)" -gt 0 ]
    [ "$(count noinline stack.c)" -lt 12 ]
    [ "$(count ir_allocate stack.c)" -eq 0 ]
    CFLAGS="$CFLAGS -O0" assert_same_results_native stack.mlir planned.mlir --shape 11x19
}

@test "layers pass on scalars, and may get overlapping buffers" {
    {
        cat <<END
func.func private @work(%a: memref<9xi32>, %b: memref<9xi32>, %s0: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %late = memref.subview %b[1] [8] [1] : memref<9xi32> to memref<8xi32, strided<[1], offset: 1>>
END
        repeat 150 <<END
  %sN = scf.for %i = %c0 to %c8 step %c1 iter_args(%sum = %sM) -> i32 {
    %x = memref.load %a[%i] : memref<9xi32>
    %y = memref.load %b[%i] : memref<9xi32>
    %product = arith.muli %x, %sum : i32
    %next = arith.addi %product, %y : i32
    memref.store %next, %late[%i] : memref<8xi32, strided<[1], offset: 1>>
    scf.yield %next : i32
  }
END
        cat <<END
  return %s150 : i32
}
func.func @twice(%a: memref<9xi32>, %s: i32) -> i32 {
  %r = call @work(%a, %a, %s) : (memref<9xi32>, memref<9xi32>, i32) -> i32
  return %r : i32
}
END
    } >chain.mlir
    ir-emit-c chain.mlir >chain.c
    [ "$(count noinline chain.c)" -eq 1 ]
    [ "$(grep noinline chain.c | grep -c restrict)" -eq 0 ]
    assert_same_results_native chain.mlir chain.mlir
}

@test "a vector that every layer uses does not hold them together" {
    {
        cat <<END
func.func @work(%a: memref<64xi32>, %mask: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %m = vector.load %mask[%c0] : memref<4xi32>, vector<4xi32>
END
        repeat 200 <<END
  scf.for %i = %c0 to %c64 step %c4 {
    %x = vector.load %a[%i] : memref<64xi32>, vector<4xi32>
    %y = arith.muli %x, %x : vector<4xi32>
    %z = arith.addi %y, %m : vector<4xi32>
    vector.store %z, %a[%i] : memref<64xi32>, vector<4xi32>
  }
END
        printf 'return\n}\n'
    } >work.mlir
    ir-emit-c work.mlir >work.c
    [ "$(count 'for (' work.c)" -lt 30 ]
    assert_same_results_native work.mlir work.mlir
}
