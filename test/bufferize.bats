# Bufferization and memory planning, as ir-emit-c shows them.
load helpers/common

T='tensor<4x4xi32>'
ROW='tensor<4xi32>'
BIG='tensor<40x40xi32>'

# kernel 'ARGUMENTS) -> RESULTS' <BODY: writes in.mlir. %t is a tensor that may be written.
kernel() {
    cat >in.mlir <<END
func.func @f(%a: $T, %x: i32$1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %t = arith.addi %a, %a : $T
$(cat)
}
END
}

# compiles FILE [ir-check OPTIONS]: the C agrees with the interpreter. Leaves out.c and notes.
compiles() {
    ir-emit-c -v "$1" >out.c 2>notes
    cat notes
    assert_same_results_native "$1" "$@"
}

copies() {
    [ "$(grep -c 'note: copied' notes)" -eq "$1" ]
    [ "$1" -eq 0 ] || grep -q "note: copied.*$2" notes
}

heap_blocks() {
    [ "$(grep -c 'on the heap' notes)" -eq "$1" ]
}

# from_c <STATEMENTS: runs them as the body of main, after out.c.
from_c() {
    printf '#include "out.c"\n#include <stdio.h>\nint main(void)\n{\n%s\n}\n' "$(cat)" >caller.c
    "${CC:-cc}" caller.c -lm -o caller
    ./caller
}

workspace_bytes() {
    from_c <<<"printf(\"%ld\", (long)$1);"
}

@test "a tiled kernel makes no copy, and its workspace is the packed operand" {
    compiles "$data/bufferize/tiled.mlir"
    copies 0
    heap_blocks 0
    bytes=$(workspace_bytes 'tiled_workspace_size()')
    ((bytes >= 40 * 32 * 4 && bytes <= 40 * 32 * 4 + 64))
}

@test "dynamic temporaries of a function and its callee share one workspace" {
    compiles "$data/bufferize/dynamic.mlir" --shape 3x5 --shape 5x7 --shape 7x2
    copies 0
    heap_blocks 0
    run -0 from_c <<<'int64_t m, n;
        chain_shape(NULL, 3, 5, NULL, 5, 7, NULL, 7, 2, &m, &n);
        printf("%d %d", (int)m, (int)n);'
    [ "$output" = "3 2" ]
}

@test "sizes that do not agree give an error code, also once tiling has hidden the matmul" {
    call='static int32_t x[99], y[99]; printf("%d %d", chain(x, 3, 5, x, 5, 7, x, 7, 2, y),
                                                       chain(x, 3, 5, x, 5, 7, x, 6, 2, y));'
    ir-emit-c "$data/bufferize/dynamic.mlir" >out.c
    [ "$(from_c <<<"$call")" = "0 1" ]
    ir-tile --op linalg.matmul --sizes 2,2,2 "$data/bufferize/dynamic.mlir" | ir-emit-c >out.c
    [ "$(from_c <<<"$call")" = "0 1" ]
}

@test "buffers that are never alive together share their room" {
    {
        echo "func.func @f(%v0: $BIG) -> $BIG {"
        echo "%e = tensor.empty() : $BIG"
        for i in 1 2 3 4 5 6 7; do
            echo "%v$i = linalg.transpose ins(%v$((i - 1)) : $BIG) outs(%e : $BIG) permutation = [1, 0]"
        done
        echo "return %v7 : $BIG }"
    } >in.mlir
    compiles in.mlir
    copies 0
    (($(workspace_bytes 'f_workspace_size()') <= 2 * 6400 + 64))
}

@test "the parts of a concatenation are computed where they go" {
    kernel ") -> tensor<8x4xi32>" <<END
  %u = arith.muli %a, %a : $T
  %r = tensor.concat dim(0) %t, %u : ($T, $T) -> tensor<8x4xi32>
  return %r : tensor<8x4xi32>
END
    compiles in.mlir
    copies 0
}

@test "an argument is copied before it is updated" {
    kernel ") -> $T" <<END
  %r = tensor.insert %x into %a[%c1, %c3] : $T
  return %r : $T
END
    compiles in.mlir
    copies 1 'arguments and constants are never written'
}

