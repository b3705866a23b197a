module @control attributes {ir.fp = "strict", other.note = "kept"} {
  func.func private @external(i32 {other.flag}, f32) -> (i32 {other.size = 1 : i64}) attributes {llvm.emit_c_interface}
  func.func private @"odd name"() -> (() -> ())
  func.func @loops(%n: index, %flag: i1, %t: tensor<4xf32>, %i: i32, %none: f32) -> (index, i1) {
    %sum, %0 = scf.for %k = %n to %n step %n iter_args(%acc = %n, %1 = %flag) -> (index, i1) {
      %2 = func.call @external(%i, %none) : (i32, f32) -> i32
      scf.yield %k, %1 : index, i1
    } {ir.tag = "outer"}
    scf.for unsigned %k = %i to %i step %i : i32 {
    }
    %r:2 = scf.while (%x = %sum) : (index) -> (index, i1) {
      scf.condition(%flag) %x, %0 : index, i1
    } do {
    ^bb0(%y: index, %z: i1):
      scf.yield %y : index
    } attributes {ir.tag = "while"}
    %total = scf.parallel (%j, %k) = (%n, %n) to (%n, %n) step (%n, %n) init (%n) -> index {
      scf.reduce(%j : index) {
      ^bb0(%left: index, %right: index):
        scf.reduce.return %left : index
      }
    }
    scf.parallel (%j) = (%n) to (%n) step (%n) {
    }
    %all = scf.forall (%j, %k) in (%n, 4) shared_outs(%out = %t) -> (tensor<4xf32>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %t into %out[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
      }
    } {mapping = [#gpu.block<x>, #gpu.block<y>]}
    scf.forall (%j) = (1) to (%n) step (2) {
      scf.forall.in_parallel {
      }
    }
    return %r#0, %r#1 : index, i1
  }
  func.func @choices(%n: index, %flag: i1) {
    %0 = scf.index_switch %n -> index
    case 2 {
      scf.yield %n : index
    }
    default {
      scf.yield %n : index
    }
    scf.index_switch %n
    case -1 {
      scf.yield
    }
    default {
    }
    %1 = scf.execute_region -> index no_inline {
      cf.br ^bb1
    ^bb1:
      scf.yield %0 : index
    }
    %2 = scf.if %flag -> (index) {
      scf.yield %0 : index
    } else {
      scf.yield %1 : index
    }
    scf.if %flag {
      cf.assert %flag, "never"
    }
    %3 = builtin.unrealized_conversion_cast %2 : index to i64
    call @choices(%n, %flag) : (index, i1) -> ()
    return
  }
  func.func @branches(%flag: i1, %i: i32) -> i32 {
    cf.br ^bb2
  ^bb1:
    %0 = arith.addi %later, %later : i32
    return %0 : i32
  ^bb2:
    %later = arith.muli %i, %i : i32
    cf.cond_br %flag weights([1, 2]), ^bb3(%i : i32), ^bb1
  ^bb3(%value: i32):
    cf.switch %value : i32, [
      default: ^bb1,
      42: ^bb3(%later : i32),
      -1: ^bb2
    ]
  }
}
