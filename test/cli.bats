# What all programs share: arguments, input, output and the exit status.
load helpers/common

setup() {
    enter_test_folder
    echo 'func.func @same(%x: f32) -> f32 { return %x : f32 }' >in.mlir
    ir-fmt in.mlir >expected.mlir
    mkdir out
}

@test "a file, standard input and - give the same text" {
    grep -q 'func.func @same' expected.mlir
    ir-fmt <in.mlir | cmp - expected.mlir
    ir-fmt - -o - <in.mlir | cmp - expected.mlir
    cp in.mlir ./-dash.mlir
    ir-fmt -- -dash.mlir | cmp - expected.mlir
}

@test "every program has --help, --version and a man page that lists its own flags" {
    for source in "$root"/filters/*.c; do
        program=$(basename "$source" .c)
        [ -f "$root/man/$program.1" ] || echo "$program" >>undocumented
        run -0 "$program" --version
        [[ $output == "$program "[0-9]* ]]
        run -0 "$program" --help
        [[ $output == "usage: $program "* ]]
        pages=$(cat "$root/man/$program.1" "$root/man/ir-filters.7")
        for flag in $(echo "$output" | sed -En 's/^  (-., )?--(\[no-\])?([a-z0-9-]*).*/\3/p'); do
            [[ $pages =~ (Fl|,)\ -(no-)?${flag}[[:space:]] ]] || echo "$program --$flag" >>undocumented
        done
    done
    touch undocumented
    diff /dev/null undocumented
}

@test "every program refuses empty input and wrong IR at a location" {
    printf 'func.func @f() {\n  arith.addff\n}\n' >bad.mlir
    for source in "$root"/filters/*.c; do
        command=("$(basename "$source" .c)")
        [ "${command[0]}" != ir-check ] || command+=(in.mlir)
        fails_with 1 "<stdin>:1:1: error: the input is empty*\[${command[0]}]" "${command[@]}" </dev/null
        fails_with 1 "bad.mlir:2:3: error: " "${command[@]}" bad.mlir
    done
}

@test "a failure reaches the end of a pipe without pipefail" {
    run -1 --separate-stderr sh -c 'ir-fmt missing.mlir | ir-fmt | ir-fmt'
    [ -z "$output" ]
}

@test "bad usage exits with 2 and says what is wrong" {
    fails_with 2 "unknown flag '--targte'; did you mean '--target'?" ir-fmt --targte avx2 in.mlir
    fails_with 2 "unknown flag '--verb'; did you mean '--verbose'?" ir-fmt --verb in.mlir
    fails_with 2 "unknown flag '-x'" ir-fmt -x in.mlir
    fails_with 2 "--target needs a value" ir-fmt in.mlir --target
    fails_with 2 "-o needs a value" ir-fmt in.mlir -o
    fails_with 2 "--no-verbose takes no value" ir-fmt --no-verbose=1 in.mlir
    fails_with 2 "did you mean 'strict'?" ir-fmt --fp strikt in.mlir
    fails_with 2 "avx2" ir-fmt --target avx3 in.mlir
    fails_with 2 "unexpected argument 'other.mlir'" ir-fmt in.mlir other.mlir
    fails_with 2 "only one input can be standard input" ir-fmt -c - </dev/null
}

@test "an input that cannot be read is named" {
    fails_with 1 "cannot open missing.mlir" ir-fmt missing.mlir
    fails_with 1 "cannot read out" ir-fmt out
    fails_with 1 "cannot open missing.yaml" ir-fmt -c missing.yaml in.mlir
}

@test "ir-fmt records a target and a mode only when asked" {
    run -1 grep -E 'ir\.(target|fp)' expected.mlir
    ir-fmt --target scalar --fp strict in.mlir | grep 'ir.fp = "strict"' | grep -q scalar
}

@test "-o replaces a file, keeps its permissions, and may name the input" {
    chmod 640 in.mlir
    run -0 ir-fmt in.mlir -o in.mlir
    [ -z "$output" ]
    cmp in.mlir expected.mlir
    [ -n "$(find in.mlir -perm 640)" ]
    (umask 027 && ir-fmt in.mlir -o new.mlir)
    [ -n "$(find new.mlir -perm 640)" ]
}

@test "-o leaves the old file alone when the input is wrong or the write fails" {
    echo old >out/file
    fails_with 1 "error" ir-fmt -o out/file <<<'nonsense'
    for i in $(seq 200); do echo "func.func private @f$i()"; done >long.mlir
    fails_with 1 "cannot write out/file: File too large" \
        bash -c 'ulimit -f 1; exec ir-fmt long.mlir -o out/file'
    [ "$(cat out/file)" = old ]
    [ "$(ls -A out)" = file ]
}

@test "-o writes through symbolic links, dangling ones too" {
    ln -s file out/link
    ln -s out/link link
    ir-fmt in.mlir -o link
    [ -L link ]
    [ -L out/link ]
    cmp out/file expected.mlir
    ln -s loop loop
    fails_with 1 "cannot write loop" ir-fmt in.mlir -o loop
}

@test "-o writes to descriptors and pipes in place" {
    { echo first && ir-fmt in.mlir -o /dev/stdout && echo last; } >joined
    { echo first && cat expected.mlir && echo last; } | cmp - joined
    ir-fmt in.mlir -o /dev/fd/7 7>seventh
    cmp seventh expected.mlir
    mkfifo fifo
    ir-fmt in.mlir -o fifo 3>&- &
    cmp fifo expected.mlir
    [ -p fifo ]
}

@test "a place that cannot be written is an error" {
    fails_with 1 "cannot write out: Is a directory" ir-fmt in.mlir -o out
    fails_with 1 "cannot write none/file: No such file" ir-fmt in.mlir -o none/file
    fails_with 1 "cannot write standard output" sh -c 'ir-fmt in.mlir >&-'
    [ -c /dev/full ] || skip "no /dev/full"
    fails_with 1 "cannot write standard output: No space" sh -c 'ir-fmt in.mlir >/dev/full'
    fails_with 1 "cannot write standard output: No space" sh -c 'ir-fmt --help >/dev/full'
}

@test "a closed pipe is an error with a message" {
    seq -f 'func.func private @f%g()' 20000 >long.mlir
    fails_with 1 "cannot write standard output: Broken pipe" \
        bash -o pipefail -c 'ir-fmt long.mlir | true'
}

@test "running out of memory is an error with a message" {
    (ulimit -v 100000 && ir-fmt in.mlir) &>/dev/null || skip "this build cannot run under ulimit -v"
    fails_with 1 "ir-fmt: error: out of memory" bash -c 'ulimit -v 100000; ir-fmt </dev/zero'
}
