#!/usr/bin/env bats
# Transformers as torch-mlir exports them: the rows that tidy their graphs, and the whole plan.
load helpers/common

# model encoder|decoder BATCH TOKENS HEADS HEAD_SIZE LAYERS: writes model.mlir.
model() {
    python3 "${root:?}/test/helpers/transformer.py" "$@" >model.mlir
}

# Writes graph.mlir: the model after the planned steps that come before any tiling.
plan_graph() {
    ir-schedule --target avx512 model.mlir | sed '/^- tile/,$d' >graph.yaml
    ir-compile --target avx512 -c graph.yaml --print-ir model.mlir -o graph.mlir
}

# look_up ID [MORE OPS]: @main prints the rows 2 and ID of a table of 3.
look_up() {
    cat <<END
func.func private @printMemrefF32(tensor<*xf32>)
func.func @main() {
  %ids = arith.constant dense<[2, $1]> : tensor<2xindex>
  %table = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>
  %rows = arith.constant 3 : index
  %init = tensor.empty() : tensor<2x2xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<2xindex>) outs(%init : tensor<2x2xf32>) {
  ^bb0(%id: index, %out: f32):
    %fits = arith.cmpi ult, %id, %rows : index
    cf.assert %fits, "no such row"
    ${2:-}
    %j = linalg.index 1 : index
    %x = tensor.extract %table[%id, %j] : tensor<3x2xf32>
    linalg.yield %x : f32
  } -> tensor<2x2xf32>
  %any = tensor.cast %r : tensor<2x2xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}
END
}

@test "an encoder is planned into vector code that gives the same results" {
    require_target avx2
    model encoder 1 19 2 8 1
    ir-compile -v --target avx2 --print-ir model.mlir -o out.mlir 2>notes
    [ "$(count 'linalg\.' out.mlir)" -eq 0 ]
    assert_same_results_native model.mlir out.mlir
}

@test "a batch through a decoder is bit for bit the same under --fp strict" {
    model decoder 2 7 3 4 1
    ir-compile --target avx512 --fp strict --print-ir model.mlir -o out.mlir
    assert_same_results model.mlir out.mlir --fp strict
}

@test "no activation is copied, and only the heads are reshaped" {
    for kind in encoder decoder; do
        model $kind 1 19 2 16 1
        plan_graph
        [ "$(count 'linalg.transpose\|linalg.yield %x0\|extract_slice' graph.mlir)" -eq 0 ]
        [ "$(count '_shape .*xf32' graph.mlir)" -eq 5 ] # q, k, v, their mix, and the result
        [ "$(count 'tensor<19x32xf64>\|xi1>' graph.mlir)" -eq 0 ]
        assert_same_results model.mlir graph.mlir
    done
}

@test "attention goes head by head, and threads share every product" {
    model encoder 1 128 4 32 1
    ir-compile --target avx512 --print-ir model.mlir -o out.mlir
    [ "$(count 'tensor<4x128x128x' out.mlir)" -eq 0 ]
    ir-compile --target avx512 --threads 2 --print-ir model.mlir -o out.mlir
    sed '/^    [^ ].*scf.forall/,/^    }/d' out.mlir >serial.mlir
    [ "$(count 'scf.forall (' out.mlir)" -ge 5 ]
    [ "$(count 'vector.fma' out.mlir)" -gt 0 ]
    [ "$(count 'vector.fma' serial.mlir)" -eq 0 ]
}

# head_model ROWS: writes k.mlir, a product by ragged weights that is cubed as in the tanh form of GELU.
head_model() {
    python3 - "$1" >k.mlir <<'END'
import struct, sys
x, w, y = f"tensor<{sys.argv[1]}x64xf32>", "tensor<64x248xf32>", f"tensor<{sys.argv[1]}x248xf32>"
data = struct.pack("<15872f", *(i % 251 / 256 for i in range(15872))).hex()
print(f"""func.func @k(%x: {x}) -> {y} {{
  %w = arith.constant dense<"0x{data}"> : {w}
  %zero = arith.constant dense<0.0> : {y}
  %three = arith.constant 3 : i64
  %p = linalg.matmul ins(%x, %w : {x}, {w}) outs(%zero : {y}) -> {y}
  %r = linalg.map ins(%p : {y}) outs(%zero : {y}) (%a: f32, %out: f32) {{
    %cube = math.fpowi %a, %three : f32, i64
    linalg.yield %cube : f32
  }}
  return %r : {y}
}}""")
END
}

@test "an exponent of 64 bits leaves a product its lanes, and remainders read packed weights" {
    head_model 29
    ir-compile --target avx512 --print-ir k.mlir -o out.mlir
    [ "$(count 'vector.fma.*vector<16xf32>' out.mlir)" -gt "$(count 'vector.fma.*vector<8xf32>' out.mlir)" ]
    [ "$(count 'tensor<64x248xf32>' out.mlir)" -eq 0 ]
    assert_same_results k.mlir out.mlir
}

@test "reshapes: ops lose dims of size 1, and a batch of heads is split instead of copied" {
    model encoder 1 5 2 4 1
    transforms model.mlir ir-fuse --do reshapes
    [ "$(count 'linalg.*tensor<1x' out.mlir)" -eq 0 ]
    model decoder 2 5 3 4 1
    transforms model.mlir ir-fuse --do reshapes
    [ "$(count 'tensor<6x5x' model.mlir)" -gt 0 ]
    [ "$(count 'tensor<6x5x' out.mlir)" -eq 0 ]
    fails_with 1 'expected a function' ir-fuse --do reshapes --op linalg.matmul model.mlir
}

