#!/usr/bin/env bats
# ir-emit-c: the form of the C, its interface, and that it computes what the interpreter does.
load helpers/common

strict_cc() {
    ${CC:-cc} -std=c11 -O2 -Wall -Wextra -Werror "$@"
}

# prints_the_same FILE [ir-emit-c OPTIONS]
prints_the_same() {
    ir-run "$1" >expected
    ir-emit-c "$@" -o program.c
    strict_cc program.c -o program -lm
    ./program >actual
    [ -s expected ]
    diff expected actual
}

@test "a kernel reads as if written by hand" {
    ir-emit-c --target avx2 "$data/emit/kernel.mlir" >kernel.c
    diff -u "$data/emit/kernel.expected" <(sed -E 's/input [0-9a-f]{16}/input HASH/' kernel.c)
}

@test "the hash in the opening comment follows the input, but not its layout" {
    hash_of() { ir-emit-c --target scalar | grep 'from input'; }
    original=$(hash_of <"$data/emit/kernel.mlir")
    [ "$(tr -s ' ' <"$data/emit/kernel.mlir" | hash_of)" = "$original" ]
    [ "$(sed s/depth/length/ "$data/emit/kernel.mlir" | hash_of)" != "$original" ]
}

@test "control flow, calls, views and buffers run as they are interpreted" {
    prints_the_same "$data/emit/control.mlir" --target scalar
    prints_the_same "$data/emit/control.mlir" --target native
}

@test "a C caller gets results, shapes, workspaces and error codes" {
    ir-emit-c "$data/emit/interface.mlir" -o interface.c --header interface.h
    strict_cc -I. "$data/emit/caller.c" interface.c -o caller -lm
    ./caller
    grep -q 'In C it is called switch_' interface.h
}

@test "a C++ caller links with the same object" {
    command -v c++ >/dev/null || skip "there is no C++ compiler"
    ir-emit-c --target scalar "$data/emit/interface.mlir" -o interface.c --header interface.h
    strict_cc -c interface.c
    c++ -Wall -Wextra -Werror -I. -x c++ "$data/emit/caller.c" -x none interface.o -o caller
    ./caller
}

@test "every block is freed, also when an assertion fails" {
    cat >failing.mlir <<'END'
func.func private @make(%n: index) -> memref<?xi8> {
  %c1 = arith.constant 1 : index
  %first = memref.alloc(%n) : memref<?xi8>
  %second = memref.realloc %first(%c1) : memref<?xi8> to memref<?xi8>
  return %second : memref<?xi8>
}
func.func private @use(memref<?xi8>) -> i1
func.func @work(%n: index) {
  %buffer = call @make(%n) : (index) -> memref<?xi8>
  %is_good = call @use(%buffer) : (memref<?xi8>) -> i1
  cf.assert %is_good, "bad"
  return
}
END
    cat >counting.c <<'END'
#include <stdlib.h>
static int made, freed;
#define aligned_alloc(alignment, size) (made++, aligned_alloc(alignment, size))
#define free(block) (freed++, free(block))
#include "failing.c"
bool use(int8_t *data, int64_t size) { return data && size > 1; }
int main(void) { return work(5) != IR_ASSERTION || work(-1) != IR_NO_MEMORY || !made || made != freed; }
END
    ir-emit-c failing.mlir -o failing.c
    strict_cc counting.c -o counting
    ./counting
}

@test "only what is used is included or defined" {
    echo 'memref.global "private" @idle : memref<2xf32> = dense<1.0>
          func.func @add(%a: f32, %b: f32) -> f32 { %s = arith.addf %a, %b : f32 return %s : f32 }' |
        ir-emit-c --target avx2 >add.c
    [ "$(grep '#include' add.c)" = '#include <stddef.h>' ]
    run -1 grep -e static -e idle add.c
}

@test "names from the IR meet neither C's nor each other" {
    cat >names.mlir <<'END'
memref.global "private" @int : memref<f32> = dense<2.0>
func.func private @printf(%NAN: f32, %a.b: f32, %a_b: f32, %ir_min: f32) -> f32 {
  %expf = math.exp %NAN : f32
  %float = math.exp %expf : f32
  %_Bool = arith.addf %float, %a.b : f32
  %printf = arith.mulf %_Bool, %a_b : f32
  %stdout = arith.addf %printf, %ir_min : f32
  return %stdout : f32
}
func.func @"a.b"() { return }
func.func @a_b() { return }
func.func @a_b_shape() { return }
func.func @abs() { return }
func.func @main() {
  %int = memref.get_global @int : memref<f32>
  %main = memref.load %int[] : memref<f32>
  %for = call @printf(%main, %main, %main, %main) : (f32, f32, f32, f32) -> f32
  vector.print %for : f32
  return
}
END
    prints_the_same names.mlir --header names.h
    grep -q '^int a_b(void);' names.h
    grep -q '^int abs_(void);' names.h
}

