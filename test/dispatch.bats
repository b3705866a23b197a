#!/usr/bin/env bats
# Lists of targets, code for other machines, and scalable vectors.
load helpers/common

x86=avx512,avx2,sse4,scalar

needs_x86() {
    [ "$(uname -m)" = x86_64 ] || skip 'this is not an x86-64 machine'
}

@test "each target of a list is planned for, behind one interface" {
    needs_x86
    kernel dense 37 70 45 >dense.mlir
    ir-compile --target $x86 --header all.h dense.mlir -o all.c
    ir-compile --target avx2 --header one.h dense.mlir -o one.c
    diff <(grep -v -e Generated -e IR_HEADER one.h) <(grep -v -e Generated -e IR_HEADER all.h)
    grep -q _mm512_fmadd_ps all.c
    [ "$(sed -n '/For avx2/,/For sse4/p' all.c | count _mm256_fmadd_ps -)" = "$(count _mm256_fmadd_ps one.c)" ]
    ${CC:-cc} -std=c11 -Wall -Wextra -Werror -c all.c one.c
    diff <(nm -g --defined-only one.o | cut -d' ' -f2-) <(nm -g --defined-only all.o | cut -d' ' -f2-)
}

@test "a filter plans for the first of a list and passes the list on" {
    needs_x86
    kernel dense 13 35 9 >dense.mlir
    ir-tile --target $x86 dense.mlir | ir-vectorize >list.mlir
    ir-tile --target avx512 dense.mlir | ir-vectorize | sed "s/\"avx512\"/\"$x86\"/" | diff - list.mlir
    assert_same_results_native dense.mlir list.mlir
}

@test "the file runs on processors that lack the first targets, and its variants share globals" {
    needs_x86
    command -v qemu-x86_64 >/dev/null || skip 'qemu-x86_64 is not installed'
    cat >main.mlir <<'END'
memref.global "private" @data : memref<16xf32> = dense<1.5>
func.func private @rank() -> f32 {
  %c0 = arith.constant 0 : index
  %m = memref.get_global @data : memref<16xf32>
  %v = vector.load %m[%c0] : memref<16xf32>, vector<16xf32>
  %w = arith.mulf %v, %v : vector<16xf32>
  vector.store %w, %m[%c0] : memref<16xf32>, vector<16xf32>
  %s = vector.reduction <add>, %w : vector<16xf32> into f32
  return %s : f32
}
func.func private @printF32(f32)
func.func @main() {
  %a = call @rank() : () -> f32
  %b = call @rank() : () -> f32
  call @printF32(%b) : (f32) -> ()
  return
}
END
    ir-emit-c --target $x86 main.mlir -o main.c
    [ "$(count 'float data\[16\]' main.c)" = 1 ]
    ${CC:-cc} -std=c11 -Wall -Wextra -Werror main.c -o main
    for cpu in qemu64 Nehalem Haswell; do
        [ "$(qemu-x86_64 -cpu $cpu ./main 2>/dev/null)" = 81 ]
    done
}

@test "a list that cannot work is refused" {
    echo 'module {}' >empty.mlir
    fails_with 2 'different architectures' ir-emit-c --target avx2,neon empty.mlir
    fails_with 2 'put the most demanding target first' ir-emit-c --target scalar,avx2 empty.mlir
    fails_with 2 'put the most demanding target first' ir-emit-c --target sse4,avx2 empty.mlir
    fails_with 2 'cannot list avx2 before avx512' ir-emit-c --target avx2,avx512,scalar empty.mlir
    fails_with 2 'names avx2 twice' ir-emit-c --target avx2,sse4,avx2 empty.mlir
    fails_with 2 "unknown target ''" ir-emit-c --target avx2, empty.mlir
    fails_with 1 'has its own pipeline' ir-compile --print-pipeline --target avx2,scalar empty.mlir
}

@test "ir-check runs Arm code through CC and RUNNER" {
    emulate_arm 256
    kernel dense 13 35 9 >dense.mlir
    ir-compile --print-ir --target sve dense.mlir | ir-fmt --target sve,neon >arm.mlir
    assert_same_results_native dense.mlir arm.mlir
    RUNNER='qemu-aarch64 -cpu cortex-a57' assert_same_results_native dense.mlir arm.mlir
    RUNNER=false run -1 ir-run --native arm.mlir
}

write_scalable() {
    ir-fmt --target "$1" "$data/emit/scalable.mlir" >scalable.mlir
    sed -E 's/<\[([0-9])\]x/<\1x/g' "$data/emit/scalable.mlir" >fixed.mlir
}

@test "scalable vectors fill SVE's registers at any length" {
    write_scalable sve
    ir-emit-c scalable.mlir | grep -q svcntb
    for bits in 128 256 512; do
        emulate_arm $bits
        assert_same_results_native fixed.mlir scalable.mlir
    done
}

@test "vscale is 1 where some scalable op has no instruction" {
    write_scalable native
    assert_same_results_native fixed.mlir scalable.mlir
    write_scalable sve
    sed -i 's/arith.extf \(%[a-z]*\) \(.*\) to \(.*\)/arith.extf \1 \2 to \3\n%p = math.cbrt %wide : \3/; s/write %wide/write %p/' {scalable,fixed}.mlir
    ir-emit-c -v scalable.mlir 2>&1 | grep -q 'vscale is 1 throughout.*math.cbrt'
    emulate_arm 512
    assert_same_results_native fixed.mlir scalable.mlir
}

# check_guard_pages TARGET
check_guard_pages() {
    require_target "$1"
    for element in i8 i16 f16 f32 i64; do
        for form in 'sum ?' 'fixed 7'; do
            sed "s/T/memref<${form#* }x$element>/g; s/NAME/${form% *}_$element/" <<'END'
func.func @NAME(%in: T, %out: T) {
  linalg.add ins(%in, %in : T, T) outs(%out : T)
  return
}
END
        done
    done | ir-compile --target "$1" --header sums.h -o sums.c
    ${CC:-cc} -O2 -I. sums.c "$data/emit/guard.c" -o sums -lm
    ${RUNNER:-} ./sums
}

@test "sse4 code touches nothing past its operands" { check_guard_pages sse4; }
@test "avx2 code touches nothing past its operands" { check_guard_pages avx2; }
@test "avx512 code touches nothing past its operands" { check_guard_pages avx512; }
@test "neon code touches nothing past its operands" { check_guard_pages neon; }
@test "sve code touches nothing past its operands" {
    emulate_arm 512
    check_guard_pages sve
}