@test "an old value is kept only if the written part of it is read" {
    for row in 2 1; do
        kernel ") -> ($T, i32)" <<END
  %r = tensor.insert %x into %t[%c1, %c3] : $T
  %i = arith.constant $row : index
  %old = tensor.extract %t[%i, %c3] : $T
  return %r, %old : $T, i32
END
        compiles in.mlir
        copies $((2 - row)) 'the old value is read later'
    done
}

@test "an op does not write over an input that it reads in another order" {
    kernel ") -> $T" <<END
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]} ins(%t : $T) outs(%t : $T) {
  ^bb0(%in: i32, %out: i32):
    %difference = arith.subi %out, %in : i32
    linalg.yield %difference : i32
  } -> $T
  return %r : $T
END
    compiles in.mlir
    copies 1 'the op also reads the old value'
}

@test "a slice moves safely onto one that it overlaps" {
    kernel ") -> $T" <<END
  %top = tensor.extract_slice %t[0, 0] [3, 4] [1, 1] : $T to tensor<3x4xi32>
  %r = tensor.insert_slice %top into %t[1, 0] [3, 4] [1, 1] : tensor<3x4xi32> into $T
  return %r : $T
END
    compiles in.mlir
    copies 2 'overwritten before it has been moved'
}

@test "a loop that swaps what it carries keeps both" {
    kernel ") -> ($T, $T)" <<END
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%p = %t, %q = %t) -> ($T, $T) {
    %n = tensor.insert %x into %p[%i, %c1] : $T
    scf.yield %q, %n : $T, $T
  }
  return %r#0, %r#1 : $T, $T
END
    compiles in.mlir
    heap_blocks 0
}

@test "a loop does not overwrite, under its old name, the tensor that it carries" {
    kernel ") -> $T" <<END
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%p = %t) -> $T {
    %filled = linalg.fill ins(%x : i32) outs(%t : $T) -> $T
    %sum = arith.addi %filled, %p : $T
    scf.yield %sum : $T
  }
  return %r : $T
END
    compiles in.mlir
    copies 0
}

@test "both cases of a branch update one tensor in place" {
    kernel ") -> $T" <<END
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%p = %t) -> $T {
    %is_second = arith.cmpi eq, %i, %c1 : index
    %n = scf.if %is_second -> $T {
      %left = tensor.insert %x into %p[%i, %c0] : $T
      scf.yield %left : $T
    } else {
      %right = tensor.insert %x into %p[%i, %c3] : $T
      scf.yield %right : $T
    }
    scf.yield %n : $T
  }
  return %r : $T
END
    compiles in.mlir
    copies 0
}

@test "an scf.forall works on its shared tensor" {
    kernel ") -> $T" <<END
  %r = scf.forall (%i) in (3) shared_outs(%p = %t) -> $T {
    %row = tensor.extract_slice %p[%i, 0] [1, 4] [1, 1] : $T to $ROW
    %squares = arith.muli %row, %row : $ROW
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %squares into %p[%i, 0] [1, 4] [1, 1] : $ROW into $T
    }
  }
  return %r : $T
END
    compiles in.mlir
    copies 0
}

@test "a tensor that grows round a loop is on the heap, and its final shape can be asked for" {
    kernel ") -> tensor<?x4xi32>" <<END
  %first = tensor.cast %t : $T to tensor<?x4xi32>
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%p = %first) -> tensor<?x4xi32> {
    %n = tensor.concat dim(0) %p, %a : (tensor<?x4xi32>, $T) -> tensor<?x4xi32>
    scf.yield %n : tensor<?x4xi32>
  }
  return %r : tensor<?x4xi32>
END
    compiles in.mlir
    grep -q 'on the heap' notes
}

