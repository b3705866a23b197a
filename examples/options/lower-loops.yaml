# One scf.parallel, which runs on OpenMP threads, round the reduction loops.
loop-type: parallel
