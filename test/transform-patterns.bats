# ir-transform: the ops for loops, vectors and buffers, pattern sets and passes.
load helpers/common

setup() {
    enter_test_folder
    cat >in.mlir <<'EOF'
func.func @f(%a: tensor<7x10xf32>, %b: tensor<10x9xf32>, %c: tensor<7x9xf32>) -> tensor<7x9xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<7x10xf32>, tensor<10x9xf32>) outs(%c : tensor<7x9xf32>) -> tensor<7x9xf32>
  return %r : tensor<7x9xf32>
}
EOF
}

# script <BODY: writes s.mlir. The body sees %f and %mm, and leaves out "transform." after a `!`.
script() {
    cat >s.mlir <<EOF
!op = !transform.any_op
transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
%f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
%mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
$(sed 's/! /transform./g')
transform.yield
}
EOF
}

applies() {
    script
    transforms in.mlir ir-transform --script s.mlir
}

rejects() {
    script
    fails_with 1 "$1" ir-transform --script s.mlir in.mlir
}

@test "a register-tile schedule carries its accumulator as a vector, and compiles" {
    applies <<'EOF'
%tile, %i = ! structured.tile_using_for %mm tile_sizes [4] : (!op) -> (!op, !op)
%main, %rest = ! loop.peel %i : (!op) -> (!op, !op)
%tiles = ! structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
%k, %loops = ! structured.tile_using_for %tiles tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
! apply_patterns to %f { ! apply_patterns.canonicalization } {apply_cse} : !op
! structured.vectorize %k : !op
! apply_patterns to %f {
  ! apply_patterns.vector.reduction_to_contract
  ! apply_patterns.vector.transfer_permutation_patterns
  ! apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
} : !op
! apply_licm to %loops : !op
! loop.hoist_loop_invariant_subsets %loops : !op
%g = ! bufferization.one_shot_bufferize %f {bufferize_function_boundaries = true} : (!op) -> !op
! apply_patterns to %g {
  ! apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
} : !op
EOF
    [ "$(count 'scf.for.*-> (vector<[43]x9xf32>)' out.mlir)" -eq 2 ]
    [ "$(count vector.outerproduct out.mlir)" -eq 2 ]
    assert_same_results_native in.mlir out.mlir
}

@test "vectorize keeps the reduction, and vectorize_children makes a contraction" {
    applies <<<'! structured.vectorize %mm vector_sizes [8, 16, 10] : !op'
    [ "$(count 'vector.multi_reduction' out.mlir)" -eq 1 ]
    applies <<<'%g = ! structured.vectorize_children_and_apply_patterns %f : (!op) -> !op'
    [ "$(count 'vector.contract' out.mlir)" -eq 1 ]
    rejects "more than the size 4" <<<'! structured.vectorize %mm vector_sizes [4, 16, 10] : !op'
}

@test "pad_tiling_interface pads to sizes or to multiples, with values that are neutral" {
    pad='%p, %pads = ! structured.pad_tiling_interface %mm to padding_sizes'
    types=': (!op) -> (!op, !op)'
    applies <<<"$pad [11] {padding_values = [#ub.poison, 0.0 : f32, 0.0 : f32]} $types"
    grep -q 'linalg.matmul.*-> tensor<11x9xf32>' out.mlir
    applies <<<"$pad [0, 4, 4] pad_to_multiple_of $types"
    grep -q 'linalg.matmul.*tensor<12x12xf32>) outs' out.mlir
    rejects "padding" <<<"$pad [0, 0, 16] {padding_values = [1.0 : f32, 1.0 : f32, 0.0 : f32]} $types"
}

@test "loop ops hand on the loops that they make" {
    applies <<'EOF'
%tile, %all = ! structured.tile_using_forall %mm tile_sizes [2, 4] : (!op) -> (!op, !op)
%i, %j = ! loop.forall_to_for %all : (!op) -> (!op, !op)
%one = ! loop.coalesce %i : (!op) -> !op
%part, %call = ! loop.outline %one {func_name = "part"} : (!op) -> (!op, !op)
%loop = ! structured.match ops{["scf.for"]} in %part : (!op) -> !op
! loop.unroll %loop {factor = 3} : !op
EOF
    [ "$(count_in part linalg.matmul out.mlir)" -eq 3 ]
    [ "$(count scf.for out.mlir)" -eq 1 ]
}

@test "affine loops are coalesced and unrolled as scf loops" {
    cat >in.mlir <<'EOF'
func.func @f(%m: memref<3x5xi32>) {
  affine.for %i = 0 to 3 {
    affine.for %j = 1 to 5 {
      %x = affine.load %m[%i, %j - 1] : memref<3x5xi32>
      affine.store %x, %m[%i, %j] : memref<3x5xi32>
    }
  } {outer}
  return
}
EOF
    applies <<'EOF'
%i = ! structured.match attributes {outer} in %f : (!op) -> !op
%one = ! loop.coalesce %i : (!op) -> !op
! loop.unroll %one {factor = 2} : !op
EOF
    [ "$(count 'scf.for\|affine.for' out.mlir)" -eq 1 ]
    [ "$(count memref.store out.mlir)" -eq 2 ]
}

@test "passes run by name, and promotion and loops follow bufferization" {
    applies <<'EOF'
%tile, %i = ! structured.tile_using_for %mm tile_sizes [4] : (!op) -> (!op, !op)
%g = ! apply_registered_pass "one-shot-bufferize" with options = {"bufferize-function-boundaries" = true} to %f : (!op) -> !op
%m = ! structured.match ops{["linalg.matmul"]} in %g : (!op) -> !op
%p = ! structured.promote %m {operands_to_promote = [0]} : (!op) -> !op
%loops = ! structured.convert_to_loops %p : (!op) -> !op
! bufferization.buffer_loop_hoisting %g : !op
EOF
    [ "$(count 'tensor\|linalg.matmul' out.mlir)" -eq 0 ]
    [ "$(count '^    %[a-z_0-9]* = memref.alloc' out.mlir)" -eq 2 ]
}

@test "a pattern, a pass or an option that is not supported is an error" {
    rejects "not supported" <<<'! apply_patterns to %f { ! apply_patterns.memref.expand_ops } : !op'
    rejects "no set of patterns" <<<'! apply_patterns to %f { ! apply_dce to %f : !op } : !op'
    rejects "did you mean 'cse'" <<<'%g = ! apply_registered_pass "csee" to %f : (!op) -> !op'
    rejects "option 'x' of cse" <<<'%g = ! apply_registered_pass "cse" to %f {options = "x=1"} : (!op) -> !op'
}
