#!/usr/bin/env bats
# The reference interpreter. The .expected files are what MLIR 22's runner prints.
load helpers/common

# The body of a @main that has %c0, %c1 and %c4 comes on standard input.
program() {
    echo 'func.func @main() { %c0 = index.constant 0 %c1 = index.constant 1 %c4 = index.constant 4'
    cat
    echo 'return }'
}

# traps LINE MESSAGE: the body fails at this line of itself, and what it printed is not shown.
traps() {
    program | sed '1s/$/ vector.print %c0 : index/' >bad.mlir
    run -1 --separate-stderr ir-run bad.mlir
    [ -z "$output" ]
    # shellcheck disable=SC2154 # bats sets it
    [[ $stderr == "bad.mlir:$(($1 + 1)):"*": error: "*"$2"* ]]
}

@test "programs print what MLIR's runner prints" {
    for file in "${data:?}"/run/*.mlir; do
        ir-run "$file" | diff -u "${file%.mlir}.expected" -
    done
}

@test "gather, scatter, concat and scan" {
    program >ops.mlir <<'END'
%grid = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
%columns = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
%picked = tensor.gather %grid[%columns] gather_dims([1]) : (tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x2xi32>
%targets = arith.constant dense<[[1], [2]]> : tensor<2x1xindex>
%moved = tensor.scatter %picked into %grid[%targets] scatter_dims([1]) unique : (tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x3xi32>
%both = tensor.concat dim(1) %picked, %moved : (tensor<2x2xi32>, tensor<2x3xi32>) -> tensor<2x5xi32>
%zero = arith.constant 0 : i32
%lanes = vector.transfer_read %both[%c0, %c0], %zero : tensor<2x5xi32>, vector<2x5xi32>
vector.print %lanes : vector<2x5xi32>
%start = arith.constant dense<100> : vector<2xi32>
%sums:2 = vector.scan <add>, %lanes, %start {inclusive = false, reduction_dim = 1 : i64} : vector<2x5xi32>, vector<2xi32>
vector.print %sums#0 : vector<2x5xi32>
END
    run -0 ir-run ops.mlir
    [ "${lines[0]}" = '( ( 3, 6, 1, 3, 1 ), ( 1, 4, 4, 6, 4 ) )' ]
    [ "${lines[1]}" = '( ( 100, 103, 109, 110, 113 ), ( 100, 101, 105, 109, 115 ) )' ]
}

@test "accesses out of bounds are reported where they happen" {
    traps 2 'memref.load is out of bounds: index [1, 4] of shape 2x4' <<'END'
%m = memref.alloc() : memref<2x4xf32>
%x = memref.load %m[%c1, %c4] : memref<2x4xf32>
END
    traps 2 'offset 1, size 4 and stride 1 in dim 0 of shape 4' <<'END'
%t = tensor.empty() : tensor<4xf32>
%s = tensor.extract_slice %t[%c1] [4] [1] : tensor<4xf32> to tensor<4xf32>
END
    traps 2 'vector.transfer_read is out of bounds: index [4]' <<'END'
%t = tensor.empty() : tensor<4xf32> %pad = arith.constant 0.0 : f32
%v = vector.transfer_read %t[%c1], %pad {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
END
    traps 2 'vector.load is out of bounds: 3 elements past index [1, 1]' <<'END'
%m = memref.alloc() : memref<2x4xf32>
%v = vector.load %m[%c1, %c1] : memref<2x4xf32>, vector<4xf32>
END
    traps 2 'out of bounds of its 16-byte buffer' <<'END'
%m = memref.alloc() : memref<4xf32>
%v = memref.reinterpret_cast %m to offset: [0], sizes: [5], strides: [1] : memref<4xf32> to memref<5xf32>
END
    traps 2 'linalg.conv_1d is out of bounds' <<'END'
%t = tensor.empty(%c4) : tensor<?xf32>
%r = linalg.conv_1d ins(%t, %t : tensor<?xf32>, tensor<?xf32>) outs(%t : tensor<?xf32>) -> tensor<?xf32>
END
}

@test "misused memory is reported" {
    traps 3 'uses a buffer that was freed' <<'END'
%m = memref.alloc() : memref<4xf32> %view = memref.cast %m : memref<4xf32> to memref<?xf32>
memref.dealloc %m : memref<4xf32>
%x = memref.load %view[%c0] : memref<?xf32>
END
    traps 2 'freed already' <<'END'
%m = memref.alloc() : memref<4xf32> memref.dealloc %m : memref<4xf32>
memref.dealloc %m : memref<4xf32>
END
    traps 2 'whose scope has ended' <<'END'
%m = memref.alloca_scope -> memref<f32> { %a = memref.alloca() : memref<f32> memref.alloca_scope.return %a : memref<f32> }
%x = memref.load %m[] : memref<f32>
END
    traps 1 'cannot hold 1000000x1000000 elements of f32' <<<'%t = tensor.empty() : tensor<1000000x1000000xf32>'
    traps 1 'size -1 of dim 0 is negative' <<<'%n = index.sub %c0, %c1 %m = memref.alloc(%n) : memref<?xf32>'
}

@test "undefined arithmetic, assertions and inconsistent sizes are reported" {
    traps 1 'division by zero: arith.divsi is undefined for 4 and 0' <<<'%x = arith.divsi %c4, %c0 : index'
    traps 1 'assertion failed: too small' <<<'%no = index.cmp eq(%c0, %c1) cf.assert %no, "too small"'
    traps 1 'must be positive' <<<'%step = index.sub %c1, %c1 scf.for %i = %c0 to %c4 step %step {}'
    traps 2 'inconsistent sizes: dim 0 of operand 1 is 4' <<'END'
%a = tensor.empty(%c1) : tensor<?xf32> %b = tensor.empty(%c4) : tensor<?xf32>
%c = linalg.copy ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
END
    traps 2 'gives the shape 4, which is not that of tensor<5xf32>' <<'END'
%a = tensor.empty(%c4) : tensor<?xf32>
%b = tensor.cast %a : tensor<?xf32> to tensor<5xf32>
END
}

@test "runaway recursion and unknown functions are refused" {
    run -1 ir-run <<<'func.func @main() { call @main() : () -> () return }'
    [[ $output == *':1:21: error: calls nest too deeply'* ]]
    run -1 ir-run <<<'func.func private @f() func.func @main() { call @f() : () -> () return }'
    [[ $output == *'@f has no body'* ]]
}

@test "what was never written reads as NaN" {
    program >empty.mlir <<<'%t = tensor.empty() : tensor<f32> %x = tensor.extract %t[] : tensor<f32> vector.print %x : f32'
    [ "$(ir-run empty.mlir)" = nan ]
}

# Copying the 4 MB tensor on each of 100,000 trips would take minutes.
@test "a tensor that is dead afterwards is updated in place, through branches and masks" {
    program >updates.mlir <<'END'
%n = index.constant 100000
%one = arith.constant dense<1> : vector<4xi32>
%mask = vector.create_mask %c1 : vector<4xi1>
%yes = arith.constant true
%zeros = arith.constant dense<0> : tensor<1000000xi32>
%filled = scf.for %i = %c0 to %n step %c1 iter_args(%t = %zeros) -> tensor<1000000xi32> {
  %part = tensor.extract_slice %t[%i] [4] [1] : tensor<1000000xi32> to tensor<4xi32>
  %u = tensor.insert_slice %part into %t[%i] [4] [1] : tensor<4xi32> into tensor<1000000xi32>
  %next = scf.if %yes -> tensor<1000000xi32> {
    %w = vector.mask %mask { vector.transfer_write %one, %u[%i] : vector<4xi32>, tensor<1000000xi32> } : vector<4xi1> -> tensor<1000000xi32>
    scf.yield %w : tensor<1000000xi32>
  } else {
    scf.yield %u : tensor<1000000xi32>
  }
  scf.yield %next : tensor<1000000xi32>
}
%last = index.sub %n, %c1
%pad = arith.constant 7 : i32
%edge = vector.transfer_read %filled[%last], %pad : tensor<1000000xi32>, vector<2xi32>
vector.print %edge : vector<2xi32>
END
    [ "$(timeout 20 ir-run updates.mlir)" = '( 1, 0 )' ]
}

@test "a fixed mask on a scalable vector is refused once their lengths differ" {
    cat >mask.mlir <<'END'
func.func @main() {
  %v = arith.constant dense<1> : vector<[4]xi32>
  %m = arith.constant dense<true> : vector<4xi1>
  %r = vector.mask %m { vector.reduction <add>, %v : vector<[4]xi32> into i32 } : vector<4xi1> -> i32
  vector.print %r : i32
  return
}
END
    fails_with 1 "mask.mlir:4:*'vector.mask'" ir-run --vscale 4 mask.mlir
}
