# The expansions that precede bufferization, and the lowering to loops: the C that comes out of them
# prints what the interpreter prints for the ops as written.
load helpers/common

# Strict C gives the interpreter's bits, so the texts are equal.
assert_compiles_exactly() {
    ir-run "$data/expand/$1.mlir" >interpreted.txt
    [ -s interpreted.txt ]
    for target in scalar native; do
        ir-run --native --fp strict --target "$target" "$data/expand/$1.mlir" >compiled.txt
        diff -u interpreted.txt compiled.txt
    done
}

@test "pad, generate, splat, concat, gather, scatter and arithmetic on tensors" {
    assert_compiles_exactly tensor
}

@test "pack, unpack and softmax, with ragged and run-time tiles" {
    assert_compiles_exactly pack
}

@test "affine loops, conditions, accesses and index splitting, and atomic updates" {
    assert_compiles_exactly affine
}

@test "loops keep the order of each sum, and of reads that an output overlaps" {
    assert_compiles_exactly loops
}

@test "vectors are moved about, passed, returned and carried" {
    assert_compiles_exactly movement
}

@test "contractions, reductions, scans and bit casts, masked or not" {
    assert_compiles_exactly arithmetic
}

@test "transfers, gathers and memrefs of vectors touch only the lanes that are on" {
    assert_compiles_exactly memory
}

@test "-v says which vector op stays scalar, and why" {
    cat >in.mlir <<'END'
func.func @pick(%v: vector<2x3xf32>, %row: index) -> vector<3xf32> {
  %picked = vector.extract %v[%row] : vector<3xf32> from vector<2x3xf32>
  return %picked : vector<3xf32>
}
END
    run -0 --separate-stderr ir-emit-c -v --target scalar in.mlir
    [[ $stderr == *":2:13: note: vector.extract stays scalar: scalar has no register for vector<2x3xf32>"* ]]
}

@test "reshaping a memref of vectors is refused" {
    run -1 --separate-stderr ir-emit-c <<'EOF'
func.func @flat(%m: memref<2x3xvector<4xf32>>, %i: index, %v: vector<4xf32>) {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x3xvector<4xf32>> into memref<6xvector<4xf32>>
  memref.store %v, %flat[%i] : memref<6xvector<4xf32>>
  return
}
EOF
    [ -z "$output" ]
    [[ $stderr == *":2:"*"cannot compile memref.collapse_shape on memref<2x3xvector<4xf32>>"* ]]
}

@test "a pad by a negative constant crops" {
    run -0 ir-run --native <<'EOF'
func.func @main() {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %t = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %shifted = tensor.pad %t low[-1] high[1] {
  ^bb0(%i: index):
    tensor.yield %nine : i32
  } : tensor<3xi32> to tensor<3xi32>
  %v = vector.transfer_read %shifted[%c0], %nine : tensor<3xi32>, vector<3xi32>
  vector.print %v : vector<3xi32>
  return
}
EOF
    [ "$output" = "( 2, 3, 9 )" ]
}

@test "a pad stops at a negative operand that is constant, as the interpreter does" {
    cat >negative.mlir <<'EOF'
func.func @f(%t: tensor<4xi32>, %v: i32) -> tensor<?xi32> {
  %n = arith.constant -1 : index
  %p = tensor.pad %t low[%n] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : i32
  } : tensor<4xi32> to tensor<?xi32>
  return %p : tensor<?xi32>
}
EOF
    fails_with 1 'is negative' ir-run negative.mlir
    fails_with 1 inconsistent ir-run --native negative.mlir
}

@test "a pad of an empty tensor that is used again" {
    local E='tensor<0xf32>'
    cat >in.mlir <<END
func.func @f(%x: $E, %v: f32) -> (tensor<2xf32>, $E) {
  %none = linalg.abs ins(%x : $E) outs(%x : $E) -> $E
  %p = tensor.pad %none low[2] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : $E to tensor<2xf32>
  return %p, %none : tensor<2xf32>, $E
}
END
    ir-bufferize in.mlir -o out.mlir
    assert_same_results in.mlir out.mlir
}
