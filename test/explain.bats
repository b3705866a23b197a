# ir-explain: the outline and the picture.
load helpers/common

@test "tiles show their trips, footprints and registers at each stage" {
    kernel gemm 60 32 512 | ir-tile --target avx2 --op linalg.matmul --sizes 6,16 --loop-tags rows >tiled.mlir
    ir-explain tiled.mlir >outline
    grep -F '  for "rows" %i: 10 trips of 6; touches 192 KiB (' outline
    grep -F '    for %j: 2 trips of 16; touches 76.8 KiB' outline
    grep -F 'linalg.matmul 6 x 16 x 512r; touches 44.4 KiB' outline
    grep -Fx '2 ops are scalar only until ir-vectorize has run.' outline

    ir-vectorize tiled.mlir | ir-lower-vector >lowered.mlir
    for stage in cat ir-bufferize; do
        $stage lowered.mlir | ir-explain >outline
        grep -F '@kernel: 1966080 flops, mostly f32' outline
        grep -E 'for %k: 512 trips; touches 44 KiB .*; 15 of 16 registers$' outline
        grep -F '2 load vector<8xf32>, 6 load f32, 12 fma vector<8xf32>' outline
        grep -Fx 'Nothing stays scalar.' outline
    done
}

@test "dynamic sizes are unknown until --shape gives them, and scalar loops are named" {
    cat >in.mlir <<'END'
func.func @twice(%x: memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf64>
  affine.for %i = 0 to %n step 2 {
    %v = affine.load %x[%i] : memref<?xf64>
    %w = arith.addf %v, %v : f64
    affine.store %w, %x[%i] : memref<?xf64>
  }
  return
}
END
    ir-explain --target avx2 in.mlir >outline
    grep -F 'for %i: ? trips of 2; touches ?' outline
    grep -F 'in.mlir:4:3: note: this loop stays scalar' outline
    ir-explain --shape 127 in.mlir | grep -F 'for %i: 64 trips of 2; touches 1016 B'
}

@test "the vectorizer's and the emitter's reasons are given at their places" {
    cat >in.mlir <<'END'
func.func @f(%x: vector<8xi32>, %t: tensor<9xf32>) -> (vector<8xi32>, tensor<9xf32>) {
  %q = arith.divsi %x, %x : vector<8xi32>
  %r = linalg.map ins(%t : tensor<9xf32>) outs(%t : tensor<9xf32>) (%a: f32, %b: f32) {
    %c = func.call @other(%a) : (f32) -> f32
    linalg.yield %c : f32
  }
  return %q, %r : vector<8xi32>, tensor<9xf32>
}
func.func private @other(f32) -> f32
END
    ir-explain --target avx2 in.mlir >outline
    grep '^in.mlir:2:8: note: arith.divsi stays scalar: avx2 has no instruction' outline
    grep '^in.mlir:3:8: note: linalg.map stays scalar: .*func.call' outline
}

@test "--dot draws edges through loops, and names stay text" {
    kernel dense 5 7 3 | sed 's/@kernel/@"a\\"];\\\\N\&lt;\\0A\\FF"/' | ir-tile --sizes 2 --op linalg.matmul |
        ir-explain --dot >graph.dot
    grep -F 'label="@a\"];\\N&amp;lt;\\0A\\FF";' graph.dot
    node_of() { sed -n "s/^  \(n[0-9]*\) .*label=\"$1.*/\1/p" graph.dot; }
    grep -Fx "  $(node_of %weights:) -> $(node_of linalg.matmul);" graph.dot
    command -v dot >/dev/null || skip "graphviz is not installed"
    dot -Tsvg graph.dot 2>&1 | grep -F '>@a&quot;];\N&amp;lt;\0A\FF<'
}

@test "a long chain of tensor writes is one buffer, and takes linear time" {
    awk 'BEGIN {
        print "func.func @f(%t0: tensor<64xf32>, %v: f32, %i: index) -> tensor<64xf32> {"
        for (n = 0; n < 100000; n++)
            print "%t" n + 1 " = tensor.insert %v into %t" n "[%i] : tensor<64xf32>"
        print "return %t" n " : tensor<64xf32> }"
    }' >chain.mlir
    (ulimit -t 15 && ir-explain chain.mlir >outline)
    grep '^@f; touches 256 B' outline
}
