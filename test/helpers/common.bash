# Loaded by every test file: puts the programs on PATH and gives each test a folder of its own.
bats_require_minimum_version 1.5.0

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${BUILD:-build}
[[ $build == /* ]] || build=$root/$build
export PATH=$build/bin:$PATH
export root build data=$root/test/data
export MLIR_OPT=${MLIR_OPT:-/usr/lib/llvm-22/bin/mlir-opt}

# A file that defines its own setup calls this first.
enter_test_folder() {
    cd "$BATS_TEST_TMPDIR" || return
}

setup() {
    enter_test_folder
}

# assert_same_results BEFORE AFTER [ir-check OPTIONS]: both interpreted.
assert_same_results() {
    ir-check "${@:3}" "$1" "$2" >/dev/null
}

# The same, with AFTER compiled to C.
assert_same_results_native() {
    assert_same_results "$@" --native
}

# fails_with STATUS PATTERN COMMAND...: it prints nothing, and its message holds the glob PATTERN.
fails_with() {
    local status=0 message
    message=$("${@:3}" 2>&1 >"$BATS_TEST_TMPDIR/.stdout") || status=$?
    echo "${*:3}: status $status: $message"
    [ "$status" -eq "$1" ]
    [ ! -s "$BATS_TEST_TMPDIR/.stdout" ]
    [[ $message == *$2* ]] || return
}

# kernel FAMILY DIM...: the IR of a benchmark kernel, such as `kernel dense 13 35 9`.
kernel() {
    python3 "$root/test/bench/families.py" "$@"
}

# count PATTERN FILE: the number of lines that match, which may be 0.
count() {
    grep -c -e "$1" "$2" || true
}

# Skips the test unless this machine can run code for the target. On x86, Arm's targets get a cross
# compiler in CC and an emulator in RUNNER.
require_target() {
    local flag
    case $1 in
    sse4) flag=sse4_2 ;;
    avx512) flag=avx512vl ;;
    neon) flag=asimd ;;
    avx2 | sve) flag=$1 ;;
    *) return 0 ;;
    esac
    grep -qw "$flag" /proc/cpuinfo 2>/dev/null && return
    [[ $1 == neon || $1 == sve ]] || skip "this CPU has no $1"
    emulate_arm 128
}

# emulate_arm SVE_BITS
emulate_arm() {
    local tool
    for tool in aarch64-linux-gnu-gcc qemu-aarch64; do
        command -v $tool >/dev/null || skip "$tool is not installed"
    done
    export CC='aarch64-linux-gnu-gcc -static' CFLAGS='' LDFLAGS=''
    export RUNNER="qemu-aarch64 -cpu max,sve-default-vector-length=$(($1 / 8))"
}

# run_stages NAME TARGET: writes NAME.1.mlir to NAME.5.mlir, one per core filter, from NAME.mlir.
run_stages() {
    local stage=0 input=$1.mlir filter
    for filter in tile fuse pad vectorize lower-vector; do
        stage=$((stage + 1))
        "ir-$filter" --target "$2" "$input" -o "$1.$stage.mlir"
        input=$1.$stage.mlir
    done
}

# function_text NAME FILE: one function of a filter's output.
function_text() {
    sed -n "/func.func.* @$1(/,/^  }/p" "$2"
}

# count_in NAME PATTERN FILE: the number of lines of that function that match.
count_in() {
    count "$2" <(function_text "$1" "$3")
}

# transforms INPUT COMMAND...: writes out.mlir, which is canonical and gives the same results.
transforms() {
    "${@:2}" "$1" -o out.mlir
    ir-fmt out.mlir | cmp - out.mlir
    assert_same_results "$1" out.mlir
}

# Skips the test unless some Python has NumPy, and names that one in $python.
require_numpy() {
    for python in python3 /usr/bin/python3; do
        "$python" -c 'import importlib.util as u; exit(not u.find_spec("numpy"))' && return
    done
    skip "NumPy is not installed"
}
