# Before ir-tile: read the right-hand side of each matmul from a transposed copy.
do: transpose-matmul
op: linalg.matmul
input: rhs
