#!/usr/bin/env bats
# ir-promote: local copies of memref operands.
# shellcheck disable=SC2154
load helpers/common

setup() {
    enter_test_folder
    cat >in.mlir <<'END'
func.func @f(%a: memref<10x7xf32>, %b: memref<7x9xf32>, %c: memref<10x9xf32>) {
  linalg.matmul ins(%a, %b : memref<10x7xf32>, memref<7x9xf32>) outs(%c : memref<10x9xf32>)
  return
}
END
    ir-tile --sizes 4,8,4 in.mlir -o tiled.mlir
}

# shifted OFFSET: writes shifted.mlir, which copies four elements of a buffer to OFFSET in it.
shifted() {
    local to="memref<4xf32, strided<[1], offset: $1>>" from='memref<4xf32, strided<[1]>>'
    cat >shifted.mlir <<END
func.func @f(%a: memref<8xf32>) {
  %from = memref.subview %a[0] [4] [1] : memref<8xf32> to $from
  %to = memref.subview %a[$1] [4] [1] : memref<8xf32> to $to
  linalg.exp ins(%from : $from) outs(%to : $to)
  return
}
END
}

@test "subviews are copied in, outputs back, and the buffers freed" {
    ir-promote tiled.mlir -o out.mlir
    grep -q '%c_local = memref.alloc() : memref<4x8xf32>' out.mlir
    [ "$(count linalg.copy out.mlir)" = 4 ]
    [ "$(count memref.dealloc out.mlir)" = 3 ]
    assert_same_results in.mlir out.mlir
}

@test "the options say which buffers there are, and where" {
    ir-promote --operands 1 --alloca --alignment 32 --memory-space 3 tiled.mlir -o one.mlir
    grep -q 'memref.alloca() {alignment = 32 : i64} : memref<4x8xf32, 3>' one.mlir
    [ "$(count 'memref.alloc\|memref.dealloc' one.mlir)" = 1 ]
    ir-promote --operands 0 --mapping workgroup one.mlir --op linalg.matmul |
        ir-promote --op linalg.matmul --operands 2 --mapping '#gpu.memory_space<private>' -o out.mlir
    grep -q 'memref.alloc().*#gpu.address_space<workgroup>' out.mlir
    grep -q 'memref.alloca().*#gpu.address_space<private>' out.mlir
    assert_same_results_native in.mlir out.mlir
}

@test "full tiles are static, as far as the extents stay equal" {
    ir-promote -c "$root/examples/options/promote.yaml" tiled.mlir -o all.mlir
    grep -q 'linalg.matmul ins(%a_local, %b_local .* outs(%c_local' all.mlir
    ir-promote --full-tiles 1,0,1 tiled.mlir -o rows.mlir
    grep -q 'linalg.matmul.*memref<4x?xf32.*memref<?x?xf32.*memref<4x?xf32' rows.mlir
    assert_same_results in.mlir all.mlir
    assert_same_results in.mlir rows.mlir
}

@test "a full tile under a maximum is not filled with zero" {
    cat >max.mlir <<'END'
func.func @f(%a: memref<30x3xf32>, %best: memref<30xf32>) {
  linalg.reduce { arith.maximumf } ins(%a : memref<30x3xf32>) outs(%best : memref<30xf32>)
      dimensions = [1]
  return
}
END
    ir-tile --sizes 0,2 max.mlir | ir-promote --full-tiles-default -o out.mlir
    grep -q 0xFF800000 out.mlir
    assert_same_results max.mlir out.mlir
}

@test "overlapping operands are refused, and disjoint ones are not" {
    shifted 1
    fails_with 1 "may share memory" ir-promote --op linalg.exp shifted.mlir
    shifted 4
    ir-promote --op linalg.exp shifted.mlir -o out.mlir
    [ "$(count linalg.copy out.mlir)" = 2 ]
    assert_same_results shifted.mlir out.mlir
}

@test "a body that reads the output's memory is refused" {
    cat >in.mlir <<'END'
func.func @f(%a: memref<4xf32>, %i: index) {
  linalg.map outs(%a : memref<4xf32>) (%old: f32) {
    %x = memref.load %a[%i] : memref<4xf32>
    linalg.yield %x : f32
  }
  return
}
END
    fails_with 1 "memref.load in its body" ir-promote --op linalg.map --operands 0 in.mlir
}

@test "ops without subviews and bad options are refused" {
    fails_with 1 "none of its operands is a subview" ir-promote --op linalg.matmul in.mlir
    fails_with 1 "no operand 3" ir-promote --op linalg.matmul --operands 3 in.mlir
    fails_with 1 "use ir-pad" ir-promote --op linalg.matmul "$root/examples/matmul.mlir"
    fails_with 2 "power of two" ir-promote --alignment 24 in.mlir
    fails_with 2 "workgroup and private" ir-promote --mapping global in.mlir
    fails_with 2 "leave out memory-space" ir-promote --mapping private --memory-space 1 in.mlir
}
