#!/usr/bin/env bats
# ir-pad: padding, guards, hoisting and packing.
load helpers/common
load helpers/padding

# Pads the reduction from 5 to 8, and checks the result.
pad_reduction() {
    ir-pad --op linalg.generic --dims 1 --multiple-of 4 "$@" in.mlir -o out.mlir
    grep -q 'tensor<3x8x' out.mlir
    assert_same_results in.mlir out.mlir
}

@test "ragged tiles become static, with each way of copying back" {
    product 10 7 9
    ir-tile --sizes 4,8,4 in.mlir -o tiled.mlir
    for how in materialize linalg-copy none; do
        ir-pad --dims 0,1,2 --copy-back $how --set-tag wide tiled.mlir -o $how.mlir
        grep -q 'linalg.matmul {ir.tag = "wide"}.* tensor<4x4xf32>, tensor<4x8xf32>' $how.mlir
        assert_same_results in.mlir $how.mlir
    done
    grep -q materialize_in_destination materialize.mlir
    grep -q linalg.copy linalg-copy.mlir
    [ "$(count 'materialize\|linalg.copy' none.mlir)" = 0 ]
}

@test "dynamic sizes round up to a multiple, and need one" {
    product '?' '?' '?'
    ir-pad --dims 0,2 --multiple-of 4,8 in.mlir -o out.mlir
    [ "$(count tensor.pad out.mlir)" = 3 ]
    assert_same_results in.mlir out.mlir --shape 5x3,3x7,5x7
    fails_with 1 "loop 0 has no static bound" ir-pad --op linalg.matmul --dims 0 in.mlir
}

@test "nofold keeps a pad that adds nothing" {
    product 8 8 8
    ir-pad --dims 0 --nofold 0,1 in.mlir -o out.mlir
    [ "$(count 'tensor.pad %b nofold' out.mlir)" = 1 ]
    [ "$(count tensor.pad out.mlir)" = 1 ]
}

@test "transposed operands are read through their maps" {
    product 10 7 9
    ir-tile --sizes 4,8,0 in.mlir -o tiled.mlir
    ir-pad --dims 0,1 --transpose '[[1, 0]]' --hoist 2 tiled.mlir -o left.mlir
    grep -q 'linalg.matmul indexing_maps.* tensor<7x4xf32>, tensor<7x8xf32>' left.mlir
    ir-pad --dims 0,1 --transpose '[[], [], [1, 0]]' tiled.mlir -o init.mlir
    grep -q 'linalg.generic.*outs(.*tensor<8x4xf32>)' init.mlir
    assert_same_results in.mlir left.mlir
    assert_same_results in.mlir init.mlir
    fails_with 1 "has 2 dims, but its transpose lists 3" \
        ir-pad --op linalg.matmul --transpose 2,0,1 in.mlir
    fails_with 2 "transpose" ir-pad --transpose '[[1, 1]]' in.mlir
}

@test "the value is derived from the body" {
    reduction f32 '%r = arith.maximumf %x, %acc : f32'
    pad_reduction
    grep -q 0xFF800000 out.mlir
    reduction f32 '%e = math.exp %x : f32  %r = arith.addf %acc, %e : f32'
    pad_reduction
    grep -q 0xFF800000 out.mlir
    reduction f32 '%c = arith.cmpf olt, %x, %acc : f32  %r = arith.select %c, %x, %acc : f32'
    pad_reduction
    grep -q 0x7F800000 out.mlir
    reduction i32 '%r = arith.muli %x, %acc : i32'
    pad_reduction
    grep -q 'arith.constant 1 : i32' out.mlir
    [ "$(count linalg.index out.mlir)" = 0 ]
}

