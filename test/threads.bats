load helpers/common

export OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
threads=$data/emit/threads.mlir

setup() {
    enter_test_folder
    echo 'int main(void) { return 0; }' | "${CC:-cc}" -fopenmp -x c - 2>/dev/null ||
        skip "the C compiler has no OpenMP"
}

@test "the outermost parallel loops get workers, unless their order matters" {
    ir-emit-c -v "$threads" -o out.c 2>notes
    [ "$(count 'pragma omp parallel for' out.c)" -eq 4 ]
    grep -q 'one thread: its reduction may not be regrouped' notes
    grep -q 'one thread: it may hold a memref.atomic_rmw' notes
    [ "$(count 'allocated on the heap' notes)" -eq 1 ]
}

@test "threads give the interpreter's results" {
    CFLAGS='-O1 -fopenmp' assert_same_results_native "$threads" "$threads"
}

@test "a tiled matmul with packing runs on threads" {
    kernel dense 70 90 50 >dense.mlir
    ir-tile --do forall --op linalg.matmul --sizes 16,32 dense.mlir | ir-fuse |
        ir-pad --op linalg.matmul --dims 0,1 --nofold 1,1 -o tiled.mlir
    ir-emit-c tiled.mlir | grep -q 'pragma omp'
    CFLAGS='-O1 -fopenmp' assert_same_results_native dense.mlir tiled.mlir
}

@test "the C has no warnings, with OpenMP or without" {
    ir-emit-c --target avx2 "$threads" -o out.c
    local compiler
    for compiler in gcc clang; do
        command -v "$compiler" >/dev/null || continue
        "$compiler" -std=c11 -Wall -Wextra -Werror -c out.c
        echo '#include <omp.h>' | "$compiler" -fopenmp -fsyntax-only -x c - || continue
        "$compiler" -std=c11 -Wall -Wextra -Werror -fopenmp -c out.c
    done
}

@test "a failure in one worker is the function's status" {
    cat >in.mlir <<'EOF'
func.func @check(%bad: index) {
  scf.forall (%i) in (10) {
    %is_fine = arith.cmpi ne, %i, %bad : index
    cf.assert %is_fine, "the bad trip"
  }
  return
}
EOF
    ir-emit-c in.mlir -o out.c
    echo 'int main(void) { return check(10) || check(0) != IR_ASSERTION || check(9) != IR_ASSERTION; }' >>out.c
    "${CC:-cc}" -fopenmp out.c -o program
    ./program
}

@test "prints keep their order, and so does a float sum under --fp strict" {
    sed 's/i32/f32/g; s/addi/addf/; s/minsi/minimumf/' <(sed -n '/@total/,/^}/p' "$threads") >sum.mlir
    ir-emit-c sum.mlir | grep -q 'pragma omp'
    [ "$(count 'pragma omp' <(ir-emit-c --fp strict sum.mlir))" -eq 0 ]
    echo 'func.func @main() { scf.forall (%i) in (9) { vector.print %i : index } return }' >print.mlir
    ir-emit-c -v print.mlir 2>&1 | grep -q 'one thread: it prints'
}

@test "a parallel loop deep in a nest keeps its pragma on one line" {
    {
        echo 'func.func @f(%m: memref<?xi1>, %n: index) {'
        echo '%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index'
        printf 'scf.for %%i%d = %%c0 to %%n step %%c1 {\n' {1..9}
        echo 'scf.forall (%t) in (%n) {'
        echo '%ok = memref.load %m[%t] : memref<?xi1> cf.assert %ok, "off"'
        printf '}\n%.0s' {0..9}
        echo 'return }'
    } | ir-emit-c -o deep.c
    grep -q 'pragma omp .* reduction(max : failure)$' deep.c
    "${CC:-cc}" -fopenmp -fsyntax-only deep.c
}
