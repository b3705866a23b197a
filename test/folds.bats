# The rewrites of tensors and vectors that only run when they are asked for.
load helpers/common

# gives PATTERN COUNT COMMAND...: the result is the same, and so many of its lines match.
gives() {
    transforms in.mlir "${@:3}"
    [ "$(count "$1" out.mlir)" -eq "$2" ]
}

# lowers ROW PATTERN COUNT
lowers() {
    gives "$2" "$3" ir-lower-vector --do "$1"
}

@test "rows and interleave leave ops of one dim, and then shuffles" {
    cat >in.mlir <<'EOF'
func.func @f(%a: vector<3x6xi16>, %b: vector<3x6xi16>) -> (vector<3x6xi32>, vector<3x3xi16>, vector<2x2xi16>) {
  %i = vector.interleave %a, %b : vector<3x6xi16> -> vector<3x12xi16>
  %c = vector.bitcast %i : vector<3x12xi16> to vector<3x6xi32>
  %even, %odd = vector.deinterleave %a : vector<3x6xi16> -> vector<3x3xi16>
  %e:9 = vector.to_elements %even : vector<3x3xi16>
  %v = vector.from_elements %e#8, %e#1, %e#5, %e#3 : vector<2x2xi16>
  return %c, %odd, %v : vector<3x6xi32>, vector<3x3xi16>, vector<2x2xi16>
}
EOF
    lowers rows 'vector.bitcast .* to vector<6xi32>' 3
    lowers interleave 'interleave' 0
}

@test "narrow-types cuts odd fields with shifts, with and without a sign" {
    cat >in.mlir <<'EOF'
func.func @f(%a: vector<8xi16>, %b: vector<5xi8>) -> (vector<5xi8>, vector<8xi16>, vector<4xi32>) {
  %t = arith.trunci %a : vector<8xi16> to vector<8xi5>
  %packed = vector.bitcast %t : vector<8xi5> to vector<5xi8>
  %c = vector.bitcast %b : vector<5xi8> to vector<8xi5>
  %s = arith.extsi %c : vector<8xi5> to vector<8xi16>
  %d = vector.bitcast %b : vector<5xi8> to vector<4xi10>
  %u = arith.extui %d : vector<4xi10> to vector<4xi32>
  return %packed, %s, %u : vector<5xi8>, vector<8xi16>, vector<4xi32>
}
EOF
    lowers narrow-types 'xi5>\|xi10>' 0
}

@test "masks become comparisons, and accesses shrink to the part that is used" {
    cat >in.mlir <<'EOF'
func.func @f(%m: memref<3x7xf32>, %x: f32) -> (vector<4xf32>, f32) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %r = vector.transfer_read %m[%c1, %c5], %x : memref<3x7xf32>, vector<4xf32>
  %l = vector.load %m[%c1, %c1] : memref<3x7xf32>, vector<2x4xf32>
  %b = vector.broadcast %x : f32 to vector<1xf32>
  vector.store %b, %m[%c1, %c1] : memref<3x7xf32>, vector<1xf32>
  %e = vector.extract %l[0, 0] : f32 from vector<2x4xf32>
  return %r, %e : vector<4xf32>, f32
}
EOF
    lowers materialize-masks 'transfer_read.*in_bounds = .true' 1
    lowers sink-memory 'memref.load\|memref.store' 2
}

@test "products are raised, and elementwise ops sink and lose unit dims" {
    cat >in.mlir <<'EOF'
func.func @f(%a: vector<3xi8>, %b: vector<5xi32>, %u: vector<1x3x1x2xi32>, %z: i32) -> (i32, vector<3x5xi32>, vector<2x1x1x3xi32>, i32) {
  %w = arith.extsi %a : vector<3xi8> to vector<3xi32>
  %dot = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %w, %w, %z : vector<3xi32>, vector<3xi32> into i32
  %rows = vector.broadcast %b : vector<5xi32> to vector<3x5xi32>
  %wide = vector.broadcast %w : vector<3xi32> to vector<5x3xi32>
  %columns = vector.transpose %wide, [1, 0] : vector<5x3xi32> to vector<3x5xi32>
  %outer = arith.muli %rows, %columns : vector<3x5xi32>
  %twice = arith.addi %u, %u : vector<1x3x1x2xi32>
  %t = vector.transpose %twice, [3, 0, 2, 1] : vector<1x3x1x2xi32> to vector<2x1x1x3xi32>
  %square = arith.muli %b, %b : vector<5xi32>
  %e = vector.extract %square[3] : i32 from vector<5xi32>
  return %dot, %outer, %t, %e : i32, vector<3x5xi32>, vector<2x1x1x3xi32>, i32
}
EOF
    lowers fold-extension 'vector<3xi8>, vector<3xi8> into i32' 1
    lowers to-outerproduct vector.outerproduct 1
    lowers sink 'arith.muli .* : i32' 1
    lowers squeeze 'arith.addi .* : vector<3x2xi32>\|transpose .*vector<3x2xi32> to' 2
}

