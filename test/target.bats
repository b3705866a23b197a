#!/usr/bin/env bats
# Targets: the built-in ones, the host, and a user's files.
# shellcheck disable=SC2016 # the rows have ${...} of their own
load helpers/common

setup() {
    enter_test_folder
    cat >add.mlir <<'END'
func.func @add(%a: vector<8xf32>, %b: vector<8xf32>) -> vector<8xf32> {
  %sum = arith.addf %a, %b : vector<8xf32>
  return %sum : vector<8xf32>
}
END
}

@test "a built-in target travels as its name alone" {
    ir-tile --target avx2 add.mlir >tiled.mlir
    grep -q 'ir.target = "avx2"' tiled.mlir
    run -1 grep target_changes tiled.mlir
    ir-emit-c tiled.mlir | grep -q _mm256_add_ps
}

@test "native becomes the best built-in target that the processor can run" {
    best=scalar
    if grep -qw asimd /proc/cpuinfo; then best=neon; fi
    if grep -qw sve /proc/cpuinfo; then best=sve; fi
    if grep -qw sse4_2 /proc/cpuinfo; then best=sse4; fi
    if grep -qw avx2 /proc/cpuinfo; then best=avx2; fi
    if grep -qw avx512vl /proc/cpuinfo; then best=avx512; fi
    ir-tile add.mlir | grep -q "ir.target = \"$best\""
}

@test "the scalar target uses no intrinsics" {
    ir-emit-c --target scalar add.mlir >add.c
    run -1 grep -e _mm -e __attribute__ add.c
}

@test "a file extends another, and later stages need neither" {
    mkdir boards
    printf '%s\n' 'extends: avx2' 'l1-bytes: 16384' 'tables:' '  f32x8:' '    arith.addf: |' \
        '      ${type} ir_my_add(${type} a, ${type} b)' '      {' \
        '          return ${arith.subf}(a, ${arith.negf}(b));' '      }' >boards/base.yaml
    printf '%s\n' 'extends: base.yaml' 'name: board' 'l2-bytes: 65536' >boards/board.yaml
    ir-emit-c --target boards/board.yaml add.mlir >direct.c
    ir-tile --target boards/board.yaml add.mlir >tiled.mlir
    rm -r boards
    grep -q 'ir.target = "board".*extends: avx2.*l1-bytes: 16384.*l2-bytes: 65536' tiled.mlir
    ir-emit-c tiled.mlir | diff direct.c -
    grep -q 'sum = ir_my_add(' direct.c
}

@test "a narrower vector-bits leaves the wider registers out" {
    printf '%s\n' 'extends: avx2' 'vector-bits: 128' >narrow.yaml
    ir-emit-c --target narrow.yaml add.mlir >add.c
    grep -q _mm_add_ps add.c
    run -1 grep _mm256 add.c
}

@test "the example of ir-target(5) works" {
    sed -n '/^extends: avx512/,/^.Ed/p' "$root/man/ir-target.5" | sed '$d' >narrow.yaml
    sed 's/arith.addf %a, %b/math.rsqrt %a/' add.mlir | ir-emit-c --target narrow.yaml | grep -q rsqrt14
}

@test "an op whose row is hidden, or refers to itself, becomes scalar code" {
    for row in '~' '"${arith.addf}"'; do
        printf '%s\n' 'extends: avx2' "tables: {f32x8: {arith.addf: $row}}" >hidden.yaml
        ir-emit-c -v --target hidden.yaml add.mlir 2>notes >add.c
        grep -q 'arith.addf stays scalar' notes
    done
}

@test "an unknown target is refused with the nearest name" {
    run --separate-stderr ir-emit-c --target avx5122 add.mlir
    [ "$status" -ne 0 ]
    [[ $stderr == *"unknown target 'avx5122'; did you mean 'avx512'?"* ]]
    echo 'module attributes {ir.target = "mine.yaml"} {}' >path.mlir
    fails_with 1 "path.mlir:1:1: error: unknown target 'mine.yaml'" ir-emit-c path.mlir
    echo 'module attributes {ir.fp = "loose"} {}' >fp.mlir
    fails_with 1 'fp.mlir:1:1: error: ir.fp must be' ir-emit-c fp.mlir
}

