#!/usr/bin/env bats
# Runs every row of the scalar and intrinsic tables against the interpreter, bit for bit.
load helpers/common

needs_cpu() {
    grep -qw "$1" /proc/cpuinfo || skip "this processor has no $1"
}

# check_rows TARGET FP REGISTER_BITS LENGTHS CASES...
check_rows() {
    awk -f "$root/test/helpers/rows.awk" -v register_bits="$3" -v lengths="$4" \
        -v any_zero="$([ "$2" = strict ] || echo 1)" "${@:5}" >rows.mlir
    ir-run rows.mlir >expected
    ir-emit-c -v --target "$1" --fp "$2" rows.mlir -o rows.c 2>notes
    run -1 grep 'stays scalar' notes
    # shellcheck disable=SC2086 # CC and ROW_CFLAGS may hold several words
    ${CC:-cc} -std=c11 -Wall -Wextra -Werror ${ROW_CFLAGS:-} rows.c -o rows -lm
    ./rows >actual
    [ "$(wc -l <actual)" -gt 50 ]
    diff expected actual
}

@test "scalar ops match the interpreter at every width, with no undefined behaviour" {
    ROW_CFLAGS="${ROW_CFLAGS:-} -fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error" \
        check_rows scalar strict 0 0 "$data/emit/scalar-rows.txt"
}

@test "avx2 rows match the interpreter" {
    needs_cpu avx2
    check_rows avx2 strict 256 "2 3 4 7 8" "$data/emit/vector-rows.txt"
}

@test "avx512 rows match the interpreter" {
    needs_cpu avx512vl
    check_rows avx512 strict 512 "2 3 7 13 16" "$data"/emit/{vector,avx512}-rows.txt
}

@test "avx2 minima, maxima and reductions keep NaN under --fp default" {
    needs_cpu avx2
    check_rows avx2 default 256 "2 3 7 8" "$data/emit/default-rows.txt"
}

@test "avx512 minima, maxima and reductions keep NaN under --fp default" {
    needs_cpu avx512vl
    check_rows avx512 default 512 "2 3 7 13 16" "$data/emit/default-rows.txt"
}
