# Clean up, but leave invariant ops in their loops.
licm: false
