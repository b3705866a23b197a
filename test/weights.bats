#!/usr/bin/env bats
# --weights: the file, the C that takes it, and the runners that use it.
load helpers/common

setup() {
    enter_test_folder
    python3 "${data:?}/weights/net.py" 1 >net.mlir
}

@test "the file has a header, and each constant once at a multiple of 64" {
    ir-emit-c net.mlir -o net.c --weights net.weights
    [ "$(head -c 8 net.weights)" = IRWEIGHT ]
    [ "$(od -An -j8 -N16 -tu8 net.weights | xargs)" = "1 $((64 + 2 * 320))" ]
    [ "$(wc -c <net.weights)" -eq $((64 + 2 * 320)) ]
    [ "$(count 'static.* const float' net.c)" -eq "$(count 'static void shift' net.c)" ]
}

@test "the code refuses another build's file, and one that is short, damaged or misaligned" {
    python3 "$data/weights/net.py" 2 | ir-compile --weights other.weights >/dev/null
    for target in native avx2,scalar; do
        [[ $target == native || $(uname -m) == x86_64 ]] || continue
        ir-compile net.mlir --target $target -o net.c --header net.h --weights net.weights
        ${CC:-cc} -std=c11 -O1 -Wall -Wextra -Werror -I. "$data/weights/caller.c" net.c -o caller -lm
        ./caller
    done
}

@test "the printed pipeline writes the same C and weights" {
    ir-compile net.mlir -o direct.c --weights direct.weights
    ir-compile net.mlir --print-pipeline --weights 'piped weights' >pipeline.sh
    [ ! -e 'piped weights' ]
    sh pipeline.sh | cmp - direct.c
    cmp 'piped weights' direct.weights
}

@test "the C and the weights are written together or not at all" {
    fails_with 1 'cannot write' ir-emit-c net.mlir -o net.c --weights missing/net.weights
    fails_with 1 'cannot write' ir-emit-c net.mlir -o missing/net.c --weights net.weights
    [ ! -e net.c ]
    [ ! -e net.weights ]
}

@test "C's main cannot take weights" {
    cat >main.mlir <<END
func.func private @printMemrefI32(tensor<*xi32>)
func.func @main() {
  %table = arith.constant dense<[$(seq -s, 64)]> : tensor<64xi32>
  %any = tensor.cast %table : tensor<64xi32> to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  return
}
END
    fails_with 1 'main cannot be given the weights' ir-emit-c main.mlir --weights main.weights
}

@test "a native run keeps large constants from the C compiler" {
    python3 "$data/weights/net.py" 1 20011 >large.mlir
    cat >measuring-cc <<END
#!/bin/sh
for word; do case \$word in *kernel.c) wc -c <"\$word" >"$PWD/size" ;; esac; done
exec ${CC:-cc} "\$@"
END
    chmod +x measuring-cc
    CC=$PWD/measuring-cc assert_same_results_native large.mlir large.mlir --entry net
    [ "$(cat size)" -lt 20000 ]
}
