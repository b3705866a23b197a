# Store a product's operands in tiles of 6 rows and 16 columns; the depth stays whole.
op: linalg.matmul
sizes: [6, 16, 0]
