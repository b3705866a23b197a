#!/usr/bin/env bats
# ir-run: its command line, its data files and --native. test/interpret.bats has the ops.
load helpers/common

setup() {
    enter_test_folder
    cat >scale.mlir <<'END'
func.func @scale(%x: tensor<?x3xi16>, %by: i16) -> tensor<?x3xi16> {
  %y = linalg.map ins(%x : tensor<?x3xi16>) outs(%x : tensor<?x3xi16>) (%a: i16, %unused: i16) {
    %product = arith.muli %a, %by : i16
    linalg.yield %product : i16
  }
  return %y : tensor<?x3xi16>
}
END
    npy by.npy 1 '<i2' False '' '\x0a\x00'
    scaled=$'result 0: 2x3xi16 =\n[[10, 20, 30],\n [40, 50, -10]]'
}

# npy FILE VERSION DESCR FORTRAN SHAPE BYTES
npy() {
    local header="{'descr': '$3', 'fortran_order': $4, 'shape': ($5), }" length
    length=$(printf '\\x%02x\\x00' $((${#header} + 1)))
    (($2 == 1)) || length+='\x00\x00'
    printf '%b%s\n%b' "\\x93NUMPY\\x0$2\\x00$length" "$header" "$6" >"$1"
}

# refused MESSAGE ARGUMENTS...
refused() {
    run -1 --separate-stderr ir-run "${@:2}"
    [ -z "$output" ]
    # shellcheck disable=SC2154 # bats sets it
    [[ $stderr == *"$1"* ]]
}

@test "the entry is @main, the only public function, or the one named" {
    cat >two.mlir <<'END'
func.func @first() { vector.print str "first" return }
func.func @second() { vector.print str "second" return }
END
    refused "there is no @main; choose with --entry from @first, @second" two.mlir
    refused "did you mean 'second'" --entry secnod two.mlir
    [ "$(ir-run --entry @second two.mlir)" = second ]
    [ "$(sed 's/@second/@main/' two.mlir | ir-run)" = second ]
    [ "$(sed 's/@second/private @second/' two.mlir | ir-run)" = first ]
    refused "nothing to run" <<<'func.func private @f()'
}

@test "a program's lone scalar result is not printed, but a tensor is" {
    [ -z "$(ir-run <<<'func.func @main() -> i32 { %x = arith.constant 3 : i32 return %x : i32 }')" ]
    run -0 ir-run <<'END'
func.func @main() -> tensor<2xf32> {
  %x = arith.constant dense<[0.1, -2.0]> : tensor<2xf32>
  return %x : tensor<2xf32>
}
END
    [ "$output" = $'result 0: 2xf32 =\n[0.100000001, -2]' ]
}

@test "random arguments follow --seed and --shape" {
    ir-run scale.mlir --shape 5x3 >first
    ir-run scale.mlir --shape 5x3 | cmp - first
    [ "$(head -1 first)" = "result 0: 5x3xi16 =" ]
    [ "$(ir-run scale.mlir --shape 5x3 --seed 1)" != "$(cat first)" ]
    [ "$(ir-run scale.mlir --shape 0x3)" = $'result 0: 0x3xi16 =\n[]' ]
    refused "--shape 5x4 does not fit argument 0 (%x)" scale.mlir --shape 5x4
    refused "--shape gives 2 shapes" scale.mlir --shape 5x3,5x3
    refused "cannot hold argument 0" scale.mlir --shape 4611686018427387904x3
    run -2 ir-run scale.mlir --shape 5by3
}

@test "random arguments suit indices, divisors, roots and static sizes" {
    cat >picky.mlir <<'END'
#all = affine_map<(i) -> (i)>
func.func @picky(%table: tensor<5xf32>, %picks: tensor<?xi64>, %divisors: tensor<400xi8>) -> (tensor<400xf32>, tensor<400xi8>) {
  %empty = tensor.empty() : tensor<400xf32>
  %roots = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel"]}
      ins(%picks : tensor<?xi64>) outs(%empty : tensor<400xf32>) {
  ^bb0(%pick: i64, %unused: f32):
    %index = arith.index_cast %pick : i64 to index
    %entry = tensor.extract %table[%index] : tensor<5xf32>
    %root = math.sqrt %entry : f32
    linalg.yield %root : f32
  } -> tensor<400xf32>
  %ones = arith.divsi %divisors, %divisors : tensor<400xi8>
  return %roots, %ones : tensor<400xf32>, tensor<400xi8>
}
END
    run -0 ir-run picky.mlir
    [[ $output != *nan* ]]
    [ "$(tr -d '[] ' <<<"${lines[1]}" | tr , '\n' | sort -u | wc -l)" = 5 ]
}

@test ".npy files of each version, order and byte order give the same array" {
    npy little.npy 1 '<i2' False '2, 3' '\x01\0\x02\0\x03\0\x04\0\x05\0\xff\xff'
    npy big.npy 2 '>i2' False '2, 3' '\0\x01\0\x02\0\x03\0\x04\0\x05\xff\xff'
    npy fortran.npy 3 '<u2' True '2, 3' '\x01\0\x04\0\x02\0\x05\0\x03\0\xff\xff'
    for file in little big fortran; do
        [ "$(ir-run scale.mlir --input $file.npy --input by.npy)" = "$scaled" ]
    done
}

@test "--output writes a file that --input reads" {
    npy x.npy 1 '<i2' False '2, 3' '\x01\0\x02\0\x03\0\x04\0\x05\0\xff\xff'
    npy one.npy 1 '<i2' False '' '\x01\x00'
    [ -z "$(ir-run scale.mlir --input x.npy --input by.npy --output y.npy)" ]
    [ "$(wc -c <y.npy)" = $((128 + 12)) ]
    [ "$(ir-run scale.mlir --input y.npy --input one.npy)" = "$scaled" ]
    refused "--output names 2 files" scale.mlir --output a.npy --output b.npy
    [ ! -e a.npy ]
}

@test "a scalar argument can be given as a number" {
    echo 'func.func @f(%x: f32, %n: i8) -> (f32, i8) { return %x, %n : f32, i8 }' >f.mlir
    [ "$(ir-run f.mlir --input 25e-2 --input -7)" = $'result 0: f32 = 0.25\nresult 1: i8 = -7' ]
    refused "argument 1 (%n) is i8, which cannot hold 300" f.mlir --input 1 --input 300
    refused "cannot hold 1.5" f.mlir --input 1 --input 1.5
}

@test "a wrong .npy file is named with what is wrong" {
    npy floats.npy 1 '<f4' False '1, 3' '............'
    refused "'floats.npy': the elements are float32 ('<f4'), but argument 0 (%x) is tensor<?x3xi16>" \
        scale.mlir --input floats.npy --input random
    npy wide.npy 1 '<i2' False '1, 4' '........'
    refused "the shape is 1x4" scale.mlir --input wide.npy --input random
    npy short.npy 1 '<i2' False '1, 3' '.....'
    refused "ends before its data" scale.mlir --input short.npy --input random
    refused "not a .npy file" scale.mlir --input scale.mlir --input random
    refused "No such file" scale.mlir --input missing.npy --input random
    refused "takes 2 arguments, but --input gives 1" scale.mlir --input by.npy
}

@test "--native gives what the interpreter does, for every kind of operand" {
    cat >mixed.mlir <<'END'
func.func @main(%x: tensor<?x3xf64>, %from: memref<?x4xi5, strided<[?, 2], offset: 3>>,
                %to: memref<?x4xi5>, %flag: i1, %half: f16) -> (tensor<?x3xf64>, i1, f16) {
  memref.copy %from, %to : memref<?x4xi5, strided<[?, 2], offset: 3>> to memref<?x4xi5>
  %y = arith.addf %x, %x : tensor<?x3xf64>
  %square = arith.mulf %half, %half : f16
  vector.print %flag : i1
  return %y, %flag, %square : tensor<?x3xf64>, i1, f16
}
END
    ir-run mixed.mlir >interpreted
    grep -qx 'argument 2: 19x4xi5 =' interpreted
    run ! grep -q 'argument 1' interpreted
    mkdir temporary
    TMPDIR=$PWD/temporary ir-run --native mixed.mlir | diff interpreted -
    rmdir temporary
}

@test "--native reports a failed compiler, an error code and a crash" {
    CC=false refused "the C compiler exited with status 1" --native scale.mlir
    CFLAGS=--no-such-flag refused "check CC and CFLAGS" --native scale.mlir
    refused "@main failed an assertion" --native --target scalar <<'END'
func.func @main() {
  %no = arith.constant false
  vector.print str "not shown"
  cf.assert %no, "never"
  return
}
END
    refused "@main was killed by signal" --native --target scalar <<'END'
func.func private @abort()
func.func @main() {
  call @abort() : () -> ()
  return
}
END
}
