# Every structured op and pad in this function.
func: matmul
# Fold each pad into the transfers that use it, where they allow that.
padding: true
