load helpers/common

memrefs=$data/hoist/memrefs.mlir
values=$data/hoist/values.mlir

# What stands in the loops of a function of out.mlir.
in_loops() {
    function_text "$1" out.mlir | sed -n '/^    [^ ].*scf.for/,/^    }/p'
}

@test "disjoint pairs and a lone read leave a whole nest" {
    transforms "$memrefs" ir-hoist
    [ "$(count transfer_ <(in_loops pairs))" -eq 1 ]
    [ "$(count_in pairs 'iter_args.*(vector<4xi32>, vector<4xi32>)' out.mlir)" -eq 2 ]
}

@test "a pair that a view overlaps stays, and says why" {
    ir-hoist -v "$memrefs" 2>notes >out.mlir
    [ "$(count_in aliased iter_args out.mlir)" -eq 0 ]
    grep -q 'stays in the loop: a vector.transfer_read in the loop may read part' notes
    fails_with 1 "part of the same place" ir-hoist --func aliased --op scf.for "$memrefs"
    fails_with 1 "no scf.for here repeats" ir-hoist --func stream --op scf.for "$memrefs"
}

@test "lanes out of bounds keep their padding, in an affine loop too" {
    transforms "$memrefs" ir-hoist --func ragged
    [ "$(count transfer_ <(in_loops ragged))" -eq 0 ]
    [ "$(count arith.select <(in_loops ragged))" -eq 1 ]
}

@test "a loop that may not run is guarded" {
    transforms "$memrefs" ir-hoist --func maybe --op scf.for
    [ "$(count_in maybe 'scf.if\|iter_args' out.mlir)" -eq 2 ]
}

@test "slices and transfers leave a loop on tensors, unless they overlap" {
    transforms "$values" ir-hoist --do tensor-transfers
    [ "$(count 'transfer_\|_slice\|3x4' <(in_loops slices))" -eq 0 ]
    [ "$(count linalg.add <(in_loops slices))" -eq 1 ]
    fails_with 1 "tensor.insert_slice stays in the loop" \
        ir-hoist --do tensor-transfers --func overlapping --op scf.for "$values"
}

@test "a loop carries the small value, not its broadcast" {
    transforms "$values" ir-hoist --do broadcasts
    [ "$(count_in spread 'iter_args.*-> (vector<4xi32>)' out.mlir)" -eq 1 ]
    fails_with 1 "position changes" ir-hoist --do broadcasts --func wandering --op scf.for "$values"
}

@test "prefetch looks the given number of trips ahead" {
    transforms "$memrefs" ir-hoist --func stream --distance 5
    grep -q 'd0 + 20' out.mlir
    grep -q 'memref.prefetch %from' out.mlir
    [ "$(count nontemporal out.mlir)" -eq 0 ]
    fails_with 1 "run ir-bufferize first" ir-hoist --do prefetch --op scf.for "$values"
    fails_with 1 "expected an scf.for" ir-hoist --do prefetch --op affine.for "$memrefs"
    fails_with 1 "at most" ir-hoist --distance 9999999 --func stream --op scf.for "$memrefs"
}

@test "only stores to memory that the loop does not read are non-temporal" {
    transforms "$memrefs" ir-hoist -c "$root/examples/options/hoist.yaml"
    [ "$(count nontemporal out.mlir)" -eq 1 ]
    fails_with 1 "never reads" ir-hoist --non-temporal --func aliased --op scf.for "$memrefs"
}

@test "the C prefetches past the end and streams to any alignment" {
    require_target avx2
    ir-hoist --non-temporal --target avx2 "$memrefs" -o out.mlir
    ir-emit-c out.mlir -o out.c
    grep -q '__builtin_prefetch(.*ir_address(from' out.c
    grep -q _mm_stream_ps out.c
    grep -q _mm_sfence out.c
    assert_same_results_native "$memrefs" out.mlir
}

@test "an allocation that leaves a loop with no trips has no negative size" {
    cat >in.mlir <<'END'
func.func @f(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %m = arith.subi %n, %c1 : index
  scf.for %i = %c1 to %n step %c1 {
    %t = memref.alloc(%m) : memref<?xf32>
    %x = memref.load %a[%c0] : memref<?xf32>
    memref.store %x, %t[%c0] : memref<?xf32>
    %y = memref.load %t[%c0] : memref<?xf32>
    memref.store %y, %a[%i] : memref<?xf32>
    memref.dealloc %t : memref<?xf32>
  }
  return
}
END
    ir-hoist --do allocations in.mlir -o out.mlir
    [ "$(grep -m1 -o 'memref.alloc\|scf.for' out.mlir)" = memref.alloc ]
    assert_same_results in.mlir out.mlir --shape 0
    assert_same_results in.mlir out.mlir --shape 5
}