@test "fold-add starts a product from the other term, unless that reorders strict floats" {
    cat >in.mlir <<'EOF'
func.func @f(%a: tensor<5x7xf32>, %b: tensor<7x3xf32>, %c: tensor<5x3xf32>) -> tensor<5x3xf32> {
  %zeros = arith.constant dense<0.0> : tensor<5x3xf32>
  %p = linalg.matmul ins(%a, %b : tensor<5x7xf32>, tensor<7x3xf32>) outs(%zeros : tensor<5x3xf32>) -> tensor<5x3xf32>
  %s = linalg.add ins(%c, %p : tensor<5x3xf32>, tensor<5x3xf32>) outs(%zeros : tensor<5x3xf32>) -> tensor<5x3xf32>
  return %s : tensor<5x3xf32>
}
EOF
    gives 'linalg.matmul.*outs(%c ' 1 ir-rewrite --do fold-add
    fails_with 1 "strict forbids" ir-rewrite --do fold-add --op linalg.add --fp strict in.mlir
    sed 's/<0.0>/<1.0>/' in.mlir >ones.mlir
    fails_with 1 "a sum from zero" ir-rewrite --do fold-add --op linalg.add ones.mlir
}

@test "slices merge, and move before a reshape if they stay one slice" {
    cat >in.mlir <<'EOF'
func.func @f(%t: tensor<4x6x10xf32>, %d: tensor<3x9xf32>) -> (tensor<3x9xf32>, tensor<2x10xf32>, tensor<4x10xf32>) {
  %a = tensor.extract_slice %t[2, 1, 1] [1, 4, 4] [1, 1, 2] : tensor<4x6x10xf32> to tensor<4x4xf32>
  %b = tensor.extract_slice %a[3, 1] [1, 3] [1, 1] : tensor<4x4xf32> to tensor<3xf32>
  %e = tensor.expand_shape %b [[0, 1]] output_shape [1, 3] : tensor<3xf32> into tensor<1x3xf32>
  %r = tensor.insert_slice %e into %d[1, 2] [1, 3] [1, 1] : tensor<1x3xf32> into tensor<3x9xf32>
  %flat = tensor.collapse_shape %t [[0, 1], [2]] : tensor<4x6x10xf32> into tensor<24x10xf32>
  %inside = tensor.extract_slice %flat[8, 0] [2, 10] [1, 1] : tensor<24x10xf32> to tensor<2x10xf32>
  %across = tensor.extract_slice %flat[4, 0] [4, 10] [1, 1] : tensor<24x10xf32> to tensor<4x10xf32>
  return %r, %inside, %across : tensor<3x9xf32>, tensor<2x10xf32>, tensor<4x10xf32>
}
EOF
    gives 'extract_slice %t\[2, 4, 3\]\|expand_shape' 1 ir-rewrite --do merge-slices
    gives 'extract_slice %t\[1, 2, 0\]' 1 ir-rewrite --do slice-reshape
    fails_with 1 "not one slice" ir-rewrite --do slice-reshape --name across in.mlir
}

