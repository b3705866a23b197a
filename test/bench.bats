# The benchmark's kernels and its checking. Nothing here depends on a time.
load helpers/common

setup() {
    enter_test_folder
    export PYTHONDONTWRITEBYTECODE=1 PEERS=none CLANG='' BENCH_SECONDS=0
}

@test "each family's kernel compiles and agrees with its plain loops" {
    rows='gemm 7 19 5,generic 7 19 5,gemv 9 21,bmm 3 5 9 7,dense 7 19 5,conv 9 3 5 3 2'
    rows+=',dwconv 9 5 3 2,softmax 5 19,layernorm 5 19,gelu 5 19,attention 2 9 5,transpose 5 19'
    ROWS=$rows run -0 "$root/test/bench/run"
    [[ $output == *"given, ours: geometric mean"*"over 12 rows"* ]]
    [[ $output == *"given, pipe: geometric mean"*"over 1 rows"* ]]
    [[ $output == *"MISSING PEERS: oneDNN, OpenBLAS, BLIS, MKL, LIBXSMM"* ]]
}

@test "so does each variation, with other elements, layouts and spellings" {
    rows='gemm_ta_tb 7 9 5,gemm_f64 7 9 5,gemm_i8 7 9 5,gemm_memref 7 9 5,gemm_dynamic 7 9 5'
    rows+=',conv_nchw 9 3 5 3 2,maxpool 9 5 3 2,avgpool_nchw 9 5 2 2,rowsum 5 9,colsum 5 9'
    rows+=',blur 5 9,blur_window 5 9,einsum 2 3 4 5 6 7,scores 2 3 4 5 6'
    TARGET=scalar ROWS=$rows run -0 "$root/test/bench/run"
    [[ $output == *"given, ours: geometric mean"*"over 14 rows"* ]]
}

@test "each scheduled example is checked beside the default plan" {
    ROWS=examples run -0 "$root/test/bench/run"
    [[ $output == *"scheduled examples, ours: geometric mean"*"over 3 rows"* ]]
    [[ $output == *"scheduled examples, yaml: geometric mean"*"over 3 rows"* ]]
}

@test "the harness catches a kernel that leaves one element unwritten" {
    cat >kernel.c <<'END'
static int copy(const float *x, float *y, int count)
{
    for (int i = 0; i < count; i++)
        y[i] = x[i];
    return 0;
}
int whole(const float *x, float *y) { return copy(x, y, 9); }
int partial(const float *x, float *y) { return copy(x, y, 8); }
END
    ${CC:-cc} -shared -fPIC kernel.c -o kernel.so
    mkdir -p "$build/bench"
    make -s -C "$root/test/bench" OUT="$build/bench" "$build/bench/harness"
    run -0 "$build/bench/harness" transpose 1 9 --kernel first ./kernel.so whole \
        --kernel partial ./kernel.so partial --kernel again ./kernel.so whole
    [[ $output == *$'wrong\tpartial\ntime\tagain'* ]]
    # Also where the output starts with numbers, since a kernel may add to it.
    run -0 "$build/bench/harness" buffers 9 9 --procedure first ./kernel.so whole \
        --kernel partial ./kernel.so partial
    [[ $output == *$'wrong\tpartial'* ]]
}

@test "a seed gives the same fresh shapes each time, and another seed others" {
    shapes() {
        PYTHONPATH=$root/test/bench python3 -c "import rows; print(*rows.select_rows('^dense', '$1'))"
    }
    [ "$(shapes '')" = "dense 128 3072 768 dense 16 64 64" ]
    [ "$(shapes 1)" = "$(shapes 1)" ]
    [ "$(shapes 1)" != "$(shapes 2)" ]
    ROWS=nothing fails_with 2 "no row matches" "$root/test/bench/run"
}

bench_python() {
    PYTHONPATH=$root/test/bench python3 -c "$1"
}

@test "every listed row parses, and fresh 3x3 shapes keep 64 channels and 28 pixels" {
    bench_python '
from rows import LARGE, STANDARD, rows_of, select_rows
for group in *STANDARD, LARGE:
    assert len(rows_of([group], "")) == group.rows.count(",") + 1, group.name
fresh = [row.dims for seed in range(20) for row in select_rows("--fp fast", str(seed))]
assert len(set(fresh)) > 50
assert all(d[0] >= 30 and min(d[1:3]) >= 64 and d[3:] == (3, 1) for d in fresh)'
}

@test "the sweep calls a dip a cliff, but not a steady climb" {
    bench_python '
from table_sweep import cliffs, sizes_in
rates = {n: float(n * n) for n in sizes_in("1-40,64")}
assert cliffs(rates) == {}
assert list(cliffs(rates | {33: 300.0})) == [33]'
}

@test "the chart is XML with a dot for each row, and names stay text" {
    bench_python '
import chart, xml.etree.ElementTree as xml
svg = xml.fromstring(chart.draw({"a <b> & c": [0.5, 2.0], "d": [1.5]}, 1))
assert len(svg.findall("{*}circle")) == 3
assert {"a <b> & c", "1.00x", "1.50x"} <= {each.text for each in svg}'
}

@test "without a folder of schedules MLIR is named as missing" {
    BASELINE='' TABLES=mlir run -0 "$root/test/bench/run"
    [[ $output == "MISSING PEER: MLIR"* ]]
    TABLES=nothing fails_with 2 "TABLES may have" "$root/test/bench/run"
}

@test "a corpus is timed file by file, and one that cannot be is named" {
    mkdir corpus
    python3 "$root/test/bench/families.py" rowsum 5 9 >corpus/sums.mlir
    echo 'func.func @broken(' >corpus/broken.mlir
    CORPUS=corpus TARGET=scalar PEER_CC=${CC:-cc} run -1 "$root/test/bench/run"
    [[ $output == *"over 1 rows"*"(sums.mlir)"*"NOT TIMED broken.mlir: "*"error"* ]]
}
