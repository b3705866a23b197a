# Register tiles of 6 rows by 16 columns, with the columns outside. Remainders get their own copies.
op: linalg.matmul
sizes: [6, 16]
interchange: [1, 0]
peel: [0, 1]
set-tag: registers
