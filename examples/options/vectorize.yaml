# Every structured op and pad in this function.
func: matmul