@test "where no value is neutral, selects guard the body and it still vectorizes" {
    reduction f32 '%e = math.cos %x : f32  %m = arith.mulf %e, %y : f32  %r = arith.addf %acc, %m : f32'
    pad_reduction
    grep -q 'arith.select %is_real' out.mlir
    ir-vectorize --op linalg.generic out.mlir -o vector.mlir
    assert_same_results in.mlir vector.mlir
    reduction i32 '%r = arith.subi %x, %acc : i32'
    pad_reduction
    grep -q 'arith.select %is_real, %r, %acc' out.mlir
}

@test "padded points neither divide by zero nor read out of bounds" {
    reduction i32 '%k = linalg.index 1 : index  %n = arith.index_cast %k : index to i32
        %five = arith.constant 5 : i32  %d = arith.subi %five, %n : i32
        %q = arith.divsi %x, %d : i32  %r = arith.addi %acc, %q : i32'
    pad_reduction
    grep -q 'arith.select %is_real, %d' out.mlir
    reduction f32 '%i = linalg.index 0 : index  %k = linalg.index 1 : index
        %e = tensor.extract %xs[%i, %k] : tensor<3x5xf32>  %r = arith.addf %acc, %e : f32'
    pad_reduction
    grep -q 'scf.if %is_real' out.mlir
    reduction i32 '%d = arith.subi %x, %acc : i32  %r = arith.addi %d, %y : i32' '4 - k'
    pad_reduction
}

@test "a given value is refused if it changes the result, and kept if it is harmless" {
    local refused=(ir-pad --op linalg.generic --dims 1 --multiple-of 4 in.mlir --values)
    reduction f32 '%r = arith.maximumf %x, %acc : f32'
    fails_with 1 "would change the reduction's result" "${refused[@]}" 0
    fails_with 1 "is not a number" "${refused[@]}" low
    pad_reduction --values 0xFF800000,7,7,7
    [ "$(count is_real out.mlir)" = 0 ]
    pad_reduction --values -1e30
    grep -q is_real out.mlir
    reduction i8 '%q = arith.divui %y, %x : i8  %r = arith.addi %acc, %q : i8'
    fails_with 1 "would divide by zero" "${refused[@]}" 0
    fails_with 1 "is not a number" "${refused[@]}" 300
}

@test "hoist builds the tiles once, with a dim for each loop that they depend on" {
    product 10 7 9
    ir-tile --sizes 4,8,4 in.mlir | ir-pad --dims 0,1,2 -o padded.mlir
    ir-pad --op tensor.pad --nth 1 --loops 9 --set-tag b padded.mlir -o out.mlir
    grep -q 'tensor.empty() : tensor<2x2x4x8xf32>' out.mlir
    grep -q 'ir.tag = "b"' out.mlir
    assert_same_results in.mlir out.mlir
    ir-pad --op tensor.pad --nth 1 --loops 1 --transpose 1,0 padded.mlir -o out.mlir
    grep -q 'tensor.empty() : tensor<2x8x4xf32>' out.mlir
    [ "$(count linalg.transpose out.mlir)" = 1 ]
    assert_same_results in.mlir out.mlir
}

@test "a padded accumulator is carried by the reduction's loop" {
    product 10 7 9
    ir-tile --sizes 4,8,4 in.mlir -o tiled.mlir
    ir-pad --dims 0,1,2 tiled.mlir | ir-pad --op tensor.pad --nth 2 --loops 1 -o row.mlir
    ir-pad --dims 0,1,2 --hoist 0,0,3 --copy-back linalg-copy tiled.mlir -o option.mlir
    for file in row.mlir option.mlir; do
        grep -q 'scf.for %k.*-> (tensor<4x8xf32>)' $file
        assert_same_results in.mlir $file
    done
}

