# ir-tune. Wrappers round the compiler and the runs decide which candidates are slow, wrong or dead.
# shellcheck disable=SC2016
load helpers/common

setup() {
    enter_test_folder
    mkdir tmp
    export XDG_CACHE_HOME=$PWD/cache TMPDIR=$PWD/tmp CFLAGS='-O0' REAL_CC=${CC:-cc} HERE=$PWD
    kernel gemm 9 10 5 | ir-fmt --target scalar >in.mlir
    ir-schedule in.mlir >planned.yaml
    # Every call sleeps for $DELAY microseconds.
    wrapper compiler '
        for file; do
            case $file in
            *driver.c) sed -i "s/while (!status/while (!usleep(atoi(getenv(\"DELAY\"))) \&\& !status/" "$file" ;;
            *kernel.c) [ "$n" != "${WRONG_BUILD:-}" ] || sed -i "s/0\.0f/1.0f/" "$file" ;;
            esac
        done
        exec $REAL_CC "$@"'
    export CC=$PWD/compiler DELAY=0
}

# wrapper NAME SCRIPT: a program in which $n counts its runs from 0.
wrapper() {
    touch "$1.log"
    printf '#!/bin/sh\nn=$(($(wc -l <"$0.log")))\necho >>"$0.log"\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

steps_of() {
    grep -v '^#' "$1"
}

# A runner's run 0 asks whether it starts a shell, and run 1 is of the planner's schedule. With one
# candidate, run 2 is its first, and from then on it takes the odd runs and the planner's the even.
tune_one() {
    ir-tune --no-cache --trials 1 --runner "$PWD/runner" in.mlir -o tuned.yaml
}

@test "a faster candidate is written, through a runner that shares no files and splits words again" {
    wrapper runner '
        [ "$*" = sh ] || exit 9
        echo "Welcome to the board"
        case $n in 1) DELAY=9000 ;; 2) ;; *) DELAY=$((9000 * (1 - n % 2))) ;; esac
        tee "$HERE/script" | (cd / && exec sh -c "$*")'
    tune_one
    grep '^# A call takes' tuned.yaml
    run -1 cmp planned.yaml <(steps_of tuned.yaml)
    run -1 grep -F "$PWD" script
    ir-compile -c tuned.yaml --print-ir in.mlir | assert_same_results in.mlir -
    [ -z "$(ls tmp)" ]
}

@test "a candidate that wins at first, and loses when measured again, is not written" {
    wrapper runner '
        if [ $n -le 8 ]; then DELAY=$((9000 * (n == 1 || n > 2 && n % 2 == 0))); else DELAY=$((9000 * (n % 2))); fi
        exec "$@"'
    tune_one
    [ "$(wc -l <runner.log)" -gt 9 ]
    steps_of tuned.yaml | diff planned.yaml -
}

@test "candidates that crash, hang or give other results are dropped" {
    wrapper runner '
        [ "$1" != sh ] || exit 1 # as an emulator would
        case $n in 2) kill -SEGV $$ ;; 3) trap "touch ended; exit" TERM; sleep 600 & wait ;; esac
        exec "$@"'
    WRONG_BUILD=3 ir-tune -v --no-cache --trials 3 --timeout 1 --runner ./runner in.mlir >tuned.yaml 2>log
    grep '3 candidates, of which 2 failed and 1 were wrong' tuned.yaml
    grep 'did not end within 1 s' log
    grep 'warning: dropped a candidate with another result: @kernel differs' log
    [ -e ended ]
    steps_of tuned.yaml | diff planned.yaml -
}

@test "Ctrl-C writes the best so far, and caches nothing" {
    wrapper runner '
        if [ $n -le 8 ]; then DELAY=$((9000 * (n == 1 || n > 2 && n % 2 == 0))); exec "$@"; fi
        kill -INT "$(cat "$HERE/pid")"
        exec sleep 600'
    sh -c 'echo $$ >pid; exec ir-tune --budget 600 --runner "$PWD/runner" in.mlir -o tuned.yaml'
    grep '^# ir-tune.*interrupted' tuned.yaml
    grep '^# A call takes' tuned.yaml
    [ -z "$(find cache tmp -type f ! -name '*.lock')" ]
}

@test "searches at once share one result, which other IR, other flags and damage do not get" {
    builds() { grep -c . builds.log; }
    printf '#!/bin/sh\n[ "$1" = --version ] || echo build >>builds.log\nexec $REAL_CC "$@"\n' >compiler
    ir-tune --trials 0 in.mlir -o a.yaml &
    ir-tune --trials 0 in.mlir -o b.yaml
    wait $!
    cmp a.yaml b.yaml
    (echo '// a comment'; cat in.mlir) | ir-tune --trials 0 --budget 5 | cmp - a.yaml
    [ "$(builds)" -eq 1 ]
    echo '- fuse: {}' >>"$(find cache -type f ! -name '*.lock')"
    ir-tune --trials 0 in.mlir | cmp - a.yaml
    CFLAGS='-O0 -g0' ir-tune --trials 0 in.mlir >/dev/null
    ir-tune --trials 0 --fp strict in.mlir >/dev/null
    [ "$(builds)" -eq 4 ]
}

@test "a runner that never works, and a list of targets, are errors" {
    fails_with 1 "with the planner's schedule: *check the runner" ir-tune --runner false in.mlir
    fails_with 1 "name one with --target" ir-tune --target avx2,scalar in.mlir
}
