# Whole convolutional networks: the steps on the graph, alone and as the planner uses them.
load helpers/common

network() {
    python3 "$root/test/helpers/network.py" "$@" >in.mlir
}

# rewrites ROW [OPTIONS]: writes out.mlir, which must compute what in.mlir does.
rewrites() {
    ir-rewrite --do "$@" in.mlir -o out.mlir
    assert_same_results in.mlir out.mlir
}

# convolution FILTER TAIL: a 1-D convolution of 3 filters, and a body that makes %y of its %c.
convolution() {
    cat >in.mlir <<END
func.func @f(%x: tensor<1x2x21xf32>, %given: tensor<3x2x2xf32>, %s: tensor<3xf32>) -> tensor<1x3x20xf32> {
  %w = arith.constant dense<[[[1.0, 2.0], [3.0, 4.0]], [[5.0, 6.0], [7.0, 8.0]], [[9.0, 1.5], [2.5, 3.5]]]> : tensor<3x2x2xf32>
  %k = arith.constant dense<[0.5, -3.0, 7.0]> : tensor<3xf32>
  %huge = arith.constant 1.0e30 : f32
  %e = tensor.empty() : tensor<1x3x20xf32>
  %start = linalg.broadcast ins(%k : tensor<3xf32>) outs(%e : tensor<1x3x20xf32>) dimensions = [0, 2]
  %conv = linalg.conv_1d_ncw_fcw ins(%x, $1 : tensor<1x2x21xf32>, tensor<3x2x2xf32>)
      outs(%start : tensor<1x3x20xf32>) -> tensor<1x3x20xf32>
  %out = linalg.generic {indexing_maps = [affine_map<(n, f, i) -> (n, f, i)>, affine_map<(n, f, i) -> (f)>,
      affine_map<(n, f, i) -> (f)>, affine_map<(n, f, i) -> (n, f, i)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%conv, %k, %s : tensor<1x3x20xf32>, tensor<3xf32>, tensor<3xf32>) outs(%e : tensor<1x3x20xf32>) {
  ^bb0(%c: f32, %known: f32, %unknown: f32, %o: f32):
    $2
    linalg.yield %y : f32
  } -> tensor<1x3x20xf32>
  return %out : tensor<1x3x20xf32>
}
END
}

@test "a residual network is converted once, keeps a bias per layer, and gives the same results" {
    network 16 22
    ir-schedule --target avx2 in.mlir | sed '/^- tile/,$d' >graph.yaml
    ir-compile --target avx2 -c graph.yaml --print-ir in.mlir -o graph.mlir
    [ "$(count linalg.conv_2d_nhwc_hwcf graph.mlir)" = 6 ]
    [ "$(count linalg.pooling_nhwc_max graph.mlir)" = 1 ]
    [ "$(count 'nchw\|rsqrt\|subf' graph.mlir)" = 0 ]
    [ "$(count mulf graph.mlir)" -le 1 ] # the classifier
    [ "$(count 'ins(%image' graph.mlir)" = 1 ]
    [ "$(count 'permutation = \[0, 3, 1, 2\]' graph.mlir)" = 0 ]
    ir-compile --print-ir in.mlir -o out.mlir
    assert_same_results_native in.mlir out.mlir
}

@test "no activation is copied to be padded, although a shortcut reads it too" {
    network 16 22
    ir-compile --target avx2 --print-ir in.mlir | ir-bufferize -o out.mlir
    [ "$(count 'memref.copy\|linalg.copy' out.mlir)" = 0 ]
}

@test "under --fp strict the layout changes and no bit does" {
    network 16 10
    ir-compile --fp strict --target avx2 --print-ir in.mlir -o out.mlir
    [ "$(count math.rsqrt out.mlir)" = 0 ]
    assert_same_results in.mlir out.mlir --fp strict
}

@test "under --fp fast constant filters are transformed at compile time, and each layer is computed once" {
    network 32 60
    ir-schedule --fp fast --target avx2 in.mlir | sed '/^- vectorize/,$d' >graph.yaml
    [ "$(count 'do: winograd' graph.yaml)" = 3 ]
    ir-compile --fp fast --target avx2 -c graph.yaml --print-ir in.mlir -o out.mlir
    [ "$(count winograd_filter out.mlir)" = 0 ]
    [ "$(count winograd_input out.mlir)" = 3 ]
    [ "$(count 'tensor.pad' out.mlir)" = 6 ]
    assert_same_results_native in.mlir out.mlir
}

@test "weights that outgrow the cache are prefetched where they lie" {
    network 32 22
    printf '%s\n' 'extends: avx2' 'l1-bytes: 2048' 'l2-bytes: 32768' >small.yaml
    ir-compile --target small.yaml --print-ir in.mlir -o out.mlir
    grep -q memref.prefetch out.mlir
    assert_same_results in.mlir out.mlir
    [ "$(ir-bufferize out.mlir | count memref.copy -)" = 0 ]
    ir-hoist -v --do prefetch-weights --target avx2 in.mlir 2>&1 >/dev/null | grep -q 'small enough to stay in cache'
    ir-hoist -v --do prefetch-weights --target small.yaml in.mlir 2>&1 >/dev/null | grep -q 'no loop reads a constant'
}

@test "each thread's share of the weights is packed at compile time" {
    network 112 10
    ir-compile --threads 2 --target avx2 --print-ir in.mlir -o out.mlir
    grep -q '_packed[_0-9]*\[%[a-z_]*worker' out.mlir
    assert_same_results_native in.mlir out.mlir
}

@test "channels-last crosses groups, slices and a concat, with a dynamic batch" {
    cat >in.mlir <<'END'
func.func @f(%x: tensor<?x4x7x6xf32>, %w: tensor<16x4x2x2xf32>, %y: tensor<?x16x6x5xf32>,
    %g: tensor<2x16x16x3x1xf32>, %z: tensor<?x2x16x3x5xf32>) -> tensor<?x32x3x5xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x4x7x6xf32>
  %a = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<?x4x7x6xf32>, tensor<16x4x2x2xf32>) outs(%y : tensor<?x16x6x5xf32>) -> tensor<?x16x6x5xf32>
  %b = arith.negf %a : tensor<?x16x6x5xf32>
  %c = tensor.concat dim(1) %a, %b : (tensor<?x16x6x5xf32>, tensor<?x16x6x5xf32>) -> tensor<?x32x6x5xf32>
  %d = tensor.extract_slice %c[0, 0, 1, 0] [%n, 32, 5, 5] [1, 1, 1, 1] : tensor<?x32x6x5xf32> to tensor<?x32x5x5xf32>
  %e = tensor.expand_shape %d [[0], [1, 2], [3], [4]] output_shape [%n, 2, 16, 5, 5] : tensor<?x32x5x5xf32> into tensor<?x2x16x5x5xf32>
  %h = linalg.conv_2d_ngchw_gfchw ins(%e, %g : tensor<?x2x16x5x5xf32>, tensor<2x16x16x3x1xf32>) outs(%z : tensor<?x2x16x3x5xf32>) -> tensor<?x2x16x3x5xf32>
  %out = tensor.collapse_shape %h [[0], [1, 2], [3], [4]] : tensor<?x2x16x3x5xf32> into tensor<?x32x3x5xf32>
  return %out : tensor<?x32x3x5xf32>
}
END
    ir-rewrite --do channels-last --fp strict --target avx2 in.mlir -o out.mlir
    grep -q 'tensor.concat dim(3)' out.mlir
    [ "$(count linalg.transpose out.mlir)" = 6 ] # the five arguments and the result
    assert_same_results in.mlir out.mlir --shape 2x4x7x6,2x16x6x5,2x2x16x3x5
}

