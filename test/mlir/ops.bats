# The arith, math, index, ub, vector and affine ops mean to MLIR what they mean to us.
load ../helpers/common

@test "MLIR sees the same module after ir-fmt, from either form" {
    for name in scalar vector affine; do
        "$MLIR_OPT" --mlir-print-op-generic "$data/ops/$name.mlir" >generic.mlir
        for input in "$data/ops/$name.mlir" generic.mlir; do
            ir-fmt "$input" | "$MLIR_OPT" --mlir-print-op-generic | diff -u generic.mlir -
        done
    done
}

@test "MLIR accepts what old spellings become, and what folding leaves" {
    ir-fmt "$data/ops/legacy.mlir" | "$MLIR_OPT" | grep -q linalg.elementwise
    "$MLIR_OPT" "$data/ops/folds.folded.mlir" | grep -q func.func
}