@test "reshapes: a weight that is repeated along a batch is read in place, by a plain product" {
    cat >k.mlir <<'END'
func.func @k(%x: tensor<3x5x7xf32>, %w: tensor<7x9xf32>, %c: tensor<3x5x9xf32>) -> tensor<3x5x9xf32> {
  %e = tensor.empty() : tensor<3x7x9xf32>
  %b = linalg.broadcast ins(%w : tensor<7x9xf32>) outs(%e : tensor<3x7x9xf32>) dimensions = [0]
  %r = linalg.batch_matmul ins(%x, %b : tensor<3x5x7xf32>, tensor<3x7x9xf32>)
      outs(%c : tensor<3x5x9xf32>) -> tensor<3x5x9xf32>
  return %r : tensor<3x5x9xf32>
}
END
    transforms k.mlir ir-fuse --do reshapes
    grep 'linalg.generic.*tensor<15x7xf32>' out.mlir | grep -q 'tensor<7x9xf32>'
}

@test "reshapes: a convolution and its neighbours keep their batch" {
    cat >k.mlir <<'END'
func.func @k(%x: tensor<1x9x3xf32>, %w: tensor<2x3x5xf32>, %c: tensor<1x8x5xf32>) -> tensor<1x8x5xf32> {
  %y = linalg.conv_1d_nwc_wcf ins(%x, %w : tensor<1x9x3xf32>, tensor<2x3x5xf32>)
      outs(%c : tensor<1x8x5xf32>) -> tensor<1x8x5xf32>
  %r = linalg.abs ins(%y : tensor<1x8x5xf32>) outs(%c : tensor<1x8x5xf32>) -> tensor<1x8x5xf32>
  return %r : tensor<1x8x5xf32>
}
END
    transforms k.mlir ir-fuse --do reshapes
    [ "$(count _shape out.mlir)" -eq 0 ]
}

@test "erase-outputs: the argmax goes, but a maximum that an argmax needs stays" {
    model encoder 1 5 2 4 1
    transforms model.mlir ir-rewrite --do erase-outputs
    [ "$(count 'cmpf ogt\|poison' out.mlir)" -eq 0 ]
    cat >k.mlir <<'END'
func.func @k(%x: tensor<7xf32>, %top: tensor<f32>, %at: tensor<index>) -> tensor<index> {
  %r:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>,
                                          affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%x : tensor<7xf32>) outs(%top, %at : tensor<f32>, tensor<index>) {
  ^bb0(%a: f32, %b: f32, %c: index):
    %i = linalg.index 0 : index
    %more = arith.cmpf ogt, %a, %b : f32
    %y = arith.maximumf %a, %b : f32
    %z = arith.select %more, %i, %c : index
    linalg.yield %y, %z : f32, index
  } -> (tensor<f32>, tensor<index>)
  return %r#1 : tensor<index>
}
END
    fails_with 1 'all of its outputs are needed' ir-rewrite --do erase-outputs --op linalg.generic k.mlir
    sed 's/%i = linalg.index 0 : index/&\ncf.assert %true, "x"/; 1a %true = arith.constant true' k.mlir >impure.mlir
    fails_with 1 'plain, pure body' ir-rewrite --do erase-outputs --op linalg.generic impure.mlir
}

@test "hoist-asserts: a look-up becomes pure, and still fails for a row that is not there" {
    look_up 1 >good.mlir
    transforms good.mlir ir-rewrite --do hoist-asserts
    grep -q '^    cf.assert' out.mlir
    grep -q arith.minui out.mlir
    look_up 3 | ir-compile --print-ir >bad.mlir
    fails_with 1 'no such row' ir-run bad.mlir
}

@test "hoist-asserts refuses a body that an assertion may guard" {
    look_up 1 '%q = arith.divui %rows, %id : index' >k.mlir
    fails_with 1 'arith.divui in its body may count on' ir-rewrite --do hoist-asserts --name r k.mlir
    look_up 1 '%t = arith.cmpf oeq, %out, %out : f32 cf.assert %t, "NaN"' >k.mlir
    fails_with 1 'reads operand 1' ir-rewrite --do hoist-asserts --name r k.mlir
    look_up 1 '%n = tensor.extract %ids[%id] : tensor<2xindex>
               %t = arith.cmpi ult, %n, %rows : index cf.assert %t, "far"' >k.mlir
    fails_with 1 'needs tensor.extract' ir-rewrite --do hoist-asserts --name r k.mlir
}

@test "reuse-maximum: a row that is masked out is known by its maximum" {
    model encoder 1 5 2 4 1
    ir-rewrite --do erase-outputs model.mlir | ir-fuse --do reshapes | ir-fuse >fused.mlir
    transforms fused.mlir ir-rewrite --do reuse-maximum --set-tag test
    [ "$(count 'andi.*i1' out.mlir)" -eq "$(($(count 'andi.*i1' fused.mlir) - 1))" ]
    sed 's/arith.maximumf/arith.maxnumf/' fused.mlir >k.mlir
    ir-rewrite -v --do reuse-maximum k.mlir 2>&1 >/dev/null | grep 'no earlier op takes'
    fails_with 1 'does not ask whether' ir-rewrite --do reuse-maximum --op linalg.matmul fused.mlir
}
