# Run each tile of a product on memrefs at its full size, in aligned local buffers.
op: linalg.matmul
full-tiles-default: true
alignment: 64
