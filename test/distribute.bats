# ir-distribute, and what the gpu ops mean on a CPU.
load helpers/common

# gives FILE OPTIONS...: out.mlir computes what FILE does.
gives() {
    ir-distribute "${@:2}" "$1" >out.mlir
    assert_same_results "$1" out.mlir
}

has() {
    local pattern
    for pattern in "$@"; do grep -q -- "$pattern" out.mlir; done
}

refuses() {
    run ir-distribute "${@:2}"
    [ "$status" = 1 ]
    [[ $output == *"$1"* ]]
}

# update KIND FROM: a[0..64) = a[FROM..) + b, on memrefs or tensors.
update() {
    local type="$1<80xi32>" arrow='' name='' returned=''
    [ "$1" = memref ] || arrow="-> $type" name='%w =' returned="%w : $type"
    cat <<EOF
func.func @f(%a: $type, %b: $type) $arrow {
  %c0 = arith.constant 0 : index
  %from = arith.constant $2 : index
  %p = arith.constant 0 : i32
  %x = vector.transfer_read %a[%from], %p {in_bounds = [true]} : $type, vector<64xi32>
  %y = vector.transfer_read %b[%c0], %p : $type, vector<64xi32>
  %s = arith.addi %x, %y : vector<64xi32>
  $name vector.transfer_write %s, %a[%c0] {in_bounds = [true]} : vector<64xi32>, $type
  return $returned
}
EOF
}

warp=gpu.warp_execute_on_lane_0

@test "pointwise gives each id a piece" {
    for kind in memref tensor; do
        update $kind 0 >in.mlir
        gives in.mlir --multiplicity 4
        has 'scf.forall (%id) in (4)' 'addi.*vector<16xi32>'
        gives in.mlir
        has 'in (32)'
    done
}

@test "what another id writes is read before the loop" {
    update memref 3 >in.mlir
    gives in.mlir --multiplicity 4
    sed /scf.forall/q out.mlir | grep -q 'transfer_read %a.*vector<64xi32>'
}

@test "pointwise spreads through a contraction" {
    echo 'func.func @f(%a: tensor<8x5xi32>, %b: tensor<5x6xi32>, %c: tensor<8x6xi32>) -> tensor<8x6xi32> {
      %r = linalg.matmul ins(%a, %b : tensor<8x5xi32>, tensor<5x6xi32>) outs(%c : tensor<8x6xi32>) -> tensor<8x6xi32>
      return %r : tensor<8x6xi32> }' | ir-vectorize >in.mlir
    gives in.mlir --multiplicity 2,3
    has 'in (2, 3)' 'vector<4x5xi32>, vector<5x2xi32> into vector<4x2xi32>'
    refuses 'not 1-D' --do to-loop --op vector.contract in.mlir
}

@test "to-loop makes an scf.for" {
    update tensor 3 >in.mlir
    gives in.mlir --do to-loop
    has 'scf.for %id' 'addi.*vector<2xi32>'
}

@test "misfits are refused" {
    update memref 0 >in.mlir
    refuses '5 does not divide' --op arith.addi --multiplicity 5 in.mlir
    refuses 'no more multiplicities' --op arith.addi --multiplicity 2,2 in.mlir
    refuses 'one piece' --op arith.addi --multiplicity 1 in.mlir
    refuses 'not an elementwise op' --op vector.transfer_read in.mlir
    refuses 'make one with' --op arith.addi --do write in.mlir
    ir-distribute --warp-size 5 in.mlir >warp.mlir
    refuses 'do not divide' --op $warp --do write warp.mlir
    refuses 'nothing that can leave' --op $warp --do propagate warp.mlir
    refuses 'no pure scalar op' --op $warp --do hoist-uniform warp.mlir
    refuses already --op func.func --do warp warp.mlir
    update tensor 0 | refuses 'write to memrefs' --op func.func --do warp
}