@test "text from the input stays in its identifier, comment or string" {
    cat >text.mlir <<'END'
func.func private @"x(void); #error extern\0A"()
func.func @"f */\0A#error comment /* ??/"(%ok: i1) {
  cf.assert %ok, "*/\0A#error assertion \\"
  call @"x(void); #error extern\0A"() : () -> ()
  vector.print str "\"); \0A#error string %n %s \\"
  return
}
END
    ir-emit-c text.mlir --prefix '"; #error' -o text.c --header text.h
    strict_cc -c -include text.h text.c
}

@test "--prefix goes before each public name but main" {
    echo 'func.func @f() { return } func.func @main() { return }' | ir-emit-c --prefix my_ >prefixed.c
    grep -q 'int my_f(void)' prefixed.c
    grep -q 'int main(void)' prefixed.c
}

@test "an argument-less @main with results is still a program" {
    echo 'func.func @main() -> i32 { %c = arith.constant 3 : i32 vector.print %c : i32 return %c : i32 }' |
        ir-emit-c >program.c
    strict_cc program.c -o program
    [ "$(./program)" = 3 ]
}

@test "--fp strict keeps the compiler from fusing a multiply and an add" {
    cat >fused.mlir <<'END'
memref.global "private" @x : memref<f32> = dense<1.000244140625>
func.func @main() {
  %cell = memref.get_global @x : memref<f32>
  %x = memref.load %cell[] : memref<f32>
  %rounded = arith.constant -1.00048828125 : f32
  %0 = arith.mulf %x, %x : f32
  %1 = arith.addf %0, %rounded : f32
  vector.print %1 : f32
  memref.store %1, %cell[] : memref<f32>
  return
}
END
    ir-emit-c --fp strict fused.mlir >fused.c
    ${CC:-cc} -O2 fused.c -o fused
    [ "$(./fused)" = 0 ]
}

@test "comparisons with a foregone outcome draw no warning" {
    cat >plain.mlir <<'END'
func.func @f(%a: i8, %b: i1) -> (i1, i1, i1) {
  %top = arith.constant 127 : i8
  %zero = arith.constant 0 : i8
  %false = arith.constant false
  %0 = arith.cmpi sgt, %a, %top : i8
  %1 = arith.cmpi ult, %a, %zero : i8
  %2 = arith.cmpi sgt, %b, %false : i1
  return %0, %1, %2 : i1, i1, i1
}
END
    ir-emit-c plain.mlir >plain.c
    strict_cc -c plain.c
}

@test "a constant whose data the file leaves out is the linker's to supply" {
    echo 'func.func @f() -> tensor<2xf32> {
            %w = arith.constant dense_resource<weights> : tensor<2xf32> return %w : tensor<2xf32> }' |
        ir-emit-c >weights.c
    grep -q '^extern const float .*\[2\];' weights.c
    strict_cc -c weights.c
}

@test "what has no form in C is refused at its place" {
    echo 'func.func @f(%m: memref<*xf32>) -> index { %r = memref.rank %m : memref<*xf32> return %r : index }' >unranked.mlir
    fails_with 1 'unranked.mlir:1:1: error: a public function cannot take or return memref<\*xf32>' \
        ir-emit-c unranked.mlir
    echo 'func.func @f(%m: memref<8xf32, affine_map<(i) -> (i mod 4)>>) { return }' >layout.mlir
    fails_with 1 'layout.mlir:1:1: error: cannot emit*whose layout has no strides' ir-emit-c layout.mlir
    echo 'func.func @f(%x: f32) -> i32 {
      %y = builtin.unrealized_conversion_cast %x : f32 to i32 return %y : i32 }' >cast.mlir
    fails_with 1 'cast.mlir:2:*cannot emit this builtin.unrealized_conversion_cast' ir-emit-c cast.mlir
}

