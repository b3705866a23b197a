#!/usr/bin/env bats
# Runs every row of the scalar and intrinsic tables against the interpreter, bit for bit.
load helpers/common

# write_rows FP REGISTER_BITS LENGTHS CASES...
write_rows() {
    awk -f "$root/test/helpers/rows.awk" -v register_bits="$2" -v lengths="$3" \
        -v packed_lengths="7 8 16 $(($2 > 128 ? 29 : 99)) $(($2 > 128 ? $2 / 8 : 99))" \
        -v any_zero="$([ "$1" = strict ] || echo 1)" "${@:4}" >rows.mlir
    ir-run rows.mlir >expected
}

# build_rows TARGET FP GAPS: just the ops named in GAPS have cases that become scalar code.
build_rows() {
    ir-emit-c -v --target "$1" --fp "$2" rows.mlir -o rows.c 2>notes
    diff <(echo "$3") <(sed -En 's/.*note: (.*) (stays scalar|takes).*/\1/p' notes | sort -u | xargs)
    # shellcheck disable=SC2086 # CC and ROW_CFLAGS may hold several words
    ${CC:-cc} -std=c11 -Wall -Wextra -Werror ${ROW_CFLAGS:-} rows.c -o rows -lm
}

run_rows() {
    ${RUNNER:-} ./rows >actual
    [ "$(wc -l <actual)" -gt 40 ]
    diff expected actual
}

# check_target TARGET REGISTER_BITS LENGTHS GAPS [GAPS UNDER --fp default]
check_target() {
    write_rows default "$2" "$3" "$data/emit/default-rows.txt"
    build_rows "$1" default "${5:-}"
    run_rows
    write_rows strict "$2" "$3" "$data"/emit/{vector,packed}-rows.txt
    build_rows "$1" strict "$4"
    run_rows
}

@test "scalar ops match the interpreter at every width, with no undefined behaviour" {
    write_rows strict 0 0 "$data/emit/scalar-rows.txt"
    ROW_CFLAGS="${ROW_CFLAGS:-} -fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error" \
        build_rows scalar strict ''
    run_rows
}

@test "sse4 rows match the interpreter" {
    require_target sse4
    check_target sse4 128 "2 3 4" "arith.fptosi arith.fptoui arith.shli arith.shrsi arith.shrui \
arith.sitofp arith.uitofp math.fma vector.fma vector.gather"
}

@test "avx2 rows match the interpreter" {
    require_target avx2
    check_target avx2 256 "2 4 7 8" 'arith.fptosi arith.fptoui arith.sitofp arith.uitofp'
}

@test "avx512 rows match the interpreter" {
    require_target avx512
    check_target avx512 512 "2 4 7 16" ''
}

@test "avx512 rows match the interpreter through SIMDe, where the CPU lacks them" {
    require_target sse4
    if grep -qw avx512vl /proc/cpuinfo && [ -z "${ALWAYS_EMULATE:-}" ]; then
        skip 'they ran on this CPU; set ALWAYS_EMULATE'
    fi
    echo '#include <simde/x86/avx512.h>' | ${CC:-cc} -E - >/dev/null || skip 'SIMDe is not installed'
    ROW_CFLAGS="-I$root/test/helpers -fno-strict-aliasing -Wno-psabi" \
        check_target "$data/emulated-avx512.yaml" 512 "2 4 7 16" ''
}

@test "neon rows match the interpreter" {
    require_target neon
    check_target neon 128 "2 3 4" 'arith.muli arith.sitofp arith.uitofp vector.gather vector.reduction'
}

@test "sve rows match the interpreter at 128, 256 and 512 bits" {
    emulate_arm 128
    check_target sve 128 "2 3 4" vector.reduction vector.reduction
    for bits in 256 512; do
        emulate_arm $bits
        run_rows
    done
    emulate_arm 512
    write_rows default 128 "2 3 4" "$data/emit/default-rows.txt"
    build_rows sve default vector.reduction
    run_rows
}