@test "a write and then all that feeds it leave the region" {
    update memref 3 >in.mlir
    gives in.mlir --warp-size 8
    has "$warp(%lane)\[8\]"
    mv out.mlir warp.mlir
    gives warp.mlir --do write
    has '-> (vector<8xi32>)' 'transfer_write.*vector<8xi32>'
    mv out.mlir write.mlir
    gives write.mlir --do propagate
    has 'addi.*vector<8xi32>' gpu.barrier
    run ! grep -q $warp out.mlir
}

@test "each row keeps the result of a loop with a reduction" {
    cp "${data:?}/warp.mlir" in.mlir
    for row in hoist-uniform write propagate reduction to-if; do
        gives in.mlir --do $row
        run ! cmp -s in.mlir out.mlir
        cp out.mlir in.mlir
        cp out.mlir $row.mlir
    done
    sed /$warp/q hoist-uniform.mlir | grep -q 'arith.muli %k, %k'
    [ "$(grep -c $warp write.mlir)" = 2 ]
    [ "$(grep -c 'gpu.shuffle xor' reduction.mlir)" = 3 ]
    grep -q 'scf.for.*-> (vector<2xi32>)' reduction.mlir
    has scf.if gpu.barrier
    run ! grep -q $warp out.mlir
}

@test "compiled lanes agree with interpreted ones" {
    ir-distribute --do write "${data:?}/warp.mlir" | ir-distribute --do reduction >out.mlir
    ir-check --native "${data:?}/warp.mlir" out.mlir
}

@test "shuffles pick a lane, or keep their own value" {
    for mode in xor up down idx; do
        echo "%$mode, %ok$mode = gpu.shuffle $mode %x, %one, %four : i32"
        echo "vector.print %$mode : i32"
    done >body
    echo "func.func @main() {
      %one = arith.constant 1 : i32
      %four = arith.constant 4 : i32
      scf.forall (%lane) in (4) {
        %x = arith.index_cast %lane : index to i32
        $(cat body)
      }
      return }" >in.mlir
    for how in '' --native; do
        [ "$(ir-run $how in.mlir | xargs)" = '1 0 3 2 0 0 1 2 1 2 3 3 1 1 1 1' ]
    done
}

@test "a lane id that is an argument can be transformed, but not run" {
    sed 's/scf.forall.*/scf.execute_region {/; s/} .. lanes/scf.yield }/; s/@f(/&%lane: index, /' \
        "${data:?}/warp.mlir" >in.mlir
    ir-distribute --do write in.mlir | ir-distribute --do reduction | ir-distribute --do to-if >out.mlir
    has gpu.shuffle scf.if
    run ! ir-check out.mlir out.mlir
    [[ $output == *'needs lanes'* ]]
    run ! ir-emit-c out.mlir
    [[ $output == *'needs lanes'* ]]
}

@test "a forall whose points all do the same work supplies the ids" {
    update memref 0 | sed 's/write %s, %a/write %s, %c/; s/@f(/&%c: memref<80xi32>, /
        s/%x = /scf.forall (%own) in (4) { &/; s/return/} &/' >in.mlir
    gives in.mlir --multiplicity 4
    [ "$(grep -c 'scf.forall (' out.mlir)" = 1 ]
    has 'addi.*vector<16xi32>'
}

@test "random regions keep their results" {
    python3 "$BATS_TEST_DIRNAME/fuzz/warps.py" 0 40
}

@test "a lane keeps its own buffer across a barrier, also in C" {
    cat >in.mlir <<'END'
func.func @f(%in: memref<4xi32>, %out: memref<4xi32>) {
  scf.forall (%lane) in (4) {
    %own = memref.alloca() : memref<i32>
    %x = memref.load %in[%lane] : memref<4xi32>
    memref.store %x, %own[] : memref<i32>
    gpu.barrier
    %y = memref.load %own[] : memref<i32>
    memref.store %y, %out[%lane] : memref<4xi32>
  }
  return
}
END
    assert_same_results_native in.mlir in.mlir --target scalar
}
