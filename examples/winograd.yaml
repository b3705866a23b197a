# Computes conv.mlir by F(4, 3): a quarter of the multiplications, and about ten times the error.

- rewrite: {op: linalg.conv_2d_nhwc_hwcf, do: winograd, m: 4, r: 3, set-tag: product}
# One row of 14 tiles at a time: its transformed input and its products take 126 KB each.
- fuse: {op: linalg.winograd_output_transform, sizes: [0, 0, 1]}
# The cost model picks the register tile of the target for the 36 products.
- tile: {tag: product}
- fuse: {}
- pad: {}
- vectorize: {}
- lower-vector: {}
