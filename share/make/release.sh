#!/bin/sh
# The Makefile's install, uninstall and dist, which it calls with BUILD, DESTDIR and PREFIX set.
set -eu
umask 022

version=$(sed -n 's/^#define IR_VERSION "\(.*\)"/\1/p' lib/cli/program.h)
# Some shells leave the tilde of PREFIX=~/.local alone.
case ${PREFIX?} in
/* | '') prefix=${PREFIX%/} ;;
\~ | \~/*) prefix=$HOME${PREFIX#?} ;;
*) prefix=$PWD/$PREFIX ;;
esac
root=${DESTDIR:-}$prefix

# Calls `$1 MODE FOLDER FILE...` for all that is installed, with FOLDER below the prefix.
for_each_group() {
    action=$1
    set -- filters/*.c
    for source; do
        name=${source#filters/}
        set -- "$@" "$BUILD/bin/${name%.c}"
        shift
    done
    $action 755 bin "$@"
    $action link share/bash-completion/completions "$@"
    $action 644 share/bash-completion/completions share/completion/ir-filters
    $action 644 lib "$BUILD/libir.a"
    $action describe lib/pkgconfig ir.pc
    $action 644 include share/make/ir.mk
    for section in 1 5 7; do
        $action 644 share/man/man$section man/*.$section
    done
    for_each_folder lib include/ir -name '*.h' -o -name '*.def'
    for_each_folder examples share/doc/ir/examples ! -name '.*' ! -name '*~'
}

# for_each_folder TREE DESTINATION FIND-TEST...
for_each_folder() {
    tree=$1 destination=$2
    shift 2
    find "$tree" \( -name build -o -name __pycache__ \) -prune -o -type f \( "$@" \) -print |
        sort | awk '{ folder = $0; sub("/[^/]*$", "", folder); files[folder] = files[folder] " " $0 }
                    END { for (folder in files) print folder files[folder] }' |
        while read -r from files; do
            # shellcheck disable=SC2086 # a list of words
            $action 644 "$destination${from#"$tree"}" $files
        done
}

package_description() {
    cat <<END
prefix=$(printf '%s\n' "$prefix" | sed 's/[ \\"#'\'']/\\&/g')
makefile=\${prefix}/include/ir.mk

Name: ir
Description: The library behind the ir-* tensor-kernel compiler
Version: $version
Requires: yaml-0.1 libxxhash
Cflags: -I\${prefix}/include/ir
Libs: -L\${prefix}/lib -lir -lm
END
}

add() {
    mode=$1 folder=$root/$2
    shift 2
    mkdir -p "$folder"
    case $mode in
    describe) package_description >"$folder/$1" ;;
    link) for file; do ln -sf ir-filters "$folder/${file##*/}"; done ;;
    *) install -m "$mode" "$@" "$folder" ;;
    esac
}

remove() {
    folder=$root/$2
    shift 2
    for file; do
        set -- "$@" "$folder/${file##*/}"
        shift
    done
    rm -f "$@"
}

# Folders such as bin are shared with other software, and stay.
remove_own_folders() {
    for folder in "$root/include/ir" "$root/share/doc/ir"; do
        [ ! -d "$folder" ] || find "$folder" -type d -empty -delete
    done
}

# A clone may hold stray files; an unpacked tarball has only its build to leave out.
source_files() {
    if [ -e .git ]; then
        git ls-files
    else
        find . \( -path ./build -o -path "./$BUILD" -o -name __pycache__ \) -prune -o ! -type d -print |
            cut -c3- | LC_ALL=C sort
    fi
}

# A link gives every path its leading folder, with any tar.
pack() {
    name=ir-$version
    stage=$(mktemp -d)
    trap 'rm -rf "$stage"' EXIT
    ln -s "$PWD" "$stage/$name"
    source_files >"$stage/files"
    sed "s|^|$name/|" "$stage/files" | (cd "$stage" && tar -czf "$name.tar.gz" -T -)
    mkdir -p "$BUILD"
    mv "$stage/$name.tar.gz" "$BUILD"
    echo "$BUILD/$name.tar.gz"
}

case $1 in
install)
    for_each_group add
    echo "installed in $root; 'man ir-overview' is the place to start"
    ;;
uninstall)
    for_each_group remove
    remove_own_folders
    ;;
dist) pack ;;
esac
