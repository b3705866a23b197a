# Schedules, ir-schedule and ir-compile.
load helpers/common

setup() {
    enter_test_folder
    cp "$root/examples/dense.mlir" in.mlir
}

is_refused() {
    printf '%b' "$1" >steps.yaml
    fails_with 1 "$2" ir-compile -c steps.yaml in.mlir
}

# ir-compile with these arguments writes the same C as the pipeline that it prints.
pipeline_agrees() {
    ir-compile "$@" >direct.c
    ir-compile --print-pipeline "$@" >pipeline.sh
    sh pipeline.sh | cmp - direct.c
}

@test "a schedule gives the C of the same filters in a pipe" {
    cat >steps.yaml <<'END'
- tile: {op: linalg.matmul, sizes: [0, 192, 100], set-tag: cache}
- tile:
    tag: cache
    sizes: [6, 16, 1]
- vectorize
- lower-vector: {}
END
    ir-tile --op linalg.matmul --sizes 0,192,100 --set-tag cache in.mlir |
        ir-tile --tag cache --sizes 6,16,1 | ir-vectorize | ir-lower-vector | ir-emit-c >piped.c
    ir-compile -c steps.yaml in.mlir | cmp - piped.c
}

@test "the printed plan and the printed pipeline give ir-compile's C" {
    for target in scalar avx2 native; do
        pipeline_agrees --target $target --fp strict --prefix net_ in.mlir
        pipeline_agrees --target $target in.mlir
        ir-schedule --target $target in.mlir -o plan.yaml
        ir-compile --target $target -c plan.yaml in.mlir | cmp - direct.c
    done
}

@test "a module with nothing to plan still has a schedule that reads back" {
    echo 'func.func private @elsewhere()' >in.mlir
    ir-schedule in.mlir -o plan.yaml
    pipeline_agrees -c plan.yaml in.mlir
}

@test "no steps is the emitter alone" {
    ir-emit-c in.mlir >plain.c
    pipeline_agrees --steps '[]' in.mlir
    cmp direct.c plain.c
}

@test "the pipeline keeps any file name, tag, type and map as text" {
    name="it's \$(touch run) \`touch run\`; a.mlir"
    cp in.mlir "$name"
    cat >steps.yaml <<'END'
- tile:
    op: linalg.matmul
    operand-types: [tensor<128x256xf32>, tensor<256x512xf32>, tensor<128x512xf32>]
    sizes: 64
    untagged: off
    set-tag: &tag "[a, 'b'] \"$(touch run)\" \\\nnull"
- tile: {tag: *tag, attrs: {ir.tag: }, sizes: [0, 32], set-tag: --help}
- tile: {tag: [--help, "null"], untagged: false, nth: [], sizes: [0, 0, 8], fp: strict}
END
    pipeline_agrees -c steps.yaml --header "$name.h" "$name"
    [ ! -e run ]
    mv "$name.h" piped.h
    ir-compile -c steps.yaml --header direct.h "$name" >/dev/null
    cmp piped.h direct.h
}

@test "a map holds ir-compile's own options beside the steps" {
    echo '{target: scalar, prefix: net_, steps: [tile: {sizes: 8}]}' >options.yaml
    ir-tile --target scalar --sizes 8 in.mlir | ir-emit-c --prefix net_ >piped.c
    ir-compile -c options.yaml in.mlir | cmp - piped.c
    grep -q 'int net_dense(' piped.c
}

@test "mistakes in a schedule are located in it" {
    is_refused '- tile: {}\n- vectorise: {}' "steps.yaml:2:3: *did you mean 'vectorize'?"
    is_refused '- ir-pad' "steps.yaml:1:3: *did you mean 'pad'?"
    is_refused '- tile: {size: 4}' "steps.yaml:1:10: *did you mean 'sizes'?"
    is_refused '- tile:\n  sizes: 4' "steps.yaml:2:3: *indent 'sizes' further"
    is_refused '- tile: [4, 4]' "steps.yaml:1:9: *expected options"
    is_refused '- [tile]' "steps.yaml:1:3: *expected a step"
    is_refused '- pad\n- tile: {result-type: f33}' "steps.yaml:2:3: *takes a type"
    is_refused '- tile: {target: avx3}' "steps.yaml:1:3: error"
    is_refused '' "steps.yaml:1:1: *expected a list of steps"
}

@test "the last step is checked before the first runs" {
    is_refused '- tile: {tag: absent}\n- tile: {sizes: -1}' "steps.yaml:2:17: "
}

@test "a step that fails is named" {
    is_refused '- tile: {sizes: 8}\n- tile: {tag: absent}' "steps.yaml:2:3: *step 2 (tile): nothing"
    is_refused '- tile: {op: arith.addf, sizes: 8}' "in.mlir:*step 1 (tile): "
}

@test "the C and the header are both written, or neither" {
    mkdir out
    for program in ir-compile ir-emit-c; do
        fails_with 1 "cannot write none/a.h" $program in.mlir -o out/a.c --header none/a.h
        fails_with 1 "cannot write none/a.c" $program in.mlir -o none/a.c --header out/a.h
        fails_with 1 "cannot write none/a.h" $program in.mlir --header none/a.h
        fails_with 1 "two outputs" $program in.mlir -o out/a --header ./out/../out/a
        [ -z "$(ls -A out)" ]
    done
    ir-compile in.mlir -o out/a.c --header out/a.h
    ${CC:-cc} -Wall -Wextra -Werror -fsyntax-only -include out/a.h out/a.c
}
