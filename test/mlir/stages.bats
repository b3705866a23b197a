#!/usr/bin/env bats
# MLIR accepts what each core filter writes, and computes the same from it.
load ../helpers/common

# with_main M N K: appends a @main that prints a dense layer of small whole numbers, which is exact.
with_main() {
    local i=0 shape arguments=() types=()
    echo 'func.func private @printMemrefF32(tensor<*xf32>)'
    echo 'func.func @main() {'
    for shape in "$1x$3" "$3x$2" "$2"; do
        python3 -c "
import random, sys
random.seed($i)
def nest(shape): return [nest(shape[1:]) for _ in range(shape[0])] if shape else float(random.randint(-4, 4))
print('%a$i = arith.constant dense<', nest([int(n) for n in '$shape'.split('x')]), '> : tensor<${shape}xf32>')"
        arguments+=("%a$i") types+=("tensor<${shape}xf32>")
        i=$((i + 1))
    done
    local IFS=,
    echo "%y = call @kernel(${arguments[*]}) : (${types[*]}) -> tensor<$1x$2xf32>"
    echo "%any = tensor.cast %y : tensor<$1x$2xf32> to tensor<*xf32>"
    echo 'call @printMemrefF32(%any) : (tensor<*xf32>) -> ()'
    echo 'return }'
}

run_with_mlir() {
    local home=${MLIR_OPT%/bin/*}
    "$MLIR_OPT" "$1" --empty-tensor-to-alloc-tensor \
        --one-shot-bufferize='bufferize-function-boundaries allow-return-allocs-from-loops' \
        --convert-linalg-to-loops --lower-vector-multi-reduction --convert-vector-to-scf \
        --expand-strided-metadata --lower-affine --convert-scf-to-cf --convert-vector-to-llvm \
        --convert-to-llvm --reconcile-unrealized-casts |
        "$home/bin/mlir-runner" -entry-point-result=void \
            -shared-libs="$home/lib/libmlir_runner_utils.so,$home/lib/libmlir_c_runner_utils.so" |
        sed -E 's/base@ = 0x[0-9a-f]+/base@ = 0x0/'
}

@test "MLIR prints the same dense layer after every stage" {
    for row in 'avx512 13 83 9' 'avx2 12 32 8' "$data/tiny-caches.yaml 23 37 150"; do
        read -r target m n k <<<"$row"
        { kernel dense "$m" "$n" "$k" && with_main "$m" "$n" "$k"; } >k.mlir
        ir-run k.mlir >expected
        run_stages k "$target"
        for stage in k.[1-5].mlir; do
            run_with_mlir "$stage" | diff expected -
        done
    done
}

@test "mlir-opt accepts what random schedules make of random programs" {
    python3 -B "$root/test/fuzz/differential.py" --seed 3 --cases 400 --no-native --mlir-opt "$MLIR_OPT"
}
