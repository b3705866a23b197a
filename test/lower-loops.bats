load helpers/common

setup() {
    enter_test_folder
    cat >in.mlir <<'EOF'
func.func @product(%a: memref<5x?xf32>, %b: memref<?x3xf32>, %c: memref<5x3xf32>) {
  linalg.matmul {ir.tag = "main"} ins(%a, %b : memref<5x?xf32>, memref<?x3xf32>) outs(%c : memref<5x3xf32>)
  return
}
func.func @in_place(%m: memref<4x4xf32>) {
  linalg.transpose ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>) permutation = [1, 0]
  return
}
EOF
}

lowers() {
    ir-lower-loops "$@" in.mlir -o out.mlir
    assert_same_results in.mlir out.mlir
    [ "$(count 'linalg.* outs' out.mlir)" -eq 0 ]
}

@test "an op becomes its own loops, in order, and the outermost has its tag" {
    lowers
    [ "$(function_text product out.mlir | grep -o 'scf.for %.' | xargs)" = "scf.for %i scf.for %j scf.for %k" ]
    grep -q '^    } {ir.tag = "main"}' out.mlir
}

@test "parallel loops become one scf.parallel, and the reduction stays sequential" {
    lowers -c "$root/examples/options/lower-loops.yaml"
    [ "$(count_in product 'scf.parallel (%i, %j)' out.mlir)" -eq 1 ]
    [ "$(count_in product 'scf.for %k' out.mlir)" -eq 1 ]
}

@test "points that see each other are never parallel" {
    lowers --loop-type parallel
    [ "$(count_in in_place scf.parallel out.mlir)" -eq 0 ]
    fails_with 1 "may share memory" ir-lower-loops --loop-type parallel --op linalg.transpose in.mlir
}

@test "tensors need ir-bufferize first" {
    kernel dense 5 7 3 >dense.mlir
    fails_with 1 "run ir-bufferize first" ir-lower-loops --op linalg.matmul dense.mlir
    ir-bufferize dense.mlir | ir-lower-loops -o out.mlir
    [ "$(count 'linalg.* outs' out.mlir)" -eq 0 ]
    assert_same_results dense.mlir out.mlir
}

@test "a forall whose lanes meet stays one" {
    cat >lanes.mlir <<'EOF'
func.func @f() {
  scf.forall (%lane) in (4) {
    gpu.barrier
  }
  return
}
EOF
    fails_with 1 'its lanes meet' ir-lower-loops --do forall --op scf.forall lanes.mlir
}

@test "an unsigned loop is not coalesced" {
    cat >unsigned.mlir <<'EOF'
func.func @f(%from: index, %to: index, %step: index) {
  scf.for unsigned %i = %from to %to step %step {
    scf.for %j = %from to %to step %step {
      vector.print %j : index
    }
  } {ir.tag = "outer"}
  return
}
EOF
    fails_with 1 'expected a signed scf.for' ir-lower-loops --do coalesce --tag outer unsigned.mlir
}