@test "hoist takes low padding and slices that drop dims, and refuses what varies" {
    cat >in.mlir <<'END'
func.func @f(%a: tensor<3x5xf32>, %start: tensor<8xf32>, %other: f32) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1.0 : f32
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %start) -> tensor<8xf32> {
    %row = tensor.extract_slice %a[%i, 0] [1, 5] [1, 1] : tensor<3x5xf32> to tensor<5xf32>
    %high = arith.subi %c3, %i : index
    %wide = tensor.pad %row low[%i] high[%high] {
    ^bb0(%j: index):
      tensor.yield %one : f32
    } : tensor<5xf32> to tensor<8xf32>
    %next = arith.addf %sum, %wide : tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}
END
    ir-pad --loops 1 in.mlir -o out.mlir
    grep -q 'tensor.empty() : tensor<3x8xf32>' out.mlir
    assert_same_results in.mlir out.mlir
    sed 's/yield %one/yield %other/' in.mlir >varying.mlir
    fails_with 1 "padded with a constant" ir-pad --op tensor.pad --loops 1 varying.mlir
    sed 's/%a\[%i, 0\] .* to/%sum[0] [5] [1] : tensor<8xf32> to/' in.mlir >carried.mlir
    fails_with 1 "cannot go above the loop" ir-pad --op tensor.pad --loops 1 carried.mlir
    fails_with 1 "expected tensor.pad" ir-pad --op arith.addf --loops 1 in.mlir
}

@test "packing-nest builds the nest and leaves the pad" {
    product 10 7 9
    ir-tile --sizes 4,8 --loop-tags rows,columns in.mlir | ir-pad --dims 0,1 -o padded.mlir
    ir-pad --op tensor.pad --nth 1 --above '{tag: rows}' --transpose 1,0 padded.mlir -o out.mlir
    grep -q 'tensor.empty() : tensor<2x8x7xf32>' out.mlir
    [ "$(count tensor.pad out.mlir)" = 4 ]
    assert_same_results in.mlir out.mlir
    fails_with 1 "not inside the loop" ir-pad --op tensor.pad --above '{op: linalg.matmul}' padded.mlir
}

@test "pack finds the loop to copy above, for dynamic sizes too, and the copy is vectorized" {
    product '?' '?' '?'
    ir-tile --target avx2 --sizes 6,16,4 in.mlir | ir-pad --pack 0,1 -o packed.mlir
    grep -q '^    %b_packed = tensor.empty(.*) : tensor<?x?x4x16xf32>' packed.mlir
    grep -q '^      %a_packed = tensor.empty' packed.mlir
    ir-vectorize packed.mlir -o out.mlir
    [ "$(count '= linalg\.\|tensor.pad' out.mlir)" = 0 ]
    assert_same_results in.mlir out.mlir --shape 13x9,9x35,13x35
    ir-lower-vector out.mlir | ir-emit-c -o out.c
    grep -q 'b_packed = .*scratch' out.c
    fails_with 1 "operand 2 is not an input" ir-pad --op linalg.matmul --pack 2 in.mlir
    fails_with 2 "pack chooses the layout itself" ir-pad --pack 1 --dims 0 in.mlir
}

@test "the tiles of a constant are packed at compile time" {
    product 10 7 9
    sed -i "s/%b: tensor<7x9xf32>, //; 1a %b = arith.constant dense<$(
        python3 -c 'print([[9.0 * k + j for j in range(9)] for k in range(7)])'
    )> : tensor<7x9xf32>" in.mlir
    ir-tile --target avx2 --sizes 0,0,4 in.mlir | ir-tile --sizes 4,8,3 | ir-pad --pack 1 -o out.mlir
    grep -q '%b_packed = arith.constant .*tensor<2x2x2x3x8xf32>' out.mlir
    [ "$(count tensor.pad out.mlir)" = 0 ]
    assert_same_results in.mlir out.mlir
}

@test "an expanded pad fills only its border" {
    product 3 5 6
    ir-pad --dims 1 --multiple-of 8 in.mlir | ir-vectorize --target avx2 --op tensor.pad --nth 0 -o out.mlir
    [ "$(count transfer_write out.mlir)" = 2 ]
    grep -q 'transfer_write.*\[%c0, %c0\].*vector<5x6xf32>' out.mlir
    grep -q 'transfer_write.*\[%c0, %c6\].*vector<5x2xf32>' out.mlir
    assert_same_results in.mlir out.mlir
}