@test "tensors pass between blocks" {
    kernel ") -> $T" <<END
  cf.br ^head(%t, %c0 : $T, index)
^done:
  %r = arith.subi %p, %t : $T
  return %r : $T
^head(%p: $T, %i: index):
  %n = tensor.insert %x into %p[%i, %i] : $T
  %next = arith.addi %i, %c1 : index
  %more = arith.cmpi slt, %next, %c3 : index
  cf.cond_br %more, ^head(%n, %next : $T, index), ^done
END
    compiles in.mlir
}

@test "a tensor keeps what a memref held when it was taken" {
    kernel ", %m: memref<4x4xi32>) -> $T" <<END
  %before = bufferization.to_tensor %m restrict : memref<4x4xi32> to $T
  memref.store %x, %m[%c1, %c1] : memref<4x4xi32>
  %r = arith.addi %before, %t : $T
  return %r : $T
END
    compiles in.mlir
    copies 1 'its memref is about to change'
}

@test "a tensor is computed in the memref that it is materialized in" {
    kernel ", %m: memref<4x4xi32>)" <<END
  bufferization.materialize_in_destination %t in writable %m : ($T, memref<4x4xi32>) -> ()
  return
END
    compiles in.mlir
    copies 0
}

@test "a mutable global, recursion and a nested module" {
    cat >in.mlir <<END
module @inner {
  ml_program.global private mutable @total(dense<[1, 2, 3, 4]> : $ROW) : $ROW
  func.func private @accumulate(%v: $ROW, %n: index) -> $ROW {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %old = ml_program.global_load @total : $ROW
    %new = arith.addi %old, %v : $ROW
    ml_program.global_store @total = %new : $ROW
    %is_last = arith.cmpi eq, %n, %c0 : index
    %r = scf.if %is_last -> $ROW {
      scf.yield %old : $ROW
    } else {
      %fewer = arith.subi %n, %c1 : index
      %deeper = func.call @accumulate(%old, %fewer) : ($ROW, index) -> $ROW
      %sum = arith.addi %deeper, %old : $ROW
      scf.yield %sum : $ROW
    }
    return %r : $ROW
  }
  func.func @f(%v: $ROW) -> $ROW {
    %c3 = arith.constant 3 : index
    %r = call @accumulate(%v, %c3) : ($ROW, index) -> $ROW
    return %r : $ROW
  }
}
END
    compiles in.mlir
}

@test "a result whose size needs a side effect is refused" {
    cat >in.mlir <<END
func.func private @next_size() -> index
func.func @f() -> tensor<?xf32> {
  %n = call @next_size() : () -> index
  %r = tensor.empty(%n) : tensor<?xf32>
  return %r : tensor<?xf32>
}
END
    fails_with 1 'in.mlir:2:1: error: cannot give this function a C interface' ir-emit-c in.mlir
}

@test "what has no storage is refused at its place" {
    kernel ") -> tensor<16xf32>" <<END
  %r = builtin.unrealized_conversion_cast %t : $T to tensor<16xf32>
  return %r : tensor<16xf32>
END
    fails_with 1 'in.mlir:6:*cannot bufferize builtin.unrealized_conversion_cast' ir-emit-c in.mlir
    echo 'func.func @f(%u: tensor<*xf32>) -> tensor<*xf32> { return %u : tensor<*xf32> }' >in.mlir
    fails_with 1 'in.mlir:1:*cannot copy a tensor of unknown rank' ir-emit-c in.mlir
    cat >in.mlir <<END
ml_program.global private mutable @g : tensor<?xf32>
func.func @f(%v: tensor<?xf32>) {
  ml_program.global_store @g = %v : tensor<?xf32>
  return
}
END
    fails_with 1 'in.mlir:1:1: error: cannot give storage to this global' ir-emit-c in.mlir
}

@test "a vector read of a slice that turns out to be a column" {
    kernel ") -> i32" <<END
  %column = tensor.extract_slice %t[0, 1] [4, 1] [1, 1] : $T to $ROW
  %both = tensor.insert %x into %column[%c1] : $ROW
  %v = vector.transfer_read %both[%c0], %x {in_bounds = [true]} : $ROW, vector<4xi32>
  %r = vector.reduction <add>, %v : vector<4xi32> into i32
  return %r : i32
END
    compiles in.mlir
    copies 0
}
