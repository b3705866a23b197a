# The benchmark's kernels and its checking. Nothing here depends on a time.
load helpers/common

setup() {
    enter_test_folder
    export PYTHONDONTWRITEBYTECODE=1
}

@test "each family's kernel compiles and agrees with its plain loops" {
    rows='gemm 7 19 5,generic 7 19 5,gemv 9 21,bmm 3 5 9 7,dense 7 19 5,conv 9 3 5 3 2'
    rows+=',dwconv 9 5 3 2,softmax 5 19,layernorm 5 19,gelu 5 19,attention 2 9 5,transpose 5 19'
    ROWS=$rows PEERS=none BENCH_SECONDS=0 run -0 "$root/test/bench/run"
    [[ $output == *"given, ours: geometric mean"*"over 12 rows"* ]]
    [[ $output == *"given, pipe: geometric mean"*"over 1 rows"* ]]
    [[ $output == *"MISSING PEERS: oneDNN, OpenBLAS, BLIS, MKL, LIBXSMM"* ]]
}

@test "each scheduled example is checked beside the default plan" {
    ROWS=examples PEERS=none BENCH_SECONDS=0 run -0 "$root/test/bench/run"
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
    BENCH_SECONDS=0 run -0 "$build/bench/harness" transpose 1 9 --kernel first ./kernel.so whole \
        --kernel partial ./kernel.so partial --kernel again ./kernel.so whole
    [[ $output == *$'wrong\tpartial\ntime\tagain'* ]]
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