@test "channels-last leaves a lone convolution with few filters alone, unless it is named" {
    convolution %given '%y = arith.addf %c, %known : f32'
    ir-rewrite -v --do channels-last in.mlir 2>&1 >/dev/null | grep -q 'would not pay'
    rewrites channels-last --name conv
    grep -q linalg.conv_1d_nwc_wcf out.mlir
    fails_with 1 'channels are last already' ir-rewrite --do channels-last --op linalg.conv_1d_nwc_wcf out.mlir
    fails_with 1 'not a convolution' ir-rewrite --do channels-last --name out in.mlir
}

@test "fold-scale takes in the start and each constant term, up to the first unknown" {
    convolution %w '%a = arith.subf %known, %c : f32
        %b = arith.divf %a, %known : f32
        %y = arith.mulf %b, %unknown : f32'
    rewrites fold-scale
    ir-rewrite --do fold-constants out.mlir -o folded.mlir
    grep -qF '[[[-2.000000e+00, -4.000000e+00]' folded.mlir
    [ "$(count 'subf\|divf\|linalg.broadcast' folded.mlir)" = 0 ]
    [ "$(count mulf folded.mlir)" = 1 ]
    assert_same_results in.mlir folded.mlir
}

@test "fold-scale refuses what it cannot keep" {
    refuses() { fails_with 1 "$1" ir-rewrite --do fold-scale --name conv "${@:2}" in.mlir; }
    convolution %w '%y = arith.mulf %c, %known : f32'
    refuses 'strict forbids' --fp strict
    fails_with 1 'not a sum of products' ir-rewrite --do fold-scale --name out in.mlir
    sed -i 's/ins(%k : /ins(%s : /' in.mlir
    refuses 'does not start from a constant'
    convolution %given '%y = arith.mulf %c, %known : f32'
    refuses 'neither of its inputs is a constant'
    convolution %w '%y = arith.mulf %c, %unknown : f32'
    refuses 'not scaled by a constant'
    convolution %w '%y = arith.mulf %c, %huge : f32'
    refuses 'too large'
    sed -i 's/return %out/return %conv/' in.mlir
    refuses 'just one linalg.generic'
}

