load helpers/common

setup() {
    enter_test_folder
    cat >in.mlir <<'EOF'
func.func private @square(%x: tensor<5xi32>) -> tensor<5xi32> {
  %r = linalg.mul ins(%x, %x : tensor<5xi32>, tensor<5xi32>) outs(%x : tensor<5xi32>) -> tensor<5xi32>
  return %r : tensor<5xi32>
}
func.func @caller(%x: tensor<5xi32>, %into: tensor<5xi32>) -> (tensor<5xi32>, tensor<5xi32>) {
  %a = call @square(%x) : (tensor<5xi32>) -> tensor<5xi32>
  %b = call @square(%a) : (tensor<5xi32>) -> tensor<5xi32>
  %empty = tensor.empty() : tensor<5xi32>
  %sum = linalg.add ins(%a, %b : tensor<5xi32>, tensor<5xi32>) outs(%empty : tensor<5xi32>) -> tensor<5xi32>
  %less = linalg.sub ins(%sum, %x : tensor<5xi32>, tensor<5xi32>) outs(%into : tensor<5xi32>) -> tensor<5xi32>
  return %b, %less : tensor<5xi32>, tensor<5xi32>
}
func.func @kinds(%t: tensor<?xi32>, %x: i32, %v: vector<4xi32>, %mask: vector<4xi1>) -> (tensor<?xi32>, i32) {
  %c1 = arith.constant 1 : index
  %padded = tensor.pad %t low[2] high[4] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<?xi32>
  %masked = vector.mask %mask { vector.transfer_write %v, %padded[%c1] : vector<4xi32>, tensor<?xi32> } : vector<4xi1> -> tensor<?xi32>
  %room = bufferization.alloc_tensor() : tensor<2xi32>
  %filled = linalg.fill ins(%x : i32) outs(%room : tensor<2xi32>) -> tensor<2xi32>
  %local = tensor.insert %x into %filled[%c1] : tensor<2xi32>
  %element = tensor.extract %local[%c1] : tensor<2xi32>
  %whole = tensor.insert_slice %filled into %masked[4] [2] [1] : tensor<2xi32> into tensor<?xi32>
  return %whole, %element : tensor<?xi32>, i32
}
EOF
}

@test "by default no tensor is left, and buffers are freed" {
    transforms in.mlir ir-bufferize
    [ "$(count tensor out.mlir)" -eq 0 ]
    [ "$(count memref.dealloc out.mlir)" -gt 0 ]
    transforms in.mlir ir-bufferize --no-dealloc
    [ "$(count memref.dealloc out.mlir)" -eq 0 ]
}

