// Loops, branches, calls and globals.
memref.global "private" @counter : memref<i32> = dense<40>

func.func private @factorial(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %is_last = arith.cmpi sle, %n, %one : i64
  cf.cond_br %is_last, ^done(%one : i64), ^recurse
^recurse:
  %less = arith.subi %n, %one : i64
  %rest = call @factorial(%less) : (i64) -> i64
  %product = arith.muli %n, %rest : i64
  cf.br ^done(%product : i64)
^done(%value: i64):
  return %value : i64
}

func.func private @bump() -> i32 {
  %one = arith.constant 1 : i32
  %counter = memref.get_global @counter : memref<i32>
  %old = memref.atomic_rmw addi %one, %counter[] : (i32, memref<i32>) -> i32
  return %old : i32
}

func.func private @classify(%n: i32) -> i32 {
  %small = arith.constant 100 : i32
  cf.switch %n : i32, [default: ^done(%n : i32), -1: ^done(%small : i32), 7: ^double(%small, %n : i32, i32)]
^double(%a: i32, %b: i32):
  %sum = arith.addi %a, %b : i32
  cf.br ^done(%sum : i32)
^done(%value: i32):
  return %value : i32
}

func.func private @hypotf(f32, f32) -> f32

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %ten = arith.constant 10 : i64
  %factorial = call @factorial(%ten) : (i64) -> i64
  vector.print %factorial : i64
  %first = call @bump() : () -> i32
  %second = call @bump() : () -> i32
  vector.print %second : i32
  %minus = arith.constant -1 : i32
  %seven = arith.constant 7 : i32
  %a = call @classify(%minus) : (i32) -> i32
  %b = call @classify(%seven) : (i32) -> i32
  %c = call @classify(%first) : (i32) -> i32
  %classes = vector.from_elements %a, %b, %c : vector<3xi32>
  vector.print %classes : vector<3xi32>

  %fib:2 = scf.for %i = %c0 to %c10 step %c3 iter_args(%x = %c1, %y = %c1) -> (index, index) {
    %next = arith.addi %x, %y : index
    scf.yield %y, %next : index, index
  }
  vector.print %fib#1 : index
  %power = scf.while (%x = %c1) : (index) -> index {
    %is_small = arith.cmpi ult, %x, %c10 : index
    scf.condition(%is_small) %x : index
  } do {
  ^bb0(%x: index):
    %next = arith.muli %x, %c3 : index
    scf.yield %next : index
  }
  vector.print %power : index
  %total = scf.parallel (%i, %j) = (%c0, %c1) to (%c3, %c10) step (%c1, %c3) init (%c10) -> index {
    %term = arith.muli %i, %j : index
    scf.reduce(%term : index) {
    ^bb0(%x: index, %y: index):
      %sum = arith.addi %x, %y : index
      scf.reduce.return %sum : index
    }
  }
  vector.print %total : index
  %picked = scf.index_switch %c3 -> index
  case 1 { scf.yield %c1 : index }
  case 3 { scf.yield %c10 : index }
  default { scf.yield %c0 : index }
  vector.print %picked : index

  %odd = affine.for %i = max affine_map<()[s] -> (s, 2)>()[%c1] to 9 step 3 iter_args(%x = %c0) -> index {
    %next = affine.if affine_set<(d) : (d mod 2 - 1 == 0)>(%i) -> index {
      %sum = arith.addi %x, %i : index
      affine.yield %sum : index
    } else {
      affine.yield %x : index
    }
    affine.yield %next : index
  }
  vector.print %odd : index
  %residues = affine.parallel (%i) = (0) to (4) reduce ("addi") -> i32 {
    %rest = affine.apply affine_map<(d) -> ((d - 7) mod 5)>(%i)
    %term = arith.index_cast %rest : index to i32
    affine.yield %term : i32
  }
  vector.print %residues : i32

  %three = arith.constant 3.0 : f32
  %four = arith.constant 4.0 : f32
  %length = call @hypotf(%three, %four) : (f32, f32) -> f32
  vector.print %length : f32
  return
}
