#!/usr/bin/env bats
load helpers/common

arithmetic=$data/lower-vector/arithmetic.mlir
moves=$data/lower-vector/moves.mlir
transfers=$data/lower-vector/transfers.mlir

# lowers INPUT ROW [OPTION...]
lowers() {
    transforms "$1" ir-lower-vector --do "${@:2}"
}

# has FUNCTION COUNT PATTERN: in out.mlir.
has() {
    function_text "$1" out.mlir
    [ "$(count_in "$1" "$3" out.mlir)" -eq "$2" ]
}

# refuses MESSAGE INPUT FUNCTION OP ROW [OPTION...]
refuses() {
    fails_with 1 "$1" ir-lower-vector "$2" --func "$3" --op "vector.$4" --do "${@:5}"
}

@test "all leaves nothing to scalar code, and the C agrees" {
    require_target avx2
    ir-fmt --target avx2 "$data/lower-vector/registers.mlir" -o in.mlir
    transforms in.mlir ir-lower-vector
    [ "$(count 'vector<[0-9]*x[0-9]\|vector<16x\|vector.mask ' out.mlir)" -eq 0 ]
    ir-emit-c -v out.mlir -o out.c 2>notes
    [ "$(count 'stays scalar' notes)" -eq 0 ]
    assert_same_results_native in.mlir out.mlir
}

@test "all keeps the results of every kind of op, with and without registers" {
    for target in avx2 scalar; do
        for input in "$arithmetic" "$moves" "$transfers"; do
            transforms "$input" ir-lower-vector --target $target
        done
    done
}

@test "a strategy runs before the cut to registers, and stages run without it" {
    transforms "$arithmetic" ir-lower-vector --target avx2 --contract dot
    has matmul 8 vector.reduction
    has outer 0 vector.outerproduct
    transforms "$arithmetic" ir-lower-vector --stages transpose,outerproduct,contract
    has matmul 6 vector.fma
    has matmul 0 'transpose\|outerproduct'
    has reduce 1 multi_reduction
    transforms "$transfers" ir-lower-vector --stages split-transfer,transfer,to-scf,shape-cast
    has rows 0 vector.transfer
}

@test "options that make no sense are bad usage" {
    fails_with 2 "no stage 'contrat'; did you mean 'contract'" ir-lower-vector --stages contrat "$moves"
    fails_with 2 "needs the option 'rules'" ir-lower-vector --stages unroll "$moves"
    fails_with 2 "needs the option 'rules'" ir-lower-vector --do unroll "$moves"
    fails_with 2 "positive sizes" ir-lower-vector --rules '[{shape: [0]}]' "$moves"
    fails_with 2 "did you mean 'shape'" ir-lower-vector --rules '[{shap: [2]}]' "$moves"
}

@test "contract has four different lowerings" {
    lowers "$arithmetic" contract
    has matmul 3 vector.outerproduct
    has widening 2 arith.extsi
    [ "$(count vector.contract out.mlir)" -eq 0 ]
    lowers "$arithmetic" contract --contract dot
    has matmul 8 vector.reduction
    lowers "$arithmetic" contract --contract matmul
    has matmul 1 'arith.mulf.*vector<24xf32>'
    lowers "$arithmetic" contract --contract parallel-arith
    has matmul 3 'arith.mulf.*vector<2x4xf32>'
}

@test "contract rounds the product and the sum apart under --fp strict" {
    lowers "$arithmetic" contract --fp strict
    has matmul 3 arith.addf
    has matmul 3 'vector.outerproduct [^,]*,[^,]* :'
}

@test "skip-rhs-dim0 leaves some contractions, and a tag passes to the last op" {
    lowers "$arithmetic" contract --skip-rhs-dim0 3
    has matmul 1 vector.contract
    has masked 1 'vector.mask '
    has widening 0 vector.contract
    lowers "$arithmetic" contract --set-tag last
    has matmul 1 '%r = vector.outerproduct.*ir.tag = "last"'
}

@test "outerproduct becomes an fma for each row" {
    lowers "$arithmetic" outerproduct --fp strict
    has outer 3 vector.fma
}

@test "multi-reduction combines rows, or reduces each" {
    lowers "$arithmetic" multi-reduction --fp strict
    has reduce 4 arith.addf
    lowers "$arithmetic" multi-reduction --multi-reduction inner-reduction --fp strict
    has reduce 3 vector.reduction
    has nan_max 0 multi_reduction
}

@test "scan becomes slices and arithmetic" {
    lowers "$arithmetic" scan
    has scan 2 arith.addi
    has scan 2 arith.xori
}

@test "mask leaves masks of one dim, operands and selects" {
    lowers "$arithmetic" mask --fp strict
    has box 1 'create_mask.*vector<4xi1>'
    has masked 1 vector.contract
    [ "$(count 'vector.mask \|_mask.*vector<[0-9]*x[0-9]' out.mlir)" -eq 0 ]
    lowers "$transfers" mask
    has masked 1 'transfer_read.*%pad, %three'
}

