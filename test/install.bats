# What `make install` puts in place, used with the source gone. The objects are the suite's own.
load helpers/common

# make_in FOLDER ARGUMENT...: without building.
make_in() {
    make -s -C "$1" -o all BUILD="$build" "${@:2}"
}

setup_file() {
    export prefix="$BATS_FILE_TMPDIR/my tools" tarball
    cd "$BATS_FILE_TMPDIR" || return
    tarball=$(make_in "$root" dist BUILD="$PWD")
    tar -xzf "$tarball"
    make_in ir-*/ install PREFIX="$prefix"
    rm -r ir-*/
}

setup() {
    enter_test_folder
    PATH=$prefix/bin:${PATH//"$build/bin:"/}
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    examples=$prefix/share/doc/ir/examples
    classes=$'row 0: class 3, score 2\nrow 1: class 9, score 2\nrow 2: class 5, score 0.5'
}

# A project with one small kernel, and the two lines.
start_project() {
    echo 'func.func @twice(%x: f32) -> f32 { %y = arith.addf %x, %x : f32  return %y : f32 }' >kernel.mlir
    printf '#include "kernel.h"\nint main(void) { float y; return twice(2, &y) || y != 4; }\n' >app.c
    printf 'include ir.mk\napp: app.c kernel.c\n' >Makefile
}

user_make() {
    make --no-print-directory -j4 -I "$prefix/include" "$@"
}

# completes WORD...: what bash offers for the last word, on one line.
completes() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _ir_complete "$1" "${*: -1}" "${*: -2:1}"
    echo "${COMPREPLY[*]}"
}

@test "the installed pipe runs, and every program has its page" {
    [ "$(command -v ir-tile)" = "$prefix/bin/ir-tile" ]
    ir-tile --target avx2 "$examples/dense.mlir" | ir-fuse | ir-pad | ir-vectorize | ir-lower-vector |
        ir-emit-c | grep -q _mm256_fmadd_ps
    for source in "$root"/filters/*.c; do
        program=$(basename "$source" .c)
        [ -x "$prefix/bin/$program" ]
        [ -f "$prefix/share/man/man1/$program.1" ]
    done
}

@test "the tarball has all that a build reads, and nothing built" {
    tar -xzf "$tarball"
    folder=$(ir-fmt --version | sed 's/-fmt /-/')
    diff -r "$root/lib" "$folder/lib"
    diff -r "$root/share" "$folder/share"
    [ ! -e "$folder/build" ]
    make -C "$folder" -n BUILD=build | grep -q 'build/bin/ir-tile$'
}

@test "a staged install from the source has the same files, and uninstall removes just those" {
    mkdir -p "a stage$prefix/bin"
    touch "a stage$prefix/bin/ir-other"
    (umask 077 && make_in "$root" install DESTDIR="$PWD/a stage" PREFIX="$prefix")
    diff -r -x ir-other -x doc "$prefix" "a stage$prefix"
    [ -z "$(find "a stage" ! -perm -004)" ]
    make_in "$root" uninstall DESTDIR="$PWD/a stage" PREFIX="$prefix"
    [ "$(find "a stage" ! -type d)" = "a stage$prefix/bin/ir-other" ]
    [ ! -e "a stage$prefix/include/ir" ]
}

@test "a program builds against libir with what pkg-config says" {
    [ "ir-fmt $(pkg-config --modversion ir)" = "$(ir-fmt --version)" ]
    sanitizers=$(grep -o -e '-fsanitize=[a-z,]*' "$build/stamp/link" || true)
    eval "${CC:-cc} -std=c11 -Wall -Wextra -Werror $sanitizers \"\$examples/count-ops.c\" -o count-ops" \
        "$(pkg-config --cflags --libs ir)"
    ./count-ops "$examples/matmul.mlir" >counted
    [ "$(cat counted)" = $'linalg.fill: 2 loops\nlinalg.matmul: 3 loops' ]
    fails_with 1 "<stdin>:1:1: error" ./count-ops <<<nonsense
}

@test "ir.mk runs the compiler once for both files, and not again" {
    start_project
    [ "$(user_make kernel.h kernel.c app | count '^ir-compile' -)" = 1 ]
    ./app
    user_make -q
    rm kernel.[ch]
    user_make kernel.o
    [ -f kernel.c ]
    [ -f kernel.h ]
}

@test "ir.mk follows kernel.yaml as it appears, changes and goes, and IRFLAGS" {
    start_project
    user_make kernel.c
    echo 'prefix: old_' >kernel.yaml
    touch -t 200001010000 kernel.yaml
    user_make kernel.c
    grep -q old_twice kernel.h
    touch -t 200101010000 kernel.{mlir,c,h}
    user_make -q kernel.c
    echo 'prefix: new_' >kernel.yaml
    user_make kernel.c
    grep -q new_twice kernel.h
    rm kernel.yaml
    user_make kernel.c
    grep -q ' twice(' kernel.h
    user_make kernel.c IRFLAGS="--prefix 'flag_'"
    grep -q flag_twice kernel.h
    user_make -q kernel.c IRFLAGS="--prefix 'flag_'"
}

@test "ir.mk finds kernels in folders and through VPATH" {
    start_project
    mkdir -p source/kernels
    mv kernel.mlir source/kernels
    echo 'prefix: far_' >source/kernels/kernel.yaml
    user_make VPATH=source kernels/kernel.h
    grep -q far_twice kernels/kernel.c
    user_make -q VPATH=source kernels/kernel.h
}

@test "ir.mk finds the options of a kernel that is named by its absolute path" {
    start_project
    echo 'prefix: far_' >kernel.yaml
    user_make "$PWD/kernel.c"
    grep -q far_twice kernel.c
}

@test "ir.mk fails again after a failure, and never replaces C that a person wrote" {
    start_project
    user_make kernel.c
    echo '- tyle' >kernel.yaml
    run -2 user_make kernel.c
    run -2 user_make kernel.c
    [[ $output == *"did you mean 'tile'"* ]]
    cp kernel.mlir app.mlir
    run -2 user_make app.c
    [[ $output == *"app.c was not generated from app.mlir"* ]]
    grep -q 'int main' app.c
}

@test "the example is called from C, and from Python through ctypes and NumPy" {
    cp "$examples"/callers/* .
    user_make classify scores.so IRFLAGS='--target scalar'
    [ "$(./classify)" = "$classes" ]
    require_numpy
    [ "$("$python" classify.py)" = "the kernel agrees with NumPy" ]
}

@test "the example builds with CMake" {
    command -v cmake >/dev/null || skip "cmake is not installed"
    cmake -S "$examples/callers" -B built
    cmake --build built
    [ "$(built/classify)" = "$classes" ]
}

@test "bash completes each program's own flags and their values" {
    # shellcheck source=/dev/null
    source "$prefix/share/bash-completion/completions/ir-tile"
    complete -p ir-tile ir-run
    [ "$(completes ir-tile --siz)" = --sizes ]
    [ "$(completes ir-fmt --siz)" = "" ]
    [ "$(completes ir-fmt --fp '')" = "strict default fast" ]
    [ "$(completes ir-fmt --fp = s)" = strict ]
    [ "$(completes ir-compile --target avx2,sc)" = avx2,scalar ]
    [ "$(completes ir-tile --op linalg.matv)" = linalg.matvec ]
    [ "$(completes ir-tile -o '')" = "" ]
    [ "$(completes ir-tile '')" = "" ]
    [ "$(completes ir-tile -- '')" = "" ]
}
