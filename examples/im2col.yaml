# Computes conv.mlir as a matrix product, without ever holding the whole matrix of windows.

# The product's loops are the image, the pixel, the filter and the depth of a window.
- rewrite: {op: linalg.conv_2d_nhwc_hwcf, do: im2col, set-tag: product}
# One row of 56 pixels at a time: its windows take 126 KB, and stay in L2 beside the weights.
- fuse: {tag: product, sizes: [0, 56]}
# The cost model picks the register tile of the target; the bias and the relu follow it.
- tile: {tag: product}
- fuse: {}
- pad: {}
- vectorize: {}
- lower-vector: {}
