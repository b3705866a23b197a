// With <[4]x and vector.vscale this is right at any vector length, 1 included.
func.func @axpy(%x: memref<77xf32>, %q: memref<77xi8>, %y: memref<77xf64>, %z: memref<77xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %n = arith.constant 77 : index
  %vscale = vector.vscale
  %step = arith.muli %vscale, %c4 : index
  %none = arith.constant 0.0 : f32
  %no_byte = arith.constant 0 : i8
  %half = arith.constant dense<0.5> : vector<[4]xf32>
  %zeros = arith.constant dense<0> : vector<[4]xi32>
  %sums = scf.for %i = %c0 to %n step %step iter_args(%sum = %zeros) -> vector<[4]xi32> {
    %left = arith.subi %n, %i : index
    %mask = vector.create_mask %left : vector<[4]xi1>
    %a = vector.transfer_read %x[%i], %none, %mask {in_bounds = [true]} : memref<77xf32>, vector<[4]xf32>
    %bytes = vector.transfer_read %q[%i], %no_byte, %mask {in_bounds = [true]} : memref<77xi8>, vector<[4]xi8>
    %words = arith.extsi %bytes : vector<[4]xi8> to vector<[4]xi32>
    %b = arith.sitofp %words : vector<[4]xi32> to vector<[4]xf32>
    %mixed = vector.fma %a, %half, %b : vector<[4]xf32>
    %is_less = arith.cmpf olt, %mixed, %a : vector<[4]xf32>
    %r = arith.select %is_less, %half, %mixed : vector<[4]xi1>, vector<[4]xf32>
    vector.transfer_write %r, %z[%i], %mask {in_bounds = [true]} : vector<[4]xf32>, memref<77xf32>
    %more = arith.addi %sum, %words : vector<[4]xi32>
    scf.yield %more : vector<[4]xi32>
  }
  %pairs = arith.muli %vscale, %c2 : index
  scf.for %i = %c0 to %n step %pairs {
    %left = arith.subi %n, %i : index
    %mask = vector.create_mask %left : vector<[2]xi1>
    %a = vector.transfer_read %z[%i], %none, %mask {in_bounds = [true]} : memref<77xf32>, vector<[2]xf32>
    %wide = arith.extf %a : vector<[2]xf32> to vector<[2]xf64>
    vector.transfer_write %wide, %y[%i], %mask {in_bounds = [true]} : vector<[2]xf64>, memref<77xf64>
  }
  %total = vector.reduction <add>, %sums : vector<[4]xi32> into i32
  return %total : i32
}
