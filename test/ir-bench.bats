# ir-bench: what it counts and reports. No test depends on how long anything takes.
load helpers/common

export CFLAGS="${CFLAGS:-} -O0"

bench() {
    ir-bench --target scalar --rounds 1 --round-ms 0 "$@"
}

# holds EXPRESSION: of the JSON on standard input, which is `r`.
holds() {
    python3 -c "import json, sys; r = json.load(sys.stdin); assert $1, r"
}

@test "two files are reported with their rates, the peak and their ratio" {
    kernel dense 5 7 3 >'a"b.mlir'
    ir-tile --sizes 2,4 'a"b.mlir' | ir-pad | bench --json 'a"b.mlir' - >report
    holds "r['baseline']['file'] == 'a\"b.mlir' and r['candidate']['element'] == 'f32'" <report
    holds "r['baseline']['flops'] == r['candidate']['flops'] == 2 * 5 * 7 * 3 + 2 * 5 * 7" <report
    holds "r['baseline']['bytes'] == 4 * (5 * 3 + 3 * 7 + 7 + 5 * 7)" <report
    holds "abs(r['speedup'] * r['candidate']['seconds'] / r['baseline']['seconds'] - 1) < 1e-4" <report
    holds "r['baseline']['peak_share'] > 0 and r['baseline']['peak_gflops'] > 0" <report
}

@test "flops are the same at every stage, with ragged tiles and dynamic sizes" {
    cat >in.mlir <<'END'
func.func @f(%a: tensor<?x4xf64>, %b: tensor<4x6xf64>, %c: tensor<?x6xf64>) -> tensor<?x6xf64> {
  %r = linalg.matmul ins(%a, %b : tensor<?x4xf64>, tensor<4x6xf64>) outs(%c : tensor<?x6xf64>) -> tensor<?x6xf64>
  return %r : tensor<?x6xf64>
}
END
    ir-tile --sizes 4,4 in.mlir >tiled.mlir
    ir-tile --sizes 1,3,2 in.mlir | ir-vectorize >vector.mlir
    ir-bufferize tiled.mlir | ir-lower-loops >loops.mlir
    for stage in tiled vector loops; do
        bench --json --no-peak --shape 10x4,10x6 $stage.mlir |
            holds "r['flops'] == 2 * 10 * 4 * 6 and not r['flops_estimated'] and r['element'] == 'f64'"
    done
}

@test "a triangle is counted through a call, and a loop on data is an estimate" {
    cat >in.mlir <<'END'
func.func private @triangle(%n: index, %x: memref<9xi32>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %v = affine.load %x[%j] : memref<9xi32>
      %w = arith.addi %v, %v : i32
      affine.store %w, %x[%j] : memref<9xi32>
    }
  }
  return
}
func.func @known(%x: memref<9xi32>) {
  %n = arith.constant 9 : index
  call @triangle(%n, %x) : (index, memref<9xi32>) -> ()
  return
}
func.func @unknown(%x: memref<9xi32>, %sizes: memref<index>) {
  %size = memref.load %sizes[] : memref<index>
  %n = affine.min affine_map<(s) -> (s, 9)>(%size)
  call @triangle(%n, %x) : (index, memref<9xi32>) -> ()
  return
}
END
    bench --json --no-peak --entry known in.mlir | holds "r['flops'] == 36 and not r['flops_estimated']"
    run -0 bench --no-peak --entry unknown in.mlir
    [[ $output == "in.mlir @unknown: "*"s, about "*" GFLOP/s, "*" GB/s" ]]
}

@test "parallel loops get OpenMP, and CC and CFLAGS are used" {
    printf '#!/bin/sh\necho "$@" >flags\nexit 3\n' >cc
    chmod +x cc
    kernel dense 256 256 256 | ir-tile --threads 2 >in.mlir
    CC=./cc CFLAGS=-DMINE fails_with 1 "the C compiler exited with status 3" bench in.mlir
    grep -e '-fopenmp -DMINE' flags
}

@test "bad usage is refused" {
    fails_with 2 "--rounds takes a number from 1" ir-bench --rounds 0 a.mlir
    fails_with 2 "unexpected argument 'c.mlir'" ir-bench a.mlir b.mlir c.mlir
    fails_with 2 "only one input can be standard input" ir-bench - -
}

@test "large constants reach a runner with the program, and count as bytes" {
    python3 - >in.mlir <<'END'
t = "tensor<5000xf32>"
print(f"func.func @f(%x: {t}) -> {t} {{")
print(f"%w = arith.constant dense<{[float(i) for i in range(5000)]}> : {t}")
print(f"%y = arith.addf %x, %w : {t}\nreturn %y : {t} }}")
END
    bench --json --no-peak --runner 'cd / && env' in.mlir | holds "r['bytes'] == 60000 and r['flops'] == 5000"
}

@test "a second file gets the dynamic sizes that were chosen for the first" {
    cat >in.mlir <<'END'
func.func @f(%x: memref<?xf32>, %taps: memref<3xf32>, %y: memref<?xf32>) {
  linalg.conv_1d ins(%x, %taps : memref<?xf32>, memref<3xf32>) outs(%y : memref<?xf32>)
  return
}
END
    ir-lower-loops in.mlir | bench --json --no-peak in.mlir - >report
    holds "r['baseline']['shapes'] == r['candidate']['shapes']" <report
    holds "len(set(r['baseline']['shapes'])) == 2" <report
}
