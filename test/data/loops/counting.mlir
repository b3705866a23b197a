// A hash of the indices, in order, of loops that run backwards, not at all, and by any step.
func.func @hash(%lower: index, %upper: index, %step: index) -> index {
  %c1 = arith.constant 1 : index
  %c31 = arith.constant 31 : index
  %hash = scf.for %i = %lower to %upper step %step iter_args(%h = %c1) -> (index) {
    %size = affine.min affine_map<(d0)[s0, s1] -> (s0, s1 - d0)>(%i)[%step, %upper]
    %scaled = arith.muli %h, %c31 : index
    %mixed = arith.addi %scaled, %i : index
    %next = arith.xori %mixed, %size : index
    scf.yield %next : index
  }
  return %hash : index
}

func.func @main() {
  %from = arith.constant -5 : index
  %to = arith.constant 14 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %lower = arith.constant -2 : index
  scf.for %upper = %from to %to step %c1 {
    scf.for %step = %c1 to %c5 step %c1 {
      %hash = func.call @hash(%lower, %upper, %step) : (index, index, index) -> index
      vector.print %hash : index
    }
  }
  return
}
