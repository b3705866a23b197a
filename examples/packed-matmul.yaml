# A matrix product in the manner of a BLAS: cache blocks, register tiles, and packed panels.
- tile: {op: linalg.matmul, sizes: [96, 0, 0], set-tag: block}
- tile: {tag: block, sizes: [6, 16, 0], interchange: [1, 0], peel: [0, 1], set-tag: registers}
- fuse
# Copy each 16-column panel of the right operand once, ahead of the loops that read it again.
- pad: {op: linalg.matmul, pack: 1}
- vectorize
- lower-vector
