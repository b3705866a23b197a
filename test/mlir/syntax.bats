#!/usr/bin/env bats
# MLIR reads our text as we do, and we read its generic form.
load ../helpers/common

generic() {
    "$MLIR_OPT" --allow-unregistered-dialect --mlir-print-op-generic "$@"
}

@test "control flow, types and attributes survive a trip through MLIR's generic form" {
    for file in "$data"/syntax/*.mlir; do
        generic "$file" >expected.mlir
        ir-fmt expected.mlir | generic | diff -u expected.mlir -
        generic --mlir-print-debuginfo "$file" | ir-fmt | generic | diff -u expected.mlir -
    done
}