@test "transpose moves elements, or shuffles once" {
    lowers "$moves" transpose
    has transpose 6 vector.insert
    for strategy in shuffle flat; do
        lowers "$moves" transpose --transpose $strategy
        has transpose 1 'vector.shuffle.*\[0, 3, 1, 4, 2, 5]'
    done
}

@test "transpose-avx2 builds the chosen networks" {
    lowers "$moves" transpose-avx2
    has wide 14 vector.shuffle
    has square 28 vector.shuffle
    transforms "$moves" ir-lower-vector --stages transpose --avx2-4x8
    has wide 14 vector.shuffle
    has square 64 vector.insert
    refuses 'no chosen network' "$moves" square transpose transpose-avx2 --avx2-4x8
    refuses 'needs f32' "$arithmetic" products transpose transpose-avx2
}

@test "shape-cast and broadcast become inserts" {
    lowers "$moves" shape-cast
    has cast 6 insert_strided_slice
    lowers "$moves" broadcast
    has stretch 3 'vector.broadcast.*f32 to vector<4xf32>'
    has stretch 5 vector.insert
}

@test "unroll takes the first rule that matches" {
    lowers "$arithmetic" unroll --rules '[{ops: [contract], element-type: f32, shape: [1, 2, 1]},
        {ops: [vector.multi_reduction], shape: [1, 3, 1]}, {ops: [elementwise], shape: [2]}]'
    has matmul 12 'vector.contract.*into vector<1x2xf32>'
    has widening 1 vector.contract
    has reduce 4 multi_reduction
    has box 6 arith.select
    lowers "$moves" unroll --rules '{shape: [4, 2]}'
    has square 8 vector.transpose
}

@test "unroll visits the pieces in the order given" {
    for order in 'order: [1, 0]' 'reverse: true'; do
        lowers "$transfers" unroll --rules "[{shape: [1, 4], $order}]"
        function_text rows out.mlir | grep -o '%a\[.*], %pad' | sed -n 2p | grep '%c2, %c0'
    done
    has masked 0 'vector<8xf32>, memref'
}

@test "unroll refuses a shape that does not divide, and a new order under --fp strict" {
    refuses 'does not divide' "$arithmetic" matmul contract unroll --rules '{shape: [2, 2, 2]}'
    refuses 'no rule matches' "$arithmetic" matmul contract unroll --rules '{ops: fma, shape: 2}'
    refuses 'strict forbids' "$arithmetic" reduce multi_reduction unroll --fp strict \
        --rules '{shape: [2, 3, 1]}'
}

@test "permutation-maps leaves plain transfers" {
    lowers "$transfers" permutation-maps
    has permuted 0 permutation_map
    has permuted 1 vector.transpose
}

@test "transfer becomes loads and stores" {
    lowers "$transfers" transfer
    has masked 2 'vector.masked\(load\|store\)'
    has rows 2 vector.transfer
    lowers "$transfers" transfer --max-rank 2
    has rows 2 'vector.load\|vector.store'
    refuses 'above max-rank' "$transfers" rows transfer_read transfer
    refuses 'may be out of bounds' "$transfers" edges transfer_read transfer
    refuses 'on a tensor' "$transfers" permuted transfer_read transfer
    refuses 'last stride' "$transfers" column transfer_read transfer
    ir-bufferize "$transfers" -o buffers.mlir
    refuses 'permutes or broadcasts' buffers.mlir permuted transfer_read transfer
}

@test "split-transfer adds a fast path, once" {
    lowers "$transfers" split-transfer
    has edges 2 scf.if
    has edges 2 linalg.copy
    lowers "$transfers" split-transfer --split vector-transfer
    has edges 2 scf.if
    has edges 0 linalg
    ir-lower-vector --do split-transfer --split vector-transfer out.mlir | cmp - out.mlir
}

@test "a transfer that is forced in bounds is checked at run time" {
    ir-lower-vector --do split-transfer --split force-in-bounds "$transfers" -o out.mlir
    has edges 2 'in_bounds = \[true, true]'
    run ! ir-check "$transfers" out.mlir
    [[ $output == *'forced in bounds'* ]]
}

@test "to-scf makes guarded loops, or unrolls them" {
    lowers "$transfers" to-scf
    has edges 3 scf.for
    has edges 2 scf.if
    has column 1 memref.load
    has permuted 0 scf.for
    lowers "$transfers" to-scf --full-unroll --lower-tensors
    has rows 3 'transfer_read.*vector<8xf32>'
    has permuted 0 'vector.transfer'
    refuses 'give lower-tensors' "$transfers" permuted transfer_read to-scf
    refuses 'within max-rank' "$transfers" rows transfer_read to-scf --max-rank 2
}

