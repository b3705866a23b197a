# Memrefs inside each function, and tensors in its signature.
function-boundaries: false
