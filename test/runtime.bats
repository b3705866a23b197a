# Ownership, atomics, cropping and the runner's functions: the interpreter and the C must agree.
load helpers/common

# prints FILE LINE...
prints() {
    ir-fmt "$1" | ir-fmt -o formatted.mlir
    printf '%s\n' "${@:2}" >expected
    ir-run formatted.mlir | diff -u expected -
    ir-run --native formatted.mlir | diff -u expected -
}

@test "bufferization.dealloc frees each owned buffer once, and spares what is retained" {
    cat >owned.mlir <<'END'
func.func @main() {
  %yes = arith.constant true
  %no = arith.constant false
  %x = arith.constant 7 : i32
  %a = memref.alloc() : memref<i32>
  %b = memref.alloc() : memref<i32>
  %c = memref.alloc() : memref<i32>
  memref.store %x, %b[] : memref<i32>
  %owned:2 = bufferization.dealloc (%a, %a, %b, %c : memref<i32>, memref<i32>, memref<i32>, memref<i32>)
      if (%yes, %yes, %yes, %no) retain (%b, %c : memref<i32>, memref<i32>)
  vector.print %owned#0 : i1
  vector.print %owned#1 : i1
  %y = memref.load %b[] : memref<i32>
  vector.print %y : i32
  bufferization.dealloc (%b, %c : memref<i32>, memref<i32>) if (%owned#0, %yes)
  // again
  return
}
END
    prints owned.mlir 1 0 7
    sed 's|// again|memref.dealloc %a : memref<i32>|' owned.mlir >twice.mlir
    run -1 ir-run twice.mlir
    [[ $output == *'freed already'* ]]
}

@test "generic_atomic_rmw stores what its body yields, and gives the old value" {
    cat >atomic.mlir <<'END'
memref.global "private" @g : memref<2xi32> = dense<[3, 5]>
func.func @main() {
  %one = arith.constant 1 : index
  %g = memref.get_global @g : memref<2xi32>
  %old = memref.generic_atomic_rmw %g[%one] : memref<2xi32> {
  ^bb0(%x: i32):
    %square = arith.muli %x, %x : i32
    memref.atomic_yield %square : i32
  }
  %new = memref.load %g[%one] : memref<2xi32>
  vector.print %old : i32
  vector.print %new : i32
  return
}
END
    prints atomic.mlir 5 25
}

@test "verifyMemRef counts the elements that differ" {
    cat >verify.mlir <<'END'
func.func private @verifyMemRefF32(tensor<*xf32>, tensor<*xf32>) -> i64 attributes {llvm.emit_c_interface}
func.func @main() {
  %a = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %b = arith.constant dense<[[1.0000001, 2.5], [3.0, 5.0]]> : tensor<2x2xf32>
  %ua = tensor.cast %a : tensor<2x2xf32> to tensor<*xf32>
  %ub = tensor.cast %b : tensor<2x2xf32> to tensor<*xf32>
  %errors = call @verifyMemRefF32(%ua, %ub) : (tensor<*xf32>, tensor<*xf32>) -> i64
  vector.print %errors : i64
  return
}
END
    prints verify.mlir 2
}

# pad_program LOW SIZE: pads four elements by LOW and 1, where %n is -1.
pad_program() {
    cat <<END
func.func private @pad(%t: tensor<4xi32>, %n: index) {
  %nine = arith.constant 9 : i32
  %c0 = arith.constant 0 : index
  %p = tensor.pad %t low[$1] high[1] { ^bb0(%i: index): tensor.yield %nine : i32 } : tensor<4xi32> to tensor<$2xi32>
  %v = vector.transfer_read %p[%c0], %nine : tensor<$2xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}
func.func @main() {
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %n = arith.constant -1 : index
  call @pad(%t, %n) : (tensor<4xi32>, index) -> ()
  return
}
END
}

@test "a pad crops by a negative number, and stops at a negative operand" {
    pad_program -1 4 >crop.mlir
    prints crop.mlir '( 2, 3, 4, 9 )'
    pad_program %n '?' >negative.mlir
    fails_with 1 'is negative' ir-run negative.mlir
    fails_with 1 inconsistent ir-run --native negative.mlir
}

@test "verifyMemRef compares halves by value" {
    cat >halves.mlir <<'END'
func.func private @verifyMemRefF16(tensor<*xf16>, tensor<*xf16>) -> i64
func.func @main() {
  %a = arith.constant dense<[0.0, 0x7E00, 0x7E00, 1.0, 2.0]> : tensor<5xf16>
  %b = arith.constant dense<[-0.0, 0x7E00, 0x7E00, 1.0, 3.0]> : tensor<5xf16>
  %ua = tensor.cast %a : tensor<5xf16> to tensor<*xf16>
  %ub = tensor.cast %b : tensor<5xf16> to tensor<*xf16>
  %errors = call @verifyMemRefF16(%ua, %ub) : (tensor<*xf16>, tensor<*xf16>) -> i64
  vector.print %errors : i64
  return
}
END
    prints halves.mlir 3
}
