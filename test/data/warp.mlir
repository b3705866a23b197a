// Scales and adds up the rows of %a on lane 0, and then adds up those sums.
func.func @f(%a: memref<5x16xi32>, %k: i32, %sums: memref<16xi32>, %total: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant dense<0> : vector<16xi32>
  scf.forall (%lane) in (8) {
    gpu.warp_execute_on_lane_0(%lane)[8] {
      %square = arith.muli %k, %k : i32
      %scale = vector.broadcast %square : i32 to vector<16xi32>
      %sum = scf.for %i = %c0 to %c5 step %c1 iter_args(%acc = %zero) -> (vector<16xi32>) {
        %row = vector.transfer_read %a[%i, %c0], %k : memref<5x16xi32>, vector<16xi32>
        %scaled = arith.muli %row, %scale : vector<16xi32>
        %next = arith.addi %acc, %scaled : vector<16xi32>
        scf.yield %next : vector<16xi32>
      }
      %all = vector.reduction <add>, %sum, %k : vector<16xi32> into i32
      %one = vector.broadcast %all : i32 to vector<1xi32>
      vector.transfer_write %sum, %sums[%c0] : vector<16xi32>, memref<16xi32>
      vector.transfer_write %one, %total[%c0] : vector<1xi32>, memref<1xi32>
    }
  } // lanes
  return
}
