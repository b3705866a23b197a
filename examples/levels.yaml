# Tiles a matmul for memory, L3, L2, L1 and registers in turn. Each step takes the op by the tag
# that the step before it left. The loops of a matmul are rows, columns and depth.

# Memory: bands of rows, each of which is finished before the next is touched.
- tile: {op: linalg.matmul, sizes: [192], set-tag: MEM}
# L3: a block of the right operand's columns.
- tile: {tag: MEM, sizes: [0, 256], set-tag: L3}
# L2: a block of the left operand.
- tile: {tag: L3, sizes: [96, 0, 64], interchange: [2, 0, 1], set-tag: L2}
# L1: one panel of the right operand, which all the rows of that block reuse.
- tile: {tag: L2, sizes: [0, 16], set-tag: L1}
# Registers: 6 x 16 sums. The remainders get their own copies, tagged REG.tail.
- tile: {tag: L1, sizes: [6, 0, 1], peel: [0], set-tag: REG}
- vectorize: {}
- lower-vector: {}
