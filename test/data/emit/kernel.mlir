func.func @matmul_2x8(%lhs: memref<2x?xf32>, %rhs: memref<?x8xf32>, %out: memref<2x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %depth = memref.dim %lhs, %c1 : memref<2x?xf32>
  %0 = vector.load %out[%c0, %c0] : memref<2x8xf32>, vector<8xf32>
  %1 = vector.load %out[%c1, %c0] : memref<2x8xf32>, vector<8xf32>
  %2:2 = scf.for %k = %c0 to %depth step %c1 iter_args(%acc_0 = %0, %acc_1 = %1)
      -> (vector<8xf32>, vector<8xf32>) {
    %rhs_row = vector.load %rhs[%k, %c0] : memref<?x8xf32>, vector<8xf32>
    %3 = memref.load %lhs[%c0, %k] : memref<2x?xf32>
    %lhs_0 = vector.broadcast %3 : f32 to vector<8xf32>
    %4 = memref.load %lhs[%c1, %k] : memref<2x?xf32>
    %lhs_1 = vector.broadcast %4 : f32 to vector<8xf32>
    %5 = vector.fma %lhs_0, %rhs_row, %acc_0 : vector<8xf32>
    %6 = vector.fma %lhs_1, %rhs_row, %acc_1 : vector<8xf32>
    scf.yield %5, %6 : vector<8xf32>, vector<8xf32>
  }
  vector.store %2#0, %out[%c0, %c0] : memref<2x8xf32>, vector<8xf32>
  vector.store %2#1, %out[%c1, %c0] : memref<2x8xf32>, vector<8xf32>
  return
}