@test "empty and constant tensors fold" {
    cat >in.mlir <<'EOF'
func.func @f(%x: f32) -> (tensor<5xf32>, tensor<5xi32>) {
  %e = tensor.empty() : tensor<2xf32>
  %g = tensor.empty() : tensor<3xf32>
  %c = tensor.concat dim(0) %e, %g : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  %f = linalg.fill ins(%x : f32) outs(%c : tensor<5xf32>) -> tensor<5xf32>
  %k = arith.constant dense<[1, 2]> : tensor<2xi32>
  %nine = arith.constant 9 : i32
  %p = tensor.pad %k low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %nine : i32
  } : tensor<2xi32> to tensor<5xi32>
  return %f, %p : tensor<5xf32>, tensor<5xi32>
}
EOF
    gives tensor.concat 0 ir-rewrite --do fold-empty
    gives 'dense<\[9, 1, 2, 9, 9\]>' 1 ir-rewrite --do as-constant
    fails_with 1 "does not just rearrange" ir-rewrite --do fold-empty --name p in.mlir
}

@test "only a plain copy becomes memref.copy" {
    cat >in.mlir <<'EOF'
func.func @f(%a: memref<3x3xf32>, %b: memref<3x3xf32>) {
  linalg.copy ins(%a : memref<3x3xf32>) outs(%b : memref<3x3xf32>)
  linalg.transpose ins(%b : memref<3x3xf32>) outs(%a : memref<3x3xf32>) permutation = [1, 0]
  return
}
EOF
    gives memref.copy 1 ir-rewrite --do memref-copy
    fails_with 1 "type and place" ir-rewrite --do memref-copy --op linalg.transpose in.mlir
}

@test "packs absorb pads, slices and transposes on either side" {
    cat >in.mlir <<'EOF'
func.func @f(%t: tensor<7x2x5xf32>, %x: f32) -> (tensor<5x7x2xf32>, tensor<2x5x6xf32>) {
  %e0 = tensor.empty() : tensor<2x5x7xf32>
  %a = linalg.transpose ins(%t : tensor<7x2x5xf32>) outs(%e0 : tensor<2x5x7xf32>) permutation = [1, 2, 0]
  %b = tensor.pad %a low[0, 0, 0] high[0, 0, 1] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %x : f32
  } : tensor<2x5x7xf32> to tensor<2x5x8xf32>
  %e1 = tensor.empty() : tensor<2x5x2x4xf32>
  %p = linalg.pack %b inner_dims_pos = [2] inner_tiles = [4] into %e1 : tensor<2x5x8xf32> -> tensor<2x5x2x4xf32>
  %e2 = tensor.empty() : tensor<5x2x2x4xf32>
  %q = linalg.transpose ins(%p : tensor<2x5x2x4xf32>) outs(%e2 : tensor<5x2x2x4xf32>) permutation = [1, 2, 0, 3]
  %u = linalg.unpack %q outer_dims_perm = [1, 2, 0] inner_dims_pos = [2] inner_tiles = [4] into %e0 : tensor<5x2x2x4xf32> -> tensor<2x5x7xf32>
  %e3 = tensor.empty() : tensor<5x7x2xf32>
  %v = linalg.transpose ins(%u : tensor<2x5x7xf32>) outs(%e3 : tensor<5x7x2xf32>) permutation = [1, 2, 0]
  %w = linalg.unpack %q outer_dims_perm = [1, 2, 0] inner_dims_pos = [2] inner_tiles = [4] into %e0 : tensor<5x2x2x4xf32> -> tensor<2x5x7xf32>
  %s = tensor.extract_slice %w[0, 0, 0] [2, 5, 6] [1, 1, 1] : tensor<2x5x7xf32> to tensor<2x5x6xf32>
  return %v, %s : tensor<5x7x2xf32>, tensor<2x5x6xf32>
}
EOF
    ir-pack --do absorb in.mlir | ir-pack --do absorb -o out.mlir
    assert_same_results in.mlir out.mlir
    [ "$(count 'transpose\|tensor.pad\|extract_slice' out.mlir)" -eq 0 ]
    fails_with 1 "fits its tiles" ir-pack --do absorb --op linalg.pack out.mlir
}

@test "to-size pads to a given size, which no loop may exceed" {
    kernel dense 5 7 3 >in.mlir
    gives 'linalg.matmul.*outs.*tensor<9x' 1 ir-pad --op linalg.matmul --dims 0 --to-size 9
    fails_with 1 "longer than the size" ir-pad --op linalg.matmul --dims 0 --to-size 4 in.mlir
}
