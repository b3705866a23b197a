# Copy each 16-column panel of the second operand once, above the loop over rows.
tag: registers
nofold: [false, true]
hoist: [0, 1]
