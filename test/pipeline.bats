#!/usr/bin/env bats
# The six core filters together, and ir-compile.
load helpers/common

# check_stages TARGET FAMILY DIM...
check_stages() {
    kernel "${@:2}" >k.mlir
    run_stages k "$1"
    for stage in k.[1-5].mlir; do
        ir-fmt "$stage" | cmp - "$stage"
        assert_same_results k.mlir "$stage"
    done
}

@test "every stage of a dense layer is canonical and gives the same result" {
    for target in scalar avx2 avx512 "$data/tiny-caches.yaml"; do
        check_stages "$target" dense 29 83 37
        check_stages "$target" dense 12 64 16
    done
}

@test "every stage compiles, whichever filters follow it" {
    require_target avx2
    check_stages "$data/tiny-caches.yaml" dense 29 83 71
    for stage in k.[1-5].mlir; do
        assert_same_results_native k.mlir "$stage"
    done
}

@test "batches, convolutions, reductions and transposes go through the pipe" {
    for row in 'bmm 3 7 21 5' 'gemv 13 37' 'conv 9 3 19 3 2' 'dwconv 8 19 3 1' 'layernorm 5 37' \
        'attention 2 11 9' 'transpose 19 35'; do
        # shellcheck disable=SC2086
        check_stages avx2 $row
    done
}

@test "the pipe is right on each target, and ir-compile makes the same loops" {
    kernel dense 29 83 37 >k.mlir
    for target in scalar avx2 avx512; do
        require_target $target
        ir-schedule --target $target k.mlir >schedule.yaml
        ir-compile --target $target -c schedule.yaml k.mlir -o scheduled.c
        ir-compile --target $target k.mlir | cmp - scheduled.c
        run_stages k $target
        assert_same_results_native k.mlir k.5.mlir
        ir-emit-c k.5.mlir | grep -c 'for (' >loops
        [ "$(count 'for (' scheduled.c)" -eq "$(cat loops)" ]
    done
}

@test "under --fp strict the compiled pipe is exact" {
    kernel dense 13 37 300 | ir-fmt --fp strict >k.mlir
    run_stages k native
    [ "$(count vector.fma k.5.mlir)" -eq 0 ]
    assert_same_results_native k.mlir k.5.mlir
}

@test "fill, bias and relu happen in registers: the result is stored once and never loaded" {
    kernel dense 24 64 50 >k.mlir
    run_stages k avx2
    [ "$(count 'linalg\.' k.5.mlir)" -eq 0 ]
    [ "$(count 'transfer_read %out' k.5.mlir)" -eq 0 ]
    [ "$(count 'transfer_write.*tensor<24x64xf32>' k.5.mlir)" -eq "$(count maximumf k.5.mlir)" ]
}

@test "a long reduction is blocked, and only its last block has the relu" {
    kernel dense 24 32 200 >k.mlir
    run_stages k "$data/tiny-caches.yaml"
    [ "$(count linalg.matmul k.2.mlir)" -ge 3 ]
    [ "$(count linalg.fill k.2.mlir)" -eq 1 ]
    [ "$(count maximumf k.2.mlir)" -eq 1 ]
    assert_same_results k.mlir k.5.mlir
}

@test "a generic that spells out a matmul gives the same code as linalg.matmul" {
    for family in gemm generic; do
        kernel $family 250 387 129 | ir-compile --target avx2 | grep -o '_mm256_[a-z0-9_]*\|for (.*' >$family.txt
    done
    grep -q fmadd gemm.txt
    diff gemm.txt generic.txt
}

@test "dynamic sizes are right, and inconsistent ones are an error" {
    cp "$data/dynamic-matmul.mlir" k.mlir
    run_stages k native
    grep -q vector.fma k.5.mlir || require_target avx2
    for shapes in '13x7 7x85' '1x1 1x1' '5x0 0x3' '30x9 9x64'; do
        read -r a b <<<"$shapes"
        assert_same_results k.mlir k.5.mlir --shape "$a" --shape "$b"
    done
    assert_same_results_native k.mlir k.5.mlir --shape 13x7 --shape 7x85
    fails_with 1 'does not fit' ir-run --shape 13x7 --shape 8x85 k.5.mlir
}

@test "names that a person chose reach the C" {
    sed 's/128x/1024x/g' "$root/examples/dense.mlir" | ir-compile --target avx2 >dense.c
    grep -q 'const float \*.*bias' dense.c
    grep -q 'relu' dense.c
    grep -q 'weights_packed' dense.c
}

@test "a failure travels down a pipe that has no pipefail" {
    echo 'func.func @f( {' >bad.mlir
    run -1 --separate-stderr sh -c 'ir-tile bad.mlir | ir-fuse | ir-pad | ir-vectorize | ir-lower-vector | ir-emit-c'
    [ -z "$output" ]
    # shellcheck disable=SC2154
    [[ $stderr == *'bad.mlir:1:15: error: '* ]]
}

@test "the examples build, and each is checked against its source" {
    make -s -C "$root/examples" OUT="$PWD" BIN="$build/bin" all check
    [ -s dense.o ]
}

@test "random programs keep their results under random schedules" {
    python3 -B "$root/test/fuzz/differential.py" --seed 1 --cases 150 --no-native
    python3 -B "$root/test/fuzz/differential.py" --seed 2 --cases 30
}

@test "--threads shares large ops, with their neighbours, and leaves small ones alone" {
    for row in 'dense 67 290 131' 'layernorm 259 300'; do
        # shellcheck disable=SC2086
        kernel $row >k.mlir
        ir-compile --threads 2 --print-ir k.mlir >shared.mlir
        [ "$(count 'scf.forall (' shared.mlir)" -eq 1 ]
        assert_same_results_native k.mlir shared.mlir
    done
    kernel dense 16 64 64 | ir-schedule --threads 2 >small.yaml
    [ "$(count threads small.yaml)" -eq 0 ]
    fails_with 2 'is for the planner' ir-compile --threads 2 --steps '[]' k.mlir
}

@test "planned kernels run clean on operands that start unaligned and end at a guard page" {
    for row in 'dense 13 37 9' 'gemm 7 3 5' 'gemv 5 37' 'conv 7 3 5 3 1' 'softmax 9 21' 'transpose 19 35'; do
        # shellcheck disable=SC2086
        kernel $row | sed "s/@kernel/@${row%% *}/"
    done >k.mlir
    for target in avx2 avx512; do
        require_target $target
        ir-compile --target $target --print-ir k.mlir >planned.mlir
        CFLAGS='-O1 -DIR_GUARD_PAGES' assert_same_results_native k.mlir planned.mlir
    done
}

@test "--fp fast, and only that, turns large 3x3 convolutions into Winograd's" {
    { kernel conv 31 64 64 3 1 && kernel conv 30 64 130 3 1 | sed s/@kernel/@wide/; } >k.mlir
    ir-schedule k.mlir >default.yaml
    [ "$(count winograd default.yaml)" -eq 0 ]
    ir-schedule --target avx512 --fp fast k.mlir >fast.yaml
    [ "$(count 'do: winograd' fast.yaml)" -eq 2 ]
    ir-compile --fp fast --print-ir k.mlir >fast.mlir
    assert_same_results_native k.mlir fast.mlir
}
