# The reduction in the middle, so that the innermost loop runs along rows.
op: linalg.matmul
order: [0, 2, 1]