@test "flatten needs contiguous elements" {
    lowers "$transfers" flatten
    has rows 2 'vector.transfer.*memref<40xf32>'
    sed 's/3x8xf32/3x4xf32/g' "$transfers" >narrow.mlir
    refuses 'not contiguous' narrow.mlir rows transfer_read flatten
    refuses 'may be out of bounds' "$transfers" edges transfer_read flatten
}

@test "drop-unit-dims and collapse-inner go through a subview" {
    lowers "$transfers" drop-unit-dims
    has units 1 'transfer_read.*memref<6xf32.*vector<4xf32>'
    transforms "$transfers" ir-lower-vector --stages collapse-inner,scan
    has units 1 'transfer_read.*memref<1x6xf32.*vector<4xf32>'
    refuses 'no dim of size 1' "$transfers" rows transfer_read drop-unit-dims
    refuses 'end in a unit dim' "$transfers" rows transfer_read collapse-inner
    refuses 'run mask first' "$transfers" masked transfer_read drop-unit-dims
}

@test "forward looks past other places, but not past an alias" {
    lowers "$transfers" forward
    has again 0 transfer_read
    has again 2 transfer_write
    refuses 'undisturbed' "$transfers" aliased transfer_read forward
}

@test "bitcast casts only the part that is used" {
    lowers "$moves" bitcast
    has bits 1 'vector.bitcast.*vector<1xi32> to vector<2xi16>'
    has bits 1 'insert_strided_slice.*vector<2xi32> into vector<4xi32>'
    refuses 'whole elements' "$moves" odd_bits extract_strided_slice bitcast
}

@test "leading-ones strips dims of size 1" {
    lowers "$moves" leading-ones
    has ones 1 'arith.addf.*vector<4xf32>'
    has ones 1 'insert_strided_slice.*into vector<2x8xf32>'
}

@test "to-contract finds a matmul, and keeps an unsigned extension" {
    lowers "$arithmetic" to-contract
    has products 1 'arith.extui.*vector<2x3xi32>'
    has products 1 'vector.contract.*vector<2x3xi32>, vector<3x4xi32>'
    has products 0 'broadcast\|transpose'
    refuses 'not a sum of products' "$arithmetic" reduce multi_reduction to-contract
}

@test "scalable, unsigned and huge vectors, and ops of another row, are refused" {
    sed 's/8x8xf32/[8]x[8]xf32/g' "$moves" >in.mlir
    refuses 'is scalable' in.mlir square transpose transpose
    sed 's/8x8xf32/8x8xui8/g' "$moves" >in.mlir
    refuses 'signless' in.mlir square transpose transpose
    sed 's/8x8xf32/512x512xf32/g' "$moves" >in.mlir
    refuses 'more than 65536 ops' in.mlir square transpose transpose
    refuses 'nothing to do' "$moves" square transpose scan
}

@test "all takes a block that is written before the one that defines its vector" {
    cat >in.mlir <<'EOF'
func.func @f(%a: vector<16xf32>, %b: vector<16xf32>, %c: i1) -> vector<16xf32> {
  cf.br ^define
^use:
  %sum = arith.addf %v, %a : vector<16xf32>
  return %sum : vector<16xf32>
^define:
  %v = scf.if %c -> vector<16xf32> {
    %x = arith.mulf %a, %b : vector<16xf32>
    scf.yield %x : vector<16xf32>
  } else {
    %y = arith.subf %a, %b : vector<16xf32>
    scf.yield %y : vector<16xf32>
  }
  cf.br ^use
}
EOF
    transforms in.mlir ir-lower-vector --target avx2
    [ "$(count 'arith.addf.*vector<8xf32>' out.mlir)" -eq 2 ]
}

@test "sink-memory keeps a lane for an element of the next row" {
    cat >in.mlir <<'EOF'
func.func @f(%a: memref<4x4xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %v = vector.load %a[%c0, %c0] : memref<4x4xf32>, vector<8xf32>
  %e = vector.extract %v[5] : f32 from vector<8xf32>
  return %e : f32
}
EOF
    lowers in.mlir sink-memory
    has f 1 'vector.load.*vector<1xf32>'
}

@test "split-transfer refuses a negative index" {
    cat >in.mlir <<'EOF'
func.func @f(%a: memref<4xf32>, %pad: f32) -> vector<8xf32> {
  %before = arith.constant -1 : index
  %v = vector.transfer_read %a[%before], %pad : memref<4xf32>, vector<8xf32>
  return %v : vector<8xf32>
}
EOF
    refuses 'negative index' in.mlir f transfer_read split-transfer
}

@test "a scalable write that fits only at the least vscale keeps its bound" {
    cat >k.mlir <<'EOF'
func.func @f(%m: memref<6xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %v = vector.broadcast %x : f32 to vector<[4]xf32>
  vector.transfer_write %v, %m[%c0] : vector<[4]xf32>, memref<6xf32>
  return
}
EOF
    ir-lower-vector --do transfer k.mlir -o out.mlir
    assert_same_results k.mlir out.mlir --vscale 2
}
