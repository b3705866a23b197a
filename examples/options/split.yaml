# Four partial sums of each dot product, with neighbouring products in different ones.
op: linalg.matmul
factor: 4
inner-parallel: true
insert-dim: 2