@test "the strides of a public memref of vectors count vectors" {
    cat >strided.mlir <<'END'
func.func @third(%m: memref<3xvector<4xi32>, strided<[?]>>) -> i32 {
  %c2 = arith.constant 2 : index
  %v = memref.load %m[%c2] : memref<3xvector<4xi32>, strided<[?]>>
  %x = vector.extract %v[1] : i32 from vector<4xi32>
  return %x : i32
}
END
    ir-emit-c strided.mlir -o strided.c
    echo 'int main(void) { int32_t m[24] = {[17] = 5}, x; return third(m, 2, &x) || x != 5; }' >>strided.c
    ${CC:-cc} strided.c -o strided
    ./strided
    assert_same_results_native strided.mlir strided.mlir
}

@test "under --fp strict libm is called even on constants" {
    cat >constant.mlir <<'END'
func.func private @both(%x: f32) -> (f32, f32) {
  %t = math.tanh %x : f32
  %r = math.cbrt %x : f32
  return %t, %r : f32, f32
}
func.func @f() -> (f32, f32) {
  %x = arith.constant 0.7 : f32
  %r:2 = call @both(%x) : (f32) -> (f32, f32)
  return %r#0, %r#1 : f32, f32
}
END
    ir-emit-c --fp strict constant.mlir -o constant.c
    ${CC:-cc} -O2 -S constant.c
    grep -q cbrtf constant.s
}

@test "a pad in a loop that turns negative is an error code, not a write outside" {
    fails_with 1 'inconsistent sizes' ir-run --native "$data/emit/negative-pad.mlir"
}

@test "a buffer with a dynamic size and no elements is not taken for bad sizes" {
    cat >empty.mlir <<'END'
func.func private @printMemrefF32(memref<*xf32>)
func.func @f(%n: index) {
  %none = memref.alloc(%n) : memref<?x0xf32>
  %any = memref.cast %none : memref<?x0xf32> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  return
}
END
    assert_same_results_native empty.mlir empty.mlir
}

@test "a collapse steps over a dynamic dim that has one element" {
    cat >column.mlir <<'END'
func.func @f(%m: memref<4x8xf32>, %n: index) -> f32 {
  %c2 = arith.constant 2 : index
  %part = memref.subview %m[0, 0] [4, %n] [1, 1] : memref<4x8xf32> to memref<4x?xf32, strided<[8, 1]>>
  %flat = memref.collapse_shape %part [[0, 1]] : memref<4x?xf32, strided<[8, 1]>> into memref<?xf32, strided<[?]>>
  %third = memref.load %flat[%c2] : memref<?xf32, strided<[?]>>
  return %third : f32
}
END
    assert_same_results_native column.mlir column.mlir --input random --input 1
    assert_same_results_native column.mlir column.mlir --input random --input 8
}

@test "a ranked memref prints the dynamic offset that it was passed with" {
    cat >offset.mlir <<'END'
!pair = memref<2xf32, strided<[1], offset: ?>>
func.func private @printMemref1dF32(!pair)
func.func private @show(%pair: !pair) {
  call @printMemref1dF32(%pair) : (!pair) -> ()
  return
}
func.func @f(%m: memref<8xf32>, %at: index) {
  %pair = memref.subview %m[%at] [2] [1] : memref<8xf32> to !pair
  call @show(%pair) : (!pair) -> ()
  return
}
END
    ir-run --native --input random --input 3 offset.mlir | grep -q 'offset = 3 '
}

@test "bytes stored through one view are seen through a view of another type" {
    cat >pun.mlir <<'END'
func.func @pun(%x: f32, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %bytes = memref.alloc() : memref<32xi8>
  %floats = memref.view %bytes[%c0][] : memref<32xi8> to memref<8xf32>
  %words = memref.view %bytes[%c0][] : memref<32xi8> to memref<8xi32>
  memref.store %one, %words[%c0] : memref<8xi32>
  memref.store %x, %floats[%n] : memref<8xf32>
  %word = memref.load %words[%c0] : memref<8xi32>
  return %word : i32
}
END
    ir-emit-c pun.mlir --header pun.h -o pun.c
    cat >caller.c <<'END'
#include "pun.h"
int main(void)
{
    int32_t word;
    return pun(2.0f, 0, &word) || word != 0x40000000;
}
END
    cc -O2 -Wall -Wextra -Werror pun.c caller.c -o pun
    ./pun
}

@test "an external function may write to its memref, whatever its name starts with" {
    cat >external.mlir <<'END'
func.func private @print_into(memref<4xi8>)
func.func @label(%text: memref<4xi8>) {
  call @print_into(%text) : (memref<4xi8>) -> ()
  return
}
END
    ir-emit-c external.mlir | grep -F 'extern void print_into(int8_t *'
}