@test "memrefs and options that say nothing are refused" {
    cat >in.mlir <<'END'
func.func @f(%a: memref<5xf32>, %b: memref<5xf32>) {
  linalg.copy ins(%a : memref<5xf32>) outs(%b : memref<5xf32>)
  return
}
END
    fails_with 1 "use ir-promote" ir-pad --op linalg.copy --dims 0 in.mlir
    fails_with 2 "need dims or nofold" ir-pad --hoist 1 in.mlir
}

@test "a pad that leaves a loop with no trips reads nothing outside its source" {
    ir-pad --loops 1 "$data/emit/empty-loop.mlir" -o out.mlir
    [ "$(grep -m1 -o 'tensor.pad\|scf.for' out.mlir)" = tensor.pad ]
    for size in 0 2 13; do
        assert_same_results "$data/emit/empty-loop.mlir" out.mlir --shape $size
    done
    sed 's/\[5\] \[1\]/[5] [2]/' "$data/emit/empty-loop.mlir" >strided.mlir
    fails_with 1 'may have no trips' ir-pad --op tensor.pad --loops 1 strided.mlir
}

@test "packing above a loop with no trips reads nothing outside the source" {
    cat >in.mlir <<'END'
func.func @f(%a: tensor<?x4xf32>, %b: tensor<?x?xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %a, %c0 : tensor<?x4xf32>
  %r = scf.for %i = %c0 to %n step %c4 iter_args(%sum = %c) -> tensor<4x8xf32> {
    %rows = tensor.extract_slice %a[%i, 0] [4, 4] [1, 1] : tensor<?x4xf32> to tensor<4x4xf32>
    %panel = tensor.extract_slice %b[1, 2] [8, 4] [1, 1] : tensor<?x?xf32> to tensor<8x4xf32>
    %next = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
        affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
        ins(%rows, %panel : tensor<4x4xf32>, tensor<8x4xf32>) outs(%sum : tensor<4x8xf32>) -> tensor<4x8xf32>
    scf.yield %next : tensor<4x8xf32>
  }
  return %r : tensor<4x8xf32>
}
END
    for options in "" "--pack 1" "--nofold 0,1 --hoist 0,1"; do
        # shellcheck disable=SC2086
        ir-pad --target avx2 $options in.mlir -o out.mlir
        [ "$(grep -m1 -o 'tensor.pad\|scf.for' out.mlir)" = tensor.pad ]
        assert_same_results in.mlir out.mlir --shape 0x4,0x0
        assert_same_results in.mlir out.mlir --shape 8x4,9x7
    done
}

@test "an accumulator that may lie outside its tensor stays in a loop that may not run" {
    cat >in.mlir <<'END'
func.func @f(%a: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %c) -> tensor<?xf32> {
    %s = tensor.extract_slice %t[2] [3] [1] : tensor<?xf32> to tensor<3xf32>
    %d = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%s : tensor<3xf32>) {
    ^bb0(%x: f32):
      %y = arith.addf %x, %x : f32
      linalg.yield %y : f32
    } -> tensor<3xf32>
    %u = tensor.insert_slice %d into %t[2] [3] [1] : tensor<3xf32> into tensor<?xf32>
    scf.yield %u : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
END
    ir-pad --dims 0 --multiple-of 4 in.mlir -o padded.mlir
    fails_with 1 'may have no trips' ir-pad --op tensor.pad --loops 1 padded.mlir
    sed 's/to %n step/to %c1 step/' padded.mlir | ir-pad --op tensor.pad --loops 1 -o out.mlir
    [ "$(grep -m1 -o 'tensor.pad\|scf.for' out.mlir)" = tensor.pad ]
}