@test "a wrong target file is refused at its place" {
    refuses() {
        printf '%s\n' "${@:2}" >bad.yaml
        fails_with 1 "$1" ir-emit-c --target bad.yaml add.mlir
    }
    refuses 'bad.yaml:1:1: error: a target is a map' '- avx2'
    refuses "bad.yaml:1:1: error: *did you mean 'registers'" 'registres: 8'
    refuses "bad.yaml:1:12: error: 'registers' must be at least 1" 'registers: 0'
    refuses "bad.yaml:1:14: error: 'vector-bits' must be a multiple of 64" 'vector-bits: 100'
    refuses "bad.yaml:1:10: error: unknown target 'avx3'" 'extends: avx3'
    refuses 'bad.yaml:1:10: error: the targets extend each other' 'extends: bad.yaml'
    refuses "bad.yaml:1:12: error: 'attribute' may hold only" 'attribute: a"b'
    refuses "bad.yaml:1:10: error: there are no built-in tables 'mips'" 'include: [mips]'
    refuses 'bad.yaml:1:11: error: expected a register type' 'vectors: {f31x4: [any]}'
    refuses "bad.yaml:1:10: error: 'vectors' maps" 'vectors: [f32x4]'
    refuses "bad.yaml:1:9: error: 'tables' maps" 'tables: 3'
    refuses "bad.yaml:1:1: error: f32x4 needs the rows" 'vector-bits: 128' 'vectors: {f32x4: [mine]}'
}

@test "an i8 matmul and sums of f16, bf16 and i8 compile to vector code on every target" {
    cat >narrow.mlir <<'END'
func.func @product(%a: tensor<9x21xi8>, %b: tensor<21x37xi8>, %c: tensor<9x37xi32>) -> tensor<9x37xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<9x21xi8>, tensor<21x37xi8>) outs(%c : tensor<9x37xi32>) -> tensor<9x37xi32>
  return %r : tensor<9x37xi32>
}
func.func @tile(%x: memref<4x2xi8>, %y: memref<2x8xi8>, %z: memref<4x8xi32>) {
  %i = arith.constant 0 : index
  %byte = arith.constant 0 : i8
  %a = vector.transfer_read %x[%i, %i], %byte : memref<4x2xi8>, vector<4x2xi8>
  %b = vector.transfer_read %y[%i, %i], %byte : memref<2x8xi8>, vector<2x8xi8>
  %c = arith.constant dense<1> : vector<4x8xi32>
  %r = vector.contract {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]}
      %a, %b, %c : vector<4x2xi8>, vector<2x8xi8> into vector<4x8xi32>
  vector.transfer_write %r, %z[%i, %i] : vector<4x8xi32>, memref<4x8xi32>
  return
}
END
    for element in f16 bf16 i8; do
        sed "s/T/tensor<3x?x$element>/g; s/NAME/$element/" >>narrow.mlir <<'END'
func.func @sum_NAME(%a: T, %b: T) -> T {
  %r = linalg.add ins(%a, %b : T, T) outs(%a : T) -> T
  return %r : T
}
END
    done
    for expected in sse4:_mm_madd_epi16 avx2:_mm256_cvtph_ps avx512:_mm512_madd_epi16 \
        neon:vmull_s16 sve:svcvt_f32_f16; do
        ir-compile -v --target "${expected%:*}" narrow.mlir 2>notes | grep "${expected#*:}" >/dev/null
        run -1 grep 'stays scalar' notes
    done
    ir-compile --print-ir narrow.mlir >compiled.mlir
    assert_same_results_native narrow.mlir compiled.mlir
}
