# ir-compile --check and --dump.
# shellcheck disable=SC2016
load helpers/common

export CFLAGS="${CFLAGS:-} -O0"

setup() {
    enter_test_folder
    kernel dense 5 7 33 >in.mlir
}

@test "--check and --dump leave the C as it is, and each stage is its filter's output" {
    ir-compile --target scalar in.mlir -o plain.c
    ir-compile --target scalar --check --dump a/b in.mlir | cmp - plain.c
    ir-compile --dump a/b --steps '[tile: {sizes: [2]}, fuse]' in.mlir >/dev/null
    [ "$(echo a/b/*)" = "a/b/00-input.mlir a/b/01-tile.mlir a/b/02-fuse.mlir" ]
    ir-tile --sizes 2 a/b/00-input.mlir | cmp - a/b/01-tile.mlir
    ir-fuse a/b/01-tile.mlir | cmp - a/b/02-fuse.mlir
}

@test "--check names the first step that changes a result, and its stage is kept" {
    cat >steps.yaml <<'END'
- tile: {op: linalg.matmul, sizes: [2]}
- tile: {op: linalg.matmul, do: reduction-for, sizes: [0, 0, 4], fp: default}
- fuse: {}
END
    fails_with 1 "steps.yaml:2:3: error: step 2 (tile) is the first to change a result: *differs" \
        ir-compile --fp strict --check --dump stages -c steps.yaml in.mlir
    [ "$(echo stages/02* stages/03*)" = "stages/02-tile.mlir stages/03*" ]
}

@test "--check blames the C if only that is wrong, and no step if the input cannot run" {
    printf '#!/bin/sh\nfor f; do case $f in *kernel.c) sed -i "s/+=/-=/" "$f";; esac; done\n%s "$@"\n' \
        "${CC:-cc}" >wrong-cc
    chmod +x wrong-cc
    CC=./wrong-cc fails_with 1 "but emit-c does not: @kernel differs" \
        ir-compile --target scalar --steps '[]' --check in.mlir
    echo 'func.func @f() { %no = arith.constant false  cf.assert %no, "never"  return }' >bad.mlir
    fails_with 1 "before any step: " ir-compile --check bad.mlir
}

@test "--dump has a folder per target, and spares other files and its own input" {
    mkdir -p d/scalar
    touch d/scalar/01-mine.mlir
    ir-compile --target avx2,scalar --dump d in.mlir >/dev/null
    grep -q '"avx2"' d/avx2/00-input.mlir
    [ -e d/scalar/01-mine.mlir ]
    fails_with 1 "would replace its input" ir-compile --dump d/avx2 d/avx2/00-input.mlir
    fails_with 1 "cannot make the folder 'in.mlir'" ir-compile --dump in.mlir in.mlir
}
