# The Makefile, on a miniature of the tree.
load helpers/common

setup() {
    enter_test_folder
    unset BUILD CFLAGS CPPFLAGS LDFLAGS MAKEFLAGS PKG_CONFIG
    mkdir -p lib/support filters share test mock
    cp -R "$root/Makefile" "$root/.ci" .
    cp "$root/test/run" test
    cp "$root"/lib/support/{*.h,embed.sh} lib/support
    echo first >share/a
    echo second >share/b
    echo '#define WORD "plain"' >lib/word.h
    cat >filters/ir-show.c <<'END'
#include <stdio.h>
#include "support/share.h"
#ifndef WORD
#include "word.h"
#endif
int main(void) { return printf("%s %s", WORD, shared_files[0].text) < 0; }
END
}

# A machine without libyaml, whose apt-get takes a moment to provide it.
mock_missing_package() {
    printf '#!/bin/sh\ncase "$*" in *yaml*) [ -e installed ] || exit 1 ;; esac\nexec %s "$@"\n' \
        "$(command -v pkg-config)" >mock/pkg-config
    printf '#!/bin/sh\n[ "$*" = "update -qq" ] || { sleep 0.3; echo "$*" >installed; }\n' >mock/apt-get
    printf '#!/bin/sh\nexec "$@"\n' >mock/sudo
    chmod +x mock/*
    PATH=$PWD/mock:$PATH
}

@test "a second make does nothing, and changes to flags, headers and share/ rebuild" {
    make -j4
    run -0 make --no-print-directory
    [ -z "$output" ]
    [ "$(build/bin/ir-show)" = "plain first" ]
    echo '#define WORD "edited"' >lib/word.h
    make -j4
    [ "$(build/bin/ir-show)" = "edited first" ]
    rm share/a
    make -j4
    [ "$(build/bin/ir-show)" = "edited second" ]
    make -j4 CPPFLAGS="-DWORD='\"a flag\"'"
    [ "$(build/bin/ir-show)" = "a flag second" ]
    run ! make CPPFLAGS="-DWORD='\"a flag\"'" LDFLAGS=-lno-such-library
}

@test "clean comes before a build that is asked for with it, and removes the build" {
    make -j4 clean all
    build/bin/ir-show
    make clean
    [ ! -e build ]
}

@test "plain make names a missing package and installs nothing" {
    mock_missing_package
    fails_with 2 "missing: libyaml-dev (run 'make deps')" make -s -j4
    [ ! -e installed ]
}

@test "deps installs just what is missing, before anything is built" {
    mock_missing_package
    make -j4 all deps
    grep -q 'recommends libyaml-dev$' installed
    build/bin/ir-show
}

@test "make test ends with the totals and fails if a test does" {
    printf '@test "%s" { %s; }\n' one true two true three skip >test/a.bats
    run -0 env -i PATH="${PATH#*"$BATS_LIBEXEC":}" make -s test
    [ "${lines[-1]}" = "2 passed, 0 failed, 1 skipped" ]
    printf '@test "%s" { %s; }\n' four false >test/b.bats
    run -2 --separate-stderr env -i PATH="${PATH#*"$BATS_LIBEXEC":}" make -s test
    [ "${lines[-1]}" = "2 passed, 1 failed, 1 skipped" ]
}