@test "a view with the one default stride is reshaped as a plain buffer is" {
    cat >view.mlir <<'EOF'
func.func @f(%x: tensor<9xi32>) -> tensor<2x2xi32> {
  %s = tensor.extract_slice %x[0] [4] [1] : tensor<9xi32> to tensor<4xi32>
  %e = tensor.expand_shape %s [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  return %e : tensor<2x2xi32>
}
EOF
    transforms view.mlir ir-bufferize
    grep -q 'into memref<2x2xi32>' out.mlir
}

@test "signatures can stay on tensors" {
    transforms in.mlir ir-bufferize -c "$root/examples/options/bufferize.yaml"
    [ "$(count 'func.func.*memref\|linalg.*tensor' out.mlir)" -eq 0 ]
    assert_same_results_native in.mlir out.mlir
}

@test "one function can be converted alone, caller or callee" {
    transforms in.mlir ir-bufferize --func square
    [ "$(count 'func.func.*memref' out.mlir)" -eq 1 ]
    transforms in.mlir ir-bufferize --func caller
    [ "$(count 'func.func.*memref' out.mlir)" -eq 1 ]
}

@test "to-allocation puts each kind of op on a buffer, with each kind of copy" {
    transforms in.mlir ir-bufferize --do to-allocation
    [ "$(count 'tensor.pad\|tensor.insert\|alloc_tensor\|linalg.*tensor\|dealloc' out.mlir)" -eq 0 ]
    grep -q materialize_in_destination out.mlir
    transforms in.mlir ir-bufferize --copy memref-copy --memory-space 3
    grep -q 'memref.copy.*, 3>' out.mlir
    transforms in.mlir ir-bufferize --copy linalg-copy
    grep -q linalg.copy out.mlir
    assert_same_results_native in.mlir out.mlir
}

@test "destination-only leaves the op on tensors" {
    transforms in.mlir ir-bufferize --destination-only --name less
    grep -q '%less_buffer = memref.alloc' out.mlir
    grep -q '%less = linalg.sub.*-> tensor' out.mlir
}

@test "a buffer is freed, or on the stack, only if nothing needs it later" {
    transforms in.mlir ir-bufferize --do to-allocation --dealloc --name local
    grep -q 'memref.dealloc %local_buffer' out.mlir
    transforms in.mlir ir-bufferize --alloca --name local
    grep -q memref.alloca out.mlir
    fails_with 1 "leave out dealloc" ir-bufferize --do to-allocation --dealloc --name padded in.mlir
    fails_with 1 "leave out alloca" ir-bufferize --alloca --name less in.mlir
    fails_with 1 "found func.call" ir-bufferize --do to-allocation --name a in.mlir
}

@test "eliminate-empty computes an input in its consumer's init" {
    transforms in.mlir ir-bufferize --do eliminate-empty
    grep -q '%sum = linalg.add.*outs(%into' out.mlir
    grep -q '%less = linalg.sub.*outs(%sum' out.mlir
    [ "$(count tensor.empty out.mlir)" -eq 0 ]
    fails_with 1 "no input starts from" ir-bufferize --do eliminate-empty --name sum in.mlir
    kernel dense 3 4 5 >product.mlir
    fails_with 1 "all loops parallel" ir-bufferize --do eliminate-empty --op linalg.matmul product.mlir
}

@test "a scatter into a slice counts the slice's elements, not the buffer's" {
    cat >in.mlir <<'END'
func.func @f(%t: tensor<4x6xi32>, %v: vector<4xi32>) -> tensor<4x6xi32> {
  %c0 = arith.constant 0 : index
  %u = arith.addi %t, %t : tensor<4x6xi32>
  %s = tensor.extract_slice %u[1, 1] [3, 3] [1, 1] : tensor<4x6xi32> to tensor<3x3xi32>
  %i = arith.constant dense<[0, 4, 7, 2]> : vector<4xi32>
  %m = arith.constant dense<true> : vector<4xi1>
  %w = vector.scatter %s[%c0, %c0] [%i], %m, %v : tensor<3x3xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> -> tensor<3x3xi32>
  %r = tensor.insert_slice %w into %u[1, 1] [3, 3] [1, 1] : tensor<3x3xi32> into tensor<4x6xi32>
  return %r : tensor<4x6xi32>
}
END
    ir-bufferize in.mlir >out.mlir
    grep -q "vector.scatter.*memref" out.mlir
    assert_same_results in.mlir out.mlir
}

@test "a tensor that leaves a region does not see later stores to its memref" {
    cat >loan.mlir <<'END'
func.func @f(%m: memref<2xf32>, %v: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %t = scf.execute_region -> tensor<2xf32> {
    %before = bufferization.to_tensor %m : memref<2xf32> to tensor<2xf32>
    scf.yield %before : tensor<2xf32>
  }
  memref.store %v, %m[%c0] : memref<2xf32>
  %r = tensor.extract %t[%c0] : tensor<2xf32>
  return %r : f32
}
END
    ir-bufferize loan.mlir -o out.mlir
    assert_same_results loan.mlir out.mlir
}

@test "a scalable write reaches further than its least length" {
    cat >in.mlir <<'END'
func.func @f(%a: tensor<64xf32>, %x: f32) -> (tensor<64xf32>, f32) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %b = linalg.exp ins(%a : tensor<64xf32>) outs(%a : tensor<64xf32>) -> tensor<64xf32>
  %v = vector.broadcast %x : f32 to vector<[4]xf32>
  %w = vector.transfer_write %v, %b[%c0] {in_bounds = [true]} : vector<[4]xf32>, tensor<64xf32>
  %r = tensor.extract %b[%c5] : tensor<64xf32>
  return %w, %r : tensor<64xf32>, f32
}
END
    ir-bufferize in.mlir -o out.mlir
    assert_same_results in.mlir out.mlir --vscale 2
}