@test "ir-fuse --depth leaves the producers beyond it outside the loop" {
    convolution %w '%y = arith.addf %c, %known : f32'
    ir-fuse --name out --sizes 0,0,8 --depth 1 in.mlir -o out.mlir
    [ "$(grep -o 'linalg.broadcast\|scf.for\|linalg.conv' out.mlir | xargs)" = 'linalg.broadcast scf.for linalg.conv' ]
    assert_same_results in.mlir out.mlir
}

@test "hoist-broadcast computes a root once per channel" {
    convolution %w '%a = arith.mulf %unknown, %unknown : f32
        %b = math.sqrt %a : f32
        %y = arith.mulf %c, %b : f32'
    rewrites hoist-broadcast --fp strict
    grep -A2 math.sqrt out.mlir | grep -q -- '-> tensor<3xf32>'
    fails_with 1 'repeats no work' ir-rewrite --do hoist-broadcast --name out out.mlir
    fails_with 1 'not an elementwise' ir-rewrite --do hoist-broadcast --name conv in.mlir
}

@test "fold-constants leaves a broadcast, which is larger than its source" {
    convolution %w '%y = arith.addf %c, %known : f32'
    ir-rewrite -v --do fold-constants in.mlir 2>&1 >/dev/null | grep -q 'no tensor in it depends on constants alone'
    fails_with 1 'expected a function' ir-rewrite --do fold-constants --name start in.mlir
}

@test "a call of an elementwise function, and its arithmetic on tensors, become a linalg.generic" {
    cat >in.mlir <<'END'
func.func private @square(%x: tensor<?x5xf32>) -> tensor<?x5xf32> {
  %y = arith.mulf %x, %x : tensor<?x5xf32>
  return %y : tensor<?x5xf32>
}
func.func @f(%x: tensor<?x5xf32>) -> tensor<?x5xf32> {
  %y = call @square(%x) : (tensor<?x5xf32>) -> tensor<?x5xf32>
  return %y : tensor<?x5xf32>
}
END
    ir-rewrite --do inline in.mlir | ir-rewrite --do arith-to-generic -o out.mlir
    [ "$(count_in f 'call' out.mlir)" = 0 ]
    [ "$(count_in f linalg.generic out.mlir)" = 1 ]
    assert_same_results in.mlir out.mlir --shape 3x5
    fails_with 1 'expected func.call' ir-rewrite --do inline --op arith.mulf in.mlir
    fails_with 1 'expected an arith or math op' ir-rewrite --do arith-to-generic --op func.call in.mlir
    sed 's/call @square/call @f/' in.mlir >recursive.mlir
    fails_with 1 'calls the function that it is in' ir-rewrite --do inline --op func.call recursive.mlir
    sed '1s/ {$//; 2,4d' in.mlir >declared.mlir
    fails_with 1 'has no body' ir-rewrite --do inline --op func.call declared.mlir
}
