# A full disk, a closed pipe or a kill leaves every output as it was, and nothing beside it.
load helpers/common

setup() {
    enter_test_folder
    cp "$root/examples/matmul.mlir" in.mlir
    mkdir out
    echo old >out/a
}

assert_untouched() {
    [ "$(cat out/a)" = old ]
    [ "$(ls -A out)" = a ]
}

# A limit on the size of files stands in for a full disk. Messages go to a pipe, which has none.
with_no_room() {
    (ulimit -f 0 && exec "$@")
}

# many_results COUNT: sets $outputs to a file for each result but the last, which outgrows any pipe.
many_results() {
    local small values='' types='' i
    outputs=(--output out/a)
    for ((i = 1; i < $1; i++)); do
        values+='%x, ' types+='f32, '
        ((i == 1)) || outputs+=(--output "out/$i")
    done
    small="func.func @f(%x: f32, %y: tensor<300000xf32>) -> (${types}tensor<300000xf32>)"
    echo "$small { return $values%y : ${types}tensor<300000xf32> }" >many.mlir
}

# killed_in_mid_write SIGNAL: the files are written, and the last result is part way down a pipe.
killed_in_mid_write() {
    local status=0 pid pipe
    rm -f fifo
    mkfifo fifo
    ir-run many.mlir "${outputs[@]}" --output fifo 3>&- &
    pid=$!
    exec {pipe}<fifo
    head -c 1 <&"$pipe" >/dev/null
    kill -s "$1" "$pid"
    wait "$pid" || status=$?
    exec {pipe}<&-
    [ "$status" = $((128 + $(kill -l "$1"))) ]
}

@test "no program leaves a file behind when the disk is full" {
    echo 'func.func @f(%x: f32) -> f32 { return %x : f32 }' >small.mlir
    echo 'transform.named_sequence @__transform_main(%root: !transform.any_op) { transform.yield }' >script.mlir
    for source in "$root"/filters/*.c; do
        command=("$(basename "$source" .c)")
        case ${command[0]} in
        ir-check) command+=(small.mlir) ;;
        ir-match) command+=(--op func.func) ;;
        ir-transform) command+=(--script script.mlir) ;;
        esac
        # Those that compile fail sooner, at their own temporary files.
        TMPDIR=$PWD/out XDG_CACHE_HOME=$PWD fails_with 1 "cannot write" with_no_room "${command[@]}" small.mlir -o out/a
        assert_untouched
    done
}

@test "if one output cannot be written, none is" {
    [ -c /dev/full ] || skip "no /dev/full"
    fails_with 1 "No space" ir-emit-c in.mlir --header out/a -o /dev/full
    fails_with 1 "No space" ir-compile in.mlir --header /dev/full -o out/a
    fails_with 1 "No space" ir-compile in.mlir --header out/h --weights out/w -o /dev/full
    fails_with 1 "File too large" with_no_room ir-compile in.mlir --dump stages -o out/a
    [ -z "$(ls -A stages)" ]
    many_results 3
    fails_with 1 "No space" ir-run many.mlir "${outputs[@]}" --output /dev/full
    assert_untouched
}

@test "a closed pipe leaves the other outputs as they were" {
    many_results 3
    fails_with 1 "Broken pipe" bash -o pipefail -c 'ir-run many.mlir "$@" --output - | true' - "${outputs[@]}"
    assert_untouched
}

@test "a failed write to a file that the shell opened is taken back" {
    fails_with 1 "File too large" bash -c 'ulimit -f 1; exec ir-compile in.mlir >>out/a'
    assert_untouched
    fails_with 1 "File too large" bash -c 'ulimit -f 1; exec ir-compile in.mlir >new.c'
    [ ! -s new.c ]
}

@test "a kill in mid-write leaves nothing, even SIGKILL" {
    python3 -c 'import os; os.open("out", os.O_TMPFILE | os.O_WRONLY)' || skip "no O_TMPFILE here"
    many_results 3
    for signal in TERM KILL; do
        killed_in_mid_write $signal
        assert_untouched
    done
}

@test "temporary files that need a name go on a signal too, and otherwise into place" {
    many_results 70
    killed_in_mid_write TERM
    assert_untouched
    ir-run many.mlir "${outputs[@]}" --output last
    [ "$(find out -type f | wc -l)" -eq 69 ]
    cmp out/a out/69
}
