# Every example of the manual and the README runs, in a copy of examples/.
load helpers/common

# run_examples PAGE...: each page's examples share a folder, and all pages are tried.
run_examples() {
    local page folder status=0
    for page; do
        folder=$BATS_TEST_TMPDIR/${page##*/}.d
        awk -f "$root/test/helpers/examples.awk" "$page" >"$folder.sh"
        [ -s "$folder.sh" ] || continue
        cat "$root/test/helpers/shortcuts.bash" "$folder.sh" >"$folder.bash"
        cp -R "$root/examples" "$folder"
        ln -s . "$folder/examples"
        (cd "$folder" && XDG_CACHE_HOME=$folder CFLAGS=-O0 \
            bash -ex -o pipefail "$folder.bash" >/dev/null 2>"$folder.log" </dev/null) && continue
        echo "$page:"
        tail -n 8 "$folder.log"
        status=1
    done
    return $status
}

@test "the examples of the README and of the man pages run" {
    require_numpy
    export python
    # No example may reach another machine.
    mkdir mock
    ln -s "$(type -P false)" mock/ssh
    ln -s "$(type -P false)" mock/srun
    PATH=$PWD/mock:$PATH
    run_examples "$root/README.md" "$root"/man/*.[1-9]
    grep -q ir-emit-c README.md.d.sh
    grep -q ir-bench ir-tutorial.7.d.sh
}

@test "a wrong example fails, wherever it is in a page or a pipe" {
    printf '.Sh DESCRIPTION\n.Dl ir-tile --sises 4 matmul.mlir | cat\n.Dl ir-fmt matmul.mlir\n' >flag.1
    printf '.Sh EXAMPLES\n.Bd -literal\ntrue\ncat missing.mlir\n.Ed\n' >file.1
    printf '.\\" example: ir-tile -c - matmul.mlir\n.Bd -literal\nsises: 4\n.Ed\n' >key.5
    printf 'Text:\n\n    ir-fmt missing.mlir\n' >indented.md
    printf '%s\n' '```sh' 'ir-fmt missing.mlir' '```' >fenced.md
    for page in flag.1 file.1 key.5 indented.md fenced.md; do
        run -1 run_examples "$page"
    done
}

@test "the overview names every page, and every page that is named exists" {
    for page in "$root"/man/*.[1-9]; do
        page=${page##*/}
        [ "$page" = ir-overview.7 ] || echo "${page%.*} ${page##*.}"
    done | sort >pages
    grep -Eo 'Xr ir[a-z-]* [1-9]' "$root/man/ir-overview.7" | cut -c4- | sort -u | diff pages -
    grep -Eoh 'Xr ir[a-z-]* [1-9]' "$root"/man/* | cut -c4- | sort -u | grep -v ir-overview | diff pages -
}
