load helpers/common

folds=$data/canonicalize/folds.mlir
loops=$data/canonicalize/loops.mlir

@test "fold: reshapes and pads cancel or merge" {
    transforms "$folds" ir-canonicalize --do fold
    [ "$(count_in reshapes _shape out.mlir)" -eq 1 ]
    grep -Fq '%m [[0, 1, 2]]' out.mlir
    grep -Fq 'tensor.pad %x low[3] high[2]' out.mlir
    [ "$(count_in pads tensor.pad out.mlir)" -eq 3 ]
}

@test "fold: buffers get static sizes, and unread ones go" {
    transforms "$folds" ir-canonicalize --do fold
    [ "$(count_in buffers 'memref\.' out.mlir)" -eq 4 ]
    [ "$(count_in buffers '?' out.mlir)" -eq 0 ]
}

@test "fold: branches and loops of known course go" {
    transforms "$folds" ir-canonicalize --do fold
    [ "$(count_in control 'scf\.\|tensor\.' out.mlir)" -eq 0 ]
}

@test "fold: a masked copy is no copy, and adding 0.0 is not nothing" {
    transforms "$folds" ir-canonicalize --do fold
    [ "$(count_in copies transfer_write out.mlir)" -eq 1 ]
    [ "$(count_in floats 'addf\|mulf' out.mlir)" -eq 2 ]
}

@test "fold neither merges ops nor inlines loops" {
    transforms "$loops" ir-canonicalize --do fold
    [ "$(count_in reads memref.load out.mlir)" -eq 4 ]
    [ "$(count_in once 'scf.for ' out.mlir)" -eq 1 ]
}

@test "cse merges reads with no write between, and ops with equal bodies" {
    transforms "$loops" ir-canonicalize --do cse
    [ "$(count_in reads memref.load out.mlir)" -eq 3 ]
    [ "$(count %again out.mlir)" -eq 0 ]
    grep -q 'return %a, %a, %c' out.mlir
}

@test "licm moves what cannot trap, and leaves a division" {
    transforms "$loops" ir-canonicalize --do licm
    function_text invariants out.mlir | sed '/scf.parallel/,$d' >before
    [ "$(count '%square =\|%twice =' before)" -eq 2 ]
    [ "$(count divsi before)" -eq 0 ]
    fails_with 1 "expected a loop or a function" ir-canonicalize --do licm --name square "$loops"
}

@test "single-iteration inlines every kind of loop, and drops unit dims" {
    transforms "$loops" ir-canonicalize --do single-iteration
    [ "$(count_in once 'scf.for \|scf.parallel\|affine.for\|shared_outs' out.mlir)" -eq 0 ]
    grep -Fq 'scf.forall (%j) in (3)' out.mlir
}

@test "single-iteration refuses a longer loop, and what is no loop" {
    fails_with 1 "not proved to run exactly once" \
        ir-canonicalize --do single-iteration --func reads --op scf.for "$loops"
    fails_with 1 "found arith.muli" ir-canonicalize --do single-iteration --name square "$loops"
}

@test "remove-tags strips all tags, or those named" {
    transforms "$loops" ir-canonicalize --do remove-tags
    [ "$(count ir.tag out.mlir)" -eq 0 ]
    transforms "$loops" ir-canonicalize --do remove-tags --tag single
    [ "$(count ir.tag out.mlir)" -eq 1 ]
}

@test "enable does it all, but for what is turned off" {
    transforms "$loops" ir-canonicalize
    [ "$(count '%again\|scf.for %k' out.mlir)" -eq 0 ]
    grep -q '^    %square' out.mlir
    transforms "$loops" ir-canonicalize -c "$root/examples/options/canonicalize.yaml"
    grep -q '^      %square' out.mlir

    transforms "$data/hoist/memrefs.mlir" ir-canonicalize
    [ "$(count_in pairs iter_args out.mlir)" -eq 2 ]
    transforms "$data/hoist/memrefs.mlir" ir-canonicalize --no-hoist-transfers
    [ "$(count iter_args out.mlir)" -eq 0 ]

    transforms "$data/hoist/values.mlir" ir-canonicalize
    [ "$(count_in slices 'iter_args.*vector' out.mlir)" -eq 1 ]
    transforms "$data/hoist/values.mlir" ir-canonicalize --no-hoist-tensor-transfers
    [ "$(count_in slices 'iter_args.*vector' out.mlir)" -eq 0 ]
}

@test "licm: what claims a size leaves a loop only if the claim is proved" {
    cat >in.mlir <<'END'
func.func @f(%t: tensor<?xf32>, %m: memref<?xf32>, %wide: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c0 : tensor<?xf32>
  %last = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %n step %c1 {
    %cast = tensor.cast %t : tensor<?xf32> to tensor<4xf32>
    %square = tensor.expand_shape %t [[0, 1]] output_shape [2, %n] : tensor<?xf32> into tensor<2x?xf32>
    %empty = tensor.empty(%last) : tensor<?xf32>
    %part = memref.subview %m[0] [4] [1] : memref<?xf32> to memref<4xf32, strided<[1]>>
    %proved = memref.subview %wide[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
    memref.copy %part, %proved : memref<4xf32, strided<[1]>> to memref<4xf32, strided<[1]>>
  }
  return
}
END
    ir-canonicalize --do licm in.mlir -o out.mlir
    [ "$(count '^      %\(cast\|square\|empty\|part\) =' out.mlir)" -eq 4 ]
    grep -q '^    %proved =' out.mlir
    assert_same_results in.mlir out.mlir --shape 0,0
}
